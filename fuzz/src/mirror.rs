//! The state machine that the tests of `HostDeviceVec` use, with steps that the fuzzer chooses.

mod machine;
mod model;

use arbitrary::{Result, Unstructured};
use machine::{Action, MAX_ELEMENTS, Step};
use model::HOST_BACKEND;
use upsweep_sim::Operation;
use upsweep_spec::MirrorState;

use crate::input::reading;

/// Operations on mirrored vectors, with faults. It always simulates, since it counts transfers.
pub fn mirror(data: &[u8]) {
    reading(data, |bytes| {
        let steps = std::iter::from_fn(|| (!bytes.is_empty()).then(|| step(bytes)));
        steps.collect::<Result<Vec<_>>>().map(|steps| machine::run(&steps))
    });
}

fn step(bytes: &mut Unstructured) -> Result<Step> {
    let [kind, swap, fault, a, b]: [u8; 5] = bytes.arbitrary()?;
    let [kind, fault, a, b] = [kind, fault, a, b].map(usize::from);
    let (len, value) = (a % (MAX_ELEMENTS + 1), 0x0102_0304 * (b as u32 % 2));
    let device = Some(b % 4).filter(|&device| device <= HOST_BACKEND);
    let side = if swap & 2 == 0 { MirrorState::Host } else { MirrorState::Device };
    let action = match kind % 10 {
        0 => Action::Build { len, device },
        1 => Action::SetDevice(device),
        2 => Action::Read(side),
        3 => Action::Write(side, None),
        4 => Action::Write(side, Some((a, b))),
        5 => Action::Fill(value),
        6 => Action::CopyFromSlice,
        7 => Action::Resize(len, value),
        8 => Action::CopyFrom,
        _ => Action::ExtendFrom,
    };
    let operation = [Operation::Allocation, Operation::Transfer].get(fault % 4);
    Ok(Step { swap: swap & 1 == 1, action, fault: operation.map(|&of| (of, fault / 4 % 8)) })
}
