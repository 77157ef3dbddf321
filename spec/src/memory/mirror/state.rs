/// Which side of a [`HostDeviceVec`](super::HostDeviceVec) has the elements.
///
/// | State | host reads | host writes | device reads | device writes |
/// |---|---|---|---|---|
/// | `Host` | yes | yes | no | no |
/// | `Both` | yes | no | yes | no |
/// | `Device` | no | no | yes | yes |
///
/// A "no" forbids nothing: it says that asking for that access will change the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MirrorState {
    /// Only the host's copy is current.
    Host,
    /// The two copies are the same.
    Both,
    /// Only the device's copy is current.
    Device,
}

impl MirrorState {
    /// Whether the host's copy is current.
    #[must_use]
    pub fn host_can_read(self) -> bool {
        self != Self::Device
    }

    /// Whether the host's copy is the only current one.
    #[must_use]
    pub fn host_can_write(self) -> bool {
        self == Self::Host
    }

    /// Whether the device's copy is current.
    #[must_use]
    pub fn device_can_read(self) -> bool {
        self != Self::Host
    }

    /// Whether the device's copy is the only current one.
    #[must_use]
    pub fn device_can_write(self) -> bool {
        self == Self::Device
    }
}
