//! The interface to a GPU. A device that compiles C++ and runs warps can implement [`Driver`], and
//! then has every kernel.

use std::borrow::Cow;
use std::ptr::NonNull;

use crate::error::Result;
use crate::memory::{Address, Buffer, Memory};

/// The most bytes of arguments that a launch can carry.
pub const MAX_ARGUMENT_BYTES: usize = 4096;

/// How many numbers a program can export to the host. See [`Kernel::constants`].
pub const KERNEL_CONSTANTS: usize = 64;

/// A [`Memory`] that can also compile and launch kernels.
///
/// A driver comes with a port header, through which kernels reach the hardware. They include it
/// as `"port.cuh"`, and include nothing else but the headers of their [`Program`].
///
/// # Laws
///
/// - A launch joins the queue of the memory, and sees everything queued before it.
/// - Blocks start in any order, and as few as one may run at a time. A block that has started
///   keeps making progress.
/// - Floating-point operations are IEEE: none is fused, reordered or flushed to zero.
///
/// # Safety
///
/// The kernels' host logic trusts an implementation to keep these laws and to report its
/// [`Limits`] truly.
pub unsafe trait Driver: Memory {
    /// What the device can hold and run.
    fn limits(&self) -> Limits;

    /// Compiles and loads a program. The kernel lives as long as the driver.
    ///
    /// A kernel that needs more threads or shared memory than the limits allow is an error.
    fn compile(&self, program: &Program) -> Result<Kernel>;

    /// As [`compile`](Self::compile), but it may give a draft to save time. A draft is launched
    /// once, and `compile` is called for any later launch.
    fn compile_quickly(&self, program: &Program) -> Result<Build> {
        self.compile(program).map(Build::Optimised)
    }

    /// Starts to compile a program on another thread if [`compile`](Self::compile) would take long,
    /// and returns whether it has. The caller then does without the kernel this once.
    fn start_compiling(&self, program: &Program) -> bool {
        let _ = program;
        false
    }

    /// Whether it is worth finding programs for
    /// [`compile_in_background`](Self::compile_in_background).
    fn compiles_in_background(&self) -> bool {
        false
    }

    /// Says that a later call may need this program. The driver can start on it now, so that
    /// [`compile`](Self::compile) will be quick. It must not wait, and it reports no error.
    fn compile_in_background(&self, program: Program) {
        let _ = program;
    }

    /// Queues `blocks` blocks of a kernel, at least one and under 2^31. `arguments` are the bytes
    /// of its `Args` struct, and any other length is an error.
    ///
    /// # Safety
    ///
    /// `kernel` came from this driver, and with these arguments it stays within live allocations.
    unsafe fn launch(&self, kernel: &Kernel, blocks: u32, arguments: &[u8]) -> Result<()>;

    /// Reserves zeroed host bytes that kernels can write, aligned to 16, for as long as the driver
    /// lives. The host sees their writes by the end of the next [`wait`](Memory::wait). The driver
    /// may use the bytes at any time, so the host treats them as `AtomicU64`s.
    fn allocate_mapped(&self, bytes: usize) -> Result<Mapped>;

    /// As [`wait`](Memory::wait), but it may return as soon as `ready()` is true. A device whose
    /// `store_for_host` reaches mapped memory while a kernel runs can save time by polling.
    fn wait_until(&self, ready: &dyn Fn() -> bool) -> Result<()> {
        let _ = ready;
        self.wait()
    }

    /// Builds a graph that does `commands` in order, for less than it costs to queue each. Without
    /// one, they are queued one by one. `scratch` lists the allocations that the commands write
    /// before they read, and whose contents need not last from one launch of the graph to the next.
    ///
    /// # Safety
    ///
    /// Each command's kernel came from this driver.
    unsafe fn build_graph(
        &self,
        commands: &[Command],
        scratch: &[Buffer],
    ) -> Result<Option<Box<dyn Graph>>> {
        let _ = (commands, scratch);
        Ok(None)
    }

    /// Queues `commands`, even while the user captures the queue into a graph of their own.
    ///
    /// # Safety
    ///
    /// As for [`Command::queue`], each time that the commands run.
    unsafe fn queue_for_capture(&self, commands: &[Command]) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        commands.iter().try_for_each(|command| unsafe { command.queue(self) })
    }
}

