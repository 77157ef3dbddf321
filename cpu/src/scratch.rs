//! The backend's memory, and scratch buffers that many threads can fill at once.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use upsweep_spec::port::{HostMemory, Memory};
use upsweep_spec::{Error, Result};

use crate::chunks::Chunks;
use crate::spare::Allocation;

/// The memory of every `Cpu`, and of its scratch buffers.
pub(crate) static MEMORY: LazyLock<Arc<dyn Memory>> =
    LazyLock::new(|| Arc::new(HostMemory::new("cpu")));

/// Collects the items into a `Vec`. Returns an error where `collect` would abort for lack of
/// memory.
pub(crate) fn try_vec<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    vector.try_reserve_exact(items.len()).map_err(|_| out_of_memory::<T>(items.len()))?;
    vector.extend(items);
    Ok(vector)
}

/// The error for a failed allocation of `len` items.
#[cold]
pub(crate) fn out_of_memory<T>(len: usize) -> Error {
    Error::OutOfMemory { device: MEMORY.name().into(), bytes: len.saturating_mul(size_of::<T>()) }
}

/// Sets each slot to the next of `items`, of which there must be enough.
#[inline(always)]
pub(crate) fn initialise<T>(
    slots: &mut [MaybeUninit<T>],
    items: impl Iterator<Item = T>,
) -> &mut [T] {
    let mut count = 0;
    for (slot, item) in slots.iter_mut().zip(items) {
        slot.write(item);
        count += 1;
    }
    assert!(count == slots.len());
    // SAFETY: every slot has been set.
    unsafe { slots.assume_init_mut() }
}

/// An uninitialised heap buffer. It never drops the items that are written to it.
pub(crate) struct Scratch<T> {
    /// It is `None` only during the drop.
    allocation: Option<Allocation>,
    start: *mut MaybeUninit<T>,
    len: usize,
}

impl<T> Scratch<T> {
    /// Allocates `len` slots. Returns an error where a `Vec` would abort for lack of memory.
    pub(crate) fn new(len: usize) -> Result<Self> {
        let allocation = Allocation::new(len.saturating_mul(size_of::<T>()).max(1))?;
        Ok(Self { start: allocation.start(), allocation: Some(allocation), len })
    }

    pub(crate) fn slots(&mut self) -> &mut [MaybeUninit<T>] {
        // SAFETY: the allocation has that many slots, and `self` is borrowed while they are used.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.len) }
    }

    /// Initialises the buffer, in parallel if it is large. `items` gives the items of a range of
    /// indices.
    pub(crate) fn fill<I>(&mut self, items: impl Fn(Range<usize>) -> I + Sync) -> &mut [T]
    where
        T: Send,
        I: Iterator<Item = T>,
    {
        let (size, slots) = (Chunks::of::<T>(self.len).size, self.slots());
        Chunks::for_each_mut(slots, size, &|first, slots| {
            initialise(slots, items(first..first + slots.len()));
        });
        // SAFETY: the ranges hold every slot, so all are set.
        unsafe { slots.assume_init_mut() }
    }
}

impl<T> Drop for Scratch<T> {
    fn drop(&mut self) {
        self.allocation.take().into_iter().for_each(Allocation::recycle);
    }
}

/// Calls `work` with an uninitialised buffer of `len` slots. A small buffer is on the stack,
/// because allocating it would take longer than sorting its items.
#[inline(always)]
pub(crate) fn with_scratch<T>(
    len: usize,
    work: impl FnOnce(&mut [MaybeUninit<T>]) -> Result<()>,
) -> Result<()> {
    type Stack = [u128; 128];
    const { assert!(align_of::<T>() <= align_of::<Stack>()) };
    let (mut stack, mut heap);
    work(if len.saturating_mul(size_of::<T>()) <= size_of::<Stack>() {
        stack = MaybeUninit::<Stack>::uninit();
        // SAFETY: the array is large enough and aligned, and has no other use.
        unsafe { std::slice::from_raw_parts_mut(stack.as_mut_ptr().cast(), len) }
    } else {
        heap = Scratch::new(len)?;
        heap.slots()
    })
}

