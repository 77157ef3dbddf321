//! What calls ask of the driver, and what they give under different schedules.

use upsweep_sim::{Event, Operation, Policy, Profile};
use upsweep_spec::prelude::*;

use crate::simulated;

fn launched(trace: &[Event]) -> Vec<&'static str> {
    let name = |event: &Event| match event {
        Event::Launch { kernel, .. } => Some(*kernel),
        _ => None,
    };
    trace.iter().filter_map(name).collect()
}

#[test]
fn a_fused_chain_adds_no_launch_and_no_buffer() {
    let (sim, gpu) = simulated(Profile::TINY, 32, Policy::Random);
    let numbers = Counting::new(0u32, 1_000);
    let keys = gpu.pack(numbers.map(func!(|i: u32| i / 100)), 256).unwrap();
    let mut sums = gpu.zeros::<u64>(10).unwrap();
    // The first look-back on a device makes the tile status that later ones share.
    gpu.reduce(numbers, 0, Add).unwrap();

    let before = gpu.memory_use().in_use;
    gpu.reset_peak();
    sim.take_trace();
    let values = (numbers, numbers.rev()).map(func!(|(up, down): (u32, u32)| up + down));
    let widened = sums.slice_mut(..).after(func!(|sum: u32| sum as u64));
    assert_eq!(gpu.reduce_by_key_into(&keys, values, Add, Discard::new(), widened), Ok(10));

    assert_eq!(launched(&sim.take_trace()), ["reduce_by_key"]);
    assert_eq!(gpu.memory_use().peak, before);
    assert_eq!(sums.to_vec().unwrap(), [99_900; 10]);
}

#[test]
fn a_warm_call_is_one_launch_and_waits_only_for_a_host_result() {
    let (sim, gpu) = simulated(Profile::TINY, 32, Policy::Random);
    let numbers = gpu.collect(Counting::new(0u32, 1_000)).unwrap();
    let calls = |limit: u32| {
        sim.take_trace();
        gpu.transform(&numbers, func!(|x: u32| x + limit)).unwrap();
        gpu.inclusive_scan(&numbers, Add).unwrap();
        gpu.reduce(&numbers, limit, Add).unwrap();
        gpu.select(&numbers, func!(|x: u32| x < limit)).unwrap();
        gpu.reduce_by_key(&numbers, &numbers, Add).unwrap();
        sim.take_trace().iter().map(Event::to_string).collect::<Vec<_>>().join(", ")
    };
    calls(1);
    assert_eq!(
        calls(2),
        "launch copy x4, launch scan x4, launch reduce x4, wait, launch select x4, wait, \
         launch reduce_by_key x4, wait"
    );
}

#[test]
fn a_tile_status_serves_on_after_a_failed_launch() {
    let (sim, gpu) = simulated(Profile::TINY, 32, Policy::Random);
    let sum = |len| gpu.reduce(Counting::new(0u32, len), 0, Add);
    assert_eq!(sum(2_000), Ok(1_999_000));
    sim.fail_after(Operation::Launch, 0);
    assert!(sum(1_500).is_err());
    assert_eq!(sum(1_000), Ok(499_500));
}

#[test]
fn floats_have_the_same_bits_under_every_schedule_and_at_every_offset() {
    const LEN: usize = 9_000;
    let mut rng = fastrand::Rng::with_seed(1);
    let floats: Vec<f32> = (0..LEN).map(|_| (rng.f32() - 0.5) * rng.f32().powi(-2)).collect();
    let bits = |(offset, policy): (usize, Policy)| {
        let (_, gpu) = simulated(Profile::TINY, 32, policy);
        let stored = gpu.upload(&[&[0.0; 6][..offset], &floats].concat()).unwrap();
        let input = stored.slice(offset..);
        let keys = Counting::new(0u32, LEN).map(func!(|i: u32| i / 2_500));
        let mut all = gpu.inclusive_scan(input, Add).unwrap().to_vec().unwrap();
        all.extend(gpu.reduce_by_key(keys, input, Add).unwrap().1.to_vec().unwrap());
        all.push(gpu.reduce(input, 0.0, Add).unwrap());
        all.into_iter().map(f32::to_bits).collect::<Vec<_>>()
    };
    let runs: Vec<_> = Policy::ALL.into_iter().enumerate().map(bits).collect();
    assert!(runs.iter().all(|run| *run == runs[0]));
}
