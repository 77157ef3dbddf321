//! Which kernels the primitives beyond the core take, and what only their kernels could get wrong.

use upsweep_gpu::{Gpu, Tuning};
use upsweep_sim::{Event, Policy, Profile};
use upsweep_spec::driver::Driver;
use upsweep_spec::prelude::*;
use upsweep_spec::{Reference, Result, Target};

use crate::simulated;

const LEN: usize = 2_000;

fn rows(width: usize) -> impl Source<Item = usize> {
    Counting::new(0usize, LEN / width + 1).map(func!(|row: usize| row * width))
}

/// The launches and waits of a call on rising numbers.
fn steps<T>(call: impl FnOnce(&Gpu, &mut DeviceVec<u32>) -> Result<T>) -> String {
    let (sim, gpu) = simulated(Profile::TINY, 32, Policy::Random);
    let mut numbers = gpu.collect(Counting::new(0u32, LEN)).unwrap();
    sim.take_trace();
    call(&gpu, &mut numbers).unwrap();
    let step = |event| match event {
        Event::Launch { kernel, .. } => Some(kernel),
        Event::Wait => Some("wait"),
        _ => None,
    };
    Vec::from_iter(sim.take_trace().into_iter().filter_map(step)).join(" ")
}

#[test]
fn a_call_passes_over_its_input_once_and_waits_only_if_it_must() {
    assert_eq!(steps(|gpu, v| gpu.partition(&*v, func!(|x: u32| x < 9))), "select wait");
    assert_eq!(steps(|gpu, v| gpu.unique(&*v)), "select wait");
    assert_eq!(steps(|gpu, v| gpu.inclusive_scan_by_key(&*v, &*v, Add)), "scan_by_key");
    assert_eq!(steps(|gpu, v| gpu.min_index(&*v)), "min_index wait");
    assert_eq!(steps(|gpu, v| gpu.lower_bound(&*v, &*v, Ascending)), "search");
    assert_eq!(steps(|gpu, v| gpu.merge(&*v, &*v, Ascending)), "merge_cuts merge");
    assert_eq!(steps(|gpu, v| gpu.histogram(&*v, LEN)), "scatter_reduce_cached wait");
    let thirds = Counting::new(0u32, LEN).map(func!(|i: u32| i % 3));
    assert_eq!(steps(|gpu, _| gpu.histogram(thirds, 3)), "scatter_reduce wait");
    assert_eq!(
        steps(|gpu, v| gpu.scatter_reduce(&*v, thirds, Mul, &mut gpu.zeros(3)?)),
        "scatter_reduce_ordered scatter_reduce_totals wait"
    );
}

#[test]
fn segments_take_the_kernel_that_suits_their_length() {
    let reduce = |width| steps(|gpu, v| gpu.segmented_reduce(&*v, rows(width), 0, Add));
    assert_eq!(reduce(100), "segmented_reduce");
    assert_eq!(reduce(1_000), "segmented_chunks segmented_reduce");
    let sort = |width| steps(|gpu, v| gpu.segmented_sort(v, rows(width), Descending));
    assert_eq!(sort(100), "sort_segments");
    assert_eq!(sort(1_000), "sort_segments sort_levels");
    let top = |width| steps(|gpu, v| gpu.segmented_top_k(&*v, rows(width), 3, Descending));
    assert_eq!(top(100), "top_k_segments");
    assert_eq!(top(1_000), "top_k_chunks");
}

#[test]
fn offsets_that_are_many_or_stored_are_checked_on_the_device() {
    let many = steps(|gpu, v| gpu.segmented_reduce(&*v, rows(2), 0, Add));
    assert_eq!(many, "reduce wait segmented_reduce");
    let stored = steps(|gpu, v| gpu.segmented_reduce(v.slice(..9), v.slice(..10), 0, Add));
    assert_eq!(stored, "reduce wait segmented_reduce");
}

#[test]
fn floats_have_the_same_bits_under_every_schedule_and_at_every_offset() {
    let mut rng = fastrand::Rng::with_seed(1);
    let floats: Vec<f32> = (0..LEN).map(|_| (rng.f32() - 0.5) * rng.f32().powi(-2)).collect();
    let bits = |(offset, policy): (usize, Policy)| {
        let (_, gpu) = simulated(Profile::TINY, 32, policy);
        let stored = gpu.upload(&[&[0.0; 6][..offset], &floats].concat()).unwrap();
        let (input, mut sums) = (stored.slice(offset..), gpu.zeros(3).unwrap());
        let thirds = Counting::new(0u32, LEN).map(func!(|i: u32| i % 3));
        gpu.scatter_reduce(input, thirds, Add, &mut sums).unwrap();
        let scanned = gpu.segmented_inclusive_scan(input, rows(1_000), Add).unwrap();
        let reduced = gpu.segmented_reduce(input, rows(1_000), 0.0, Add).unwrap();
        let all = [sums, scanned, reduced].map(|vector| vector.to_vec().unwrap()).concat();
        Vec::from_iter(all.into_iter().map(f32::to_bits))
    };
    let runs: Vec<_> = Policy::ALL.into_iter().enumerate().map(bits).collect();
    assert!(runs.iter().all(|run| *run == runs[0]));
}

