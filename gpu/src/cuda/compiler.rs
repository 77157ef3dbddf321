//! Turns a program into code for one architecture, through the disk cache.

use std::borrow::Cow;
use std::thread;
use std::time::Instant;

use object::{Object, ObjectSection, ObjectSymbol};
use upsweep_cache::DiskCache;
use upsweep_spec::port::driver::{KERNEL_CONSTANTS, Program};
use upsweep_spec::{Error, Result};

use super::nvrtc::{File, Nvrtc};

const PORT: File = ("port.cuh", include_str!("../../kernels/port/cuda.cuh"));

/// A program with this many bytes of source is a large one, such as the sort's levels.
const LARGE_PROGRAM_BYTES: usize = 180 << 10;
const OLDEST_WITH_DRAFTS: (u32, u32) = (12, 9);

/// NVRTC recurses deeply, and the caller's thread may have little stack.
const STACK_BYTES: usize = 64 << 20;

/// Compiles kernels with NVRTC. It needs no GPU and no driver.
#[derive(Clone, Debug)]
pub struct Compiler {
    nvrtc: Nvrtc,
    cache: DiskCache,
}

/// A kernel that is ready to load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compiled {
    /// The cubin.
    pub image: Vec<u8>,
    /// What a launch of it needs.
    pub shape: Shape,
    /// What it exports as `kernel_constants`, or zeros.
    pub constants: [u32; KERNEL_CONSTANTS],
}

/// What the source told the `KERNEL` macro.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The threads in a block.
    pub threads: u32,
    /// The size of its `Shared` struct.
    pub shared_bytes: u32,
    /// The size of its `Args` struct.
    pub argument_bytes: u32,
}

/// What a kernel is compiled for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    pub(super) architecture: u32,
    pub(super) format: Format,
}

/// The form of a [`Compiled::image`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    /// Machine code for exactly one architecture.
    Cubin,
    /// Text that the driver finishes compiling, for that architecture or any later one.
    Ptx,
}

const SHAPE_BYTES: usize = size_of::<[u32; 3]>();
const CONSTANTS_BYTES: usize = size_of::<[u32; KERNEL_CONSTANTS]>();

impl Compiler {
    /// The newest NVRTC that is installed, with the user's disk cache.
    pub fn new() -> Result<Self> {
        Self::for_driver(u32::MAX)
    }

    /// A compiler whose output a driver for CUDA `major` can load.
    pub(super) fn for_driver(major: u32) -> Result<Self> {
        Ok(Self { nvrtc: Nvrtc::find(major)?, cache: DiskCache::for_user() })
    }

    /// The major and minor version of its NVRTC.
    #[must_use]
    pub fn version(&self) -> (u32, u32) {
        self.nvrtc.version
    }

    /// The architectures that it can compile for, in rising order. 90 stands for sm_90.
    #[must_use]
    pub fn architectures(&self) -> &[u32] {
        &self.nvrtc.architectures
    }

    /// The cubin of `program` for one of the [`architectures`](Self::architectures).
    pub fn compile(&self, program: &Program, architecture: u32) -> Result<Compiled> {
        self.compile_to(program, Target { architecture, format: Format::Cubin }, None)
    }

    /// `between_steps` is as for [`Nvrtc::compile`].
    pub(super) fn compile_to(
        &self,
        program: &Program,
        target: Target,
        between_steps: Option<fn()>,
    ) -> Result<Compiled> {
        let (start, architecture, mut cached) = (Instant::now(), target.architecture, true);
        let entry = self.cache.get_or_build(self.key(program, target), || {
            cached = false;
            self.build(program, target.format, &self.options(program, architecture), between_steps)
        })?;
        tracing::debug!(kernel = program.name, architecture, cached, took = ?start.elapsed(), "compile");
        Ok(Compiled::from_entry(&entry))
    }

    pub(super) fn is_cached(&self, program: &Program, target: Target) -> bool {
        self.cache.contains(self.key(program, target))
    }

    pub(super) fn can_pause(&self) -> bool {
        self.nvrtc.can_pause()
    }

    /// A draft in PTX would save nothing, since the driver would optimise it.
    pub(super) fn can_draft(&self, target: Target) -> bool {
        self.version() >= OLDEST_WITH_DRAFTS && target.format == Format::Cubin
    }

