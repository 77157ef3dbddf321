//! What the tests of the CUDA driver and of the HIP driver share.

pub(crate) mod probe;
pub(crate) mod templates;

use std::path::{Path, PathBuf};
use std::process::Command;

use upsweep_gpu::{Gpu, Options};
use upsweep_spec::driver::Driver;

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
