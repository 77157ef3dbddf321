//! Lengths past 2^31 and 2^32. Inputs are lazy or made on the device, and results are checked there
//! by counting the items that are right, so that a count that stops short fails too.

use super::prelude::*;

const PAST_31_BITS: usize = (1 << 31) + 1;
const PAST_32_BITS: usize = (1 << 32) + 1;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let mut family = |name, body, large: &[usize]| {
        // The short run checks the case itself, on devices too small for the long ones.
        registry.family(name, Clause::Lengths, body).medium(lens(&[131_073])).large(lens(large));
    };
    let both = &[PAST_31_BITS, PAST_32_BITS];
    family("reduce/long", reduce, both);
    family("copy/long", copy, both);
    family("scatter/long", scatter, both);
    family("inclusive_scan/long/item=u8", scan_in_place, both);
    family("exclusive_scan/long/item=u64", scan, &[(1 << 30) + 1, PAST_32_BITS]);
    family("reduce_by_key/long/one_run", one_run, &[1 << 31, PAST_32_BITS]);
    family("reduce_by_key/long/many_runs", many_runs, both);
    family("select/long", select, &[PAST_31_BITS, PAST_32_BITS + (1 << 23)]);
    family("pack/long", pack, both);
    family("partition/long", partition, &[PAST_32_BITS + (1 << 23)]);
    family("unique/long", unique, &[PAST_32_BITS]);
    family("scan_by_key/long", scan_by_key, &[PAST_32_BITS]);
    family("merge/long", merge, &[PAST_32_BITS]);
    family("histogram/long", histogram, &[PAST_32_BITS]);
    family("segmented_reduce/long", segmented_reduce, &[PAST_32_BITS]);
    family("for_each/long", for_each, &[PAST_32_BITS]);
    family("top_k/long", top_k, &[PAST_32_BITS]);
    family("sort/long/key=u8", sort_bytes, &[PAST_31_BITS, 1 << 32, PAST_32_BITS]);
    family("sort/long/key=u32", sort_words, both);
    family("sort_pairs/long/key=u8", |dev, cx| sort_pairs(dev, cx, Ascending), both);
    family(
        "sort_pairs/long/by_less/key=u8",
        |dev, cx| sort_pairs(dev, cx, ByLess(func!(|a: u8, b: u8| a < b))),
        &[PAST_32_BITS],
    );
}

fn indices(len: usize) -> Counting<u64> {
    Counting::new(0, len)
}

/// Passes if `verdicts` has `len` items, all of them 1.
fn all_right<B: Backend>(dev: &B, verdicts: impl Source<Item = u64>, len: usize) -> Check {
    equal("the number of items that are right", dev.reduce(verdicts, 0, Add)?, len as u64)
}

/// Passes if item `i` of `bytes` is `i % 251`. The modulus is prime, so an index that was truncated
/// to fewer bits gives another value.
fn is_ramp<B: Backend>(dev: &B, bytes: &DeviceVec<u8>, len: usize) -> Check {
    let right = func!(|pair: (u64, u8)| (pair.0 % 251 == pair.1 as u64) as u64);
    all_right(dev, (indices(len), bytes).map(right), len)?;
    equal("the last item", bytes.get(len - 1)?, ((len - 1) % 251) as u8)
}

fn ramp(len: usize) -> impl Source<Item = u8> {
    indices(len).map(func!(|i: u64| (i % 251) as u8))
}

fn reduce<B: Backend>(dev: &B, cx: &Context) -> Check {
    let expected = (cx.len as u128 * (cx.len as u128 - 1) / 2) as u64;
    equal("the sum of the indices", dev.reduce(indices(cx.len), 0, Add)?, expected)
}

fn copy<B: Backend>(dev: &B, cx: &Context) -> Check {
    let mut bytes = dev.collect(dev.collect(ramp(cx.len).rev())?.rev())?;
    is_ramp(dev, &bytes, cx.len)?;
    dev.fill(bytes.slice_mut(1..), 255)?;
    equal("the ends after a fill", [bytes.get(0)?, bytes.get(cx.len - 1)?], [0, 255])
}