/// A pointer to an array that threads can share. It has no length and no lifetime, so callers must
/// stay in bounds and keep their threads to separate slots.
pub(crate) struct RawBuffer<T>(*mut T);

impl<T> Clone for RawBuffer<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for RawBuffer<T> {}

// SAFETY: it is only an address, and each use of it is unsafe.
unsafe impl<T: Send + Sync> Send for RawBuffer<T> {}
// SAFETY: as above.
unsafe impl<T: Send + Sync> Sync for RawBuffer<T> {}

impl<T> RawBuffer<T> {
    /// The result is valid for as long as nothing else uses `items`.
    #[inline]
    pub(crate) fn of(items: &mut [T]) -> Self {
        Self(items.as_mut_ptr())
    }

    /// The result is valid for as long as nothing else uses `slots`.
    #[inline]
    pub(crate) fn uninit(slots: &mut [MaybeUninit<T>]) -> Self {
        Self(slots.as_mut_ptr().cast())
    }

    /// Returns the buffer that starts `count` slots later.
    #[inline]
    pub(crate) fn skip(self, count: usize) -> Self {
        Self(self.0.wrapping_add(count))
    }

    /// # Safety
    ///
    /// The slot has been set, and is not set again while the reference lives.
    #[inline]
    pub(crate) unsafe fn get<'a>(self, index: usize) -> &'a T {
        // SAFETY: the caller promises an initialised slot that does not change.
        unsafe { &*self.0.add(index) }
    }

    /// # Safety
    ///
    /// The slot exists, and nothing else is using it.
    #[inline]
    pub(crate) unsafe fn set(self, index: usize, item: &T) {
        // SAFETY: the caller promises a slot of its own, which `item` therefore is not.
        unsafe { self.0.add(index).copy_from_nonoverlapping(item, 1) }
    }

    /// # Safety
    ///
    /// The first `len` slots are set, and nothing else uses them while the slice lives.
    #[inline]
    pub(crate) unsafe fn slice<'a>(self, len: usize) -> &'a mut [T] {
        // SAFETY: the caller promises all that a slice needs.
        unsafe { std::slice::from_raw_parts_mut(self.0, len) }
    }

    /// Views the same slots as possibly uninitialised.
    #[inline]
    pub(crate) fn as_uninit(self) -> RawBuffer<MaybeUninit<T>> {
        RawBuffer(self.0.cast())
    }

    /// # Safety
    ///
    /// The slots are set, and are not set again while the slice lives.
    #[inline]
    pub(crate) unsafe fn view<'a>(self, range: Range<usize>) -> &'a [T] {
        // SAFETY: the caller promises all that a slice needs.
        unsafe { std::slice::from_raw_parts(self.0.add(range.start), range.len()) }
    }

    /// Sets the first `len` slots to the items of `from`.
    ///
    /// # Safety
    ///
    /// The first `len` slots of `from` are initialised. This buffer has `len` slots, which nothing
    /// else is using.
    #[inline]
    pub(crate) unsafe fn copy_from(self, from: Self, len: usize) {
        // SAFETY: the caller promises valid ranges that do not overlap.
        unsafe { self.0.copy_from_nonoverlapping(from.0, len) }
    }

    /// Prefetches some slots. They may be out of bounds.
    #[inline]
    pub(crate) fn prefetch(self, range: Range<usize>) {
        prefetch(self.skip(range.start).0, range.len());
    }
}

/// Prefetches the start of `len` items, after which the hardware follows by itself. The pointer may
/// be invalid. They go to the second-level cache, which can wait for more lines at once.
#[inline]
pub(crate) fn prefetch<T>(_start: *const T, _len: usize) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        const LINE_BYTES: usize = 64;
        const MAX_BYTES: usize = 4096;
        let bytes = _start.addr() % LINE_BYTES + (_len * size_of::<T>()).min(MAX_BYTES);
        for line in 0..bytes.div_ceil(LINE_BYTES) {
            let address = _start.cast::<i8>().wrapping_add(line * LINE_BYTES);
            // SAFETY: a prefetch never faults, and every x86-64 processor has it.
            unsafe { _mm_prefetch::<_MM_HINT_T1>(address) };
        }
    }
}
