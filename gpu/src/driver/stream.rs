//! The calls of a vendor's library that pinned memory and staging are built on.

use std::sync::Arc;
use std::time::{Duration, Instant};

use upsweep_spec::Result;
use upsweep_spec::port::Address;

use super::staging::Transfer;

/// Polling saves a few microseconds. After this long, the library's own way of waiting takes over.
const POLLING: Duration = Duration::from_micros(200);

/// One stream of one device.
///
/// # Safety
///
/// Each method does what it says. Staging hands a buffer back to the host on the word of an event.
pub(crate) unsafe trait Stream: Send + Sync + 'static {
    /// What the library's calls return.
    type Status: Copy + PartialEq;
    /// Marks a point in the stream's work.
    type Event: Send;

    /// The status of a transfer whose host range is only partly pinned.
    const INVALID_VALUE: Self::Status;

    /// The outcome of `operation`, which returned `status`.
    fn check(&self, operation: &'static str, status: Self::Status) -> Result<()>;

    /// Waits for all work on the stream.
    fn wait(&self) -> Result<()>;

    /// Queues a copy with the library directly, without staging.
    ///
    /// # Safety
    ///
    /// Both ranges are valid until the copy is done.
    unsafe fn queue_transfer(&self, transfer: Transfer) -> Self::Status;

    fn new_event(self: &Arc<Self>) -> Result<Self::Event>;

    /// Marks the work that is on the stream now, in place of whatever was marked before.
    fn record(&self, event: &Self::Event) -> Result<()>;

    /// Makes the host wait for the marked work. An event that was never recorded counts as done.
    fn wait_for(&self, event: &Self::Event) -> Result<()>;

    /// Allocates pinned memory that kernels can write. The result is null if the host has no room.
    fn allocate_pinned(&self, bytes: usize) -> Result<*mut u8>;

    /// # Safety
    ///
    /// `start` came from `allocate_pinned`, and nothing uses the memory any more.
    unsafe fn free_pinned(&self, start: *mut u8);

    /// Where kernels find pinned memory.
    ///
    /// # Safety
    ///
    /// `start` came from `allocate_pinned`, and has not been freed.
    unsafe fn device_address(&self, start: *mut u8) -> Result<Address>;

    /// Whether the user has pinned the byte at `host`, by allocating it so or by registering it.
    fn is_pinned(&self, host: *const u8) -> bool;
}

/// Spins for a short while, and returns whether `ready` came true in that time.
#[inline]
pub(crate) fn poll(ready: &dyn Fn() -> bool) -> bool {
    let start = Instant::now();
    while !ready() {
        if start.elapsed() > POLLING {
            return false;
        }
        std::hint::spin_loop();
    }
    true
}
