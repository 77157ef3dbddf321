//! The check of a mirrored vector's state.

use upsweep_spec::MirrorState::{self, Device, Host};

use crate::cases::prelude::*;

/// Checks the state, and what it allows each side.
pub(super) fn is_in<T: Element>(vector: &HostDeviceVec<T>, expected: MirrorState) -> Check {
    let state = vector.state();
    equal("the state", state, expected)?;
    equal(
        "whether the host may read and write, and then the device",
        [
            state.host_can_read(),
            state.host_can_write(),
            state.device_can_read(),
            state.device_can_write(),
        ],
        [expected != Device, expected == Host, expected != Host, expected == Device],
    )
}