fn scatter<B: Backend>(dev: &B, cx: &Context) -> Check {
    let mut bytes = dev.zeros(cx.len)?;
    dev.scatter(ramp(cx.len).rev(), indices(cx.len).rev(), &mut bytes)?;
    is_ramp(dev, &bytes, cx.len)
}

fn scan_in_place<B: Backend>(dev: &B, cx: &Context) -> Check {
    let mut bytes = dev.zeros::<u8>(cx.len)?;
    bytes.slice_mut(1..2).copy_from_slice(&[1])?;
    bytes.slice_mut(cx.len - 1..).copy_from_slice(&[1])?;
    dev.inclusive_scan_in_place(&mut bytes, Add)?;
    equal("the ends", [bytes.get(0)?, bytes.get(cx.len - 1)?], [0, 2])?;
    all_right(dev, bytes.map(func!(|x: u8| (x == 1) as u64)), cx.len - 2)
}

/// The sums pass 2^32 too. The sink keeps a byte of each.
fn scan<B: Backend>(dev: &B, cx: &Context) -> Check {
    let mut bytes = dev.zeros(0)?;
    let sink = (&mut bytes).after(func!(|sum: u64| (sum / 3 % 251) as u8));
    dev.exclusive_scan_into(Constant::new(3u64, cx.len), 0, Add, sink)?;
    is_ramp(dev, &bytes, cx.len)
}

fn one_run<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (keys, ones) = (Constant::new(7u8, cx.len), Constant::new(1u64, cx.len));
    let (keys, sizes) = dev.reduce_by_key(keys, ones, Add)?;
    equal("the runs", (keys.to_vec()?, sizes.to_vec()?), (vec![7], vec![cx.len as u64]))
}

fn many_runs<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (keys, totals) = dev.reduce_by_key(ramp(cx.len), ramp(cx.len), Add)?;
    is_ramp(dev, &keys, cx.len)?;
    is_ramp(dev, &totals, cx.len)
}

/// It drops the first 251 * 500 items, so that places lag behind indices.
fn select<B: Backend>(dev: &B, cx: &Context) -> Check {
    let mut bytes = dev.zeros(0)?;
    let sink = (&mut bytes).after(func!(|i: u64| (i % 251) as u8));
    let count = dev.select_into(indices(cx.len), func!(|i: u64| i >= 125_500), sink)?;
    equal("the count", count, cx.len - 125_500)?;
    is_ramp(dev, &bytes, count)
}

fn partition<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (mut kept, mut rest) = (dev.zeros(0)?, dev.zeros(0)?);
    let (byte, keep) = (func!(|i: u64| (i % 251) as u8), func!(|i: u64| i >= 125_500));
    dev.partition_into(indices(cx.len), keep, (&mut kept).after(byte), (&mut rest).after(byte))?;
    is_ramp(dev, &kept, cx.len - 125_500)?;
    is_ramp(dev, &rest, 125_500)
}

fn unique<B: Backend>(dev: &B, cx: &Context) -> Check {
    is_ramp(dev, &dev.unique(ramp(cx.len))?, cx.len)?;
    equal("the lengths", dev.run_lengths(Constant::new(7u8, cx.len))?.1.to_vec()?, vec![cx.len])
}

fn scan_by_key<B: Backend>(dev: &B, cx: &Context) -> Check {
    let mut bytes = dev.zeros(0)?;
    let sink = (&mut bytes).after(func!(|sum: u64| (sum % 251) as u8));
    let (keys, ones) = (Constant::new(7u8, cx.len), Constant::new(1u64, cx.len));
    dev.exclusive_scan_by_key_into(keys, ones, 0, Add, sink)?;
    is_ramp(dev, &bytes, cx.len)
}

/// The keys are bytes, so that a backend that sorts the two inputs has room to.
fn merge<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (each, half) = (cx.len as u64 / 256, cx.len / 2);
    let key = |odd: u64| func!(|i: u64| ((2 * i + odd) / each).min(255) as u8);
    let (first, second) = (indices(cx.len - half).map(key(0)), indices(half).map(key(1)));
    let merged = dev.merge(first, second, Ascending)?;
    equal("the length", merged.len(), cx.len)?;
    are_rising(dev, &merged)
}

fn histogram<B: Backend>(dev: &B, cx: &Context) -> Check {
    equal("the counts", dev.histogram(Constant::new(1u8, cx.len), 2)?.to_vec()?, vec![0, cx.len])
}

