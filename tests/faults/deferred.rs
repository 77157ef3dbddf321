//! What scopes and recordings ask of a device, and how they survive its failures.

use upsweep::driver::Driver;
use upsweep::gpu::{Gpu, Options};
use upsweep::prelude::*;
use upsweep::{Error, Result, Scope, Slice, SliceMut};
use upsweep_sim::{Config, Event, Profile, Sim};

use crate::{LEN, survives};

pub(crate) fn simulated() -> (Sim, Device) {
    let sim = Sim::new(Config { profile: Profile::TINY, ..Config::default() }).unwrap();
    let options = Options::for_limits(&sim.limits()).with_small_tiles();
    (sim.clone(), Gpu::with_options(sim, options).into())
}

/// Outside a scope, each of these calls would wait.
fn chain(dev: &Scope<'_, Device>, (input, output): (Slice<u32>, SliceMut<u32>)) -> Result<()> {
    let odd = dev.select(input, func!(|x: u32| x & 1 == 1))?;
    let total = dev.reduce(&odd, 0, Add)?;
    dev.transform_into(&odd, func!(|x: u32| total[0] / x), output)
}

fn count(trace: &[Event], wanted: fn(&Event) -> bool) -> usize {
    trace.iter().filter(|event| wanted(event)).count()
}

#[test]
fn a_scope_waits_once_at_its_end() -> Result<()> {
    let (sim, dev) = simulated();
    let (input, mut output) = (dev.upload(&[1u32, 2, 3])?, dev.zeros(2)?);
    sim.take_trace();
    dev.defer(|dev| (0..3).try_for_each(|_| chain(dev, (input.slice(..), output.slice_mut(..)))))?;
    let trace = sim.take_trace();
    assert_eq!(count(&trace, |event| matches!(event, Event::Launch { .. })), 9);
    assert_eq!(count(&trace, |event| matches!(event, Event::Wait | Event::Download { .. })), 1);
    assert_eq!(trace.last(), Some(&Event::Wait));
    assert_eq!(output.to_vec()?, [4, 1]);

    // Nothing here can fail on its data.
    sim.take_trace();
    dev.defer(|dev| {
        let mut odd = dev.select(&input, func!(|x: u32| x & 1 == 1))?;
        dev.sort(&mut odd, Descending)?;
        dev.inclusive_scan(&odd, Add)
    })?;
    assert!(!sim.take_trace().contains(&Event::Wait));
    Ok(())
}

#[test]
fn a_replay_is_one_graph_and_recording_runs_nothing() -> Result<()> {
    let (sim, dev) = simulated();
    let (input, mut output) = (dev.upload(&[1u32, 2, 3])?, dev.zeros(2)?);
    sim.take_trace();
    let mut recording = dev.record((&input, &mut output), chain)?;
    let runs = |event: &Event| matches!(event, Event::Launch { .. } | Event::Graph { .. });
    assert_eq!(count(&sim.take_trace(), runs), 0);

    // The commands are the zeroing of the tile status, and three launches.
    recording.replay_times(2)?;
    let graph = Event::Graph { commands: 4 };
    assert_eq!(sim.take_trace(), [graph, graph, Event::Wait]);
    drop(recording);
    assert_eq!(output.to_vec()?, [4, 1]);
    Ok(())
}

#[test]
fn the_grid_does_not_grow_with_a_bound() -> Result<()> {
    let (sim, dev) = simulated();
    let (count, mut output) = (dev.upload(&[3u32])?, dev.zeros::<u32>(1 << 16)?);
    let mut most_blocks = |bound| {
        let numbers = Counting::new(1u32, bound);
        dev.defer(|dev| dev.copy(dev.take(numbers, &count)?, output.slice_mut(..))).unwrap();
        sim.take_trace().into_iter().find(|event| matches!(event, Event::Launch { .. }))
    };
    assert_eq!(most_blocks(1 << 15), most_blocks(1 << 16));
    assert_eq!(output.slice(..4).to_vec()?, [1, 2, 3, 0]);
    Ok(())
}

#[test]
fn a_recording_refuses_the_host_and_vectors_that_it_does_not_hold() -> Result<()> {
    let (_, dev) = simulated();
    let mut vector = dev.zeros::<u32>(1)?;
    let reads = dev.record(&mut vector, |_, vector| vector.get(0).map(drop)).map(drop);
    assert_eq!(reads, Err(Error::NotRecordable { what: "read from the device" }));
    let writes = dev.record(&mut vector, |_, mut vector| vector.copy_from_slice(&[1])).map(drop);
    assert_eq!(writes, Err(Error::NotRecordable { what: "upload from the host" }));

    // A static is the one way past the types.
    static OTHER: std::sync::Mutex<Option<DeviceVec<u32>>> = std::sync::Mutex::new(None);
    *OTHER.lock().unwrap() = Some(dev.zeros(1)?);
    let outcome = dev.record(&mut vector, |dev, vector| {
        dev.copy(OTHER.lock().unwrap().as_ref().unwrap(), vector)
    });
    assert!(matches!(outcome.unwrap_err().without_call(), Error::WrongDevice { .. }));
    Ok(())
}

#[test]
fn a_bad_argument_leaves_the_other_outputs_whole() -> Result<()> {
    let ((_, dev), (_, other)) = (simulated(), simulated());
    let (items, mut output) = (dev.upload(&[0u32, 1])?, dev.upload(&[7u32, 7])?);
    let mut foreign = other.zeros::<u32>(2)?;
    let outcomes = [
        dev.defer(|dev| dev.histogram_into(&foreign, &mut output)).err(),
        dev.defer(|dev| {
            let (kept, rest) = (output.slice_mut(..), foreign.slice_mut(..));
            dev.partition_into(&items, func!(|x: u32| x > 0), kept, rest)
        })
        .err(),
    ];
    for outcome in outcomes {
        assert!(matches!(outcome.map(Error::without_call), Some(Error::WrongDevice { .. })));
    }
    assert_eq!(output.to_vec()?, [7, 7]);
    Ok(())
}

#[test]
fn a_scope_that_panics_leaves_no_fault_behind() -> Result<()> {
    let (_, dev) = simulated();
    let (items, good, bad) = (dev.upload(&[4u32])?, dev.upload(&[0u32])?, dev.upload(&[1u32])?);
    let scope = || dev.defer::<()>(|dev| panic!("after {:?}", dev.gather(&items, &bad)));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(scope)).is_err());
    assert_eq!(dev.gather(&items, &good)?.to_vec()?, [4]);
    Ok(())
}

#[test]
fn a_scope_and_a_recording_survive_failures() {
    survives(LEN, |dev, data| {
        dev.defer(|dev| chain(dev, (data.input.slice(..), data.target.slice_mut(..))))
    });
    survives(LEN, |dev, data| dev.record((&data.input, &mut data.target), chain)?.replay());
}
