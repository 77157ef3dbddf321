//! Builds `libamdhip64.rs` and loads it in the place of AMD's library.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use libloading::Library;
use upsweep_gpu::hip::HipDriver;

use crate::drivers::build_library;

/// The numbers of the stand-in's devices.
pub(crate) const GFX942: usize = 0;
pub(crate) const GFX1100: usize = 1;
pub(crate) const GFX1100_WITH_64_LANES: usize = 2;

/// It has the name that the driver tries first, so it also hides a real ROCm.
static FAKE: LazyLock<Library> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let source = [include_str!("../cuda/libcuda.rs"), include_str!("libamdhip64.rs")].concat();
    // SAFETY: loading it runs no code.
    unsafe { Library::new(build_library(&source, "libamdhip64.so.7", folder.path())) }.unwrap()
});

/// Loads the stand-in, and waits until no other test is using it.
pub(crate) fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    // It must claim the major version of the hipRTC that is installed.
    for major in [7, 6] {
        claim_version(major);
        if HipDriver::new(GFX942).is_ok() {
            break;
        }
    }
    turn
}

/// A function of the stand-in.
///
/// # Safety
///
/// `T` is its type.
unsafe fn find<T: Copy>(name: &str) -> T {
    // SAFETY: the caller's promise is the same.
    *unsafe { FAKE.get(name) }.unwrap()
}

fn control(name: &str, first: usize, second: usize) -> usize {
    // SAFETY: all controls have this type.
    unsafe { find::<extern "C" fn(usize, usize) -> usize>(name)(first, second) }
}

/// How many streams, events, modules and allocations a device has.
pub(crate) fn resources(ordinal: usize) -> usize {
    control("fake_resources", ordinal, 0)
}

/// Runs `work` with a fault planted after so many calls. Also returns whether it came to that.
pub(crate) fn with_fault<T>(calls: usize, status: usize, work: impl FnOnce() -> T) -> (T, bool) {
    control("fake_fail_after", calls, status);
    (work(), control("fake_remove_fault", 0, 0) == 0)
}

/// No real release has such a round version, so none shares its entries in the kernel cache.
pub(crate) fn claim_version(major: usize) {
    control("fake_version", major * 10_000_000, 0);
}

/// The code objects that have been loaded since this was last called.
pub(crate) fn take_images() -> Vec<Vec<u8>> {
    let mut room = vec![0u8; 16 << 20];
    let take = || {
        let len = control("fake_take_image", room.as_mut_ptr().expose_provenance(), room.len());
        (len > 0).then(|| room[..len].to_vec())
    };
    std::iter::from_fn(take).collect()
}

/// The thread's current device, and its last error.
pub(crate) fn thread_state() -> (u32, u32) {
    let mut device = u32::MAX;
    // SAFETY: these are the calls' types.
    unsafe {
        find::<extern "C" fn(&mut u32) -> u32>("hipGetDevice")(&mut device);
        (device, find::<extern "C" fn() -> u32>("hipGetLastError")())
    }
}

/// Pins a range of host memory on the first device, as a user's own code can.
pub(crate) fn register(start: *mut u8, bytes: usize) {
    // SAFETY: this is the call's type.
    let register = unsafe { find::<extern "C" fn(*mut u8, usize, u32) -> u32>("hipHostRegister") };
    assert_eq!(register(start, bytes, 0), 0);
}

pub(crate) fn unregister(start: *mut u8) {
    // SAFETY: this is the call's type.
    let unregister = unsafe { find::<extern "C" fn(*mut u8) -> u32>("hipHostUnregister") };
    assert_eq!(unregister(start), 0);
}
