//! The rows of the searches that stop early, random numbers, expansions, joins and set operations.
//! Their peers are in `peers/queries.cu`.

use upsweep::prelude::*;

use crate::input::Distribution::{Runs, Sorted, Uniform};
use crate::input::Input;
use crate::job::{HostResult, Job, Ours, len_name};
use crate::report::Target::Ratio;
use crate::row::Row;

/// A job of 2^28 items with this many outputs, all of `u32`.
fn job(peer: &str, inputs: &[Input], outputs: usize, ours: Ours) -> Job {
    Job::new(peer.into(), inputs, &vec![u32::TYPE; outputs], ours).sized(1 << 28)
}

fn keys() -> Input {
    Input::of::<u32>()
}

/// The keys rise through their whole type, so the limit sets where the first one over it is.
fn find<const LIMIT: u32>(place: &str) -> Job {
    let job = job(&format!("find/u32:{place}"), &[keys()], 0, |dev, [keys, ..], _| {
        let (keys, limit) = (keys.read::<u32>(), LIMIT);
        let found = dev.find(keys, func!(|key: u32| key > limit))?;
        Ok(HostResult::Count(found.unwrap_or(keys.len())))
    });
    job.over(Sorted)
}

fn is_sorted() -> Job {
    let job = job("is_sorted/u32", &[keys()], 0, |dev, [keys, ..], _| {
        let is_sorted = dev.is_sorted(keys.read::<u32>(), Ascending)?;
        Ok(HostResult::Count(if is_sorted { keys.len() } else { 0 }))
    });
    job.over(Sorted)
}

fn random() -> Job {
    job("random/u32", &[keys().of_len(|_| 1)], 1, |dev, _, [to, ..]| {
        dev.copy(Random::<u32>::new(0, to.len()), to.write()).map(HostResult::nothing)
    })
}

/// The two sides shuffle differently, so the result goes to a second input and is not compared.
fn shuffle() -> Job {
    job("shuffle/u32", &[keys(), keys()], 0, |dev, [from, to, ..], _| {
        dev.copy(from.read::<u32>().shuffled(1), to.write()).map(HostResult::nothing)
    })
}

/// The counts are uniform below `2^BITS`, and add up to about half of the row's length.
fn expand<const BITS: u32>() -> Job {
    let counts = Input::symbols(BITS, false).of_len(|len| len >> BITS);
    let job = job("expand/u32", &[counts], 2, |dev, [counts, ..], [segments, ranks, ..]| {
        let expansion = dev.expand(counts.read::<u32>())?;
        let narrow = func!(|(segment, rank): (usize, usize)| (segment as u32, rank as u32));
        dev.copy(expansion.map(narrow), (segments.write(), ranks.write()))?;
        Ok(HostResult::Count(expansion.len()))
    });
    job.labelled(1 << (BITS - 1)).sized(1 << 27)
}

fn equal_range<const TABLE: usize>() -> Job {
    let inputs = [Input::fixed::<u32>(Sorted).of_len(|_| TABLE), keys()];
    let job = job("equal_range/u32", &inputs, 2, |dev, [sorted, keys, ..], [starts, ends, ..]| {
        let (sorted, keys) = (sorted.read::<u32>(), keys.read());
        dev.equal_range_into(sorted, keys, Ascending, starts.write::<u32>(), ends.write())
            .map(HostResult::nothing)
    });
    job.labelled(format!("in{}", len_name(TABLE))).sized(1 << 26)
}

/// 2^24 keys in no order each meet about two of 2^23 sorted keys.
fn inner_join() -> Job {
    let right = Input::fixed::<u32>(Runs(2)).of_len(|_| 1 << 23);
    let left = Input::symbols(22, false).of_len(|len| len / 4);
    let job = job("inner_join/u32", &[right, left], 2, |dev, [right, left, ..], [a, b, ..]| {
        dev.inner_join_into(
            left.read::<u32>(),
            right.read(),
            Ascending,
            a.write::<u32>(),
            b.write(),
        )
        .map(HostResult::Count)
    });
    job.over(Uniform).sized(1 << 26)
}

macro_rules! set_operation {
    ($name:literal, $method:ident) => {
        job($name, &[keys().of_len(|len| len / 2); 2], 1, |dev, [a, b, ..], [to, ..]| {
            dev.$method(a.read::<u32>(), b.read(), Ascending, to.write()).map(HostResult::Count)
        })
    };
}

pub(super) fn rows() -> Vec<Row> {
    let union = set_operation!("set_union/u32", set_union_into);
    let jobs = [
        find::<{ 1 << 20 }>("early"),
        find::<{ 1 << 31 }>("middle"),
        find::<{ u32::MAX - 1 }>("none"),
        is_sorted(),
        random(),
        shuffle().sized(1 << 20),
        shuffle().sized(100_000_000),
        expand::<3>(),
        expand::<6>(),
        expand::<13>(),
        equal_range::<{ 1 << 10 }>(),
        equal_range::<{ 1 << 24 }>(),
        inner_join(),
        union.over(Runs(3)),
        union.over(Runs(4096)),
        set_operation!("set_intersection/u32", set_intersection_into).over(Runs(3)),
        set_operation!("set_difference/u32", set_difference_into).over(Runs(3)),
        set_operation!("set_symmetric_difference/u32", set_symmetric_difference_into).over(Runs(3)),
    ];
    jobs.into_iter().map(|job| Row::new(job, Ratio(1.0))).collect()
}
