//! The `Driver` and `Memory` traits on one HIP stream.

use std::sync::{Arc, Mutex};
use std::{fmt, ptr};

use upsweep_spec::port::driver::{Driver, Kernel, Limits, Mapped, Program};
use upsweep_spec::port::{Address, Memory};
use upsweep_spec::{Error, Result};

use super::compiler::Compiler;
use super::context::{Context, pointer};
use super::module::Module;
use super::sys::{self, hipDeviceProp_tR0600};
use crate::driver::pinned::PinnedBlock;
use crate::driver::staging::{Direction, Staging, Transfer};
use crate::driver::stream::{Stream, poll};
use crate::shared::lock;

/// The shared memory that every supported card has. Some have more, but only tiles for this much
/// have been compiled and simulated.
const SHARED_BYTES: usize = 64 << 10;
/// What a block may take beyond its `Shared`: the votes of `sync_block_any` in port/hip.cuh, and
/// the rounding of its allocation.
const RESERVED_SHARED_BYTES: usize = 1 << 10;
/// The fewest registers that a multiprocessor of any card has. Most have two or three times as
/// many, which leaves the compiler room not to spill.
const REGISTERS: usize = 64 << 10;

/// One AMD GPU, with all work on one stream. A call leaves the thread's current device as it found
/// it.
///
/// ```no_run
/// use upsweep_gpu::Gpu;
/// use upsweep_gpu::hip::HipDriver;
///
/// let gpu = Gpu::new(HipDriver::new(0)?);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
pub struct HipDriver {
    context: Arc<Context>,
    limits: Limits,
    compiler: Compiler,
    staging: Staging<Context>,
    /// A kernel's handle is the address of one of these, so a launch need not look it up.
    modules: Mutex<Vec<Arc<Module>>>,
    mapped: Mutex<Vec<PinnedBlock<Context>>>,
}

impl HipDriver {
    /// The GPU numbered `ordinal`, on a new non-blocking stream.
    ///
    /// Without one, the error is [`Error::NoHip`]. A GPU that is too full to open gives
    /// [`Error::OutOfMemory`].
    pub fn new(ordinal: usize) -> Result<Self> {
        let context = Arc::new(Context::open(ordinal).map_err(|error| match error {
            Error::NoHip { .. } | Error::OutOfMemory { .. } => error,
            _ => Error::NoHip { reason: error.to_string() },
        })?);
        let (name, architecture) = (&context.name, context.architecture());
        let limits = limits_of(&context.properties);
        if lanes_of(&architecture) != Some(limits.warp) {
            let reason = format!(
                "{name} is {architecture} with {} lanes, and the kernels need gfx9 with 64, or \
                 gfx10 or later with 32",
                limits.warp
            );
            return Err(Error::NoHip { reason });
        }
        tracing::debug!(name, architecture, hip = context.version, ?limits, "open");
        Ok(Self {
            compiler: Compiler::new(architecture, context.version)?,
            staging: Staging::new(&context),
            context,
            limits,
            modules: Mutex::default(),
            mapped: Mutex::default(),
        })
    }
}

/// The width of a warp that port/hip.cuh takes an architecture to have. Its name is `gfx`, the
/// generation, and two more digits.
fn lanes_of(architecture: &str) -> Option<u32> {
    let digits = architecture.strip_prefix("gfx")?.split(':').next()?;
    match digits.get(..digits.len().checked_sub(2)?)?.parse::<u32>().ok()? {
        ..9 => None,
        9 => Some(64),
        _ => Some(32),
    }
}

fn limits_of(device: &hipDeviceProp_tR0600) -> Limits {
    let shared_per_block = device.sharedMemPerBlock.min(SHARED_BYTES);
    Limits {
        warp: device.warpSize,
        threads_per_block: device.maxThreadsPerBlock,
        shared_per_block: shared_per_block.saturating_sub(RESERVED_SHARED_BYTES),
        shared_per_multiprocessor: device.maxSharedMemoryPerMultiProcessor.min(SHARED_BYTES),
        reserved_shared_per_block: RESERVED_SHARED_BYTES,
        registers_per_multiprocessor: REGISTERS,
        threads_per_multiprocessor: device.maxThreadsPerMultiProcessor,
        // HIP does not report these two. They are CDNA 3's, and only speed depends on them.
        register_step: 8,
        cache_line_bytes: 128,
        multiprocessors: device.multiProcessorCount,
        memory: device.totalGlobalMem,
    }
}

// SAFETY: all work goes to one stream, which runs it in order, and `wait` synchronises that stream.
unsafe impl Memory for HipDriver {
    fn name(&self) -> &str {
        &self.context.name
    }

