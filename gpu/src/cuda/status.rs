//! What the driver's status codes mean for a caller.

use std::ffi::CStr;
use std::ops::RangeInclusive;
use std::ptr;

use cudarc::driver::sys::{self, CUresult};
use upsweep_spec::{Error, Result};

/// The sticky errors, after which a context refuses all work. They are given as numbers because
/// which of them have names depends on the CUDA version that cudarc was built for.
const STICKY: [u32; 17] = [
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

/// The codes from `STREAM_CAPTURE_UNSUPPORTED` to `STREAM_CAPTURE_WRONG_THREAD`.
const CAPTURE: RangeInclusive<u32> = 900..=908;

/// The outcome of `operation` on `device`, which returned `status`.
#[inline]
pub(super) fn check(device: &str, operation: &'static str, status: CUresult) -> Result<()> {
    if status == CUresult::CUDA_SUCCESS { Ok(()) } else { Err(failure(device, operation, status)) }
}

#[cold]
fn failure(device: &str, operation: &'static str, status: CUresult) -> Error {
    if status == CUresult::CUDA_ERROR_OUT_OF_MEMORY {
        return Error::OutOfMemory { device: device.into(), bytes: 0 };
    }
    if CAPTURE.contains(&(status as u32)) {
        return Error::StreamCapture;
    }
    let mut text = ptr::null();
    // SAFETY: the driver is loaded, since it gave the status. It answers null or a static string.
    let text = unsafe {
        sys::cuGetErrorString(status, &mut text);
        if text.is_null() { c"unknown error" } else { CStr::from_ptr(text) }
    };
    let reason = format!("{} (CUDA error {})", text.to_string_lossy(), status as u32);
    if STICKY.contains(&(status as u32)) {
        return Error::DeviceLost { reason };
    }
    Error::Driver { operation, reason }
}
