//! What the driver's status codes mean for a caller.

use std::ffi::CStr;
use std::ptr;

use cudarc::driver::sys::{self, CUresult};
use upsweep_spec::{Error, Result};

/// The codes after which a context refuses all work. They are numbers because which of them have
/// names depends on the CUDA version that cudarc was built for.
const FINAL: [u32; 17] = [
    4,   // DEINITIALIZED
    214, // ECC_UNCORRECTABLE
    220, // NVLINK_UNCORRECTABLE
    226, // CONTAINED
    700, // ILLEGAL_ADDRESS
    702, // LAUNCH_TIMEOUT
    709, // CONTEXT_IS_DESTROYED
    710, // ASSERT
    714, // HARDWARE_STACK_ERROR
    715, // ILLEGAL_INSTRUCTION
    716, // MISALIGNED_ADDRESS
    717, // INVALID_ADDRESS_SPACE
    718, // INVALID_PC
    719, // LAUNCH_FAILED
    721, // TENSOR_MEMORY_LEAK
    810, // MPS_CLIENT_TERMINATED
    911, // EXTERNAL_DEVICE
];

/// The outcome of `operation`, which returned `status`.
#[inline]
pub(super) fn check(operation: &'static str, status: CUresult) -> Result<()> {
    if status == CUresult::CUDA_SUCCESS { Ok(()) } else { Err(failure(operation, status)) }
}

#[cold]
fn failure(operation: &'static str, status: CUresult) -> Error {
    let mut text = ptr::null();
    // SAFETY: the driver is loaded, since it gave the status. It answers null or a static string.
    let text = unsafe {
        sys::cuGetErrorString(status, &mut text);
        if text.is_null() { c"unknown error" } else { CStr::from_ptr(text) }
    };
    let reason = format!("{} (CUDA error {})", text.to_string_lossy(), status as u32);
    if FINAL.contains(&(status as u32)) {
        return Error::DeviceLost { reason };
    }
    Error::Driver { operation, reason }
}
