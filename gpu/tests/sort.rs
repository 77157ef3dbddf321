//! Drives each strategy of the sort, and each way through its levels, on the simulator.

use std::fmt::Debug;

use fastrand::Rng;
use upsweep_gpu::{CustomTuning, Gpu, Options, Tuning};
use upsweep_sim::{Config, Event, Policy, Profile, Sim};
use upsweep_spec::driver::Driver;
use upsweep_spec::prelude::*;
use upsweep_spec::{Order, Reference, bytes_of};

struct Bench {
    sim: Sim,
    gpu: Gpu,
}

/// A device with small tiles if it is `TINY`, and otherwise with those of a real card.
fn bench(profile: Profile, warp: u32, policy: Policy) -> Bench {
    let sim = Sim::new(Config { profile, warp, policy, ..Config::default() }).unwrap();
    let options = Options { pool_bytes: 0, seed: 1, tuning: None };
    if profile == Profile::TINY {
        return Bench { gpu: Gpu::with_options(sim.clone(), options.with_small_tiles()), sim };
    }
    let mut tuning = Tuning::for_limits(&sim.limits());
    // So that an input short enough to simulate gets the tiles of a long one.
    tuning.sort.short_len = 10_000;
    // SAFETY: any length will do there.
    let tuning = Some(unsafe { CustomTuning::new(tuning) });
    Bench { gpu: Gpu::with_options(sim.clone(), Options { tuning, ..options }), sim }
}

/// A device on which the sort may divide its input only once.
fn bench_with_one_level(warp: u32, policy: Policy) -> Bench {
    let config = Config { profile: Profile::TINY, warp, policy, ..Config::default() };
    let sim = Sim::new(config).unwrap();
    let mut tuning = Tuning::small_tiles(&sim.limits());
    tuning.sort.levels = 1;
    // SAFETY: that is within the field's range.
    let tuning = Some(unsafe { CustomTuning::new(tuning) });
    Bench { gpu: Gpu::with_options(sim.clone(), Options { pool_bytes: 0, seed: 1, tuning }), sim }
}

impl Bench {
    /// Sorts a slice at an odd offset as the reference does, and returns the kernels that ran.
    fn check<K: Element + Debug, V: Element>(
        &self,
        keys: &[K],
        value: impl Fn(u32) -> V,
        order: impl Order<K>,
    ) -> Vec<&'static str> {
        fn sorted<K: Element, V: Element>(
            dev: &impl Backend,
            (keys, values): (&[K], &[V]),
            order: impl Order<K>,
        ) -> (Vec<K>, Vec<V>) {
            let (mut keys, mut values) = (dev.upload(keys).unwrap(), dev.upload(values).unwrap());
            dev.sort_pairs(keys.slice_mut(1..), values.slice_mut(1..), order).unwrap();
            (keys.to_vec().unwrap(), values.to_vec().unwrap())
        }
        let values: Vec<V> = (0..keys.len() as u32).map(value).collect();
        let expected = sorted(&Reference::new(), (keys, &values), order);
        let found = sorted(&self.gpu, (keys, &values), order);
        let same = |i| {
            bytes_of(&found.0[i..=i]) == bytes_of(&expected.0[i..=i])
                && bytes_of(&found.1[i..=i]) == bytes_of(&expected.1[i..=i])
        };
        if let Some(i) = (0..keys.len()).find(|&i| !same(i)) {
            panic!("pair {i} of {}: key {:?}, not {:?}", keys.len(), found.0[i], expected.0[i]);
        }
        self.launches()
    }

    fn launches(&self) -> Vec<&'static str> {
        let launches = self.sim.take_trace().into_iter().filter_map(|event| match event {
            Event::Launch { kernel, .. } => Some(kernel),
            _ => None,
        });
        launches.collect()
    }
}

/// Keys that between them take every way to split a segment and to finish a bucket.
fn distributions(len: usize) -> Vec<Vec<u64>> {
    let makers: [fn(&mut Rng, u64) -> u64; 9] = [
        |rng, _| rng.u64(..),
        |_, i| i << 20,
        |_, _| 7,
        |rng, _| rng.u64(100..110),
        |rng, _| rng.u64(..200).wrapping_mul(0x9e37_79b9_7f4a_7c15),
        |rng, _| rng.u64(..) >> rng.u32(..64),
        |rng, _| if rng.bool() { 1 << 31 } else { rng.u64(..) },
        |rng, i| if i % 997 == 5 { u64::MAX } else { rng.u64(..900) },
        |rng, _| rng.u64(..) & 0xffc0_0000_0000_0003,
    ];
    let rng = &mut Rng::with_seed(len as u64);
    makers.iter().map(|make| (0..len as u64).map(|i| make(rng, i)).collect()).collect()
}

