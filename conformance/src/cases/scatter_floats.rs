//! Float sums into many places, which a backend may keep in fixed point. Every sum here is exact in
//! any grouping, so it must have the bits of a plain loop's.

use upsweep_spec::half::f16;

use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let skews = &[Distribution::Uniform, Distribution::Equal, Distribution::Zipf];
    registry
        .family("scatter_reduce/floats/magnitudes", Clause::FloatSums, magnitudes)
        .ordinary(lens(&[9001]).data(&skews[..2]).numbers("places", &[3000]))
        .medium(lens(&[1_000_003]).data(skews).numbers("places", &[3000, 20_000]));
    registry.family("scatter_reduce/floats/extremes", Clause::FloatSums, extremes).ordinary(once());
    registry
        .family("scatter_reduce/floats/carries", Clause::FloatSums, carries)
        .ordinary(lens(&[15_001]))
        .medium(lens(&[3_000_017]));
    registry
        .family("scatter_reduce/floats/device_length", Clause::DeviceLengths, device_length)
        .ordinary(lens(&[3001]));
    registry
        .family("scatter_reduce/floats/index_out_of_range", Clause::Errors, out_of_range)
        .ordinary(once());
}

/// More places than a backend is likely to give each warp a slot for.
const PLACES: usize = 3000;

/// Each place has a magnitude of its own, from the subnormals up, so no one scale suits them all.
/// The items are a nested tuple with a count in it, and some are skipped.
fn magnitudes<B: Backend>(dev: &B, cx: &Context) -> Check {
    let places = cx.number as usize;
    let place_of = |draw: u32| (draw.swap_bytes() as usize % places) as u32;
    let indices = Vec::from_iter(cx.items().into_iter().map(place_of));
    // A device whose floats are not exact may flush subnormals.
    let (least_single, least_exponent) =
        if dev.has_exact_floats() { (f32::from_bits(1), 0) } else { (f32::MIN_POSITIVE, 1) };
    let item = |(&place, multiple): (&u32, u32)| {
        let multiple = multiple as f32 - 3.0;
        let single = least_single * 2f32.powi(place as i32 % 120) * 2f32.powi(place as i32 % 113);
        let double = f64::from_bits(u64::from(place % 2000 + least_exponent) << 52 | 1 << 40);
        (multiple * single, f64::from(multiple) * double)
    };
    let (singles, doubles): (Vec<_>, Vec<_>) = indices.iter().zip(cx.below(8)).map(item).unzip();
    let is_kept = |i: &usize| !i.is_multiple_of(5);
    let mut expected = (vec![0.0; places], vec![0.0; places], vec![7; places]);
    for i in (0..cx.len).filter(is_kept) {
        let place = indices[i] as usize;
        expected.0[place] += singles[i];
        expected.1[place] += doubles[i];
        expected.2[place] += 1;
    }

    let (singles, doubles) = (dev.upload(&singles)?, dev.upload(&doubles)?);
    let items = (&singles, doubles.map(func!(|double: f64| (double, 1u32))));
    let keep = Counting::new(0, cx.len).map(func!(|i: usize| i % 5 != 0));
    let mut sums = (dev.zeros(places)?, dev.zeros(places)?, dev.upload(&vec![7; places])?);
    let target = (&mut sums.0, (&mut sums.1, &mut sums.2));
    dev.scatter_reduce_if(items, &dev.upload(&indices)?, keep, (Add, (Add, Add)), target)?;
    same("the f32 sums", &sums.0.to_vec()?, &expected.0)?;
    same("the f64 sums", &sums.1.to_vec()?, &expected.1)?;
    same("the counts", &sums.2.to_vec()?, &expected.2)
}