    fn allocate(&self, bytes: usize) -> Result<Address> {
        let mut start = ptr::null_mut();
        // SAFETY: the call writes to a local. Its allocations are aligned to 256 bytes.
        let allocate = |hip: &sys::Hip| unsafe { (hip.hipMalloc)(&mut start, bytes.max(1)) };
        match (bytes <= self.limits.memory).then(|| self.context.status(allocate)) {
            None | Some(sys::hipErrorOutOfMemory) => {
                Err(Error::OutOfMemory { device: self.name().into(), bytes })
            }
            Some(status) => {
                self.context.outcome("an allocation", status).map(|()| start.addr() as Address)
            }
        }
    }

    unsafe fn free(&self, address: Address, _: usize) {
        // A wait fails only on a lost device, on which nothing runs any more.
        let _ = self.wait();
        // SAFETY: the allocation is live, and no work uses it now.
        self.context.status(|hip| unsafe { (hip.hipFree)(pointer(address)) });
    }

    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<()> {
        let transfer =
            Transfer { direction: Direction::Upload, host: from.cast_mut(), device: to, bytes };
        // SAFETY: the caller's promise is the same, and an upload only reads the host's range.
        unsafe { self.staging.run(transfer) }
    }

    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<()> {
        let transfer = Transfer { direction: Direction::Download, host: to, device: from, bytes };
        // SAFETY: the caller's promise is the same.
        unsafe { self.staging.run(transfer) }
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()> {
        let (kind, stream) = (sys::hipMemcpyDeviceToDevice, self.context.stream);
        // SAFETY: the caller gives valid ranges that do not overlap.
        self.context.call("a copy", |hip| unsafe {
            (hip.hipMemcpyAsync)(pointer(to), pointer(from), bytes, kind, stream)
        })
    }

    unsafe fn zero(&self, to: Address, bytes: usize) -> Result<()> {
        let stream = self.context.stream;
        // SAFETY: the caller gives a valid range.
        self.context
            .call("zeroing", |hip| unsafe { (hip.hipMemsetAsync)(pointer(to), 0, bytes, stream) })
    }

    fn wait(&self) -> Result<()> {
        self.context.wait()
    }
}

// SAFETY: launches go to the memory's stream, the limits are the device's own or lower, and hipRTC
// is told neither to fuse nor to flush. By default it does not reorder.
unsafe impl Driver for HipDriver {
    fn limits(&self) -> Limits {
        self.limits
    }

    fn compile(&self, program: &Program) -> Result<Kernel> {
        let compiled = self.compiler.compile(program)?;
        let constants = compiled.constants;
        let module = Arc::new(Module::load(&self.context, program.name, compiled, &self.limits)?);
        let kernel = Kernel {
            handle: Arc::as_ptr(&module).expose_provenance() as u64,
            resident_blocks: module.blocks_per_multiprocessor * self.limits.multiprocessors,
            constants,
        };
        lock(&self.modules).push(module);
        Ok(kernel)
    }

    unsafe fn launch(&self, kernel: &Kernel, blocks: u32, arguments: &[u8]) -> Result<()> {
        let module = ptr::with_exposed_provenance::<Module>(kernel.handle as usize);
        // SAFETY: `compile` made the handle from a module that lives as long as the driver. The
        // caller vouches for the arguments.
        unsafe { (*module).launch(blocks, arguments) }
    }

    fn allocate_mapped(&self, bytes: usize) -> Result<Mapped> {
        let (block, mapped) = PinnedBlock::mapped(&self.context, bytes)?;
        lock(&self.mapped).push(block);
        Ok(mapped)
    }

    fn wait_until(&self, ready: &dyn Fn() -> bool) -> Result<()> {
        if poll(ready) { Ok(()) } else { self.wait() }
    }
}

impl Drop for HipDriver {
    fn drop(&mut self) {
        // Queued work may still be using the modules and the pinned blocks.
        let _ = self.wait();
    }
}

impl fmt::Debug for HipDriver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("HipDriver").field(&self.name()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::lanes_of;

    #[test]
    fn an_architectures_name_gives_the_width_of_its_warps() {
        assert_eq!(["gfx906", "gfx90a:xnack-", "gfx942"].map(lanes_of), [Some(64); 3]);
        assert_eq!(["gfx1030", "gfx1100", "gfx1201"].map(lanes_of), [Some(32); 3]);
        assert_eq!(["gfx803", "gfx9", "gfx", "sm_90", ""].map(lanes_of), [None; 5]);
    }
}
