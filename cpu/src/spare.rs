//! The one large scratch buffer that is kept from call to call.
//!
//! Allocators return large buffers to the system, which clears each page again at its next first
//! touch. That takes a quarter of the time of a long sort. The pages of the kept buffer are marked
//! as free, so the system still takes them whenever it needs memory. Only Linux has that mark here,
//! and other systems keep nothing.

use std::ops::RangeInclusive;
use std::sync::{Mutex, MutexGuard, PoisonError};

use upsweep_spec::Result;
use upsweep_spec::port::{Address, HostMemory};

use crate::scratch::MEMORY;

/// The sizes that are kept. An allocator reuses smaller buffers by itself.
const KEPT_BYTES: RangeInclusive<usize> = 16 << 20..=1 << 30;

static SPARE: Mutex<Option<Allocation>> = Mutex::new(None);

fn spare() -> MutexGuard<'static, Option<Allocation>> {
    SPARE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An allocation that is recycled when it is dropped.
pub(crate) struct Lease(Option<Allocation>);

impl Lease {
    /// Returns the lease of at least `bytes`, and their address.
    pub(crate) fn new(bytes: usize) -> Result<(Self, *mut u8)> {
        let allocation = Allocation::new(bytes.max(1))?;
        let start = allocation.start();
        Ok((Self(Some(allocation)), start))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Allocation::recycle);
    }
}

/// Uninitialised bytes of the backend's memory.
struct Allocation {
    address: Address,
    bytes: usize,
}

impl Allocation {
    /// Takes the spare buffer if it has at least `bytes`, and otherwise allocates.
    fn new(bytes: usize) -> Result<Self> {
        // A spare buffer that is too small is freed first, so that it cannot cause a failure.
        let spare = if bytes < *KEPT_BYTES.start() { None } else { spare().take() };
        match spare.filter(|spare| spare.bytes >= bytes) {
            Some(spare) => Ok(spare),
            None => Ok(Self { address: MEMORY.allocate(bytes)?, bytes }),
        }
    }

    fn start(&self) -> *mut u8 {
        HostMemory::pointer(self.address)
    }

    /// Keeps this as the spare buffer, or frees it.
    fn recycle(self) {
        if KEPT_BYTES.contains(&self.bytes) && self.mark_as_free() {
            let mut spare = spare();
            if spare.as_ref().is_none_or(|spare| spare.bytes < self.bytes) {
                *spare = Some(self);
            }
        }
    }

    /// Lets the system take the pages until they are next written. Returns whether it agreed.
    #[cfg(all(target_os = "linux", not(miri)))]
    fn mark_as_free(&self) -> bool {
        // Marking part of a huge page would split it.
        const HUGE_PAGE: usize = 2 << 20;
        let start = self.start();
        let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
        let whole = (self.bytes - skipped) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range is within the allocation, whose next user writes before it reads.
        unsafe { libc::madvise(start.add(skipped).cast(), whole, libc::MADV_FREE) == 0 }
    }

    #[cfg(not(all(target_os = "linux", not(miri))))]
    fn mark_as_free(&self) -> bool {
        false
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: `new` made this allocation, and this is its last use.
        unsafe { MEMORY.free(self.address, self.bytes) };
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_large_buffer_is_reused_at_any_large_size_that_fits() -> Result<()> {
        let least = *KEPT_BYTES.start();
        Allocation::new(2 * least)?.recycle();
        assert_eq!(Allocation::new(least - 1)?.bytes, least - 1);
        let (reused, fresh) = (Allocation::new(least)?, Allocation::new(least)?);
        assert_eq!((reused.bytes, fresh.bytes), (2 * least, least));
        reused.recycle();
        fresh.recycle();
        assert_eq!(spare().as_ref().map(|spare| spare.bytes), Some(2 * least));
        assert_eq!(Allocation::new(3 * least)?.bytes, 3 * least);
        assert!(spare().is_none());
        Ok(())
    }
}