/// Zeros, infinities, NaNs and the ends of the range, in each type of float.
fn extremes<B: Backend>(dev: &B, _: &Context) -> Check {
    macro_rules! check {
        ($float:ty, $from:expr) => {{
            let (infinity, nan, most) = (<$float>::INFINITY, <$float>::NAN, <$float>::MAX);
            let (subnormal, odd_nan) = (<$float>::from_bits(1), <$float>::from_bits(!0));
            let least = if dev.has_exact_floats() { subnormal } else { <$float>::MIN_POSITIVE };
            let [zero, one, two]: [$float; 3] = [0.0, 1.0, 2.0].map($from);
            // What a place holds, and the items that are sent to it.
            let sums: &[($float, &[$float])] = &[
                (odd_nan, &[]),
                (-zero, &[]),
                (-zero, &[-zero, -zero]),
                (-zero, &[-zero, zero]),
                (-zero, &[one, -one]),
                (-zero, &[most, -most]),
                (one, &[infinity, two]),
                (one, &[-infinity, -infinity]),
                (one, &[infinity, -infinity]),
                (infinity, &[-infinity]),
                (one, &[nan, two]),
                (zero, &[most, most, most]),
                (zero, &[-most]),
                (zero, &[most, least]),
                (least, &[least, least]),
                (-two, &[one]),
            ];
            let (mut held, mut items, mut indices) = (vec![zero; PLACES], vec![], vec![]);
            for (place, &(start, sent)) in sums.iter().enumerate() {
                held[place] = start;
                items.extend(sent);
                indices.extend(sent.iter().map(|_| place));
            }
            let mut target = dev.upload(&held)?;
            dev.scatter_reduce(&dev.upload(&items)?, &dev.upload(&indices)?, Add, &mut target)?;
            let found = target.to_vec()?;
            equal("the bits of a NaN that got no item", found[0].to_bits(), odd_nan.to_bits())?;

            let plain = |sum: $float| if sum.is_nan() { nan } else { sum };
            indices.iter().zip(items).for_each(|(&place, item): (_, $float)| held[place] += item);
            let [found, expected] =
                [found, held].map(|it| Vec::from_iter(it.into_iter().map(plain)));
            same(concat!("the sums of ", stringify!($float)), &found, &expected)
        }};
    }
    check!(f16, f16::from_f32)?;
    check!(f32, f32::from)?;
    check!(f64, f64::from)
}

/// Two places get thousands of ones each, so that their sums may outgrow a 64-bit word. That
/// depends on where a backend puts the point, which the items of a third place may move.
fn carries<B: Backend>(dev: &B, cx: &Context) -> Check {
    let indices = Counting::new(0u32, cx.len).map(func!(|i: u32| (i % 3) as u8));
    let count = |place: usize| (cx.len - place).div_ceil(3) as f32;
    for exponent in [2, 9, 18, 25, 26] {
        let large = 2f32.powi(exponent);
        let item = func!(|place: u8| {
            let single = [1.0, -1.0, large][place as usize];
            (single, single as f64)
        });
        let (mut singles, mut doubles) = (dev.zeros(PLACES)?, dev.zeros(PLACES)?);
        dev.scatter_reduce(indices.map(item), indices, (Add, Add), (&mut singles, &mut doubles))?;
        let expected = [count(0), -count(1), large * count(2)];
        same("the f32 sums", &singles.to_vec()?[..3], &expected)?;
        same("the f64 sums", &doubles.to_vec()?[..3], &expected.map(f64::from))?;
    }
    Ok(())
}

/// The true length is far below its bound, or zero.
fn device_length<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (items, mut sums) = (dev.upload(&vec![0.5f32; cx.len])?, dev.zeros(PLACES)?);
    for len in [cx.len.min(5), 0] {
        let count = dev.upload(&[len])?;
        dev.defer(|dev| {
            let items = dev.take(&items, &count)?;
            dev.scatter_reduce(items, items.map(func!(|_: f32| 1u8)), Add, &mut sums)
        })?;
    }
    same("the sums", &sums.to_vec()?[..3], &[0.0, 0.5 * cx.len.min(5) as f32, 0.0])
}

/// One of the bad indices would be in range if it were truncated to 32 bits.
fn out_of_range<B: Backend>(dev: &B, _: &Context) -> Check {
    let mut sums = dev.zeros::<f32>(PLACES)?;
    for index in [PLACES as u64, 1 << 32, u64::MAX] {
        let indices = dev.upload(&[0, index, 1])?;
        let outcome = dev.scatter_reduce(Constant::new(1.0, 3), &indices, Add, &mut sums);
        let error = Error::IndexOutOfRange { index, len: PLACES as u64 };
        refused("an index past the places", outcome, error)?;
    }
    Ok(())
}
