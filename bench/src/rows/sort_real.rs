//! The rows that sort the inputs of `crate::real` on the GPU.

use std::sync::Arc;

use upsweep::prelude::*;

use super::sort::{keys, pairs, pairs_by};
use crate::column::Column;
use crate::error::Result;
use crate::group::Group;
use crate::input::Distribution::Uniform;
use crate::input::Input;
use crate::job::{HostResult, Job, Upload};
use crate::real::corpus::Corpus;
use crate::real::segments::Segments;
use crate::real::strings::Texts;
use crate::real::tables::Columnar;
use crate::real::{Keys, floats, integers, segments, strings, tables, text};
use crate::report::Target;
use crate::row::Row;

/// The lengths of the rows, as powers of two.
const NUMBERS: &[u32] = &[12, 16, 20, 24, 27];
const WIDE: &[u32] = &[12, 16, 20, 24];
const SEGMENTED: &[u32] = &[16, 20, 24, 26];

/// The kinds of number that are also sorted at 2^28. All of them would make a run too slow.
const LONGEST: [&str; 5] = ["each-1000-times", "zipf-hashed", "and-of-3", "noisy-sums", "bits16"];

pub(super) fn rows(corpus: &Arc<Corpus>) -> Vec<Row> {
    let mut rows = Rows(Vec::new());
    rows.numbers(Group::Keys32, integers::keys32());
    rows.numbers(Group::Keys32, floats::keys32());
    rows.numbers(Group::Keys64, integers::keys64());
    rows.numbers(Group::Keys64, floats::keys64());
    rows.numbers(Group::Narrow, integers::narrow());
    rows.wide(Group::Text, text::keys32(corpus));
    rows.wide(Group::Text, text::keys64(corpus));
    strings::all(corpus).iter().for_each(|texts| rows.strings(&by_string(), texts));
    rows.strings(&by_string_and_score(), &strings::phrases());
    rows.table_of_known_ranges(&tables::six_columns());
    rows.table_of_known_ranges(&tables::three_narrow());
    rows.wide(Group::Tables, vec![tables::hierarchy()]);
    rows.wide(Group::Tables, vec![tables::events()]);
    rows.add(Group::Tables, WIDE, &by_first_field(), &tables::uniform());
    rows.add(Group::ComputedKey, &[12, 16, 20, 22], &by_computed_key(), &tables::seeds());
    segments::all().into_iter().for_each(|segments| rows.segmented(segments));

    let uniform = [
        (keys::<u32, Ascending>(), 2.0),
        (pairs::<u32, u32, Ascending>(), 1.7),
        (keys::<u64, Ascending>(), 3.0),
    ];
    for (job, ratio) in uniform {
        rows.0.push(Row::new(job.sized(1 << 28), Target::Ratio(ratio)).in_group(Group::Uniform));
    }
    rows.0
}

fn by_first_field() -> Job {
    pairs_by::<[u32; 6], u32>(":less", |dev, [keys, values, ..], _| {
        dev.sort_pairs(keys.write::<[u32; 6]>(), values.write::<u32>(), tables::by_first_field())
            .map(HostResult::nothing)
    })
}

fn by_computed_key() -> Job {
    let inputs = [Input::of::<u64>()];
    Job::new("argsort/u64:key56".into(), &inputs, &[u32::TYPE], |dev, [items, ..], [to, ..]| {
        dev.argsort_into(items.read::<u64>(), tables::by_computed_key(), to.write::<u32>())
            .map(HostResult::nothing)
    })
}

fn by_string() -> Job {
    let inputs = [Input::of::<u32>(), Input::of::<u8>()];
    Job::new(
        "argsort/string".into(),
        &inputs,
        &[u32::TYPE],
        |dev, [offsets, bytes, ..], [to, ..]| {
            let strings = Strings::new(offsets.read::<u32>(), bytes.read());
            dev.argsort_into(&strings, Ascending, to.write::<u32>()).map(HostResult::nothing)
        },
    )
}

fn by_string_and_score() -> Job {
    let inputs = [Input::of::<u32>(), Input::of::<u8>(), Input::of::<u8>(), Input::of::<i32>()];
    let name = "argsort/string+i32:desc".into();
    let mut job = Job::new(name, &inputs, &[u32::TYPE], |dev, inputs, [to, ..]| {
        let [offsets, bytes, is_valid, scores] = inputs;
        let names = Strings::new(offsets.read(), bytes.read());
        strings::argsort_with_scores(dev, names, (is_valid.read(), scores.read()), to.write())
            .map(HostResult::nothing)
    });
    let (is_valid, scores) = strings::nullable_scores();
    job.uploads = vec![upload(is_valid), upload(scores)];
    job
}

struct Rows(Vec<Row>);

