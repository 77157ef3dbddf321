//! Finds NVRTC and calls it.
//!
//! cudarc's bindings look only for versions up to the one that it was built for, take the first
//! they find whether or not the driver can load its output, and panic if there is none.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{env, ptr};

use libloading::Library;
use upsweep_spec::{Error, Result};

use super::nvrtc_files::System;

/// The major versions that can compile the kernels, best first.
const MAJORS: [u32; 2] = [13, 12];

/// `NVRTC_ERROR_OUT_OF_MEMORY`.
const OUT_OF_MEMORY: c_int = 1;
/// `NVRTC_ERROR_BUILTIN_OPERATION_FAILURE`.
const NO_BUILTINS: c_int = 7;

type Handle = *mut c_void;
type Strings = *const *const c_char;

/// The two calls that give the size and then the bytes of one output of a compilation.
type Output = (
    unsafe extern "C" fn(Handle, *mut usize) -> c_int,
    unsafe extern "C" fn(Handle, *mut u8) -> c_int,
);

/// What NVRTC calls between its steps, with a payload. It goes on if the answer is 0.
type FlowCallback = unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int;

/// A loaded NVRTC, which stays loaded for good.
#[derive(Clone, Debug)]
pub(super) struct Nvrtc {
    pub(super) version: (u32, u32),
    /// The compute capabilities that it knows, such as 90.
    pub(super) architectures: Vec<u32>,
    create: unsafe extern "C" fn(
        *mut Handle,
        *const c_char,
        *const c_char,
        c_int,
        Strings,
        Strings,
    ) -> c_int,
    compile: unsafe extern "C" fn(Handle, c_int, Strings) -> c_int,
    destroy: unsafe extern "C" fn(*mut Handle) -> c_int,
    /// It came with NVRTC 12.8.
    set_flow_callback: Option<unsafe extern "C" fn(Handle, FlowCallback, *mut c_void) -> c_int>,
    log: Output,
    cubin: Output,
    ptx: Output,
}

/// A source file: its name and its text.
pub(super) type File<'a> = (&'a str, &'a str);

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
            let output = |name: &str| -> Result<Output, libloading::Error> {
                Ok((*library.get(&*format!("{name}Size"))?, *library.get(name)?))
            };
            let nvrtc = Self {
                version,
                architectures,
                create: *library.get("nvrtcCreateProgram")?,
                compile: *library.get("nvrtcCompileProgram")?,
                destroy: *library.get("nvrtcDestroyProgram")?,
                set_flow_callback: library.get("nvrtcSetFlowCallback").ok().map(|call| *call),
                log: output("nvrtcGetProgramLog")?,
                cubin: output("nvrtcGetCUBIN")?,
                ptx: output("nvrtcGetPTX")?,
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

    /// The cubin and the PTX of `source`. The PTX ends in a zero byte.
    ///
    /// `between_steps` is called now and then, at points where it can block and hold up no other
    /// compile.
    pub(super) fn compile(
        &self,
        source: File,
        headers: &[File],
        options: &[String],
        between_steps: Option<fn()>,
    ) -> Result<(Vec<u8>, Vec<u8>)> {
        let failed = |log: String| Error::Compile { kernel: source.0.into(), log };
        let convert = |texts: &mut dyn Iterator<Item = &str>| {
            CStrings::new(texts).ok_or_else(|| failed("the source has a zero byte".into()))
        };
        let main = convert(&mut [source.1, &format!("{}.cu", source.0)].into_iter())?;
        let names = convert(&mut headers.iter().map(|header| header.0))?;
        let texts = convert(&mut headers.iter().map(|header| header.1))?;
        let options = convert(&mut options.iter().map(String::as_str))?;

        let pauses = between_steps.map(|pause| Pauses { pause, has_begun: AtomicBool::new(false) });
        let mut program = ptr::null_mut();
        // SAFETY: all strings and the callback's payload outlive the program, and the counts are
        // those of the arrays.
        let (status, [log, cubin, ptx]) = unsafe {
            let (text, name) = (main.pointers[0], main.pointers[1]);
            let created = (self.create)(
                &mut program,
                text,
                name,
                names.len(),
                texts.as_ptr(),
                names.as_ptr(),
            );
            if created != 0 {
                return Err(failed(format!("NVRTC refused the source (error {created})")));
            }
            if let (Some(set), Some(pauses)) = (self.set_flow_callback, &pauses) {
                set(program, Pauses::callback, ptr::from_ref(pauses).cast_mut().cast());
            }
            let status = (self.compile)(program, options.len(), options.as_ptr());
            let outputs = [self.log, self.cubin, self.ptx].map(|output| read(program, output));
            (self.destroy)(&mut program);
            (status, outputs)
        };
        let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
        match status {
            0 => Ok((cubin, ptx)),
            OUT_OF_MEMORY => Err(Error::OutOfMemory { device: "the host".into(), bytes: 0 }),
            NO_BUILTINS => Err(Error::NoNvrtc { reason: log.trim_end().into() }),
            _ if log.is_empty() => Err(failed(format!("NVRTC gave error {status}"))),
            _ => Err(failed(log.into_owned())),
        }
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

/// An output of `program`, or nothing if it has none.
///
/// # Safety
///
/// The program is alive, and from the same NVRTC as the calls.
unsafe fn read(program: Handle, (size, bytes): Output) -> Vec<u8> {
    let mut len = 0;
    // SAFETY: the second call writes as many bytes as the first one said.
    unsafe {
        if size(program, &mut len) != 0 || len == 0 {
            return Vec::new();
        }
        let mut output = vec![0; len];
        if bytes(program, output.as_mut_ptr()) == 0 { output } else { Vec::new() }
    }
}

/// An array of C strings.
struct CStrings {
    pointers: Vec<*const c_char>,
    _owned: Vec<CString>,
}

impl CStrings {
    fn new(texts: &mut dyn Iterator<Item = &str>) -> Option<Self> {
        let owned = texts.map(CString::new).collect::<Result<Vec<_>, _>>().ok()?;
        Some(Self { pointers: owned.iter().map(|text| text.as_ptr()).collect(), _owned: owned })
    }

    fn len(&self) -> c_int {
        self.pointers.len() as c_int
    }

    fn as_ptr(&self) -> Strings {
        self.pointers.as_ptr()
    }
}
