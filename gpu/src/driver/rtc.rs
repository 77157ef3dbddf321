//! Calls a run-time compiler. hipRTC copies NVRTC's interface and its status codes, under another
//! prefix.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::{ptr, thread};

use libloading::Library;
use upsweep_spec::port::driver::Program;
use upsweep_spec::{Error, Result};

/// `NVRTC_ERROR_OUT_OF_MEMORY`.
const OUT_OF_MEMORY: c_int = 1;
/// `NVRTC_ERROR_BUILTIN_OPERATION_FAILURE`.
const NO_BUILTINS: c_int = 7;

/// Compilers recurse deeply, and the caller's thread may have little stack.
const STACK_BYTES: usize = 64 << 20;

/// A program inside the compiler.
pub(crate) type Handle = *mut c_void;
type Strings = *const *const c_char;

/// A source file: its name and its text.
pub(crate) type File<'a> = (&'a str, &'a str);

/// The files that `program` may include.
pub(crate) fn headers<'a>(program: &'a Program, port: File<'a>) -> impl Iterator<Item = File<'a>> {
    program.headers.iter().map(|header| (header.name, &*header.text)).chain([port])
}

/// What tells one vendor's compiler from another's.
#[derive(Debug)]
pub(crate) struct Vendor {
    /// The compiler's name in messages.
    pub(crate) name: &'static str,
    /// What the name of each of its calls starts with.
    pub(crate) prefix: &'static str,
    /// The header that kernels include as `port.cuh`.
    pub(crate) port: File<'static>,
    /// The error for an installation that lacks a part.
    pub(crate) unusable: fn(reason: String) -> Error,
}

/// The calls that every such compiler has.
#[derive(Clone, Debug)]
pub(crate) struct Rtc {
    vendor: &'static Vendor,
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
    log: Output,
}

impl Rtc {
    /// # Safety
    ///
    /// The library is that vendor's compiler, and stays loaded for as long as the result is used.
    pub(crate) unsafe fn find(
        library: &Library,
        vendor: &'static Vendor,
    ) -> Result<Self, libloading::Error> {
        let name = |call| format!("{}{call}", vendor.prefix);
        // SAFETY: each type is the one in nvrtc.h and in hiprtc.h, but for signs.
        unsafe {
            Ok(Self {
                vendor,
                create: *library.get(&*name("CreateProgram"))?,
                compile: *library.get(&*name("CompileProgram"))?,
                destroy: *library.get(&*name("DestroyProgram"))?,
                log: Output::find(library, &name("GetProgramLog"))?,
            })
        }
    }

    /// Compiles `program`, and returns these outputs of it. `prepare` sees it before it is compiled.
    pub(crate) fn compile<const N: usize>(
        &self,
        program: &Program,
        options: &[String],
        outputs: [Output; N],
        prepare: impl Fn(Handle) + Sync,
    ) -> Result<[Vec<u8>; N]> {
        with_deep_stack(|| self.compile_on_this_thread(program, options, outputs, &prepare))
    }

    fn compile_on_this_thread<const N: usize>(
        &self,
        program: &Program,
        options: &[String],
        outputs: [Output; N],
        prepare: &dyn Fn(Handle),
    ) -> Result<[Vec<u8>; N]> {
        let Vendor { name: compiler, port, unusable, .. } = *self.vendor;
        let failed = |log: String| Error::Compile { kernel: program.name.into(), log };
        let convert = |texts: &mut dyn Iterator<Item = &str>| {
            CStrings::new(texts).ok_or_else(|| failed("the source has a zero byte".into()))
        };
        let main = convert(&mut [&*program.text, &format!("{}.cu", program.name)].into_iter())?;
        let names = convert(&mut headers(program, port).map(|header| header.0))?;
        let texts = convert(&mut headers(program, port).map(|header| header.1))?;
        let options = convert(&mut options.iter().map(String::as_str))?;

        let mut handle = ptr::null_mut();
        // SAFETY: all strings outlive the program, and the counts are those of the arrays.
        let (status, log, outputs) = unsafe {
            let (text, name) = (main.pointers[0], main.pointers[1]);
            let created =
                (self.create)(&mut handle, text, name, names.len(), texts.as_ptr(), names.as_ptr());
            if created != 0 {
                return Err(failed(format!("{compiler} refused the source (error {created})")));
            }
            prepare(handle);
            let status = (self.compile)(handle, options.len(), options.as_ptr());
            let (log, outputs) = (self.log.read(handle), outputs.map(|output| output.read(handle)));
            (self.destroy)(&mut handle);
            (status, log, outputs)
        };
        // NVRTC ends its log with a zero byte, and hipRTC does not.
        let log = CStr::from_bytes_until_nul(&log).map_or(&log[..], CStr::to_bytes);
        let log = String::from_utf8_lossy(log);
        match status {
            0 => Ok(outputs),
            OUT_OF_MEMORY => Err(Error::OutOfMemory { device: "the host".into(), bytes: 0 }),
            NO_BUILTINS => Err(unusable(log.trim_end().into())),
            _ if log.is_empty() => Err(failed(format!("{compiler} gave error {status}"))),
            _ => Err(failed(log.into_owned())),
        }
    }
}

/// The two calls that give the size and then the bytes of one output of a compilation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Output {
    size: unsafe extern "C" fn(Handle, *mut usize) -> c_int,
    bytes: unsafe extern "C" fn(Handle, *mut u8) -> c_int,
}

impl Output {
    /// # Safety
    ///
    /// As for [`Rtc::find`], and `name` is such a call.
    pub(crate) unsafe fn find(library: &Library, name: &str) -> Result<Self, libloading::Error> {
        // SAFETY: the caller's promise is the same.
        unsafe {
            Ok(Self { size: *library.get(&*format!("{name}Size"))?, bytes: *library.get(name)? })
        }
    }

    /// This output of `program`, or nothing if it has none.
    ///
    /// # Safety
    ///
    /// The program is alive, and from the same library as the calls.
    unsafe fn read(self, program: Handle) -> Vec<u8> {
        let mut len = 0;
        // SAFETY: the second call writes as many bytes as the first one said.
        unsafe {
            if (self.size)(program, &mut len) != 0 || len == 0 {
                return Vec::new();
            }
            let mut output = vec![0; len];
            if (self.bytes)(program, output.as_mut_ptr()) == 0 { output } else { Vec::new() }
        }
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

fn with_deep_stack<T: Send>(work: impl Fn() -> T + Sync) -> T {
    thread::scope(|scope| {
        match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &work) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => work(),
        }
    })
}
