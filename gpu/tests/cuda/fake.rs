//! Builds `libcuda.rs` and loads it in the place of NVIDIA's library.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

use libloading::Library;
use upsweep_gpu::Gpu;
use upsweep_gpu::cuda::cudarc::driver::CudaContext;
use upsweep_gpu::cuda::{CudaDriver, CudarcOps};
use upsweep_spec::driver::Driver;
use upsweep_spec::prelude::*;
use upsweep_spec::{Buffer, Error, Memory};

use crate::drivers::probe::run_probe;
use crate::drivers::{build_library, pattern, unpooled};
use crate::interop::adopt;
use crate::{capture, interop, loans};

static FAKE: LazyLock<Library> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let library = build_library(include_str!("libcuda.rs"), "libcuda.so", folder.path());
    IMAGE.get_or_init(|| std::fs::read(&library).unwrap());
    load(&library)
});

/// The bytes of the library, if this process has built it. A child can then skip the build.
pub(crate) static IMAGE: OnceLock<Vec<u8>> = OnceLock::new();

pub(crate) fn load(file: &Path) -> Library {
    // SAFETY: loading it runs no code.
    unsafe { Library::new(file) }.unwrap()
}

/// Whether no library of NVIDIA's would be found first.
pub(crate) fn can_stand_in() -> bool {
    // SAFETY: loading the driver runs nothing but its own set-up.
    let absent = |name| unsafe { Library::new(name) }.is_err();
    cfg!(target_os = "linux") && absent("libcuda.so.1") && absent("libcuda.so")
}

pub(crate) fn install() {
    LazyLock::force(&FAKE);
}

fn control(name: &str, ordinal: usize, value: usize) -> usize {
    // SAFETY: all controls have this type.
    unsafe { FAKE.get::<extern "C" fn(usize, usize) -> usize>(name) }.unwrap()(ordinal, value)
}

pub(crate) fn everything_is_given_back() {
    let driver = CudaDriver::new(1).unwrap();
    run_probe(&driver);
    let gpu = unpooled(driver);
    let mut mirrored = HostDeviceVec::from_slice_on(&gpu, &pattern(0, 9 << 20)).unwrap();
    mirrored.host().unwrap();
    mirrored.resize(30 << 20, 7).unwrap();
    mirrored.device().unwrap();
    let fill = gpu.record(gpu.zeros::<u32>(9).unwrap(), |gpu, vector| gpu.fill(vector, 7));
    fill.unwrap().replay().unwrap();
    assert!(control("fake_resources", 1, 0) > 0);
    drop((gpu, mirrored));
    assert_eq!(control("fake_resources", 1, 0), 0);
}

pub(crate) fn what_is_dropped_under_a_capture_is_given_back_later() {
    let before = control("fake_resources", 0, 0);
    capture::drops_leave_a_capture_valid();
    assert_eq!(control("fake_resources", 0, 0), before);
}

pub(crate) fn what_is_given_away_is_freed_once() {
    let before = control("fake_resources", 0, 0);
    interop::what_is_given_away_outlives_its_device();
    assert_eq!(control("fake_resources", 0, 0), before);
}

pub(crate) fn work_that_another_thread_captures_is_an_error() {
    let stream = CudaContext::new(0).unwrap().new_stream().unwrap();
    let gpu = adopt(&stream);
    control("fake_capture_next", 0, 0);
    assert_eq!(gpu.zeros::<bool>(9).err(), Some(Error::StreamCapture));
    assert_eq!(capture::end(&stream), None, "the graph would write to freed memory");
    assert_eq!(gpu.zeros::<bool>(9).unwrap().to_vec().unwrap(), [false; 9]);
}

pub(crate) fn sharing_makes_the_host_wait_only_on_an_old_driver() {
    for old_driver in [true, false] {
        control("fake_old_driver", 0, old_driver.into());
        loans::leaked_imports_keep_their_order();
        loans::leaked_exports_keep_their_order();
        loans::every_reader_of_an_export_is_waited_for();

        let context = CudaContext::new(0).unwrap();
        let (gpu, theirs) = (adopt(&context.new_stream().unwrap()), context.new_stream().unwrap());
        let (mut buffer, vector) = (theirs.alloc_zeros(9).unwrap(), gpu.zeros::<u32>(9).unwrap());
        let before = control("fake_waits", 0, 0);
        theirs.memcpy_dtod(&gpu.export(vector.slice(..)).unwrap().view(), &mut buffer).unwrap();
        loans::copy(&gpu, vector.slice(..), gpu.import_mut(&mut buffer).unwrap().slice_mut(..));
        assert_eq!(control("fake_waits", 0, 0) > before, old_driver);
    }
}

pub(crate) fn the_pool_makes_room_to_load_and_to_launch_a_kernel() {
    let gpu = Gpu::new(CudaDriver::new(0).unwrap());
    let mut vector = gpu.zeros::<u32>(9).unwrap();
    let mut call = || gpu.transform_in_place(&mut vector, func!(|x: u32| x + 1));
    let full = Error::OutOfMemory { device: "cuda:0 (fake)".into(), bytes: 0 };
    control("fake_kernel_bytes", 0, 900 << 20);
    // The first round loads the kernel, and the second only launches it.
    for _ in 0..2 {
        let in_the_way = Buffer::new(gpu.memory(), 200 << 20).unwrap();
        assert_eq!(call(), Err(full.clone()));
        drop(in_the_way);
        assert!(gpu.memory_use().pooled >= 200 << 20);
        assert_eq!((call(), gpu.memory_use().pooled), (Ok(()), 0));
    }
    control("fake_kernel_bytes", 0, 0);
    let message = "out of memory on cuda:0 (fake): the driver has no room for its own needs";
    assert_eq!(full.to_string(), message);
}

pub(crate) fn work_is_flushed_before_it_is_polled_for() {
    let driver = CudaDriver::new(0).unwrap();
    let mapped = driver.allocate_mapped(8).unwrap();
    // SAFETY: the mapped bytes are aligned, and last as long as the driver.
    let word = unsafe { mapped.host.cast::<AtomicU64>().as_ref() };
    word.store(1, Relaxed);
    // SAFETY: the range is the mapped bytes.
    unsafe { driver.zero(mapped.address, 8) }.unwrap();
    let before = control("fake_waits", 0, 0);
    driver.wait_until(&|| word.load(Relaxed) == 0).unwrap();
    assert_eq!(control("fake_waits", 0, 0), before, "the poll gave up and waited");
}

pub(crate) fn a_fault_in_a_kernel_loses_the_device() {
    let driver = CudaDriver::new(2).unwrap();
    control("fake_fault", 2, 0);
    let lost = Error::DeviceLost { reason: "unknown error (CUDA error 700)".into() };
    assert_eq!(driver.wait(), Err(lost.clone()));
    assert_eq!(driver.allocate(1), Err(lost));
}
