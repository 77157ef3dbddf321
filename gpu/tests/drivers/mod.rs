//! What the tests of the CUDA driver and of the HIP driver share.

pub(crate) mod probe;
pub(crate) mod templates;

use std::path::{Path, PathBuf};
use std::process::Command;

use upsweep_gpu::{Gpu, Options};
use upsweep_spec::driver::Driver;
use upsweep_spec::prelude::*;

const MIB: usize = 1 << 20;

/// With no pool, so that each allocation and free reaches the driver.
pub(crate) fn unpooled(driver: impl Driver) -> Gpu {
    let options = Options { pool_bytes: 0, ..Options::for_limits(&driver.limits()) };
    Gpu::with_options(driver, options)
}

/// Bytes whose period is prime, so that no chunk can pass for another.
pub(crate) fn pattern(seed: u64, len: usize) -> Vec<u8> {
    let mut period = vec![0; 65_537];
    fastrand::Rng::with_seed(seed).fill(&mut period);
    let mut bytes = period.repeat(len.div_ceil(period.len()));
    bytes.truncate(len);
    bytes
}

pub(crate) fn transfer_every_size(gpu: &Gpu) {
    for len in [0, 1, 4097, 8 * MIB - 1, 8 * MIB, 8 * MIB + 1, 37 * MIB + 3, 64 * MIB + 7] {
        let bytes = pattern(len as u64, len);
        let copy = gpu.upload(&bytes).unwrap().try_clone().unwrap();
        assert!(copy.to_vec().unwrap() == bytes, "{len} bytes");
    }
    assert_eq!(gpu.zeros::<u8>(3).unwrap().to_vec().unwrap(), [0; 3]);
}

/// Transfers ranges that lie within memory that the user has pinned, and across its ends.
pub(crate) fn transfer_around_pinned_memory(
    gpu: &Gpu,
    pin: fn(*mut u8, usize),
    unpin: fn(*mut u8),
) {
    let mut host = vec![0u8; 12 * MIB];
    let first = host.as_ptr().align_offset(MIB) + MIB;
    let end = first + 9 * MIB;
    let pinned = host[first..].as_mut_ptr();
    pin(pinned, end - first);

    let within = [first..end, first + 1..first + 99];
    let across = [first - 9..first + 9, end - 9..end + 9, first..end + 9, 0..12 * MIB];
    for (seed, range) in (0..).zip(within.into_iter().chain(across)) {
        let (bytes, part) = (pattern(seed, range.len()), &mut host[range]);
        part.copy_from_slice(&bytes);
        let vector = gpu.upload(part).unwrap();
        part.fill(0);
        vector.slice(..).copy_to_slice(part).unwrap();
        assert!(*part == bytes, "range {seed}");
    }
    unpin(pinned);
}

/// Builds Rust source into a shared library in `folder`. Once it is loaded, the system finds it by
/// `name`, wherever its file was.
pub(crate) fn build_library(source: &str, name: &str, folder: &Path) -> PathBuf {
    let (file, library) = (folder.join("stand_in.rs"), folder.join(name));
    std::fs::write(&file, source).unwrap();
    let options =
        ["--edition=2024", "--crate-type=cdylib", &format!("-Clink-arg=-Wl,-soname,{name}")];
    let built = Command::new("rustc").args(options).arg(file).arg("-o").arg(&library).status();
    assert!(built.unwrap().success());
    library
}
