//! One device's context and stream, and the way in to every call on them.

use std::ffi::CStr;
use std::ptr;
use std::sync::Arc;

use cudarc::driver::CudaStream;
use cudarc::driver::sys::{self, CUdevice_attribute, CUresult};
use upsweep_spec::{Error, Result};

use super::status::check;

/// Every driver call that upsweep makes is in CUDA 12.0.
const OLDEST_DRIVER: u32 = 12;

/// `CU_STREAM_PER_THREAD`, which is a macro and so has no binding.
const PER_THREAD_STREAM: sys::CUstream = ptr::without_provenance_mut(2);

/// A stream that is ordered with `stream`, and is the same queue on every thread. The per-thread
/// handle is not, so the legacy stream stands for it: that waits for each per-thread stream, and
/// they for it.
pub(super) fn one_queue(stream: &Arc<CudaStream>) -> Arc<CudaStream> {
    match stream.cu_stream() {
        handle if handle == PER_THREAD_STREAM => stream.context().default_stream(),
        _ => Arc::clone(stream),
    }
}

pub(super) struct Context {
    pub(super) ordinal: usize,
    device: sys::CUdevice,
    handle: sys::CUcontext,
    stream: sys::CUstream,
    /// Keeps a user's stream and context alive. Without it, both are ours to release.
    pub(super) adopted: Option<Arc<CudaStream>>,
}

// SAFETY: any thread may use the driver's handles, and all may at once.
unsafe impl Send for Context {}
// SAFETY: as for `Send`.
unsafe impl Sync for Context {}

impl Context {
    /// The primary context of a device, with a new stream that waits for no other.
    pub(super) fn open(ordinal: usize) -> Result<Self> {
        driver_version()?;
        let (mut count, mut device, mut handle) = (0, 0, ptr::null_mut());
        // SAFETY: the driver is loaded, and each call writes to a local.
        unsafe {
            check("starting CUDA", sys::cuInit(0))?;
            check("counting devices", sys::cuDeviceGetCount(&mut count))?;
            if ordinal >= count as usize {
                let reason =
                    format!("there is no cuda:{ordinal}, as the driver sees {count} GPU(s)");
                return Err(Error::NoDriver { reason });
            }
            check("finding the device", sys::cuDeviceGet(&mut device, ordinal as i32))?;
            check("opening the device", sys::cuDevicePrimaryCtxRetain(&mut handle, device))?;
        }
        let mut context = Self { ordinal, device, handle, stream: ptr::null_mut(), adopted: None };
        let mut stream = ptr::null_mut();
        let flags = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: the call writes to a local.
        context.call("creating a stream", || unsafe { sys::cuStreamCreate(&mut stream, flags) })?;
        context.stream = stream;
        Ok(context)
    }

    pub(super) fn adopt(stream: &Arc<CudaStream>) -> Self {
        let adopted = one_queue(stream);
        let context = adopted.context();
        Self {
            ordinal: context.ordinal(),
            device: context.cu_device(),
            handle: context.cu_ctx(),
            stream: adopted.cu_stream(),
            adopted: Some(adopted),
        }
    }

    #[inline]
    pub(super) fn stream(&self) -> sys::CUstream {
        self.stream
    }

    /// Makes one driver call with this context current, and then puts the thread's own back.
    #[inline]
    pub(super) fn status(&self, call: impl FnOnce() -> CUresult) -> CUresult {
        let mut theirs = ptr::null_mut();
        // SAFETY: both contexts are alive: ours with `self`, and theirs because it is current.
        unsafe {
            sys::cuCtxGetCurrent(&mut theirs);
            if theirs == self.handle {
                return call();
            }
            let entered = sys::cuCtxSetCurrent(self.handle);
            if entered != CUresult::CUDA_SUCCESS {
                return entered;
            }
            let status = call();
            sys::cuCtxSetCurrent(theirs);
            status
        }
    }

    /// As [`Self::status`], with a failure as the error of `operation`.
    #[inline]
    pub(super) fn call(
        &self,
        operation: &'static str,
        call: impl FnOnce() -> CUresult,
    ) -> Result<()> {
        check(operation, self.status(call))
    }

    #[inline]
    pub(super) fn wait(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        self.call("waiting for the device", || unsafe { sys::cuStreamSynchronize(self.stream) })
    }

    pub(super) fn attribute(&self, attribute: CUdevice_attribute) -> Result<u32> {
        let mut value = 0;
        // SAFETY: the call writes to a local.
        check(ASKING, unsafe { sys::cuDeviceGetAttribute(&mut value, attribute, self.device) })?;
        Ok(value.cast_unsigned())
    }

    pub(super) fn total_memory(&self) -> Result<usize> {
        let mut bytes = 0;
        // SAFETY: the call writes to a local.
        check(ASKING, unsafe { sys::cuDeviceTotalMem_v2(&mut bytes, self.device) })?;
        Ok(bytes)
    }

    pub(super) fn model(&self) -> Result<String> {
        let mut name = [0u8; 256];
        // SAFETY: the call writes fewer bytes than the array has.
        check(ASKING, unsafe { sys::cuDeviceGetName(name.as_mut_ptr().cast(), 255, self.device) })?;
        Ok(CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned())
    }
}

const ASKING: &str = "asking about the device";

impl Drop for Context {
    fn drop(&mut self) {
        if self.adopted.is_some() {
            return;
        }
        // SAFETY: `open` made the stream and retained the context, and nothing uses them now.
        unsafe {
            if !self.stream.is_null() {
                self.status(|| sys::cuStreamDestroy_v2(self.stream));
            }
            sys::cuDevicePrimaryCtxRelease_v2(self.device);
        }
    }
}

/// The major version of CUDA that the driver supports. cudarc panics on a missing library or
/// symbol, so this comes before any other use of it.
pub(super) fn driver_version() -> Result<u32> {
    // cudarc looks under each of these names too.
    let names: &[&str] =
        if cfg!(windows) { &["nvcuda.dll"] } else { &["libcuda.so.1", "libcuda.so"] };
    // SAFETY: loading the driver runs nothing but its own set-up.
    let Some(library) =
        names.iter().find_map(|&name| unsafe { libloading::Library::new(name) }.ok())
    else {
        let reason = format!("{} was not found: install the NVIDIA driver, 525 or later", names[0]);
        return Err(Error::NoDriver { reason });
    };
    // The driver does not expect to be unloaded.
    std::mem::forget(library);
    let mut version = 0;
    // SAFETY: the library is there, every version has this call, and it writes to a local.
    check("asking for the driver's version", unsafe { sys::cuDriverGetVersion(&mut version) })?;
    let (major, minor) = (version.cast_unsigned() / 1000, version % 1000 / 10);
    if major < OLDEST_DRIVER {
        let reason = format!(
            "the driver is for CUDA {major}.{minor}: install the NVIDIA driver, 525 or later"
        );
        return Err(Error::NoDriver { reason });
    }
    Ok(major)
}
