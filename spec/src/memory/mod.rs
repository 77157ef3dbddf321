//! Layer 2: where bytes live and how they move, and the vectors that are built on that.

mod allocator;
mod atomics;
mod buffer;
pub mod driver;
mod extent;
mod host;
mod mirror;
pub(crate) mod packed;
mod pool;
mod slice;
mod vec;

pub use allocator::Allocator;
pub use atomics::Atomics;
pub use buffer::Buffer;
pub(crate) use extent::Extent;
pub use host::HostMemory;
pub use mirror::{HostDeviceVec, MirrorState};
pub use packed::PackedVec;
pub use pool::{MemoryUse, Pool};
pub use slice::{Slice, SliceMut};
pub(crate) use slice::{extend_host, host_vec};
pub use vec::DeviceVec;

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::{Error, Result};

/// The place of a byte in some [`Memory`], as that memory's kernels see it.
pub type Address = u64;

/// Every allocation starts at a multiple of this many bytes.
pub const ALIGNMENT: usize = 256;

/// The memory of one device, with its queue of work.
///
/// # Laws
///
/// - Work takes effect in the order of the calls that queued it, from whichever thread they came,
///   and at the latest when [`wait`](Self::wait) returns.
/// - A call that fails has queued nothing, and leaves the device working. The exception is
///   [`Error::DeviceLost`], which is final.
/// - Two values are the same device when they are the same object: see [`same_memory`].
///
/// # Safety
///
/// Vectors trust an implementation to keep these laws and those of each method.
pub unsafe trait Memory: Any + Send + Sync {
    /// A name for messages, such as `cuda:0 (NVIDIA H100)`.
    fn name(&self) -> &str;

    /// Whether an address is a pointer that the host can follow, with no work ever left queued.
    fn is_host(&self) -> bool {
        false
    }

    /// Whether a call on this memory may use the vectors of another. That is so only for a
    /// recording that was opened as `ScopeKind::RecordedOnAnyVectors`, and its device.
    fn accepts(&self, _other: &Arc<dyn Memory>) -> bool {
        false
    }

    /// Reserves `bytes` uninitialised bytes, at least one, aligned to [`ALIGNMENT`].
    fn allocate(&self, bytes: usize) -> Result<Address>;

    /// Gives an allocation back. Work already queued may go on using it.
    ///
    /// # Safety
    ///
    /// `address` and `bytes` are those of a live allocation, which no later call uses.
    unsafe fn free(&self, address: Address, bytes: usize);

    /// Queues a copy from the host.
    ///
    /// # Safety
    ///
    /// Both ranges are valid, and the host's stays alive and unchanged until the next `wait`.
    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<()>;

    /// Queues a copy to the host.
    ///
    /// # Safety
    ///
    /// Both ranges are valid, and the host's stays alive and untouched until the next `wait`.
    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<()>;

    /// Queues a copy within the device.
    ///
    /// # Safety
    ///
    /// Both ranges are valid, and they do not overlap.
    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()>;

    /// Queues the zeroing of a range.
    ///
    /// # Safety
    ///
    /// The range is valid.
    unsafe fn zero(&self, to: Address, bytes: usize) -> Result<()>;

    /// Returns once all work queued so far is done. Even when it fails, none is still running,
    /// unless [`Error::StreamCapture`] kept it from waiting.
    fn wait(&self) -> Result<()>;
}

/// Something that vectors can live on. Every [`Backend`](crate::Backend) is one.
pub trait HasMemory {
    /// Where its vectors live.
    #[doc(hidden)]
    fn vector_memory(&self) -> &Arc<dyn Memory>;
}

/// Locks `mutex`, for state that no update can leave half done, so that poison means nothing.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether two handles are the same device.
#[inline]
#[must_use]
pub fn same_memory(a: &Arc<dyn Memory>, b: &Arc<dyn Memory>) -> bool {
    Arc::ptr_eq(a, b)
}

/// Refuses a vector in `found` for a call on `expected`.
#[inline]
pub(crate) fn check_memory(expected: &Arc<dyn Memory>, found: &Arc<dyn Memory>) -> Result<()> {
    if same_memory(expected, found) || expected.accepts(found) {
        return Ok(());
    }
    Err(Error::WrongDevice { expected: expected.name().into(), found: found.name().into() })
}
