//! Streaming primitives beside plain loops, and packing beside the bitpacking crate.

use bitpacking::{BitPacker, BitPacker8x};
use rayon::prelude::*;
use upsweep::prelude::*;

use super::check::check_equal;
use super::data::{self, uniform};
use super::job::{Job, Ours, Plain, repeated};
use crate::error::Result;
use crate::host::{Host, SMALL};
use crate::report::{Figures, Target};
use crate::row::Row;

const LENS: [usize; 4] = [1 << 10, 1 << 14, 1 << 18, 1 << 26];

/// The share of the copy rate that a large row should reach.
const NEAR_THE_LIMIT: Target = Target::Share(0.7);

pub(super) fn rows() -> Vec<Row> {
    const UNIFORM: fn(u64) -> u32 = |i| uniform(i) as u32;
    // Sums of these are exact however they are grouped.
    const STEPS: fn(u64) -> f32 = |i| (uniform(i) % 3) as f32 - 1.0;
    let transform = Job::new(
        "transform/u32/uniform",
        &[UNIFORM],
        |dev, from, to| dev.transform_into(&from[0], func!(|x: u32| x * 3 + 1), &mut to[0]),
        |from, to| {
            let items = to[0].iter_mut().zip(from[0]);
            items.for_each(|(to, x)| *to = x.wrapping_mul(3).wrapping_add(1));
            from[0].len()
        },
    );
    let select = Job::new(
        "select/u32:half/uniform",
        &[UNIFORM],
        |dev, from, to| dev.select_into(&from[0], func!(|x: u32| x & 1 == 0), to[0].slice_mut(..)),
        |from, to| {
            let kept = from[0].iter().filter(|&x| x & 1 == 0);
            kept.zip(&mut to[0]).map(|(x, to)| *to = *x).count()
        },
    );
    let integers = [
        transform,
        reduce("reduce/u32/uniform", &[UNIFORM]),
        scan("scan/u32/uniform", &[UNIFORM]),
        select,
        reduce_by_key("reduce_by_key/u32+u32/runs1", &[UNIFORM, UNIFORM]),
        reduce_by_key("reduce_by_key/u32+u32/runs3", &[runs::<3>, UNIFORM]),
        reduce_by_key("reduce_by_key/u32+u32/runs16", &[runs::<16>, UNIFORM]),
        reduce_by_key("reduce_by_key/u32+u32/runs4096", &[runs::<4096>, UNIFORM]),
    ];
    let floats = [reduce("reduce/f32/steps", &[STEPS]), scan("scan/f32/steps", &[STEPS])];

    let mut rows: Vec<_> = integers.into_iter().flat_map(at_each_len).collect();
    rows.extend(floats.into_iter().flat_map(at_each_len));
    for (name, unpacks) in [("pack", false), ("unpack", true)] {
        for (bits, len) in [(9, 1 << 10), (2, 1 << 26), (9, 1 << 26), (31, 1 << 26)] {
            let target = if len > SMALL { NEAR_THE_LIMIT } else { Target::Ratio(1.0) };
            let measure = move |host: &Host| packing(host, bits, len, unpacks);
            rows.push(Row::cpu(&format!("{name}:{bits}/u32/uniform"), len, target, measure));
        }
    }
    rows
}

/// Keys in runs of this mean length: every `MEAN` items hold one run boundary, at a random index.
fn runs<const MEAN: u64>(i: u64) -> u32 {
    (i / MEAN) as u32 + u32::from(i % MEAN >= uniform(i / MEAN) % MEAN)
}

fn reduce<T: Number + Default>(label: &'static str, inputs: &'static [fn(u64) -> T]) -> Job<T> {
    let ours: Ours<T> = |dev, from, to| {
        let total = dev.reduce(&from[0], T::default(), Add)?;
        to[0].slice_mut(..1).copy_from_slice(&[total]).map(|()| 1)
    };
    let plain: Plain<T> = |from, to| {
        to[0][0] = from[0].iter().copied().fold(T::default(), T::sum);
        1
    };
    Job::new(label, inputs, ours, plain)
}