fn segmented_reduce<B: Backend>(dev: &B, cx: &Context) -> Check {
    let offsets = dev.upload(&[0, cx.len - 1, cx.len])?;
    let sizes = dev.segmented_reduce(Constant::new(1usize, cx.len), &offsets, 0, Add)?;
    equal("the sizes", sizes.to_vec()?, vec![cx.len - 1, 1])
}

fn top_k<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (_, positions) = dev.top_k(indices(cx.len), 2, Descending)?;
    equal("the positions", positions.to_vec()?, vec![cx.len - 1, cx.len - 2])
}

fn pack<B: Backend>(dev: &B, cx: &Context) -> Check {
    let last = cx.len - 1;
    let mut flags = dev.packed_zeros(cx.len, 2)?;
    dev.scatter(Constant::new(1u32, 1), Constant::new(last as u64, 1), &mut flags)?;
    equal("the first and last flags", [flags.get(0)?, flags.get(last)?], [0, 1])?;
    equal("the flags that are set", dev.reduce(&flags, 0, Add)?, 1)?;
    let packed = dev.pack(ramp(cx.len).map(func!(|x: u8| x as u32)), 426)?;
    equal("the last symbol", packed.get(last)?, (last % 251) as u32)?;
    is_ramp(dev, &dev.transform(&packed, func!(|x: u32| x as u8))?, cx.len)
}

/// Key `i` is `255 - i % 256`. Each length is at most one more than a multiple of 256, and that
/// extra key is 255.
fn falling_bytes<B: Backend>(dev: &B, len: usize) -> Result<DeviceVec<u8>> {
    dev.transform(indices(len), func!(|i: u64| 255 - i as u8))
}

fn are_rising<B: Backend>(dev: &B, keys: &DeviceVec<u8>) -> Check {
    let each = keys.len() as u64 / 256;
    let right = func!(|pair: (u64, u8)| ((pair.0 / each).min(255) == pair.1 as u64) as u64);
    all_right(dev, (indices(keys.len()), keys).map(right), keys.len())
}

fn sort_bytes<B: Backend>(dev: &B, cx: &Context) -> Check {
    let mut keys = falling_bytes(dev, cx.len)?;
    dev.sort(&mut keys, Ascending)?;
    are_rising(dev, &keys)
}

/// An odd multiplier shuffles the numbers below a power of two, and the one extra key is a second
/// 0.
fn sort_words<B: Backend>(dev: &B, cx: &Context) -> Check {
    let mask = cx.len as u64 - 2;
    let mut keys =
        dev.transform(indices(cx.len), func!(|i: u64| ((i * 0x2545_f491) & mask) as u32))?;
    dev.sort(&mut keys, Ascending)?;
    let right = func!(|pair: (u64, u32)| (pair.0.max(1) - 1 == pair.1 as u64) as u64);
    all_right(dev, (indices(cx.len), &keys).map(right), cx.len)
}

/// Each value says how many times its key came before, so a stable sort counts up within each key.
fn sort_pairs<B: Backend>(dev: &B, cx: &Context, order: impl upsweep_spec::Order<u8>) -> Check {
    let mut keys = falling_bytes(dev, cx.len)?;
    let mut values = dev.transform(indices(cx.len), func!(|i: u64| (i >> 8) as u32))?;
    dev.sort_pairs(&mut keys, &mut values, order)?;
    are_rising(dev, &keys)?;
    let each = cx.len as u64 / 256;
    let right = func!(|pair: (u64, u32)| {
        (pair.0 - (pair.0 / each).min(255) * each == pair.1 as u64) as u64
    });
    all_right(dev, (indices(cx.len), &values).map(right), cx.len)
}

/// Only every 4096th item is counted, so that the atomics do not take all of the time.
fn for_each<B: Backend>(dev: &B, cx: &Context) -> Check {
    let mut total = dev.zeros::<u64>(1)?;
    let add = effect!(|i: u64| if i % 4096 == 0 {
        total.fetch_add(0, i);
    });
    dev.for_each(indices(cx.len), add)?;
    equal("the total", total.get(0)?, (0..cx.len as u64).step_by(4096).sum())
}
