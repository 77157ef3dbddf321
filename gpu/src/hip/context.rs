//! One device and its stream. Every HIP call on them goes through [`Context`].

use std::ffi::{CStr, c_int, c_void};
use std::ptr;

use bytemuck::Zeroable;
use upsweep_spec::port::Address;
use upsweep_spec::{Error, Result};

use super::sys::{self, Hip, hipDeviceProp_tR0600, hipError_t, hipStream_t};
use crate::driver::status::Failure;

pub(super) struct Context {
    hip: &'static Hip,
    /// The device's name in messages, such as `hip:0 (AMD Instinct MI300X)`.
    pub(super) name: String,
    device: c_int,
    pub(super) properties: hipDeviceProp_tR0600,
    /// The runtime's version, down to its build.
    pub(super) version: c_int,
    pub(super) stream: hipStream_t,
}

// SAFETY: any thread may use HIP's handles, and all may at once.
unsafe impl Send for Context {}
// SAFETY: as for `Send`.
unsafe impl Sync for Context {}

impl Context {
    /// A device, with a new stream that waits for no other.
    pub(super) fn open(ordinal: usize) -> Result<Self> {
        let hip = Hip::get()?;
        let (mut count, mut version) = (0, 0);
        let mut properties = hipDeviceProp_tR0600::zeroed();
        let step = |operation, status| check(hip, &format!("hip:{ordinal}"), operation, status);
        // SAFETY: each call writes to a local.
        unsafe {
            match (hip.hipInit)(0) {
                sys::hipErrorNoDevice => return Err(Error::NoHip { reason: NO_CARD.into() }),
                status => step("starting HIP", status)?,
            }
            step("asking for HIP's version", (hip.hipRuntimeGetVersion)(&mut version))?;
            step("counting devices", (hip.hipGetDeviceCount)(&mut count))?;
            if ordinal >= count as usize {
                let reason = format!("there is no hip:{ordinal}, as HIP sees {count} GPU(s)");
                return Err(Error::NoHip { reason });
            }
            let asked = (hip.hipGetDevicePropertiesR0600)(&mut properties, ordinal as c_int);
            step("asking about the device", asked)?;
        }
        let name = format!("hip:{ordinal} ({})", text_of(&properties.name));
        let (device, mut stream) = (ordinal as c_int, ptr::null_mut());
        let mut context = Self { hip, name, device, properties, version, stream };
        // SAFETY: the call writes to a local.
        context.call("creating a stream", |hip| unsafe {
            (hip.hipStreamCreateWithFlags)(&mut stream, sys::hipStreamNonBlocking)
        })?;
        context.stream = stream;
        Ok(context)
    }

    /// What kernels are compiled for, such as `gfx942:sramecc+:xnack-`.
    pub(super) fn architecture(&self) -> String {
        text_of(&self.properties.gcnArchName)
    }

    /// Makes a call with this device current, and then restores the thread's previous device.
    ///
    /// As under CUDA, the call is made in the relaxed mode, so that it cannot end the capture of
    /// someone else's stream.
    #[inline]
    pub(super) fn status(&self, call: impl FnOnce(&Hip) -> hipError_t) -> hipError_t {
        let (hip, mut theirs, mut mode) = (self.hip, self.device, sys::hipStreamCaptureModeRelaxed);
        // SAFETY: the calls write only to locals.
        unsafe {
            (hip.hipGetDevice)(&mut theirs);
            let is_current = theirs == self.device;
            let mut status =
                if is_current { sys::hipSuccess } else { (hip.hipSetDevice)(self.device) };
            if status == sys::hipSuccess {
                (hip.hipThreadExchangeStreamCaptureMode)(&mut mode);
                status = call(hip);
                (hip.hipThreadExchangeStreamCaptureMode)(&mut mode);
            }
            if !is_current {
                (hip.hipSetDevice)(theirs);
            }
            // HIP also keeps a failure as the thread's last error, where the user's own code would
            // take it for that of its next launch.
            if status != sys::hipSuccess {
                (hip.hipGetLastError)();
            }
            status
        }
    }

    /// The outcome of `operation`, which returned `status`.
    #[inline]
    pub(super) fn outcome(&self, operation: &'static str, status: hipError_t) -> Result<()> {
        check(self.hip, &self.name, operation, status)
    }

    /// As [`Self::status`], with a failure as the error of `operation`.
    #[inline]
    pub(super) fn call(
        &self,
        operation: &'static str,
        call: impl FnOnce(&Hip) -> hipError_t,
    ) -> Result<()> {
        self.outcome(operation, self.status(call))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if !self.stream.is_null() {
            // SAFETY: `open` made the stream, and nothing uses it now.
            self.status(|hip| unsafe { (hip.hipStreamDestroy)(self.stream) });
        }
    }
}

const NO_CARD: &str = "ROCm is installed, but finds no AMD GPU: check that the amdgpu driver is \
    loaded, and that this user can open /dev/kfd";

#[inline]
fn check(hip: &Hip, device: &str, operation: &'static str, status: hipError_t) -> Result<()> {
    if status == sys::hipSuccess {
        return Ok(());
    }
    // SAFETY: HIP answers with a static string.
    let failure = unsafe { Failure::new("HIP", status, (hip.hipGetErrorString)(status)) };
    Err(failure.into_error(device, operation))
}

/// An address on the device, as HIP takes it. The host never follows it.
pub(super) fn pointer(address: Address) -> *mut c_void {
    ptr::without_provenance_mut(address as usize)
}

fn text_of(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into_owned()
}
