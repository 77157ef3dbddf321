//! Every operation of a mirrored vector, from every state.

use upsweep_spec::MirrorState::{self, Both, Device, Host};

use super::state::is_in;
use crate::cases::prelude::*;

type Vector = HostDeviceVec<u16>;

const STATES: [MirrorState; 3] = [Host, Both, Device];

/// An operation, what it does to a plain `Vec`, and where it leads from each of [`STATES`].
type Row = (&'static str, fn(&mut Vector) -> Result<()>, fn(&mut Vec<u16>), [MirrorState; 3]);

const TABLE: &[Row] = &[
    ("host", |v| v.host().map(drop), |_| {}, [Host, Both, Both]),
    ("host_mut", |v| v.host_mut().map(|all| all[1] = 9), |v| v[1] = 9, [Host; 3]),
    ("detach", Vector::detach, |_| {}, [Host; 3]),
    ("device", |v| v.device().map(drop), |_| {}, [Both, Both, Device]),
    (
        "device_mut",
        |v| v.device_mut()?.slice_mut(1..2).copy_from_slice(&[9]),
        |v| v[1] = 9,
        [Device; 3],
    ),
    ("fill", |v| v.fill(9), |v| v.fill(9), [Host, Device, Device]),
    ("copy_from_slice", |v| v.copy_from_slice(&[7; 3]), |v| v.fill(7), [Host, Device, Device]),
    ("growing", |v| v.resize(5, 9), |v| v.resize(5, 9), [Host, Host, Device]),
    ("shrinking", |v| v.resize(2, 9), |v| v.truncate(2), [Host, Host, Device]),
    ("resizing to its length", |v| v.resize(3, 9), |_| {}, STATES),
    (
        "shrinking and growing",
        |v| v.resize(1, 9).and_then(|()| v.resize_zeroed(3)),
        |v| v[1..].fill(0),
        [Host, Host, Device],
    ),
    (
        "emptying and growing",
        |v| v.resize(0, 9).and_then(|()| v.resize(2, 8)),
        |v| *v = vec![8; 2],
        [Device; 3],
    ),
];

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("mirror/each_operation", Clause::MirrorStates, |dev, _| {
            each_operation(&|elements| Vector::from_slice_on(dev, elements))
        })
        .ordinary(once());
    registry
        .family("mirror/each_pair_of_states", Clause::MirrorStates, |dev, _| {
            each_pair(&|elements| Vector::from_slice_on(dev, elements))
        })
        .ordinary(once());
}

type Build<'a> = &'a dyn Fn(&[u16]) -> Result<Vector>;

/// A vector in this state, or with none, a detached one.
fn vector_in(build: Build, state: Option<MirrorState>, elements: &[u16]) -> Result<Vector> {
    let mut vector = build(elements)?;
    match state {
        Some(Host) => drop(vector.host_mut()?),
        Some(Both) => drop(vector.host()?),
        Some(Device) => {}
        None => vector.detach()?,
    }
    Ok(vector)
}

fn ends(what: &str, vector: &Vector, state: MirrorState, elements: &[u16]) -> Check {
    let check = || {
        is_in(vector, state)?;
        if vector.memory().is_some() {
            same("the device's side", &vector.device()?.to_vec()?, elements)?;
        }
        same("the host's side", vector.host()?, elements)
    };
    check().map_err(|failure| match failure {
        Failure::Wrong(difference) => Failure::Wrong(format!("after {what}, {difference}")),
        error => error,
    })
}

fn each_operation(build: Build) -> Check {
    for (name, operation, model, outcomes) in TABLE {
        for (from, &to) in STATES.into_iter().zip(outcomes) {
            let mut elements = vec![1, 2, 3];
            let mut vector = vector_in(build, Some(from), &elements)?;
            operation(&mut vector)?;
            model(&mut elements);
            ends(&format!("{name} from {from:?}"), &vector, to, &elements)?;
        }
    }
    Ok(())
}

fn each_pair(build: Build) -> Check {
    let starts = [None, Some(Host), Some(Both), Some(Device)];
    for (to, from) in starts.into_iter().flat_map(|to| starts.map(|from| (to, from))) {
        for extend in [false, true] {
            let mut target = vector_in(build, to, &[1, 2])?;
            let source = vector_in(build, from, &[3, 4])?;
            if extend {
                target.extend_from(&source)?
            } else {
                target.copy_from(&source)?
            }
            let stays_detached = to.is_none() && (extend || from.is_none());
            let both_on_host = to.unwrap_or(Host) == Host && from != Some(Device);
            let state = if stays_detached || both_on_host { Host } else { Device };
            let name = if extend { "extend_from" } else { "copy_from" };
            let what = format!("{name} into {to:?} from {from:?}");
            equal("whether the target is detached", target.memory().is_none(), stays_detached)?;
            ends(&what, &target, state, if extend { &[1, 2, 3, 4] } else { &[3, 4] })?;
            ends(&format!("being the source of {what}"), &source, from.unwrap_or(Host), &[3, 4])?;
        }
    }
    Ok(())
}
