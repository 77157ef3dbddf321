//! What the conformance suite cannot know of this backend. Without an adapter, every test is
//! skipped.

mod faults;
mod floats;
mod integers;
mod limits;
mod queue;
mod sharing;
mod sorts;

use libtest_mimic::{Arguments, Trial};
use upsweep_spec::Result;
use upsweep_wgpu::{Wgpu, adapters, device_descriptor, wgpu};

/// Each test has a name, and opens a device of its own.
type Tests = &'static [(&'static str, fn() -> Result<()>)];

macro_rules! tests {
    ($($test:ident),* $(,)?) => {
        pub(crate) const TESTS: crate::Tests = &[$((stringify!($test), $test)),*];
    };
}
use tests;

/// A device of the test's own, opened as `change` says.
fn adopted(change: impl FnOnce(&mut wgpu::DeviceDescriptor<'_>)) -> Result<Wgpu> {
    let adapter = adapters().remove(0);
    let mut descriptor = device_descriptor(&adapter);
    change(&mut descriptor);
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    Wgpu::from_device(device, queue)
}

fn main() {
    let is_absent = adapters().is_empty();
    let tests = [
        faults::TESTS,
        floats::TESTS,
        integers::TESTS,
        limits::TESTS,
        queue::TESTS,
        sharing::TESTS,
        sorts::TESTS,
    ]
    .concat();
    let trial = |(name, test): (&str, fn() -> Result<()>)| {
        Trial::test(name, move || Ok(test()?)).with_ignored_flag(is_absent)
    };
    libtest_mimic::run(&Arguments::from_args(), tests.into_iter().map(trial).collect()).exit();
}
