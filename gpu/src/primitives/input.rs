//! A source with its Rust type erased, and the grid that covers one.

pub(crate) use upsweep_spec::port::Input;

/// How many blocks to launch for `tiles` tiles of an input, given how many can run at once. If the
/// length is on the device, each block takes as many tiles as there prove to be.
pub(super) fn grid(input: &Input, tiles: usize) -> impl FnOnce(usize) -> usize + use<> {
    let is_on_device = input.device_len.is_some();
    move |resident| if is_on_device { tiles.clamp(1, resident) } else { tiles }
}