fn check_levels(bench: &Bench, len: usize) {
    for keys in distributions(len) {
        assert_eq!(bench.check(&keys, |i| i, Ascending), ["sort_levels"]);
    }
}

#[test]
fn a_short_input_is_enumerated_in_one_launch() {
    let (tiny, large) = (Profile::TINY, Profile::LARGE);
    for (profile, len) in [(tiny, 3), (tiny, 190), (large, 385)] {
        let bench = bench(profile, 32, Policy::Random);
        for keys in distributions(len) {
            assert_eq!(bench.check(&keys, |i| i, Ascending), ["sort_enumeration"]);
        }
    }
}

#[test]
fn levels_under_every_policy() {
    for policy in Policy::ALL {
        check_levels(&bench(Profile::TINY, 32, policy), 1500);
    }
}

#[test]
fn levels_go_deep_with_narrow_and_wide_offsets() {
    check_levels(&bench(Profile::TINY, 32, Policy::InOrder), 4500);
    check_levels(&bench(Profile::TINY, 64, Policy::Random), 7000);
}

#[test]
fn levels_with_the_tiles_of_real_cards() {
    check_levels(&bench(Profile::LARGE, 32, Policy::Random), 2000);
    check_levels(&bench(Profile::SMALL, 32, Policy::Random), 9000);
    check_levels(&bench(Profile::LARGE, 32, Policy::InOrder), 20_000);
}

#[test]
fn a_comparator_takes_splitters_and_merges() {
    let bench = bench(Profile::TINY, 32, Policy::Random);
    for keys in distributions(6000) {
        let by_tens = ByLess(func!(|a: u64, b: u64| a / 10 > b / 10));
        assert_eq!(bench.check(&keys, |i| i as u8, by_tens), ["sort_levels"]);
    }
}

#[test]
fn a_sort_that_runs_out_of_levels_is_still_sorted_and_stable() {
    let bench = bench_with_one_level(32, Policy::Random);
    // The fallback merges an even number of times for one length, and an odd number for the other.
    check_levels(&bench, 3500);
    check_levels(&bench, 4500);
    let bench = bench_with_one_level(64, Policy::StarvedBlock);
    for keys in distributions(6000) {
        bench.check(&keys, |i| i as u8, ByLess(func!(|a: u64, b: u64| a / 10 > b / 10)));
    }
}

#[test]
fn a_sort_that_runs_out_of_levels_keeps_its_pairs_under_any_comparator() {
    let bench = bench_with_one_level(32, Policy::Random);
    let keys = distributions(4500).swap_remove(0);
    // The fallback meets a contradiction at once, or after some passes, or never.
    for (kind, rarity) in [(0u32, 0u64), (1, 0), (2, 3), (2, 63), (2, 1023), (3, 15), (3, 4095)] {
        let order = ByLess(func!(|a: u64, b: u64| {
            let is_odd_pair = (a ^ b) & rarity == 1;
            if kind == 0 {
                true
            } else if kind == 1 {
                a >> 62 <= b >> 62
            } else if kind == 2 {
                (a < b) != is_odd_pair
            } else {
                a < b || is_odd_pair
            }
        }));
        let mut sorted = bench.gpu.upload(&keys).unwrap();
        let mut origins = bench.gpu.collect(Counting::new(0u32, keys.len())).unwrap();
        bench.gpu.sort_pairs(&mut sorted, &mut origins, order).unwrap();
        let origins = origins.to_vec().unwrap();
        let mut pairs = Vec::from_iter(origins.into_iter().zip(sorted.to_vec().unwrap()));
        pairs.sort_unstable();
        assert!(pairs.into_iter().eq((0..).zip(keys.iter().copied())), "{kind}, {rarity}");
    }
}

#[test]
fn keys_longer_than_a_radix_key_move_whole() {
    let bench = bench(Profile::TINY, 32, Policy::Random);
    for keys in distributions(1500) {
        let keys: Vec<_> =
            keys.iter().map(|&k| [k as i32 & 1, -1, (k >> 32) as i32, k as i32]).collect();
        assert_eq!(bench.check(&keys, |i| i, Descending), ["sort_levels"]);
    }
}

#[test]
fn lone_bytes_are_counted() {
    let bench = bench(Profile::TINY, 64, Policy::Random);
    for keys in distributions(1500) {
        let mut keys: Vec<_> = keys.iter().map(|&key| (key ^ key >> 20) as i8).collect();
        let mut on_device = bench.gpu.upload(&keys).unwrap();
        bench.gpu.sort(on_device.slice_mut(3..), Descending).unwrap();
        keys[3..].sort_by_key(|&key| std::cmp::Reverse(key));
        assert_eq!(on_device.to_vec().unwrap(), keys);
        assert_eq!(bench.launches(), ["sort_histogram", "sort_fill"]);
    }
}

