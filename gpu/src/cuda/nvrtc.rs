//! Finds NVRTC and calls it.
//!
//! cudarc's bindings look only for versions up to the one that it was built for, take the first
//! they find whether or not the driver can load its output, and panic if there is none.

use std::ffi::{c_int, c_void};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{env, ptr};

use libloading::Library;
use upsweep_spec::port::driver::Program;
use upsweep_spec::{Error, Result};

use super::nvrtc_files::System;
use crate::driver::rtc::{Handle, Output, Rtc, Vendor};

/// The major versions that can compile the kernels, best first.
const MAJORS: [u32; 2] = [13, 12];

pub(super) static NVIDIA: Vendor = Vendor {
    name: "NVRTC",
    prefix: "nvrtc",
    port: ("port.cuh", include_str!("../../kernels/port/cuda.cuh")),
    unusable: |reason| Error::NoNvrtc { reason },
};

/// What NVRTC calls between its steps, with a payload. It goes on if the answer is 0.
type FlowCallback = unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int;

/// A loaded NVRTC, which stays loaded for good.
#[derive(Clone, Debug)]
pub(super) struct Nvrtc {
    pub(super) version: (u32, u32),
    /// The compute capabilities that it knows, such as 90.
    pub(super) architectures: Vec<u32>,
    rtc: Rtc,
    /// It came with NVRTC 12.8.
    set_flow_callback: Option<unsafe extern "C" fn(Handle, FlowCallback, *mut c_void) -> c_int>,
    cubin: Output,
    ptx: Output,
}

impl Nvrtc {
    /// The newest NVRTC whose major version is at most `newest`, since a driver loads no code from
    /// a later one. It is sought where the system looks for libraries, and then in a toolkit.
    pub(super) fn find(newest: u32) -> Result<Self> {
        let majors = Vec::from_iter(MAJORS.into_iter().filter(|&major| major <= newest));
        let folders = System::THIS.folders(|variable| env::var_os(variable));
        let load_from = |folder| majors.iter().find_map(|&major| Self::load(folder, major).ok());
        let found = folders.iter().find_map(|folder| load_from(folder));
        found.ok_or_else(|| Error::NoNvrtc { reason: System::THIS.advice(&majors) })
    }

    fn load(folder: &Path, major: u32) -> Result<Self, libloading::Error> {
        type Ask = unsafe extern "C" fn(*mut u32) -> c_int;
        // SAFETY: loading runs only NVRTC's own set-up. Each type is the one in nvrtc.h, but for
        // signs, and the library is never unloaded once its functions are handed out.
        unsafe {
            let library = Library::new(folder.join(System::THIS.library(major)))?;
            let (mut version, mut count) = ((0, 0), 0);
            library.get::<unsafe extern "C" fn(*mut u32, *mut u32) -> c_int>("nvrtcVersion")?(
                &mut version.0,
                &mut version.1,
            );
            library.get::<Ask>("nvrtcGetNumSupportedArchs")?(&mut count);
            let mut architectures = vec![0; count as usize];
            library.get::<Ask>("nvrtcGetSupportedArchs")?(architectures.as_mut_ptr());
            let nvrtc = Self {
                version,
                architectures,
                rtc: Rtc::find(&library, &NVIDIA)?,
                set_flow_callback: library.get("nvrtcSetFlowCallback").ok().map(|call| *call),
                cubin: Output::find(&library, "nvrtcGetCUBIN")?,
                ptx: Output::find(&library, "nvrtcGetPTX")?,
            };
            // NVRTC loads this by its bare name, which outside the system's search path works only
            // if it is loaded already.
            let builtins = System::THIS.builtins(version);
            std::mem::forget((library, Library::new(folder.join(builtins)).ok()));
            Ok(nvrtc)
        }
    }

    /// Whether a compile calls its `between_steps`.
    pub(super) fn can_pause(&self) -> bool {
        self.set_flow_callback.is_some()
    }

    /// The cubin and the PTX of `program`. The PTX ends in a zero byte.
    ///
    /// `between_steps` is called now and then, at points where it can block and hold up no other
    /// compile.
    pub(super) fn compile(
        &self,
        program: &Program,
        options: &[String],
        between_steps: Option<fn()>,
    ) -> Result<[Vec<u8>; 2]> {
        let pauses = between_steps.map(|pause| Pauses { pause, has_begun: AtomicBool::new(false) });
        self.rtc.compile(program, options, [self.cubin, self.ptx], |handle| {
            if let (Some(set), Some(pauses)) = (self.set_flow_callback, &pauses) {
                // SAFETY: the program is alive, and the payload outlives it.
                unsafe { set(handle, Pauses::callback, ptr::from_ref(pauses).cast_mut().cast()) };
            }
        })
    }
}

/// The payload of a flow callback.
struct Pauses {
    pause: fn(),
    has_begun: AtomicBool,
}

impl Pauses {
    /// # Safety
    ///
    /// `payload` points to a live `Pauses`.
    unsafe extern "C" fn callback(payload: *mut c_void, _: *mut c_void) -> c_int {
        // SAFETY: the caller's promise is the same.
        let Self { pause, has_begun } = unsafe { &*payload.cast::<Self>() };
        // The first call comes from the front end, under a lock that every compile needs.
        if has_begun.swap(true, Relaxed) {
            pause();
        }
        0
    }
}
