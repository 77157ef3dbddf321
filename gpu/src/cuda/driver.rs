//! The `Driver` and `Memory` traits on one CUDA stream.

use std::sync::{Arc, Mutex};
use std::{fmt, mem};

use cudarc::driver::CudaStream;
use cudarc::driver::sys::{self, CUresult};
use upsweep_spec::port::driver::{Build, Command, Driver, Graph, Kernel, Limits, Mapped, Program};
use upsweep_spec::port::{Address, Buffer, Memory};
use upsweep_spec::{Error, Result};

use super::background;
use super::builds::Builds;
use super::compiler::{Compiler, Format, Target};
use super::context::{Context, driver_version};
use super::graph::{self, CudaGraph};
use super::module::Module;
use super::overlap::Overlap;
use super::queue::{self, Queue};
use crate::driver::compiled::Compiled;
use crate::driver::pinned::PinnedBlock;
use crate::driver::staging::{Direction, Staging, Transfer};
use crate::driver::stream::poll;
use crate::shared::lock;

/// The port header uses nothing newer than sm_75.
const OLDEST_ARCHITECTURE: u32 = 75;
/// With fewer cores, compiling in the background would take them from the program.
const FEWEST_CORES_FOR_BACKGROUND: usize = 4;

/// One NVIDIA GPU, with all work on one stream. A call leaves the thread's current context as it
/// found it, and changes no setting of any context.
///
/// ```no_run
/// use upsweep_gpu::Gpu;
/// use upsweep_gpu::cuda::CudaDriver;
///
/// let gpu = Gpu::new(CudaDriver::new(0)?);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
pub struct CudaDriver {
    context: Arc<Context>,
    pub(super) queue: Arc<Queue>,
    limits: Limits,
    builds: Arc<Builds>,
    /// For graphs, which overlap their kernels on any stream. The queue decides for other launches.
    overlap: Option<Overlap>,
    staging: Staging<Context>,
    /// A kernel's handle is the address of one of these, so a launch need not look it up.
    modules: Mutex<Vec<Arc<Module>>>,
    mapped: Mutex<Vec<PinnedBlock<Context>>>,
}

/// The settings of a [`CudaDriver`]. The first two let a new GPU stand in for an older one.
#[derive(Clone, Debug)]
pub struct CudaOptions {
    /// The newest architecture to compile for: 75 stands for compute_75.
    pub architecture: u32,
    /// The most bytes of shared memory to report and to allow.
    pub shared_bytes: usize,
    /// Whether to compile on other threads while the program goes on. A kernel that is not cached
    /// then runs once as a quick, unoptimised draft, and the kernels that its call would take at
    /// other lengths are compiled before they are needed. No result changes.
    ///
    /// It is on by default if the host has four cores or more. Setting the variable
    /// `UPSWEEP_BACKGROUND_COMPILE` to `0` or `1` overrules it.
    pub background_compile: bool,
}

impl Default for CudaOptions {
    /// All that the device can do.
    fn default() -> Self {
        let background_compile = background::cores() >= FEWEST_CORES_FOR_BACKGROUND;
        Self { architecture: u32::MAX, shared_bytes: usize::MAX, background_compile }
    }
}

impl CudaDriver {
    /// The GPU numbered `ordinal`, in its primary context, on a new non-blocking stream.
    ///
    /// Without one, the error is [`Error::NoDriver`] or [`Error::NoNvrtc`]. A GPU that is too full
    /// to open gives [`Error::OutOfMemory`].
    pub fn new(ordinal: usize) -> Result<Self> {
        Self::with_options(ordinal, &CudaOptions::default())
    }

    /// As [`new`](Self::new), with other settings.
    pub fn with_options(ordinal: usize, options: &CudaOptions) -> Result<Self> {
        let context = Context::open(ordinal).map_err(|error| match error {
            Error::NoDriver { .. } | Error::OutOfMemory { .. } => error,
            _ => Error::NoDriver { reason: error.to_string() },
        })?;
        Self::in_context(context, options)
    }

