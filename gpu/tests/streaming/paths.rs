//! Cases that steer the kernels down each of their ways to load and store.

use upsweep_gpu::Gpu;
use upsweep_spec::Reference;
use upsweep_spec::prelude::*;

/// Asserts that `$result` is the same with `$dev` as the GPU and as the reference.
macro_rules! agree {
    ($gpu:ident, |$dev:ident| $result:expr) => {{
        fn on<B: Backend, R>(dev: &B, run: impl FnOnce(&B) -> upsweep_spec::Result<R>) -> R {
            run(dev).unwrap()
        }
        let same = on($gpu, |$dev| Ok($result)) == on(&Reference::new(), |$dev| Ok($result));
        assert!(same, "{} differs from the reference", stringify!($result));
    }};
}

fn random<T>(len: usize, make: impl Fn(u32) -> T) -> Vec<T> {
    let mut rng = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| make(rng.u32(..))).collect()
}

pub(crate) fn odd_offsets(gpu: &Gpu, len: usize) {
    let bytes = random(len + 4, |x| x as u8);
    for (from, to) in [(0, 0), (1, 3), (2, 0), (3, 0), (4, 0)] {
        agree!(gpu, |dev| {
            let (input, mut output) = (dev.upload(&bytes)?, dev.zeros::<u8>(len + 4)?);
            let input = input.slice(from..from + len);
            dev.transform_into(input, func!(|x: u8| x ^ 5), output.slice_mut(to..to + len))?;
            let transformed = output.to_vec()?;
            dev.exclusive_scan_into(input, 9, Add, output.slice_mut(to..to + len))?;
            (transformed, output.to_vec()?)
        });
    }
}

pub(crate) fn adapted_sources(gpu: &Gpu, len: usize) {
    let (shorts, positions) = (random(len + 3, |x| x as u16), random(len, |x| x % len as u32));
    agree!(gpu, |dev| {
        let (shorts, positions) = (dev.upload(&shorts)?, dev.upload(&positions)?);
        let window = shorts.map(func!(|x: u16| x / 3)).slice(3..).rev();
        let (sums, most) = dev.inclusive_scan((window, shorts.gather(&positions)), (Add, Max))?;
        let odd = dev.select(window, func!(|x: u16| x % 2 == 1))?;
        (sums.to_vec()?, most.to_vec()?, odd.to_vec()?)
    });
}

pub(crate) fn packed_widths(gpu: &Gpu, len: usize) {
    for bits in [2, 9, 32] {
        let symbols = random(len, |x| x >> (32 - bits));
        agree!(gpu, |dev| {
            let packed = dev.pack(&dev.upload(&symbols)?, 1 << bits)?;
            let (all, back) = (dev.collect(&packed)?, dev.collect(packed.rev())?);
            (packed.to_bytes()?, all.to_vec()?, back.to_vec()?)
        });
    }
}

pub(crate) fn wide_items(gpu: &Gpu, len: usize) {
    let len = len.min(700);
    let (rows, positions) = (random(len, |x| [x % 3; 100]), random(len, |x| x % len as u32));
    agree!(gpu, |dev| {
        let (rows, positions) = (dev.upload(&rows)?, dev.upload(&positions)?);
        let pairs = (&rows, Counting::new(0u16, len));
        let (mut moved, mut numbers) = dev.collect(pairs.gather(&positions))?;
        let gathered = moved.to_vec()?;
        dev.scatter(pairs, Counting::new(0u32, len).rev(), (&mut moved, &mut numbers))?;
        let kept = dev.select(rows.gather(&positions), func!(|row: [u32; 100]| row[99] > 0))?;
        let (keys, sums) = dev.reduce_by_key(&rows, &positions, Add)?;
        let scattered = (moved.to_vec()?, numbers.to_vec()?);
        (gathered, scattered, kept.to_vec()?, keys.to_vec()?, sums.to_vec()?)
    });
}

pub(crate) fn wide_totals(gpu: &Gpu, len: usize) {
    let len = len.min(300);
    let (rows, keys) = (random(len, |x| [x; 64]), random(len, |x| u8::from(x % 8 == 0)));
    let add = func!(|a: [u32; 64], b: [u32; 64]| {
        let mut sum = a;
        for i in 0..64 {
            sum[i] += b[i];
        }
        sum
    });
    agree!(gpu, |dev| {
        let (rows, keys) = (dev.upload(&rows)?, dev.upload(&keys)?);
        let (_, sums) = dev.reduce_by_key(&keys, &rows, add)?;
        (dev.inclusive_scan(&rows, add)?.to_vec()?, sums.to_vec()?)
    });
}

pub(crate) fn runs(gpu: &Gpu, len: usize) {
    let values = random(len, |x| x);
    for length in [1, 5, 1_000] {
        let mut key = 0;
        let steps = values.iter().map(|x| u32::from(x % length == 0));
        let keys: Vec<u32> = steps.map(|step| (key += step, key).1).collect();
        agree!(gpu, |dev| {
            let (keys, values) = (dev.upload(&keys)?, dev.upload(&values)?);
            let (firsts, sums) = dev.reduce_by_key(&keys, &values, Add)?;
            let (same_firsts, lengths) = dev.reduce_by_key(&keys, Constant::new(1u32, len), Add)?;
            let mut short = dev.zeros::<u32>(sums.len())?;
            let room = short.slice_mut(..sums.len() - 1);
            let refused = dev.reduce_by_key_into(&keys, &values, Add, Discard::new(), room);
            let past_the_room = short.to_vec()?.pop();
            let firsts = (firsts.to_vec()?, same_firsts.to_vec()?);
            (firsts, sums.to_vec()?, lengths.to_vec()?, refused, past_the_room)
        });
    }
}

/// Joins spans of numbers with an operator that divides by zero unless they are neighbours.
pub(crate) fn spans_join(gpu: &Gpu, len: usize) {
    let spans = Counting::new(0u64, len).map(func!(|i: u64| [i, i + 1]));
    let join = func!(|a: [u64; 2], b: [u64; 2]| [a[0], b[1] / (a[1] == b[0]) as u64]);
    assert_eq!(gpu.reduce(spans, [0, 0], join), Ok([0, len as u64]));
    let totals = gpu.inclusive_scan(spans, join).unwrap().to_vec().unwrap();
    assert!(totals.into_iter().eq((1..=len as u64).map(|end| [0, end])));
}
