//! `ORDER BY name, score DESC NULLS LAST`, on the strings and with the peers of `sort-real`.

use std::cmp::Reverse;

use upsweep::prelude::*;

use super::trial::Trial;
use crate::error::Result;
use crate::peers::Call;
use crate::real::strings::{argsort_with_scores, nullable_scores, phrases};

pub(super) const ROWS: usize = 1 << 22;

pub(super) fn string_and_score(trial: &mut Trial<'_>) -> Result<()> {
    let (dev, len) = (trial.dev, trial.size(ROWS, 1 << 11));
    let ((offsets, bytes), (is_valid, scores)) = (phrases().all(len), nullable_scores());
    let (is_valid, scores) = (is_valid.all(len), scores.all(len));
    let names = (dev.upload(&offsets)?, dev.upload(&bytes)?);
    let column = (dev.upload(&is_valid)?, dev.upload(&scores)?);

    let rows = trial.whole(|| {
        let (names, mut rows) = (Strings::new(names.0.slice(..), names.1.slice(..)), dev.zeros(0)?);
        argsort_with_scores(dev, names, (column.0.slice(..), column.1.slice(..)), &mut rows)?;
        Ok(rows)
    })?;
    trial.check(|| {
        let name = |row: usize| &bytes[offsets[row] as usize..offsets[row + 1] as usize];
        let mut expected = Vec::from_iter(0..len);
        expected.sort_by_key(|&row| (name(row), Reverse((is_valid[row], scores[row]))));
        Ok(expected.into_iter().map(|row| row as u32).eq(rows.to_vec()?))
    })?;

    let theirs = dev.zeros::<u32>(len)?;
    let call = Call {
        inputs: [names.0.address(), names.1.address(), column.0.address(), column.1.address()],
        outputs: [theirs.address(), 0, 0, 0],
        len: len as u32,
        ..Call::default()
    };
    let matches = || Ok(theirs.to_vec()? == rows.to_vec()?);
    // SAFETY: these are the columns of that job.
    unsafe { trial.baseline("real/argsort/string+i32:desc", call, matches) }
}