/// A piece of work that has been recorded, to be queued later.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant is the driver's method of the same name")]
pub enum Command {
    Launch { kernel: Box<Kernel>, blocks: u32, arguments: Vec<u8> },
    Copy { to: Address, from: Address, bytes: usize },
    Zero { to: Address, bytes: usize },
}

impl Command {
    /// Calls the driver's method for it.
    ///
    /// # Safety
    ///
    /// As for that method.
    pub unsafe fn queue(&self, driver: &(impl Driver + ?Sized)) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe {
            match *self {
                Self::Launch { ref kernel, blocks, ref arguments } => {
                    driver.launch(kernel, blocks, arguments)
                }
                Self::Copy { to, from, bytes } => driver.copy(to, from, bytes),
                Self::Zero { to, bytes } => driver.zero(to, bytes),
            }
        }
    }
}

/// Commands that a driver can queue all at once. It may be dropped while they are still queued.
pub trait Graph: Send + Sync {
    /// Queues the commands.
    ///
    /// # Safety
    ///
    /// As for [`Command::queue`] of each. The driver is alive, and no other thread is using the
    /// graph.
    unsafe fn launch(&self) -> Result<()>;
}

/// The resources of a device, which bound the shapes of tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Lanes in a warp: 32 or 64.
    pub warp: u32,
    /// The most threads in a block.
    pub threads_per_block: u32,
    /// The most bytes of shared memory that a block can have.
    pub shared_per_block: usize,
    /// The bytes of shared memory that the blocks on one multiprocessor divide among them.
    pub shared_per_multiprocessor: usize,
    /// The bytes of those that the system takes for each block, beside what the block asks for.
    pub reserved_shared_per_block: usize,
    /// The 32-bit registers that the threads on one multiprocessor divide among them.
    pub registers_per_multiprocessor: usize,
    /// A thread is given its registers in multiples of this number.
    pub register_step: usize,
    /// The most threads that one multiprocessor can hold at once.
    pub threads_per_multiprocessor: u32,
    /// The bytes of a cache line of global memory: a power of two, at least 16.
    pub cache_line_bytes: usize,
    /// How many multiprocessors run blocks side by side.
    pub multiprocessors: u32,
    /// The bytes of device memory.
    pub memory: usize,
}

/// C++17 source that defines one kernel, with the port's `KERNEL` macro.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    /// The name that the source gives to `KERNEL`.
    pub name: &'static str,
    /// The source itself.
    pub text: String,
    /// The files that it may include, beside the port header.
    pub headers: Vec<Header>,
}

/// A file that a [`Program`] may include.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Header {
    /// The name to include it by: a relative path, the same from every file.
    pub name: &'static str,
    /// Its contents.
    pub text: Cow<'static, str>,
}

/// A loaded kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel {
    /// Whatever the driver needs to find it again.
    pub handle: u64,
    /// How many of its blocks the whole device can run at once, at least one. This is a hint for
    /// sizing grids, and no promise that they all will.
    pub resident_blocks: u32,
    /// The array that the program exports as `kernel_constants`, or zeros if it has none. It tells
    /// the host what only the compiler knows, such as the offset of each argument.
    pub constants: [u32; KERNEL_CONSTANTS],
}

/// What [`Driver::compile_quickly`] has loaded.
///
/// ```
/// use upsweep_spec::port::driver::{Build, Driver, Kernel, Program};
///
/// fn fastest(driver: &impl Driver, program: &Program) -> upsweep_spec::Result<Kernel> {
///     match driver.compile_quickly(program)? {
///         Build::Optimised(kernel) => Ok(kernel),
///         Build::Draft(_) => driver.compile(program),
///     }
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Build {
    /// The kernel that [`Driver::compile`] gives.
    Optimised(Kernel),
    /// A build that was quicker to compile and is slower to run. It keeps all the driver's laws.
    Draft(Kernel),
}

/// Host bytes that kernels can write.
#[derive(Clone, Copy, Debug)]
pub struct Mapped {
    /// Where the host finds them.
    pub host: NonNull<u8>,
    /// Where kernels find them.
    pub address: Address,
}

// SAFETY: it is only a pair of addresses, and following either takes `unsafe`.
unsafe impl Send for Mapped {}
// SAFETY: as for `Send`.
unsafe impl Sync for Mapped {}