    /// A build that is quick to make and slow to run. It is never cached.
    pub(super) fn draft(&self, program: &Program, target: Target) -> Result<Compiled> {
        let (start, architecture) = (Instant::now(), target.architecture);
        let mut options = self.options(program, architecture);
        // The highest level inlines nothing, which saves time only where there is much to inline.
        // The middle one saves a third on a small program, and nothing on a large one.
        let bytes: usize = headers(program).map(|(_, text)| text.len()).sum();
        let level = if bytes >= LARGE_PROGRAM_BYTES { "max" } else { "mid" };
        options.push(format!("--Ofast-compile={level}"));
        let entry = self.build(program, target.format, &options, None)?;
        tracing::debug!(kernel = program.name, level, took = ?start.elapsed(), "draft");
        Ok(Compiled::from_entry(&entry))
    }

    /// All that the optimised build of a program depends on.
    fn key<'a>(&self, program: &'a Program, target: Target) -> impl Iterator<Item = Cow<'a, [u8]>> {
        let (options, format) = (self.options(program, target.architecture), target.format);
        let settings =
            format!("nvrtc {:?} {options:?} shape, constants and {format:?}", self.version());
        let files = headers(program).chain([source(program)]);
        let texts = files.flat_map(|(name, text)| [name.as_bytes().into(), text.as_bytes().into()]);
        texts.chain([settings.into_bytes().into()])
    }

    /// Runs NVRTC, and returns an entry for the cache: the shape, the constants and the image.
    fn build(
        &self,
        program: &Program,
        format: Format,
        options: &[String],
        between_steps: Option<fn()>,
    ) -> Result<Vec<u8>> {
        let headers = Vec::from_iter(headers(program));
        let (cubin, ptx) = with_deep_stack(|| {
            self.nvrtc.compile(source(program), &headers, options, between_steps)
        })?;
        let shape =
            exported(&cubin, "kernel_shape", SHAPE_BYTES).ok_or_else(|| Error::Compile {
                kernel: program.name.into(),
                log: "the source does not use the KERNEL macro".into(),
            })?;
        let constants = exported(&cubin, "kernel_constants", CONSTANTS_BYTES);
        let image = if format == Format::Cubin { &cubin } else { &ptx };
        Ok([shape, constants.unwrap_or(&[0; CONSTANTS_BYTES]), image].concat())
    }

    fn options(&self, program: &Program, architecture: u32) -> Vec<String> {
        let mut options = vec![
            format!("--gpu-architecture=sm_{architecture}"),
            "--std=c++17".into(),
            "--fmad=false".into(),
            "--device-as-default-execution-space".into(),
        ];
        if self.version() >= (12, 4) {
            // Leaves out textures and the device runtime, which cost time to parse.
            options.push("--minimal".into());
        }
        // NVRTC may lack 128-bit integers where the host's compiler does, as on Windows. So only
        // the programs that name them ask for them.
        if ["u128", "i128"].iter().any(|name| program.text.contains(name)) {
            options.push("--device-int128".into());
        }
        options
    }
}

impl Compiled {
    fn from_entry(entry: &[u8]) -> Self {
        let (shape, rest) = entry.split_at(SHAPE_BYTES);
        let (constants, image) = rest.split_at(CONSTANTS_BYTES);
        let [threads, shared_bytes, argument_bytes] = bytemuck::pod_read_unaligned(shape);
        Self {
            image: image.into(),
            shape: Shape { threads, shared_bytes, argument_bytes },
            constants: bytemuck::pod_read_unaligned(constants),
        }
    }
}

fn source(program: &Program) -> File<'_> {
    (program.name, &program.text)
}

fn headers(program: &Program) -> impl Iterator<Item = File<'_>> {
    program.headers.iter().map(|header| (header.name, &*header.text)).chain([PORT])
}

/// The bytes of an exported array. Taking them from the cubin needs no device, and waits for none.
fn exported<'a>(cubin: &'a [u8], name: &str, bytes: usize) -> Option<&'a [u8]> {
    let file = object::File::parse(cubin).ok()?;
    let symbol = file.symbol_by_name(name)?;
    let section = file.section_by_index(symbol.section_index()?).ok()?;
    section.data_range(symbol.address(), bytes as u64).ok()?
}

fn with_deep_stack<T: Send>(work: impl Fn() -> T + Sync) -> T {
    thread::scope(|scope| {
        match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &work) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => work(),
        }
    })
}
