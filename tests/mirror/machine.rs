//! Operations on two vectors and three devices, with faults, against the model. The fuzzer includes
//! this file too.

use std::ops::Range;

use upsweep_gpu::{Gpu, Options};
use upsweep_sim::{Config, Event, Operation, Sim};
use upsweep_spec::port::driver::Driver;
use upsweep_spec::{Backend, Error, HostDeviceVec, MirrorState, Reference, Result};

use super::model::{HOST_BACKEND, Model, Traffic};

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Build {
        len: usize,
        device: Option<usize>,
    },
    SetDevice(Option<usize>),
    Read(MirrorState),
    /// Writes the whole vector, or the range between two indices that are taken modulo one more
    /// than its length.
    Write(MirrorState, Option<(usize, usize)>),
    Fill(u32),
    CopyFromSlice,
    Resize(usize, u32),
    CopyFrom,
    ExtendFrom,
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// Whether the target and the source swap roles before the action.
    pub(crate) swap: bool,
    pub(crate) action: Action,
    pub(crate) fault: Option<(Operation, usize)>,
}

/// Short enough that a vector never has so many written ranges that some are joined.
pub(crate) const MAX_ELEMENTS: usize = 32;

/// A simulated device and a backend on it. It has no pool, so the trace shows each allocation.
pub(crate) fn simulated(capacity: usize) -> (Sim, Gpu) {
    let sim = Sim::new(Config { capacity, ..Config::default() }).unwrap();
    let options = Options { pool_bytes: 0, ..Options::for_limits(&sim.limits()) };
    (sim.clone(), Gpu::with_options(sim, options))
}

struct Devices {
    simulated: [(Sim, Gpu); 2],
    host: Reference,
    /// No value is written twice, so a stale one cannot pass for the right one.
    next_value: u32,
}

impl Devices {
    fn sims(&self) -> impl Iterator<Item = &Sim> {
        self.simulated.iter().map(|(sim, _)| sim)
    }

    fn values(&mut self, len: usize) -> Vec<u32> {
        self.next_value += len as u32;
        (self.next_value - len as u32..self.next_value).collect()
    }

    fn take_traffic(&self) -> Traffic {
        let mut traffic = Traffic::default();
        for event in self.sims().flat_map(Sim::take_trace) {
            match event {
                Event::Upload { bytes } => traffic.up += bytes / 4,
                Event::Download { bytes } => traffic.down += bytes / 4,
                _ => {}
            }
        }
        traffic
    }

    /// Cancels the injected faults, and returns whether one had already happened.
    fn cancel_faults(&self) -> bool {
        self.sims().filter(|sim| sim.cancel_faults()).count() < self.simulated.len()
    }

    /// Applies `action` to a vector and to its model. After an error, the caller must restore the
    /// model.
    fn apply(&mut self, action: &Action, (vector, model): &mut Pair, source: &Pair) -> Result<()> {
        let len = vector.len();
        match *action {
            Action::Build { len, device } => {
                let values = self.values(len);
                *model = Model::new(values.clone(), device);
                *vector = match device {
                    None => values.into(),
                    Some(HOST_BACKEND) => HostDeviceVec::from_slice_on(&self.host, &values)?,
                    Some(i) => HostDeviceVec::from_slice_on(&self.simulated[i].1, &values)?,
                };
            }
            Action::SetDevice(device) => {
                model.set_device(device);
                match device {
                    None => vector.detach()?,
                    Some(HOST_BACKEND) => vector.set_device(&self.host)?,
                    Some(i) => vector.set_device(&self.simulated[i].1)?,
                }
            }
            Action::Read(side) => {
                model.read(side);
                if side == MirrorState::Host {
                    vector.host()?;
                } else {
                    vector.device()?;
                }
            }
            Action::Write(side, places) => {
                let range = places.map_or(0..len, |(a, b)| between(a % (len + 1), b % (len + 1)));
                let values = self.values(range.len());
                model.write(side, range.clone(), &values);
                if side == MirrorState::Host {
                    vector.host_slice_mut(range)?.copy_from_slice(&values);
                } else {
                    let mut slice = vector.device_slice_mut(range)?;
                    // What follows stands for a kernel, and is no part of the operation.
                    self.cancel_faults();
                    slice.copy_from_slice(&values).unwrap();
                    model.traffic.up +=
                        if model.device == Some(HOST_BACKEND) { 0 } else { values.len() };
                }
            }
            Action::Fill(value) => {
                model.fill(value);
                vector.fill(value)?;
            }
            Action::CopyFromSlice => {
                let values = self.values(len);
                model.copy_from_slice(&values);
                vector.copy_from_slice(&values)?;
            }
            Action::Resize(len, value) => {
                model.resize(len, value);
                if value == 0 { vector.resize_zeroed(len)? } else { vector.resize(len, value)? }
            }
            Action::CopyFrom => {
                model.copy_from(&source.1);
                vector.copy_from(&source.0)?;
            }
            Action::ExtendFrom if len + source.0.len() > MAX_ELEMENTS => {}
            Action::ExtendFrom => {
                model.extend_from(&source.1);
                vector.extend_from(&source.0)?;
            }
        }
        Ok(())
    }

