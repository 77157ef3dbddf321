//! The rows that sort.

use upsweep::prelude::*;
use upsweep_spec::Order;

use crate::input::Distribution::{self, *};
use crate::input::{Input, first_scalar, type_name};
use crate::job::{HostResult, Job, Ours};
use crate::report::Target::Ratio;
use crate::row::{FLOOR, Row};

const GIB: usize = 1 << 30;

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Sale {
    day: i32,
    shop: u16,
    item: u16,
}

pub(super) trait Direction: Default {
    const SUFFIX: &str;
}

impl Direction for Ascending {
    const SUFFIX: &str = "";
}

impl Direction for Descending {
    const SUFFIX: &str = ":desc";
}

pub(super) fn keys<K: Element, O: Direction + Order<K>>() -> Job {
    let peer = format!("sort/{}{}", type_name(K::TYPE), O::SUFFIX);
    Job::in_place(peer, &[Input::of::<K>()], |dev, [keys, ..], _| {
        dev.sort(keys.write::<K>(), O::default()).map(HostResult::nothing)
    })
}

pub(super) fn pairs<K: Element, V: Element, O: Direction + Order<K>>() -> Job {
    pairs_by::<K, V>(O::SUFFIX, |dev, [keys, values, ..], _| {
        dev.sort_pairs(keys.write::<K>(), values.write::<V>(), O::default())
            .map(HostResult::nothing)
    })
}

/// The values are random, so that an unstable sort is a mismatch.
pub(super) fn pairs_by<K: Element, V: Element>(order: &str, ours: Ours) -> Job {
    let peer = format!("sort/{}+{}{order}", type_name(K::TYPE), type_name(V::TYPE));
    Job::in_place(peer, &[Input::of::<K>(), Input::fixed::<V>(Uniform)], ours)
}

fn tens_by_key() -> Job {
    let job = pairs_by::<u32, u32>(":tens", |dev, [keys, values, ..], _| {
        let order = ByKey(func!(|key: u32| key / 10)).descending();
        dev.sort_pairs(keys.write::<u32>(), values.write::<u32>(), order).map(HostResult::nothing)
    });
    job.labelled("key")
}

fn tens_by_less() -> Job {
    let job = pairs_by::<u32, u32>(":tens", |dev, [keys, values, ..], _| {
        let order = ByLess(func!(|a: u32, b: u32| a / 10 > b / 10));
        dev.sort_pairs(keys.write::<u32>(), values.write::<u32>(), order).map(HostResult::nothing)
    });
    job.labelled("less")
}

fn tuples() -> Job {
    Job::in_place("sort/(u32,u32)".into(), &[Input::of::<u32>(); 2], |dev, [high, low, ..], _| {
        dev.sort((high.write::<u32>(), low.write::<u32>()), Ascending).map(HostResult::nothing)
    })
}

/// Wide keys, wide values and both, with their targets.
fn wide<const N: usize>(targets: [f64; 3]) -> impl Iterator<Item = (Job, usize, f64)> {
    let jobs = [
        pairs::<[u32; N], u32, Ascending>(),
        pairs::<u32, [u32; N], Ascending>(),
        pairs::<[u32; N], [u32; N], Ascending>(),
    ];
    jobs.into_iter().zip(targets).map(|(job, target)| (job, size_of::<[u32; N]>(), target))
}

pub(super) fn table() -> Vec<Row> {
    let (pairs32, pairs64) = (pairs::<u32, u32, Ascending>(), pairs::<u64, u32, Ascending>());
    let large = [
        (keys::<u32, Ascending>(), 1.5),
        (pairs32.clone(), 1.25),
        (keys::<u64, Ascending>(), 2.2),
        (pairs64.clone(), 2.0),
        (tens_by_key(), 3.0),
        (tens_by_less(), 1.5),
    ];
    let mut rows = Vec::from(large.map(|(job, ratio)| Row::new(job.sized(1 << 28), Ratio(ratio))));

    let wide: Vec<_> = wide::<4>([3.0, 1.2, 3.0])
        .chain(wide::<16>([20.0, 8.0, 25.0]))
        .chain(wide::<64>([40.0; 3]))
        .collect();
    for (job, width, ratio) in &wide {
        rows.push(Row::new(job.sized(GIB / width), Ratio(*ratio)));
    }
    for (job, ratios) in [(pairs64, [2.0; 4]), (pairs32, [1.0, 1.5, 1.2, 1.2])] {
        for (log, ratio) in [12, 16, 20, 24].into_iter().zip(ratios) {
            rows.push(Row::new(job.sized(1 << log), Ratio(ratio)));
        }
    }
    for (job, width, _) in &wide {
        rows.push(Row::new(job.sized((128 << 10) / width), Ratio(1.5)));
    }
    rows
}

