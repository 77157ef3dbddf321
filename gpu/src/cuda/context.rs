//! One device's context and stream. Every driver call on them goes through [`Context`].

use std::ffi::CStr;
use std::ptr;
use std::sync::{Arc, OnceLock};

use cudarc::driver::CudaStream;
use cudarc::driver::sys::{self, CUdevice_attribute, CUresult, CUstreamCaptureMode};
use libloading::Library;
use upsweep_spec::port::Address;
use upsweep_spec::{Error, Result};

use super::status::check;

/// Every driver call that upsweep needs is in CUDA 12.0.
const OLDEST_DRIVER: u32 = 12;

/// `CU_STREAM_PER_THREAD`, which is a macro and so has no binding.
const PER_THREAD_STREAM: sys::CUstream = ptr::without_provenance_mut(2);

/// Returns a stream that is ordered with `stream` and is the same queue on every thread. The
/// per-thread handle names a different queue on each thread, so the legacy stream replaces it. The
/// legacy stream waits for every per-thread stream, and they wait for it.
pub(super) fn one_queue(stream: &Arc<CudaStream>) -> Arc<CudaStream> {
    match stream.cu_stream() {
        handle if handle == PER_THREAD_STREAM => stream.context().default_stream(),
        _ => Arc::clone(stream),
    }
}

pub(super) struct Context {
    /// The device's name in messages, such as `cuda:0 (NVIDIA H100)`.
    pub(super) name: String,
    device: sys::CUdevice,
    pub(super) handle: sys::CUcontext,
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
        let step = |operation, status| check(&format!("cuda:{ordinal}"), operation, status);
        // SAFETY: the driver is loaded, and each call writes to a local.
        let name = unsafe {
            step("starting CUDA", sys::cuInit(0))?;
            step("counting devices", sys::cuDeviceGetCount(&mut count))?;
            if ordinal >= count as usize {
                let reason =
                    format!("there is no cuda:{ordinal}, as the driver sees {count} GPU(s)");
                return Err(Error::NoDriver { reason });
            }
            step("finding the device", sys::cuDeviceGet(&mut device, ordinal as i32))?;
            let name = name_of(ordinal, device)?;
            step("opening the device", sys::cuDevicePrimaryCtxRetain(&mut handle, device))?;
            name
        };
        let mut context = Self { name, device, handle, stream: ptr::null_mut(), adopted: None };
        context.stream = context.new_stream()?;
        Ok(context)
    }

    /// A stream that waits for no other. The caller destroys it.
    pub(super) fn new_stream(&self) -> Result<sys::CUstream> {
        let mut stream = ptr::null_mut();
        let flags = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: the call writes to a local.
        self.call("creating a stream", || unsafe { sys::cuStreamCreate(&mut stream, flags) })?;
        Ok(stream)
    }

    pub(super) fn adopt(stream: &Arc<CudaStream>) -> Result<Self> {
        let adopted = one_queue(stream);
        let context = adopted.context();
        Ok(Self {
            name: name_of(context.ordinal(), context.cu_device())?,
            device: context.cu_device(),
            handle: context.cu_ctx(),
            stream: adopted.cu_stream(),
            adopted: Some(adopted),
        })
    }

    #[inline]
    pub(super) fn stream(&self) -> sys::CUstream {
        self.stream
    }

    /// Makes driver calls with this context current, and then restores the thread's previous
    /// context.
    ///
    /// While any stream is being captured, CUDA by default forbids allocations and waits even on
    /// other streams, and ends that capture with an error if one is tried. No graph depends on our
    /// calls, so they are made in the relaxed mode, which allows them.
    #[inline]
    pub(super) fn status(&self, call: impl FnOnce() -> CUresult) -> CUresult {
        let mut theirs = ptr::null_mut();
        let mut mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: both contexts are alive: ours with `self`, and theirs because it is current. The
        // calls write only to locals.
        unsafe {
            sys::cuCtxGetCurrent(&mut theirs);
            if theirs != self.handle {
                let entered = sys::cuCtxSetCurrent(self.handle);
                if entered != CUresult::CUDA_SUCCESS {
                    return entered;
                }
            }
            sys::cuThreadExchangeStreamCaptureMode(&mut mode);
            let status = call();
            sys::cuThreadExchangeStreamCaptureMode(&mut mode);
            if theirs != self.handle {
                sys::cuCtxSetCurrent(theirs);
            }
            status
        }
    }

    /// The outcome of `operation`, which returned `status`.
    #[inline]
    pub(super) fn check(&self, operation: &'static str, status: CUresult) -> Result<()> {
        check(&self.name, operation, status)
    }

    /// As [`Self::status`], with a failure as the error of `operation`.
    #[inline]
    pub(super) fn call(
        &self,
        operation: &'static str,
        call: impl FnOnce() -> CUresult,
    ) -> Result<()> {
        self.check(operation, self.status(call))
    }

    #[inline]
    pub(super) fn wait(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        self.call("waiting for the device", || unsafe { sys::cuStreamSynchronize(self.stream) })
    }

    /// # Safety
    ///
    /// The stream is alive, and the ranges are valid and do not overlap.
    pub(super) unsafe fn copy(
        &self,
        stream: sys::CUstream,
        to: Address,
        from: Address,
        bytes: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        self.call("a copy", || unsafe { sys::cuMemcpyDtoDAsync_v2(to, from, bytes, stream) })
    }

    /// # Safety
    ///
    /// The stream is alive, and the range is valid.
    pub(super) unsafe fn zero(
        &self,
        stream: sys::CUstream,
        to: Address,
        bytes: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        self.call("zeroing", || unsafe { sys::cuMemsetD8Async(to, 0, bytes, stream) })
    }

    /// Fails if `stream` is being captured, which leaves the capture as it is. The legacy stream
    /// counts as captured while a stream that it waits for is.
    #[inline]
    pub(super) fn refuse_capture(&self, stream: sys::CUstream) -> Result<()> {
        let none = sys::CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE;
        let mut capture = none;
        // SAFETY: the driver checks the handle, and the call writes to a local.
        self.call("asking about a stream", || unsafe {
            sys::cuStreamIsCapturing(stream, &mut capture)
        })?;
        if capture == none { Ok(()) } else { Err(Error::StreamCapture) }
    }

    pub(super) fn attribute(&self, attribute: CUdevice_attribute) -> Result<u32> {
        let mut value = 0;
        // SAFETY: the call writes to a local.
        self.check(ASKING, unsafe {
            sys::cuDeviceGetAttribute(&mut value, attribute, self.device)
        })?;
        Ok(value.cast_unsigned())
    }

    pub(super) fn total_memory(&self) -> Result<usize> {
        let mut bytes = 0;
        // SAFETY: the call writes to a local.
        self.check(ASKING, unsafe { sys::cuDeviceTotalMem_v2(&mut bytes, self.device) })?;
        Ok(bytes)
    }
}

