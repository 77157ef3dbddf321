//! A reference sort that runs out of host memory gives an error, and loses nothing.

use std::alloc::{GlobalAlloc, Layout, System};

use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Reference, Result};

const LEN: usize = 1 << 20;

/// An allocator that has room for copies of `LEN` one-byte keys, but not for their positions.
struct SmallAllocator;

// SAFETY: it is the system's allocator, but for a refusal, which any allocation may meet.
unsafe impl GlobalAlloc for SmallAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() >= LEN * size_of::<usize>() {
            return std::ptr::null_mut();
        }
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: the system made this allocation.
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: SmallAllocator = SmallAllocator;

#[test]
fn a_sort_with_no_room_for_its_positions_is_an_error() -> Result<()> {
    let dev = Reference::new();
    let mut keys = dev.collect(Counting::new(0u8, LEN))?;
    let (before, offsets) = (keys.to_vec()?, dev.upload(&[0, 7, LEN])?);

    let whole = dev.sort(&mut keys, Ascending);
    assert!(matches!(whole, Err(Error::OutOfMemory { .. })), "{whole:?}");
    let segmented = dev.segmented_sort(&mut keys, &offsets, Ascending);
    assert!(matches!(segmented, Err(Error::OutOfMemory { .. })), "{segmented:?}");
    assert!(keys.to_vec()? == before);
    Ok(())
}
