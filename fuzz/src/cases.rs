//! The conformance suite's checks, on data that the fuzzer chooses.

use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use upsweep_conformance::{Case, Input, Stretch, Suite};
use upsweep_sim::Profile;

use crate::device::{config, on_device};
use crate::reading;

/// Thousands of the widest items would take the simulator minutes.
const MOST_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Area {
    Sort,
    Scan,
    Packed,
    Others,
}

/// Sorts, in every kind of order, invalid comparators included.
pub fn sort(data: &[u8]) {
    reading(data, |bytes| run(Area::Sort, bytes));
}

/// Scans and reductions, by key too.
pub fn scan(data: &[u8]) {
    reading(data, |bytes| run(Area::Scan, bytes));
}

/// The primitives that no other target has.
pub fn others(data: &[u8]) {
    reading(data, |bytes| run(Area::Others, bytes));
}

pub(crate) fn run(area: Area, bytes: &mut Unstructured) -> Result<()> {
    static SUITE: LazyLock<Suite> =
        LazyLock::new(|| Suite::around("fuzz", |case, check| on_device(case.seed(), check)));

    // A family is chosen first, so that one with few cases is tried as often as one with many.
    let cases = SUITE.cases().iter().filter(|case| area_of(case) == Some(area));
    let cases = Vec::from_iter(cases);
    let families = cases.chunk_by(|a, b| a.family() == b.family());
    let family = *bytes.choose(&Vec::from_iter(families))?;
    let (case, seed) = (*bytes.choose(family)?, bytes.arbitrary()?);
    let tiles_are_short = config(seed).profile == Profile::TINY;
    let most = if tiles_are_short { 6000 } else { 24_000 }.min(MOST_BYTES / item_bytes(case));

    let mut input = Input { seed, stretches: Vec::new() };
    while !bytes.is_empty() {
        let (len, start, step, noise) = bytes.arbitrary::<(u16, u64, i8, u64)>()?;
        // The top bits scale the rest, so that short stretches are as likely as long ones.
        let len = usize::from(len & 0x1fff) >> ((len >> 13) * 3 / 2);
        input.stretches.push(Stretch { len, start, step: step.into(), noise });
    }
    if let Some(Err(failure)) = SUITE.run_on(case, &input, most) {
        panic!("{}, on {input:?}\nand {:?}\n{failure}", case.name(), config(seed));
    }
    Ok(())
}

/// The size that a family of wide items has in its name, or else one.
fn item_bytes(case: &Case) -> usize {
    let bytes = case.family().split('/').find_map(|part| part.strip_prefix("bytes="));
    bytes.and_then(|bytes| bytes.parse().ok()).unwrap_or(1)
}

fn area_of(case: &Case) -> Option<Area> {
    let primitive = case.family().split('/').next()?;
    let is = |word| primitive.contains(word);
    if !case.takes_input() || is("mirror") || case.family() == "pack/scattered_often" {
        return None;
    }
    Some(match () {
        () if is("sort") => Area::Sort,
        () if is("scan") || is("reduce") => Area::Scan,
        () if is("pack") => Area::Packed,
        () => Area::Others,
    })
}