impl Rows {
    /// Adds a row for each of `powers` of two, in which `keys` are the job's first input.
    /// They are uploaded as they are, unless the job has uploads of its own.
    fn add<K: Element>(&mut self, group: Group, powers: &[u32], job: &Job, keys: &Keys<K>) {
        for len in powers.iter().map(|power| 1 << power) {
            let mut job = job.sized(len);
            job.inputs[0].bits = keys.bits(len);
            if job.uploads.is_empty() {
                job.uploads.push(upload(keys.clone()));
            }
            self.push(group, job, keys.name);
        }
    }

    fn push(&mut self, group: Group, job: Job, input_name: &'static str) {
        let target = group.row_target(job.len);
        let job = Job { peer: format!("real/{}", job.peer), input_name: Some(input_name), ..job };
        self.0.push(Row::new(job, target).in_group(group));
    }

    /// The offsets and the bytes of `texts` are the job's first two inputs.
    fn strings(&mut self, job: &Job, texts: &Texts) {
        let (for_offsets, for_bytes) = (texts.clone(), texts.clone());
        let offsets: Upload = Arc::new(move |dev, len| column_of(dev, &for_offsets.all(len).0));
        let bytes: Upload = Arc::new(move |dev, len| column_of(dev, &for_bytes.all(len).1));
        let job = Job { uploads: [&[offsets, bytes], &job.uploads[..]].concat(), ..job.clone() };
        WIDE.iter().for_each(|power| self.push(Group::Strings, job.sized(1 << power), texts.name));
    }

    fn numbers<K: Element>(&mut self, group: Group, kinds: Vec<Keys<K>>) {
        let job = pairs::<K, u32, Ascending>();
        for keys in kinds {
            self.add(group, NUMBERS, &job, &keys);
            if LONGEST.contains(&keys.name) {
                self.add(group, &[28], &job, &keys);
            }
        }
    }

    fn wide<K: Element>(&mut self, group: Group, kinds: Vec<Keys<K>>) {
        kinds.iter().for_each(|keys| self.add(group, WIDE, &pairs::<K, u32, Ascending>(), keys));
    }

    /// Adds the table both as rows and as separate columns. Its peers know each column's bits.
    fn table_of_known_ranges<K: Columnar>(&mut self, keys: &Keys<K>) {
        let as_rows = pairs::<K, u32, Ascending>();
        let mut as_columns = as_rows.clone().variant("columns", |dev, [table, values, ..], _| {
            K::sort_columns(dev, table.write_flat(), values.write()).map(HostResult::nothing)
        });
        as_columns.uploads.push(upload_columns(keys.clone()));

        let own_peers = |job: Job| Job { peer: format!("{}/{}", job.label, keys.name), ..job };
        self.add(Group::Tables, WIDE, &own_peers(as_rows), keys);
        self.add(Group::Tables, WIDE, &own_peers(as_columns.clone()), keys);
        self.add(Group::PackedTables, &[20, 24], &own_peers(as_columns.labelled("packed")), keys);
    }

    fn segmented(&mut self, segments: Segments) {
        let inputs = [Input::of::<u32>(), Input::of::<u32>(), Input::fixed::<u32>(Uniform)];
        let name = "segmented_sort/u32+u32".into();
        let mut job = Job::in_place(name, &inputs, |dev, [keys, offsets, values, _], _| {
            let (keys, values) = (keys.write::<u32>(), values.write::<u32>());
            dev.segmented_sort_pairs(keys, values, offsets.read::<u32>(), Ascending)
                .map(HostResult::nothing)
        });
        let keys = segments.keys.clone();
        job.uploads.push(upload(keys.clone()));
        job.uploads.push(Arc::new(move |dev, len| column_of(dev, &segments.offsets(len))));
        self.add(Group::Segmented, SEGMENTED, &job, &keys);
    }
}

fn column_of<T: Element>(dev: &Device, items: &[T]) -> Result<Column> {
    let mut column = Column::new(dev, T::TYPE, items.len(), 0)?;
    column.write().copy_from_slice(items)?;
    Ok(column)
}

/// Makes keys a piece at a time in one buffer, since fresh host memory is slow to touch.
fn upload<K: Element>(keys: Keys<K>) -> Upload {
    const PIECE_BYTES: usize = 1 << 26;
    Arc::new(move |dev, len| {
        let (mut column, mut piece) = (Column::new(dev, K::TYPE, len, 0)?, Vec::new());
        let step = PIECE_BYTES / size_of::<K>();
        for first in (0..len).step_by(step) {
            keys.piece(len, first, step.min(len - first), &mut piece);
            column.write().slice_mut(first..first + piece.len()).copy_from_slice(&piece)?;
        }
        Ok(column)
    })
}

/// Makes a table, and stores it one column after another.
fn upload_columns<K: Columnar>(keys: Keys<K>) -> Upload {
    Arc::new(move |dev, len| {
        let mut table = Column::new(dev, K::TYPE, len, 0)?;
        table.write_flat().copy_from_slice(&K::transposed(&keys.all(len)))?;
        Ok(table)
    })
}
