//! Turns the driver's status codes into errors.

use std::ptr;

use cudarc::driver::sys::{self, CUresult};
use upsweep_spec::{Error, Result};

use crate::driver::status::Failure;

/// The outcome of `operation` on `device`, which returned `status`.
#[inline]
pub(super) fn check(device: &str, operation: &'static str, status: CUresult) -> Result<()> {
    if status == CUresult::CUDA_SUCCESS { Ok(()) } else { Err(failure(device, operation, status)) }
}

#[cold]
fn failure(device: &str, operation: &'static str, status: CUresult) -> Error {
    let mut text = ptr::null();
    // SAFETY: the driver is loaded, since it gave the status. It answers null or a static string.
    let failure = unsafe {
        sys::cuGetErrorString(status, &mut text);
        Failure::new("CUDA", status as u32, text)
    };
    failure.into_error(device, operation)
}
