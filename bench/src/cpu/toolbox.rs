//! The other primitives, beside what one would write with the standard library.

use std::collections::BinaryHeap;

use upsweep::prelude::*;

use super::data::uniform;
use super::job::{Job, Ours, Plain};
use crate::report::{Figures, Target};
use crate::row::{Row, Work};

const LENS: [usize; 3] = [1 << 10, 1 << 14, 1 << 22];

const UNIFORM: fn(u64) -> u32 = |i| uniform(i) as u32;
const OTHER: fn(u64) -> u32 = |i| (uniform(i) >> 32) as u32;

pub(super) fn rows() -> Vec<Row> {
    let jobs = [
        histogram(),
        scatter_reduce(),
        merge(),
        merge_pairs(),
        partition(),
        lower_bound(),
        top_k(),
        segmented_reduce::<8>("segmented_reduce/u32/mean8"),
        segmented_reduce::<512>("segmented_reduce/u32/mean512"),
        segmented_sort::<8>("segmented_sort/u32/mean8"),
        segmented_sort::<64>("segmented_sort/u32/mean64"),
        segmented_sort::<512>("segmented_sort/u32/mean512"),
    ];
    let rows = jobs.into_iter().flat_map(|job| LENS.map(|len| job.row(len, Target::Ratio(1.0))));
    rows.map(without_limit).collect()
}

/// Drops a row's bandwidth limit. Most of these primitives are not bound by memory, and some read
/// only part of an input.
fn without_limit(row: Row) -> Row {
    let Work::Cpu(measure) = row.work else { return row };
    let work = Work::Cpu(Box::new(move |host| Ok(Figures { limit_ms: None, ..measure(host)? })));
    Row { work, ..row }
}

fn histogram() -> Job<u32> {
    const BINS: usize = 256;
    let ours: Ours<u32> =
        |dev, from, to| dev.histogram_into(&from[0], to[0].slice_mut(..BINS)).map(|()| BINS);
    let plain: Plain<u32> = |from, to| {
        let counts = &mut to[0][..BINS];
        counts.fill(0);
        from[0].iter().for_each(|&bin| counts[bin as usize] += 1);
        BINS
    };
    Job::new("histogram:256/u32/uniform", &[|i| UNIFORM(i) % BINS as u32], ours, plain)
}

/// There are as many places as items. `Max` gives one result however often it is repeated.
fn scatter_reduce() -> Job<u32> {
    let ours: Ours<u32> = |dev, from, to| {
        dev.scatter_reduce(&from[1], &from[0], Max, &mut to[0]).map(|()| from[0].len())
    };
    let plain: Plain<u32> = |from, to| {
        let best = &mut to[0][..];
        for (&place, &item) in from[0].iter().zip(from[1]) {
            best[place as usize] = best[place as usize].max(item);
        }
        best.len()
    };
    let job = Job::new("scatter_reduce/u32:max/uniform", &[UNIFORM, OTHER], ours, plain);
    Job { prepare: below_len, outputs: 1, ..job }
}

fn below_len(items: &mut [u32]) {
    let len = items.len() as u32;
    items.iter_mut().for_each(|item| *item %= len);
}

fn sort_halves(items: &mut [u32]) {
    items.chunks_mut(items.len() / 2).for_each(<[u32]>::sort_unstable);
}

/// Calls `put` with each place of the merge of the halves of `keys`, and the index that goes there.
fn merge_halves(keys: &[u32], mut put: impl FnMut(usize, usize)) -> usize {
    let half = keys.len() / 2;
    let (mut first, mut second) = (0, half);
    for place in 0..keys.len() {
        if second == keys.len() || (first < half && keys[first] <= keys[second]) {
            put(place, first);
            first += 1;
        } else {
            put(place, second);
            second += 1;
        }
    }
    keys.len()
}

fn merge() -> Job<u32> {
    let ours: Ours<u32> = |dev, from, to| {
        let half = from[0].len() / 2;
        dev.merge_into(from[0].slice(..half), from[0].slice(half..), Ascending, &mut to[0])
    };
    let plain: Plain<u32> = |from, to| {
        let (keys, merged) = (from[0], &mut to[0][..]);
        merge_halves(keys, |place, i| merged[place] = keys[i])
    };
    Job { prepare: sort_halves, ..Job::new("merge/u32/uniform", &[UNIFORM], ours, plain) }
}

fn merge_pairs() -> Job<u32> {
    let ours: Ours<u32> = |dev, from, to| {
        let ([keys, values], half) = (two(to), from[0].len() / 2);
        let first = (from[0].slice(..half), from[1].slice(..half));
        let second = (from[0].slice(half..), from[1].slice(half..));
        dev.merge_pairs_into(first, second, Ascending, keys, values)
    };
    let plain: Plain<u32> = |from, to| {
        let [keys, values] = two(to).each_mut().map(Vec::as_mut_slice);
        merge_halves(from[0], |place, i| (keys[place], values[place]) = (from[0][i], from[1][i]))
    };
    let job = Job::new("merge/u32+u32/uniform", &[UNIFORM, OTHER], ours, plain);
    Job { prepare: sort_halves, ..job }
}