fn scan<T: Number + Default>(label: &'static str, inputs: &'static [fn(u64) -> T]) -> Job<T> {
    let ours: Ours<T> = |dev, from, to| dev.inclusive_scan_into(&from[0], Add, &mut to[0]);
    let plain: Plain<T> = |from, to| {
        let mut total = T::default();
        for (to, &x) in to[0].iter_mut().zip(from[0]) {
            total = T::sum(total, x);
            *to = total;
        }
        from[0].len()
    };
    Job::new(label, inputs, ours, plain)
}

fn reduce_by_key(label: &'static str, inputs: &'static [fn(u64) -> u32]) -> Job<u32> {
    let ours: Ours<u32> = |dev, from, to| {
        let [keys, sums] = to else { unreachable!("there are two inputs") };
        dev.reduce_by_key_into(&from[0], &from[1], Add, keys.slice_mut(..), sums.slice_mut(..))
    };
    let plain: Plain<u32> = |from, to| {
        let [keys, sums] = to else { unreachable!("there are two inputs") };
        let (keys, sums) = (&mut keys[..], &mut sums[..]);
        let (mut runs, mut open, mut sum) = (0, from[0][0], 0u32);
        for (&key, &value) in from[0].iter().zip(from[1]) {
            if key != open {
                (keys[runs], sums[runs]) = (open, sum);
                (runs, open, sum) = (runs + 1, key, 0);
            }
            sum = sum.wrapping_add(value);
        }
        (keys[runs], sums[runs]) = (open, sum);
        runs + 1
    };
    Job::new(label, inputs, ours, plain)
}

fn at_each_len<T: Number + Default>(job: Job<T>) -> [Row; 4] {
    LENS.map(|len| job.row(len, if len > SMALL { NEAR_THE_LIMIT } else { Target::Ratio(1.0) }))
}

/// Times packing or unpacking. The two sides' formats differ, so the check compares what each
/// unpacks from its own.
fn packing(host: &Host, bits: u8, len: usize, unpacks: bool) -> Result<Figures> {
    const BLOCK: usize = BitPacker8x::BLOCK_LEN;
    let mut symbols = data::items(len, |i| uniform(i) as u32);
    symbols.iter_mut().for_each(|symbol| *symbol >>= 32 - bits);

    let dev = &host.dev;
    let (input, mut output) = (dev.upload(&symbols)?, dev.zeros::<u32>(len)?);
    let mut packed = dev.packed_zeros(len, 1 << bits)?;
    let pack_ms = repeated(host, len, &mut |_| Ok(dev.copy(&input, &mut packed).map(drop)?))?;
    let unpack_ms = repeated(host, len, &mut |_| Ok(dev.copy(&packed, &mut output).map(drop)?))?;

    let (packer, block_bytes) = (BitPacker8x::new(), BLOCK * usize::from(bits) / 8);
    let (mut bytes, mut theirs) = (vec![1; len / BLOCK * block_bytes], vec![1; len]);
    let their_pack_ms = repeated(host, len, &mut |_| {
        blockwise((&symbols, BLOCK), (&mut bytes, block_bytes), |from, to| {
            packer.compress(from, to, bits);
        });
        Ok(())
    })?;
    let their_unpack_ms = repeated(host, len, &mut |_| {
        blockwise((&bytes, block_bytes), (&mut theirs, BLOCK), |from, to| {
            packer.decompress(from, to, bits);
        });
        Ok(())
    })?;
    check_equal(&output.to_vec()?, &theirs)?;

    let (ours, peer) =
        if unpacks { (unpack_ms, their_unpack_ms) } else { (pack_ms, their_pack_ms) };
    Ok(host.figures(len, size_of_val(&*symbols) + bytes.len(), ours, ("bitpacking", peer)))
}

/// Calls `work` with each block of both, on all threads if there are many.
fn blockwise<A: Sync, B: Send>(
    (from, from_block): (&[A], usize),
    (to, to_block): (&mut [B], usize),
    work: impl Fn(&[A], &mut [B]) + Sync,
) {
    let work = |(from, to)| work(from, to);
    if from.len().max(to.len()) > SMALL {
        from.par_chunks(from_block).zip(to.par_chunks_mut(to_block)).for_each(work);
    } else {
        from.chunks(from_block).zip(to.chunks_mut(to_block)).for_each(work);
    }
}
