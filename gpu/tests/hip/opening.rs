//! What a user is told when there is no device to open. The real libraries are tried in a child
//! process, where no stand-in has been loaded.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use upsweep_gpu::hip::HipDriver;
use upsweep_spec::Memory;

use crate::drivers::build_library;
use crate::fake::{self, GFX942, GFX1100_WITH_64_LANES};

/// Tells a copy of this executable to open a device, and to print the outcome.
const CHILD: &str = "UPSWEEP_TEST_OPEN_HIP";
const NOT_FOUND: &str = "no usable HIP device: libamdhip64.so.7 or libamdhip64.so.6 was not found: \
    install ROCm 6 or 7 for Linux, or set ROCM_PATH to its folder";

pub(crate) fn run_as_child() -> bool {
    let is_child = env::var_os(CHILD).is_some();
    if is_child {
        print!(
            "{}",
            HipDriver::new(0).map_or_else(|error| error.to_string(), |it| it.name().into())
        );
    }
    is_child
}

/// The outcome with this process's variables, or with `root` as the only installation they name.
fn open_in_child(root: Option<&Path>) -> String {
    let mut command = Command::new(env::current_exe().unwrap());
    if let Some(root) = root {
        command.env("ROCM_PATH", root).env_remove("HIP_PATH").env_remove("CONDA_PREFIX");
    }
    let output = command.env(CHILD, "").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

pub(crate) struct Installed {
    pub(crate) has_rocm: bool,
    /// Whether ROCm is found even if no variable names it.
    pub(crate) is_on_system: bool,
    pub(crate) has_card: bool,
}

pub(crate) fn installed() -> Installed {
    let is_found = |root| !open_in_child(root).contains("was not found");
    Installed {
        has_rocm: is_found(None),
        is_on_system: is_found(Some(Path::new(""))),
        has_card: Path::new("/dev/kfd").exists(),
    }
}

pub(crate) fn no_card_is_a_clear_error() {
    let expected = "no usable HIP device: ROCm is installed, but finds no AMD GPU: check that the \
        amdgpu driver is loaded, and that this user can open /dev/kfd";
    assert_eq!(open_in_child(None), expected);
}

pub(crate) fn a_missing_or_broken_library_is_a_clear_error() {
    let root = tempfile::tempdir().unwrap();
    assert_eq!(open_in_child(Some(root.path())), NOT_FOUND);

    let folder = root.path().join("lib");
    fs::create_dir(&folder).unwrap();
    let library = build_library("", "libamdhip64.so.6", &folder);
    let is_refused_for = |cause| {
        let message = open_in_child(Some(root.path()));
        let start = format!("no usable HIP device: {} cannot be used: ", library.display());
        assert!(message.starts_with(&start) && message.contains(cause), "{message}");
    };
    is_refused_for("undefined symbol: hipInit");
    fs::write(&library, "").unwrap();
    is_refused_for("file too short");
}

pub(crate) fn a_card_that_the_kernels_do_not_suit_is_refused() {
    let refusal = |ordinal| HipDriver::new(ordinal).unwrap_err().to_string();
    assert_eq!(
        refusal(GFX1100_WITH_64_LANES),
        "no usable HIP device: hip:2 (fake) is gfx1100 with 64 lanes, and the kernels need gfx9 \
         with 64, or gfx10 or later with 32"
    );
    assert_eq!(refusal(3), "no usable HIP device: there is no hip:3, as HIP sees 3 GPU(s)");
    assert!(refusal(usize::MAX).contains("there is no hip:"));
}

pub(crate) fn a_hiprtc_of_another_version_is_not_used() {
    fake::claim_version(8);
    let refusal = HipDriver::new(GFX942).unwrap_err().to_string();
    assert!(refusal.starts_with("no usable HIP device: libhiprtc.so.8 was not found"), "{refusal}");
}
