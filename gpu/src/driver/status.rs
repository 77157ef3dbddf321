//! What a status code means for a caller. HIP gives its errors the numbers of CUDA's.

use std::ffi::{CStr, c_char};
use std::ops::RangeInclusive;

use upsweep_spec::Error;

const OUT_OF_MEMORY: u32 = 2;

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

/// A status other than success.
pub(crate) struct Failure {
    /// The name of the library that gave it, such as `CUDA`.
    library: &'static str,
    code: u32,
    /// The library's own description of it.
    text: Option<&'static CStr>,
}

impl Failure {
    /// # Safety
    ///
    /// `text` is null or a static string.
    pub(crate) unsafe fn new(library: &'static str, code: u32, text: *const c_char) -> Self {
        // SAFETY: the caller's promise is the same.
        Self { library, code, text: (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }) }
    }

    /// The error of `operation` on `device`.
    pub(crate) fn into_error(self, device: &str, operation: &'static str) -> Error {
        let Self { library, code, text } = self;
        if code == OUT_OF_MEMORY {
            return Error::OutOfMemory { device: device.into(), bytes: 0 };
        }
        if CAPTURE.contains(&code) {
            return Error::StreamCapture;
        }
        let text = text.unwrap_or(c"unknown error").to_string_lossy();
        let reason = format!("{text} ({library} error {code})");
        if STICKY.contains(&code) {
            return Error::DeviceLost { reason };
        }
        Error::Driver { operation, reason }
    }
}