#[test]
fn a_constant_that_is_only_counted_still_adds_its_value() {
    let (_, gpu) = simulated(Profile::TINY, 32, Policy::Random);
    let (halves, mut sums) =
        (Counting::new(0u32, LEN).map(func!(|i: u32| i % 2)), gpu.zeros(2).unwrap());
    gpu.scatter_reduce(Constant::new(-3i64 << 32, LEN), halves, Add, &mut sums).unwrap();
    assert_eq!(sums.to_vec().unwrap(), [-3_000 << 32; 2]);
}

#[test]
fn a_key_with_no_fields_ties_with_every_other() {
    let (_, gpu) = simulated(Profile::TINY, 32, Policy::Random);
    let keys = (Constant::new((), 3), Counting::new(0u8, 3));
    assert_eq!(gpu.argsort(keys, Descending).unwrap().to_vec().unwrap(), [2, 1, 0]);
    assert_eq!(gpu.argsort(keys.0, Descending).unwrap().to_vec().unwrap(), [0, 1, 2]);
    assert_eq!(gpu.max_index(keys), Ok(Some(2)));
}

#[test]
fn a_comparator_that_is_no_order_loses_no_key_of_a_segment() {
    let (_, gpu) = simulated(Profile::TINY, 32, Policy::Random);
    let mut keys = gpu.collect(Counting::new(0u32, LEN)).unwrap();
    let coin = ByLess(func!(|a: u32, b: u32| (a * 0x9e37_79b9 + b * 0x85eb_ca6b) >> 31 == 1));
    gpu.segmented_sort(&mut keys, rows(100), coin).unwrap();
    let mut keys = keys.to_vec().unwrap();
    keys.sort_unstable();
    assert_eq!(keys, Vec::from_iter(0..LEN as u32));
}

/// `top_k` would get over a wrong count by sorting everything, so this calls the backend itself.
#[test]
fn positions_are_all_counted_and_only_those_that_fit_are_written() {
    let (_, gpu) = simulated(Profile::TINY, 32, Policy::Random);
    let mut found = gpu.zeros::<usize>(4).unwrap();
    let early_hundreds = func!(|x: u32, at: usize| x % 100 == 0 && at < 1_000);
    // SAFETY: the input and the function hold no vectors, and the output has three places and more.
    let count = unsafe {
        gpu.run_positions(Counting::new(1, LEN), early_hundreds, found.slots().writer, 3)
    };
    assert_eq!((count, found.to_vec().unwrap()), (Ok(10), vec![99, 199, 299, 0]));
}

/// No mark follows the last segment, so only its length can end it.
#[test]
fn a_lone_segment_may_fill_a_tile_to_the_last_place() {
    let (sim, gpu) = simulated(Profile::TINY, 32, Policy::Random);
    let sort = Tuning::small_tiles(&sim.limits()).sort;
    let tile = (sort.threads * sort.items) as usize;
    for len in tile - 1..=tile + 1 {
        let mut keys = gpu.collect(Counting::new(0u32, len).rev()).unwrap();
        gpu.segmented_sort(&mut keys, &gpu.upload(&[0, len]).unwrap(), Ascending).unwrap();
        assert_eq!(keys.to_vec().unwrap(), Vec::from_iter(0..len as u32));
    }
}

/// Asserts that a call gives the same on the simulator as on the reference.
macro_rules! agrees {
    (|$dev:ident| $call:expr) => {{
        let (_, gpu) = simulated(Profile::TINY, 64, Policy::ShuffledLanes);
        let on_gpu = |$dev: &Gpu| -> Result<_> { $call };
        let on_reference = |$dev: &Reference| -> Result<_> { $call };
        assert_eq!(on_gpu(&gpu).unwrap(), on_reference(&Reference::new()).unwrap());
    }};
}

#[test]
fn items_with_no_fields_pass_through_the_toolbox() {
    let units = |len| Constant::new((), len);
    agrees!(|dev| dev.top_k(units(700), 5, Descending)?.1.to_vec());
    agrees!(|dev| dev.set_difference_into(units(700), units(300), Ascending, Discard::new()));
}

/// A short input of a costly function is stored first, and so whole tuples lie in one column.
#[test]
fn a_costly_function_may_give_tuples_with_padding() {
    let tuples = Counting::new(0u32, 300).map(func!(|i: u32| {
        let mut x = i as u64;
        for _ in 0..200 {
            x = x * 5 + 1;
        }
        (i as u8, x, x as u128)
    }));
    agrees!(|dev| dev.reduce(tuples, (0, 0, 0), (Max, Add, BitXor)));
    agrees!(|dev| {
        let kept = dev.select(tuples, func!(|item: (u8, u64, u128)| item.0 > 99))?;
        Ok((kept.0.to_vec()?, kept.1.to_vec()?, kept.2.to_vec()?))
    });
}

/// Such a constant is copied out of the arguments, so it has no address for a warp to read.
#[test]
fn a_constant_row_of_128_bit_integers_is_scattered_whole() {
    let evens = Counting::new(0u32, 70).map(func!(|i: u32| i * 2));
    agrees!(|dev| {
        let mut rows = dev.zeros::<[i128; 5]>(140)?;
        dev.scatter(Constant::new([-1, 2, i128::MIN, 4, 5], 70), evens, &mut rows)?;
        rows.to_vec()
    });
}