    /// The GPU of `stream`, with all work ordered on that stream.
    ///
    /// The per-thread stream is a different one on each thread, so its work goes to the legacy
    /// stream, which is ordered with all of them.
    ///
    /// While the stream is being captured into a graph, a call that would queue work or wait is
    /// [`Error::StreamCapture`]. It records nothing, and the capture stays valid. Only a
    /// [`Recording`](upsweep_spec::Recording) can join the capture.
    pub fn from_stream(stream: Arc<CudaStream>) -> Result<Self> {
        Self::in_context(Context::adopt(&stream)?, &CudaOptions::default())
    }

    fn in_context(context: Context, options: &CudaOptions) -> Result<Self> {
        use sys::CUdevice_attribute::*;

        queue::retry_postponed();
        let name = &context.name;
        let native = 10 * context.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
            + context.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        if native < OLDEST_ARCHITECTURE {
            let reason = format!(
                "{name} is sm_{native}, and the oldest supported is sm_{OLDEST_ARCHITECTURE}"
            );
            return Err(Error::NoDriver { reason });
        }
        let compiler = Compiler::for_driver(driver_version()?)?;
        let usable = OLDEST_ARCHITECTURE..=native.min(options.architecture);
        let known = compiler.architectures().iter().copied();
        let Some(architecture) = known.filter(|known| usable.contains(known)).max() else {
            let value = options.architecture.to_string();
            return Err(Error::BadSetting { name: "architecture", value, expected: "75 or more" });
        };

        let size = |attribute| context.attribute(attribute).map(|size| size as usize);
        let shared = |attribute| size(attribute).map(|bytes| options.shared_bytes.min(bytes));
        let limits = Limits {
            warp: context.attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
            threads_per_block: context.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            shared_per_block: shared(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
            shared_per_multiprocessor: shared(
                CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
            )?,
            reserved_shared_per_block: size(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK)?,
            registers_per_multiprocessor: size(
                CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR,
            )?,
            threads_per_multiprocessor: context
                .attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?,
            // CUDA has no attribute for these two, which are the same on every supported card.
            register_step: 8,
            cache_line_bytes: 128,
            multiprocessors: context.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            memory: context.total_memory()?,
        };
        tracing::debug!(name, architecture, nvrtc = ?compiler.version(), ?limits, "open");
        let format = if architecture == native { Format::Cubin } else { Format::Ptx };
        let builds =
            Builds::new(compiler, Target { architecture, format }, options.background_compile)?;
        let (context, overlap) = (Arc::new(context), Overlap::find(architecture));
        Ok(Self {
            staging: Staging::new(&context),
            queue: Arc::new(Queue::new(&context, overlap)?),
            context,
            limits,
            builds: Arc::new(builds),
            overlap,
            modules: Mutex::default(),
            mapped: Mutex::default(),
        })
    }

    fn load(&self, name: &'static str, compiled: Compiled) -> Result<Kernel> {
        let constants = compiled.constants;
        let module = Arc::new(Module::load(&self.context, name, compiled, &self.limits)?);
        let kernel = Kernel {
            handle: Arc::as_ptr(&module).expose_provenance() as u64,
            resident_blocks: module.blocks_per_multiprocessor * self.limits.multiprocessors,
            constants,
        };
        lock(&self.modules).push(module);
        Ok(kernel)
    }
}

// SAFETY: all work goes to one stream, which runs it in order, and `wait` synchronises that stream.
unsafe impl Memory for CudaDriver {
    fn name(&self) -> &str {
        &self.context.name
    }

    fn allocate(&self, bytes: usize) -> Result<Address> {
        self.queue.refuse_capture()?;
        queue::retry_postponed();
        let mut address = 0;
        // SAFETY: the call writes to a local. Its allocations are aligned to 256 bytes.
        let allocate = || unsafe { sys::cuMemAlloc_v2(&mut address, bytes.max(1)) };
        match (bytes <= self.limits.memory).then(|| self.context.status(allocate)) {
            None | Some(CUresult::CUDA_ERROR_OUT_OF_MEMORY) => {
                Err(Error::OutOfMemory { device: self.name().into(), bytes })
            }
            Some(status) => self.context.check("an allocation", status).map(|()| address),
        }
    }