fn integer_sorts() -> [Job; 4] {
    [
        keys::<u32, Ascending>(),
        pairs::<u32, u32, Ascending>(),
        keys::<u64, Ascending>(),
        pairs::<u64, u32, Ascending>(),
    ]
}

pub(super) fn sizes() -> Vec<Row> {
    let series = |job: Job| (10..=28).map(move |log| Row::new(job.sized(1 << log), FLOOR));
    integer_sorts().into_iter().flat_map(series).collect()
}

pub(super) fn first_calls() -> [Job; 3] {
    let job = pairs::<u64, u32, Ascending>();
    [job.sized(1 << 12), job.sized(1 << 24), tens_by_less().sized(1 << 24)]
}

/// Each job gets uniform keys at every size, and each other distribution at a long size and at a
/// shorter one. The shorter sizes and the offsets are used in rotation, so that a few rows cover
/// many combinations.
pub(super) fn sweep() -> Vec<Row> {
    const SHORT: [usize; 6] = [300, 3_001, 20_011, 150_001, 1_200_007, 9_000_011];
    const LONG: usize = 50_000_017;
    const OFFSETS: [usize; 5] = [0, 1, 0, 0, 3];

    let others = [
        keys::<u8, Ascending>(),
        pairs::<i16, u32, Descending>(),
        keys::<i32, Descending>(),
        keys::<f32, Ascending>(),
        pairs::<f32, u32, Descending>(),
        pairs::<i64, u64, Descending>(),
        keys::<f64, Ascending>(),
        keys::<Sale, Ascending>(),
        tuples(),
        tens_by_key(),
        tens_by_less(),
        pairs::<u32, [u32; 4], Ascending>(),
        pairs::<[u32; 4], u32, Ascending>(),
        pairs::<[u32; 16], u32, Ascending>(),
        pairs::<[u32; 64], u32, Ascending>(),
        keys::<[u8; 32], Ascending>(),
    ];
    let mut jobs = Vec::new();
    let mut turn = SHORT.into_iter().cycle();
    for job in integer_sorts().into_iter().chain(others) {
        let long = LONG.min((GIB / 2 / job.item_bytes()) | 1);
        let short = SHORT.into_iter().filter(|&len| len < long);
        jobs.extend(short.chain([long]).map(|len| job.sized(len)));
        for distribution in distributions(&job) {
            let lens = turn.find(|&len| len < long).into_iter().chain([long]);
            jobs.extend(lens.map(|len| job.over(distribution).sized(len)));
        }
    }
    let [keys32, pairs32, keys64, pairs64] = integer_sorts();
    let longest = [keys::<u8, Ascending>(), keys32, pairs32, keys64];
    jobs.extend(longest.map(|job| job.sized(1_000_000_007)));
    jobs.extend([Uniform, Zipf].map(|shape| pairs64.over(shape).sized(300_000_007)));

    let offsets = OFFSETS.into_iter().cycle();
    jobs.into_iter().zip(offsets).map(|(job, offset)| Row::new(job.offset(offset), FLOOR)).collect()
}

/// The distributions other than uniform that mean something for a job's keys.
fn distributions(job: &Job) -> Vec<Distribution> {
    use upsweep_spec::port::Scalar::{F32, F64, I32, I64, U8, U32, U64};
    use upsweep_spec::port::Type::{Array, Scalar};

    let key = job.inputs[0].ty;
    let particular: &[_] = match (key, first_scalar(key)) {
        (Array(..), U8) => &[Prefix, Words],
        (Array(..), _) => &[Prefix, Narrow],
        (Scalar(_), F32 | F64) => &[Normal, Narrow],
        (Scalar(_), U32 | I32 | U64 | I64) => &[Narrow, Timestamps],
        _ => &[],
    };
    [&[Sorted, Reversed, Equal, Few, Zipf], particular].concat()
}
