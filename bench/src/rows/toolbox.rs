//! The rows of the primitives beyond the core. Their peers are in `peers/toolbox.cu`.
//!
//! If a call returns a count, only that many items of its outputs are compared.

use upsweep::prelude::*;

use crate::input::Distribution::{Offsets, Runs, Sorted, Uniform};
use crate::input::Input;
use crate::job::{HostResult, Job, Ours, len_name};
use crate::report::Target::Ratio;
use crate::row::Row;

const LARGE: usize = 1 << 28;

/// A job of [`LARGE`] items with this many outputs, all of `u32`.
fn job(peer: impl Into<String>, inputs: &[Input], outputs: usize, ours: Ours) -> Job {
    Job::new(peer.into(), inputs, &vec![u32::TYPE; outputs], ours).sized(LARGE)
}

fn keys() -> Input {
    Input::of::<u32>()
}

fn values() -> Input {
    Input::fixed::<u32>(Uniform)
}

fn offsets<const MEAN: usize>() -> Input {
    Input::fixed::<u32>(Offsets(MEAN as u32)).of_len(|len| len / MEAN + 1)
}

fn argsort() -> Job {
    job("argsort/u32", &[keys()], 1, |dev, [keys, ..], [to, ..]| {
        dev.argsort_into(keys.read::<u32>(), Ascending, to.write::<u32>()).map(HostResult::nothing)
    })
}

/// The rejected items, which are not compared, go to a second input.
fn partition() -> Job {
    let rest = values().of_len(|len| len / 2 + len / 256);
    job("partition/u32", &[keys(), rest], 1, |dev, [from, rest, ..], [kept, ..]| {
        let even = func!(|x: u32| x & 1 == 0);
        dev.partition_into(from.read::<u32>(), even, kept.write(), rest.write())
            .map(HostResult::Count)
    })
}

fn by_key() -> [Job; 5] {
    let pairs = [keys(), values()];
    [
        job("unique/u32", &[keys()], 1, |dev, [keys, ..], [to, ..]| {
            dev.unique_into(keys.read::<u32>(), to.write()).map(HostResult::Count)
        }),
        job("unique_by_key/u32+u32", &pairs, 2, |dev, [keys, values, ..], [a, b, ..]| {
            let (keys, values) = (keys.read::<u32>(), values.read::<u32>());
            dev.unique_by_key_into(keys, values, a.write(), b.write()).map(HostResult::Count)
        }),
        job("run_lengths/u32+u32", &[keys()], 2, |dev, [keys, ..], [a, b, ..]| {
            dev.run_lengths_into(keys.read::<u32>(), a.write(), b.write::<u32>())
                .map(HostResult::Count)
        }),
        job("inclusive_scan_by_key/u32+u32", &pairs, 1, |dev, [keys, values, ..], [to, ..]| {
            let (keys, values) = (keys.read::<u32>(), values.read::<u32>());
            dev.inclusive_scan_by_key_into(keys, values, Add, to.write()).map(HostResult::nothing)
        }),
        job("exclusive_scan_by_key/u32+u32", &pairs, 1, |dev, [keys, values, ..], [to, ..]| {
            let (keys, values) = (keys.read::<u32>(), values.read::<u32>());
            dev.exclusive_scan_by_key_into(keys, values, 0, Add, to.write())
                .map(HostResult::nothing)
        }),
    ]
}

fn extremes() -> [Job; 2] {
    fn position(found: Option<usize>) -> HostResult {
        HostResult::Count(found.unwrap_or(usize::MAX))
    }
    [
        job("min_index/u32", &[keys()], 0, |dev, [keys, ..], _| {
            dev.min_index(keys.read::<u32>()).map(position)
        }),
        job("max_index/f32", &[Input::of::<f32>()], 0, |dev, [keys, ..], _| {
            dev.max_index(keys.read::<f32>()).map(position)
        }),
    ]
}