fn name_of(ordinal: usize, device: sys::CUdevice) -> Result<String> {
    let mut model = [0u8; 256];
    // SAFETY: the call writes fewer bytes than the array has.
    let status = unsafe { sys::cuDeviceGetName(model.as_mut_ptr().cast(), 255, device) };
    check(&format!("cuda:{ordinal}"), ASKING, status)?;
    let model = CStr::from_bytes_until_nul(&model).unwrap_or_default().to_string_lossy();
    Ok(format!("cuda:{ordinal} ({model})"))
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

/// The names of the driver's library. cudarc looks under each of them too.
const LIBRARY_NAMES: &[&str] =
    if cfg!(windows) { &["nvcuda.dll"] } else { &["libcuda.so.1", "libcuda.so"] };

/// The driver's library, which stays loaded once it is found.
pub(super) fn driver_library() -> Result<&'static Library> {
    static LIBRARY: OnceLock<Library> = OnceLock::new();
    if let Some(library) = LIBRARY.get() {
        return Ok(library);
    }
    // SAFETY: loading the driver runs nothing but its own set-up.
    let found = LIBRARY_NAMES.iter().find_map(|&name| unsafe { Library::new(name) }.ok());
    let library = found.ok_or_else(|| {
        let name = LIBRARY_NAMES[0];
        let reason = format!("{name} was not found: install the NVIDIA driver, 525 or later");
        Error::NoDriver { reason }
    })?;
    Ok(LIBRARY.get_or_init(|| library))
}

/// The major version of CUDA that the driver supports. cudarc panics on a missing library or
/// symbol, so this comes before any other use of it.
pub(super) fn driver_version() -> Result<u32> {
    driver_library()?;
    let mut version = 0;
    // SAFETY: the library is there, every version has this call, and it writes to a local.
    let status = unsafe { sys::cuDriverGetVersion(&mut version) };
    check("the host", "asking for the driver's version", status)?;
    let (major, minor) = (version.cast_unsigned() / 1000, version.cast_unsigned() % 1000 / 10);
    if major < OLDEST_DRIVER {
        let reason = format!(
            "the driver is for CUDA {major}.{minor}: install the NVIDIA driver, 525 or later"
        );
        return Err(Error::NoDriver { reason });
    }
    Ok(major)
}