    /// Reads each current side, which changes no state. Returns the addresses of those sides.
    fn check(&self, (vector, model): &Pair) -> [Option<u64>; 2] {
        assert_eq!((vector.state(), vector.len()), (model.state, model.elements.len()));
        let expected = model.device.map(|i| match self.simulated.get(i) {
            Some((_, gpu)) => gpu.memory().name(),
            None => self.host.memory().name(),
        });
        assert_eq!(vector.memory().map(|memory| memory.name()), expected);
        let host = model.state.host_can_read().then(|| vector.host().unwrap());
        let device = model.state.device_can_read().then(|| vector.device().unwrap());
        host.inspect(|&host| assert_eq!(host, model.elements));
        device.inspect(|device| assert_eq!(device.to_vec().unwrap(), model.elements));
        [host.map(|host| host.as_ptr().addr() as u64), device.map(|device| device.address())]
    }
}

type Pair = (HostDeviceVec<u32>, Model);

fn between(a: usize, b: usize) -> Range<usize> {
    a.min(b)..a.max(b)
}

/// The error that `action` must give, whatever the devices do.
fn refusal(action: &Action, target: &Model, source: &Model) -> Option<Error> {
    let (left, right) = (target.elements.len(), source.elements.len());
    match action {
        Action::Read(MirrorState::Device) | Action::Write(MirrorState::Device, _) => {
            target.device.is_none().then_some(Error::Detached)
        }
        Action::CopyFrom => (left != right).then_some(Error::LengthMismatch { left, right }),
        _ => None,
    }
}

pub(crate) fn run(steps: &[Step]) {
    let simulated = [simulated(1 << 20), simulated(1 << 20)];
    let mut devices = Devices { simulated, host: Reference::new(), next_value: 1 };
    let new = || (HostDeviceVec::new(), Model::new(Vec::new(), None));
    let (mut target, mut source) = (new(), new());
    let (mut addresses, mut source_addresses) = ([None; 2], [None; 2]);

    for Step { swap, action, fault } in steps {
        if *swap {
            (target, addresses, source, source_addresses) =
                (source, source_addresses, target, addresses);
        }
        target.1.traffic = Traffic::default();
        let before = target.1.clone();
        devices.take_traffic();
        if let Some((operation, successes)) = *fault {
            devices.sims().for_each(|sim| sim.fail_after(operation, successes));
        }
        let outcome = devices.apply(action, &mut target, &source);
        let struck = devices.cancel_faults() && fault.is_some();

        match (outcome, refusal(action, &before, &source.1)) {
            (Ok(()), None) => assert_eq!(devices.take_traffic(), target.1.traffic),
            (Err(_), None) if struck => target.1 = before.clone(),
            (outcome, refusal) => {
                assert_eq!(outcome.err(), refusal);
                target.1 = before.clone();
            }
        }

        let place = |model: &Model| (model.elements.len(), model.device);
        let grows = matches!(action, Action::Resize(..) | Action::ExtendFrom) && struck;
        if place(&before) != place(&target.1) || grows || matches!(action, Action::Build { .. }) {
            addresses = [None; 2];
        }
        for (known, now) in addresses.iter_mut().zip(devices.check(&target)) {
            if let Some(now) = now.filter(|_| !target.0.is_empty()) {
                assert_eq!(*known.get_or_insert(now), now, "an address moved");
            }
        }
        devices.check(&source);
    }

    drop((target, source));
    for (sim, gpu) in &devices.simulated {
        gpu.memory().wait().unwrap();
        sim.check_leaks().unwrap();
    }
}