    unsafe fn free(&self, address: Address, _: usize) {
        // The driver does not promise to wait for queued work.
        self.queue.drop_when_idle(Allocation { context: Arc::clone(&self.context), address });
    }

    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<()> {
        let transfer =
            Transfer { direction: Direction::Upload, host: from.cast_mut(), device: to, bytes };
        // SAFETY: the caller's promise is the same, and an upload only reads the host's range.
        self.queue.submit(|| unsafe { self.staging.run(transfer) })
    }

    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<()> {
        let transfer = Transfer { direction: Direction::Download, host: to, device: from, bytes };
        // SAFETY: the caller's promise is the same.
        self.queue.submit(|| unsafe { self.staging.run(transfer) })
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()> {
        let stream = self.context.stream();
        // SAFETY: the caller gives valid ranges that do not overlap.
        self.queue.submit(|| unsafe { self.context.copy(stream, to, from, bytes) })
    }

    unsafe fn zero(&self, to: Address, bytes: usize) -> Result<()> {
        let stream = self.context.stream();
        // SAFETY: the caller gives a valid range.
        self.queue.submit(|| unsafe { self.context.zero(stream, to, bytes) })
    }

    fn wait(&self) -> Result<()> {
        self.queue.wait()
    }
}

/// Device memory that is freed on drop.
struct Allocation {
    context: Arc<Context>,
    address: Address,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the allocation is live, and is dropped only once no work uses it any more.
        self.context.status(|| unsafe { sys::cuMemFree_v2(self.address) });
    }
}

// SAFETY: launches go to the memory's stream, the limits are the device's own or lower, and NVRTC
// is told not to fuse. By default it neither reorders nor flushes.
unsafe impl Driver for CudaDriver {
    fn limits(&self) -> Limits {
        self.limits
    }

    fn compile(&self, program: &Program) -> Result<Kernel> {
        self.queue.refuse_capture()?;
        self.load(program.name, self.builds.optimised(program)?)
    }

    fn compile_quickly(&self, program: &Program) -> Result<Build> {
        self.queue.refuse_capture()?;
        match self.builds.draft(program).and_then(|draft| self.load(program.name, draft).ok()) {
            Some(kernel) => Ok(Build::Draft(kernel)),
            None => self.compile(program).map(Build::Optimised),
        }
    }

    fn start_compiling(&self, program: &Program) -> bool {
        self.builds.start(program)
    }

    fn compiles_in_background(&self) -> bool {
        self.builds.can_speculate()
    }

    fn compile_in_background(&self, program: Program) {
        if self.builds.can_speculate() {
            self.builds.speculate(program);
        }
    }

    unsafe fn launch(&self, kernel: &Kernel, blocks: u32, arguments: &[u8]) -> Result<()> {
        let stream = self.context.stream();
        // Overlap saves about a microsecond, and it can slow a long kernel by a quarter.
        let is_short = blocks < self.limits.multiprocessors;
        self.queue.submit_kernel(|overlap| {
            let overlap = overlap.filter(|_| is_short);
            // SAFETY: the caller vouches for the kernel and the arguments.
            unsafe { Module::of(kernel).launch(stream, blocks, arguments, overlap) }
        })
    }

    unsafe fn build_graph(
        &self,
        commands: &[Command],
        _: &[Buffer],
    ) -> Result<Option<Box<dyn Graph>>> {
        // SAFETY: the caller's promise is the same.
        let graph =
            unsafe { CudaGraph::build(&self.context, &self.queue, commands, self.overlap)? };
        Ok(Some(Box::new(graph)))
    }

    unsafe fn queue_for_capture(&self, commands: &[Command]) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe { graph::issue(&self.context, self.context.stream(), commands, self.overlap) }
    }

    fn allocate_mapped(&self, bytes: usize) -> Result<Mapped> {
        let (block, mapped) = PinnedBlock::mapped(&self.context, bytes)?;
        lock(&self.mapped).push(block);
        Ok(mapped)
    }

    fn wait_until(&self, ready: &dyn Fn() -> bool) -> Result<()> {
        self.queue.flush()?;
        if poll(ready) { Ok(()) } else { self.wait() }
    }
}

impl Drop for CudaDriver {
    fn drop(&mut self) {
        // Queued work may still be using the modules and the pinned blocks.
        let buffers = (mem::take(&mut self.mapped), self.staging.take_buffers());
        self.queue.drop_when_idle((mem::take(&mut self.modules), buffers));
    }
}

impl fmt::Debug for CudaDriver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CudaDriver").field(&self.name()).finish()
    }
}