fn searches<const TABLE: usize>() -> [Job; 2] {
    let inputs = [Input::fixed::<u32>(Sorted).of_len(|_| TABLE), keys()];
    let name = |primitive| format!("{primitive}/u32:in{}", len_name(TABLE));
    [
        job(name("lower_bound"), &inputs, 1, |dev, [sorted, keys, ..], [to, ..]| {
            let (sorted, keys) = (sorted.read::<u32>(), keys.read());
            dev.lower_bound_into(sorted, keys, Ascending, to.write::<u32>())
                .map(HostResult::nothing)
        }),
        job(name("upper_bound"), &inputs, 1, |dev, [sorted, keys, ..], [to, ..]| {
            let (sorted, keys) = (sorted.read::<u32>(), keys.read());
            dev.upper_bound_into(sorted, keys, Ascending, to.write::<u32>())
                .map(HostResult::nothing)
        }),
    ]
    .map(|job| job.sized(1 << 26))
}

fn merges() -> [Job; 2] {
    let [keys, values] = [keys(), values()].map(|input| input.of_len(|len| len / 2));
    [
        job("merge/u32", &[keys, keys], 1, |dev, [a, b, ..], [to, ..]| {
            dev.merge_into(a.read::<u32>(), b.read(), Ascending, to.write())
                .map(HostResult::nothing)
        }),
        job("merge/u32+u32", &[keys, keys, values, values], 2, |dev, [a, b, c, d], [x, y, ..]| {
            let (first, second) = ((a.read::<u32>(), c.read::<u32>()), (b.read(), d.read()));
            dev.merge_pairs_into(first, second, Ascending, x.write(), y.write())
                .map(HostResult::nothing)
        }),
    ]
}

fn gather() -> Job {
    let inputs = [Input::symbols(26, false), values()];
    let job = job("gather/u32", &inputs, 1, |dev, [indices, from, ..], [to, ..]| {
        dev.copy(from.read::<u32>().gather(indices.read::<u32>()), to.write())
            .map(HostResult::nothing)
    });
    job.sized(1 << 26)
}

fn segmented<const MEAN: usize>() -> [Job; 4] {
    let inputs = [keys(), offsets::<MEAN>()];
    let name = |primitive| format!("segmented_{primitive}/u32:{MEAN}");
    [
        job(name("reduce"), &inputs, 1, |dev, [from, offsets, ..], [to, ..]| {
            let (from, offsets) = (from.read::<u32>(), offsets.read::<u32>());
            dev.segmented_reduce_into(from, offsets, 0, Add, to.write()).map(HostResult::Count)
        }),
        job(name("scan"), &inputs, 1, |dev, [from, offsets, ..], [to, ..]| {
            let (from, offsets) = (from.read::<u32>(), offsets.read::<u32>());
            dev.segmented_inclusive_scan_into(from, offsets, Add, to.write())
                .map(HostResult::nothing)
        }),
        Job::in_place(name("sort"), &inputs, |dev, [keys, offsets, ..], _| {
            let (keys, offsets) = (keys.write::<u32>(), offsets.read::<u32>());
            dev.segmented_sort(keys, offsets, Ascending).map(HostResult::nothing)
        })
        .sized(LARGE),
        job(name("argsort"), &inputs, 1, |dev, [keys, offsets, ..], [to, ..]| {
            let (keys, offsets) = (keys.read::<u32>(), offsets.read::<u32>());
            dev.segmented_argsort_into(keys, offsets, Ascending, to.write::<u32>())
                .map(HostResult::nothing)
        }),
    ]
}

pub(super) fn table() -> Vec<Row> {
    let mut jobs = vec![argsort(), partition(), gather()];
    jobs.extend(by_key().iter().flat_map(|job| [3, 4096].map(|length| job.over(Runs(length)))));
    jobs.extend(extremes());
    jobs.extend([searches::<{ 1 << 10 }>(), searches::<{ 1 << 24 }>()].concat());
    jobs.extend(merges().map(|job| job.over(Runs(3))));
    jobs.extend(
        [segmented::<16>(), segmented::<256>(), segmented::<2048>(), segmented::<131_072>()]
            .concat(),
    );
    jobs.into_iter().map(|job| Row::new(job, Ratio(0.9))).collect()
}
