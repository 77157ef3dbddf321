//! Turns a program into code for one architecture, through the disk cache.

use std::borrow::Cow;
use std::time::Instant;

use upsweep_cache::DiskCache;
use upsweep_spec::Result;
use upsweep_spec::port::driver::Program;

use super::nvrtc::{NVIDIA, Nvrtc};
use crate::driver::compiled::Compiled;
use crate::driver::rtc::headers;

/// A program with this many bytes of source is a large one, such as the sort's levels.
const LARGE_PROGRAM_BYTES: usize = 180 << 10;
const OLDEST_WITH_DRAFTS: (u32, u32) = (12, 9);

/// Compiles kernels with NVRTC. It needs no GPU and no driver.
#[derive(Clone, Debug)]
pub struct Compiler {
    nvrtc: Nvrtc,
    cache: DiskCache,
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

    /// A build that is quick to make and slow to run. It is never cached. `draft.cuh` says what
    /// the kernels leave out of it.
    pub(super) fn draft(&self, program: &Program, target: Target) -> Result<Compiled> {
        let (start, architecture) = (Instant::now(), target.architecture);
        let mut options = self.options(program, architecture);
        // The highest level inlines nothing, which saves time only where there is much to inline.
        // The middle one saves a third on a small program, and nothing on a large one.
        let bytes: usize = headers(program, NVIDIA.port).map(|(_, text)| text.len()).sum();
        let level = if bytes >= LARGE_PROGRAM_BYTES { "max" } else { "mid" };
        options.push("--define-macro=DRAFT".into());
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
        Compiled::cache_key(program, NVIDIA.port, settings)
    }

    /// Runs NVRTC, and returns an entry for the cache.
    fn build(
        &self,
        program: &Program,
        format: Format,
        options: &[String],
        between_steps: Option<fn()>,
    ) -> Result<Vec<u8>> {
        let [cubin, ptx] = self.nvrtc.compile(program, options, between_steps)?;
        let image = if format == Format::Cubin { &cubin } else { &ptx };
        Compiled::cache_entry(program, &cubin, image)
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