#[test]
fn bytes_with_values_take_the_levels() {
    for (profile, len) in [(Profile::TINY, 258), (Profile::TINY, 1200), (Profile::SMALL, 12_000)] {
        let bench = bench(profile, 32, Policy::InOrder);
        for keys in distributions(len).into_iter().step_by(3) {
            let keys: Vec<_> = keys.iter().map(|&key| key as u8).collect();
            assert_eq!(bench.check(&keys, |i| i, Descending), ["sort_levels"]);
        }
    }
}

#[test]
fn wide_elements_are_sorted_by_index_and_gathered() {
    let bench = bench(Profile::TINY, 32, Policy::Random);
    for keys in distributions(900) {
        let wide = |&key: &u64| {
            let mut bytes = [b'x'; 47];
            bytes[13] = key as u8 & 3;
            bytes[30..38].copy_from_slice(&key.to_le_bytes());
            bytes
        };
        let wide_keys: Vec<_> = keys.iter().map(wide).collect();
        let in_place = ["sort_prefixes", "sort_levels", "sort_walk_starts", "sort_gather"];
        assert_eq!(bench.check(&wide_keys, |i| i, Descending), in_place);
        assert_eq!(bench.check(&wide_keys[..50], |i| [i; 9], Ascending).len(), 3);
        assert_eq!(bench.check(&wide_keys[..50], |i| i, Ascending), ["sort_enumeration"]);
        assert_eq!(bench.check(&keys, |i| [i; 9], Ascending).len(), 3);
    }
}

#[test]
fn walks_take_cycles_of_every_length() {
    let bench = bench(Profile::TINY, 64, Policy::Random);
    for cycle in [1, 2, 3, 17, 100, 1000] {
        // The first key is left out of the sort.
        let keys =
            Vec::from_iter((0..1001u32).map(|i| i.saturating_sub(1) / cycle * cycle + i % cycle));
        assert!(bench.check(&keys, |i| [i; 20], Ascending).contains(&"sort_walk_starts"));
    }
}

#[test]
fn wide_keys_that_the_sample_misses_need_not_share_its_bits() {
    let bench = bench(Profile::TINY, 32, Policy::Random);
    for len in [150, 3000] {
        let key = |i: u32| {
            let mut key = [5, 5, 5, 5, 5, 5, 5, 5, 5, 5, i % 7, i % 3];
            match i {
                // Some break the pattern upwards or downwards, at each depth and twice over.
                2..=45 => key[i as usize / 4] = [0, 4, 7, u32::MAX][i as usize % 4],
                46..=49 => (key[3], key[8]) = (4, i % 2 * 6),
                _ => {}
            }
            key
        };
        bench.check(&Vec::from_iter((0..len).map(key)), |i| i, Ascending);
    }
}

/// Keys whose ties outlast several key prefixes, in runs both shorter and longer than a tile.
fn nested_keys(len: usize) -> Vec<[u64; 6]> {
    let rng = &mut Rng::with_seed(len as u64);
    let mut field = |_| rng.u64(..4).saturating_sub(2).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut keys = Vec::from_iter((0..len).map(|_| std::array::from_fn(&mut field)));
    // These make every bit vary, so that the first key prefixes drop none.
    for key in keys.iter_mut().step_by(5) {
        *key = std::array::from_fn(|_| rng.u64(..));
    }
    keys
}

#[test]
fn ties_between_key_prefixes_are_broken_in_tiles_and_in_levels() {
    for (policy, len) in [(Policy::Random, 180), (Policy::InOrder, 4000)] {
        bench(Profile::TINY, 32, policy).check(&nested_keys(len), |i| i, Descending);
    }
    bench_with_one_level(32, Policy::Random).check(&nested_keys(1500), |i| i, Descending);
}

#[test]
fn a_costly_key_function_is_computed_before_the_sort() {
    let bench = bench(Profile::TINY, 32, Policy::Random);
    let by_hash = ByKey(func!(|key: u64| {
        let mut hash = key;
        for _ in 0..32 {
            hash = (hash ^ hash >> 29) * 0x9e37_79b9;
        }
        (hash >> 40) as u32
    }));
    for keys in distributions(700).into_iter().step_by(4) {
        // The pairs move with their radix keys, so nothing is gathered.
        assert_eq!(bench.check(&keys, |i| i, by_hash), ["sort_prefixes", "sort_levels"]);
    }
}