fn two<T>(outputs: &mut [T]) -> &mut [T; 2] {
    outputs.try_into().expect("the job has two outputs")
}

fn partition() -> Job<u32> {
    let ours: Ours<u32> = |dev, from, to| {
        let [even, odd] = two(to).each_mut().map(|output| output.slice_mut(..));
        dev.partition_into(&from[0], func!(|x: u32| x & 1 == 0), even, odd)
    };
    let plain: Plain<u32> = |from, to| {
        let ([even, odd], mut kept) = (two(to).each_mut().map(Vec::as_mut_slice), 0);
        for (i, &x) in from[0].iter().enumerate() {
            if x & 1 == 0 {
                even[kept] = x;
                kept += 1;
            } else {
                odd[i - kept] = x;
            }
        }
        kept
    };
    Job { outputs: 2, ..Job::new("partition/u32:half/uniform", &[UNIFORM], ours, plain) }
}

fn lower_bound() -> Job<u32> {
    let ours: Ours<u32> =
        |dev, from, to| dev.lower_bound_into(&from[0], &from[1], Ascending, &mut to[0]);
    let plain: Plain<u32> = |from, to| {
        for (bound, key) in to[0].iter_mut().zip(from[1]) {
            *bound = from[0].partition_point(|item| item < key) as u32;
        }
        from[1].len()
    };
    let job = Job::new("lower_bound/u32/uniform", &[UNIFORM, OTHER], ours, plain);
    Job { prepare: <[u32]>::sort_unstable, outputs: 1, ..job }
}

fn top_k() -> Job<u32> {
    const K: usize = 100;
    let ours: Ours<u32> = |dev, from, to| {
        let [keys, positions] = two(to).each_mut().map(|output| output.slice_mut(..));
        dev.top_k_into(&from[0], K, Ascending, keys, positions)
    };
    let plain: Plain<u32> = |from, to| {
        let mut pairs = from[0].iter().copied().zip(0..);
        let mut least = BinaryHeap::from_iter(pairs.by_ref().take(K));
        for pair in pairs {
            if let Some(mut worst) = least.peek_mut().filter(|worst| pair.0 < worst.0) {
                *worst = pair;
            }
        }
        for (i, pair) in least.into_sorted_vec().into_iter().enumerate() {
            (to[0][i], to[1][i]) = pair;
        }
        K
    };
    Job { outputs: 2, ..Job::new("top_k:100/u32/uniform", &[UNIFORM], ours, plain) }
}

/// Makes the first items the offsets of segments that are cut at random, and `MEAN` long on
/// average.
fn cut<const MEAN: usize>(items: &mut [u32]) {
    below_len(items);
    let (len, count) = (items.len(), items.len() / MEAN);
    (items[0], items[count]) = (0, len as u32);
    items[..=count].sort_unstable();
}

/// The segments whose offsets [`cut`] made.
fn segments<const MEAN: usize>(offsets: &[u32]) -> impl Iterator<Item = std::ops::Range<usize>> {
    offsets[..=offsets.len() / MEAN].windows(2).map(|ends| ends[0] as usize..ends[1] as usize)
}

fn segmented_reduce<const MEAN: usize>(label: &'static str) -> Job<u32> {
    let ours: Ours<u32> = |dev, from, to| {
        let offsets = from[0].slice(..=from[0].len() / MEAN);
        dev.segmented_reduce_into(&from[1], offsets, 0, Add, to[0].slice_mut(..))
    };
    let plain: Plain<u32> = |from, to| {
        for (sum, segment) in to[0].iter_mut().zip(segments::<MEAN>(from[0])) {
            *sum = from[1][segment].iter().copied().fold(0, u32::wrapping_add);
        }
        from[0].len() / MEAN
    };
    Job { prepare: cut::<MEAN>, outputs: 1, ..Job::new(label, &[UNIFORM, OTHER], ours, plain) }
}

/// Both sides copy the keys first, and the copy is timed too.
fn segmented_sort<const MEAN: usize>(label: &'static str) -> Job<u32> {
    let ours: Ours<u32> = |dev, from, to| {
        let len = dev.copy(&from[1], &mut to[0])?;
        dev.segmented_sort(&mut to[0], from[0].slice(..=len / MEAN), Ascending).map(|()| len)
    };
    let plain: Plain<u32> = |from, to| {
        to[0].copy_from_slice(from[1]);
        segments::<MEAN>(from[0]).for_each(|segment| to[0][segment].sort());
        from[1].len()
    };
    Job { prepare: cut::<MEAN>, outputs: 1, ..Job::new(label, &[UNIFORM, OTHER], ours, plain) }
}
