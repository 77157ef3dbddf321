//! Builds `libcuda.rs` and loads it in the place of NVIDIA's library.

use std::process::Command;
use std::sync::LazyLock;

use libloading::Library;
use upsweep_gpu::cuda::CudaDriver;
use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Memory};

use crate::kernels::run_probe;
use crate::memory::{pattern, unpooled};

/// A library that is loaded already is found by the name inside it, wherever its file was.
static FAKE: LazyLock<Library> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let (source, library) = (folder.path().join("libcuda.rs"), folder.path().join("libcuda.so"));
    std::fs::write(&source, include_str!("libcuda.rs")).unwrap();
    let options = ["--edition=2024", "--crate-type=cdylib", "-Clink-arg=-Wl,-soname,libcuda.so"];
    let built = Command::new("rustc").args(options).arg(source).arg("-o").arg(&library).status();
    assert!(built.unwrap().success());
    // SAFETY: loading it runs no code.
    unsafe { Library::new(library) }.unwrap()
});

/// Whether no library of NVIDIA's would be found first.
pub(crate) fn can_stand_in() -> bool {
    // SAFETY: loading the driver runs nothing but its own set-up.
    let absent = |name| unsafe { Library::new(name) }.is_err();
    cfg!(target_os = "linux") && absent("libcuda.so.1") && absent("libcuda.so")
}

pub(crate) fn install() {
    LazyLock::force(&FAKE);
}

fn control(name: &str, ordinal: usize) -> usize {
    // SAFETY: both controls have this type.
    unsafe { FAKE.get::<extern "C" fn(usize) -> usize>(name) }.unwrap()(ordinal)
}

pub(crate) fn everything_is_given_back() {
    let driver = CudaDriver::new(1).unwrap();
    run_probe(&driver);
    let gpu = unpooled(driver);
    let mut mirrored = HostDeviceVec::from_slice_on(&gpu, &pattern(0, 9 << 20)).unwrap();
    mirrored.host().unwrap();
    let unpinned = control("fake_resources", 1);
    for len in [9 << 20, 30 << 20] {
        mirrored.resize(len, 7).unwrap();
        for _ in 0..2 {
            mirrored.host_mut().unwrap();
            mirrored.device().unwrap();
        }
        assert!(control("fake_resources", 1) > unpinned, "the host's copy is pinned");
    }
    drop((gpu, mirrored));
    assert_eq!(control("fake_resources", 1), 0);
}

pub(crate) fn a_fault_in_a_kernel_loses_the_device() {
    let driver = CudaDriver::new(2).unwrap();
    control("fake_fault", 2);
    let lost = Error::DeviceLost { reason: "unknown error (CUDA error 700)".into() };
    assert_eq!(driver.wait(), Err(lost.clone()));
    assert_eq!(driver.allocate(1), Err(lost));
}