#[test]
fn an_argsort_of_wide_keys_moves_no_rows() {
    let (bench, keys) = (bench(Profile::TINY, 32, Policy::Random), nested_keys(500));
    let mut expected = Vec::from_iter(0..keys.len());
    expected.sort_by_key(|&i| keys[i]);
    let found = bench.gpu.argsort(&bench.gpu.upload(&keys).unwrap(), Ascending).unwrap();
    assert_eq!(found.to_vec().unwrap(), expected);
    assert_eq!(bench.launches(), ["sort_prefixes", "sort_levels"]);
}

/// Segments just over a tile get the least number of bins, and a longer one gets some for each of
/// its buckets.
#[test]
fn the_list_of_bins_has_room_for_long_segments_of_mixed_lengths() {
    let sim = Sim::new(Config { profile: Profile::TINY, ..Config::default() }).unwrap();
    let mut tuning = Tuning::small_tiles(&sim.limits());
    tuning.sort.bucket_percent = 55;
    let tile = (tuning.sort.threads * tuning.sort.items) as usize;
    // SAFETY: that is within the field's range.
    let tuning = Some(unsafe { CustomTuning::new(tuning) });
    let gpu = Gpu::with_options(sim, Options { pool_bytes: 0, seed: 1, tuning });

    let mut offsets = Vec::from_iter((0..=10).map(|segment| segment * (tile + 1)));
    offsets.push(offsets[10] + 2 * tile - 20);
    let mut rng = Rng::with_seed(1);
    let mut keys = Vec::from_iter((0..offsets[11]).map(|_| rng.u32(..)));
    let (mut sorted, on_device) = (gpu.upload(&keys).unwrap(), gpu.upload(&offsets).unwrap());
    gpu.segmented_sort(&mut sorted, &on_device, ByLess(func!(|a: u32, b: u32| a < b))).unwrap();
    offsets.windows(2).for_each(|ends| keys[ends[0]..ends[1]].sort_unstable());
    assert_eq!(sorted.to_vec().unwrap(), keys);
}

#[test]
fn one_long_segment_takes_scratch_only_for_itself() {
    let Bench { gpu, .. } = bench(Profile::SMALL, 32, Policy::InOrder);
    let (len, long) = (100_000, 9000);
    let offsets = (0..=len).step_by(20).filter(|offset| !(50_001..50_000 + long).contains(offset));
    let offsets = Vec::from_iter(offsets);
    let mut keys = Vec::from_iter(distributions(len).swap_remove(0).iter().map(|&key| key as u32));
    let (mut sorted, on_device) = (gpu.upload(&keys).unwrap(), gpu.upload(&offsets).unwrap());
    gpu.reduce(&sorted, 0, Max).unwrap();
    gpu.reset_peak();

    gpu.segmented_sort(&mut sorted, &on_device, Ascending).unwrap();
    let memory = gpu.memory_use();
    assert!(memory.peak - memory.in_use < 2 * long * size_of::<u32>(), "{memory:?}");
    offsets.windows(2).for_each(|ends| keys[ends[0]..ends[1]].sort_unstable());
    assert_eq!(sorted.to_vec().unwrap(), keys);
}

#[test]
fn scratch_beyond_the_pools_limit_is_reused_until_a_trim() {
    let capacity = 3 << 20;
    let sim = Sim::new(Config { capacity, checks: false, ..Config::default() }).unwrap();
    let gpu = Gpu::new(sim.clone());
    let mut keys = gpu.zeros::<u64>(capacity / 3 / size_of::<u64>()).unwrap();
    let mut allocations = || {
        sim.take_trace();
        gpu.sort(&mut keys, Ascending).unwrap();
        sim.take_trace().iter().filter(|event| matches!(event, Event::Allocate { .. })).count()
    };
    assert!(allocations() > 0);
    assert_eq!(allocations(), 0);

    gpu.trim(0);
    drop(keys);
    assert_eq!(gpu.memory_use().pooled, 0, "a vector of over a quarter of the memory is not kept");
}

#[test]
fn keys_of_two_bytes_take_two_passes() {
    for (profile, warp, policy, len) in [
        (Profile::TINY, 32, Policy::Random, 258),
        (Profile::TINY, 64, Policy::StarvedBlock, 3000),
        (Profile::SMALL, 32, Policy::InOrder, 36_000),
    ] {
        let bench = bench(profile, warp, policy);
        for keys in distributions(len).into_iter().step_by(3) {
            let keys: Vec<_> = keys.iter().map(|&key| key as i16).collect();
            let all = ["sort_histogram", "sort_onesweep", "sort_onesweep"];
            assert_eq!(bench.check(&keys, |i| i, Descending), all);
        }
    }
}
