//! The backend's memory, and scratch buffers that many threads can fill at once.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use upsweep_spec::port::{HostMemory, Memory};
use upsweep_spec::{Error, Result};

use crate::chunks::Chunks;
use crate::spare::Lease;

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

/// Sets each slot to `item` of its index.
#[inline(always)]
pub(crate) fn initialise<T>(slots: &mut [MaybeUninit<T>], item: impl Fn(usize) -> T) -> &mut [T] {
    for index in 0..slots.len() {
        slots[index].write(item(index));
    }
    // SAFETY: every slot has been set.
    unsafe { slots.assume_init_mut() }
}

/// An uninitialised heap buffer. It never drops the items that are written to it.
pub(crate) struct Scratch<T> {
    _lease: Lease,
    start: *mut MaybeUninit<T>,
    len: usize,
}

impl<T> Scratch<T> {
    /// Allocates `len` slots. Returns an error where a `Vec` would abort for lack of memory.
    pub(crate) fn new(len: usize) -> Result<Self> {
        let (lease, start) = Lease::new(len.saturating_mul(size_of::<T>()))?;
        Ok(Self { _lease: lease, start: start.cast(), len })
    }

    pub(crate) fn slots(&mut self) -> &mut [MaybeUninit<T>] {
        // SAFETY: the allocation has that many slots, and `self` is borrowed while they are used.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.len) }
    }

    /// Sets each slot to `item` of its index, in parallel if there are many.
    pub(crate) fn fill(&mut self, item: impl Fn(usize) -> T + Sync) -> &mut [T]
    where
        T: Send + Sync,
    {
        let slots = RawBuffer::of(self.slots());
        Chunks::of::<T>(self.len).for_each(&|range: Range<usize>| {
            // SAFETY: the ranges are disjoint.
            let slots = unsafe { slots.skip(range.start).slice(range.len()) };
            initialise(slots, |index| item(range.start + index));
        });
        // SAFETY: the ranges hold every slot, so all are set.
        unsafe { self.slots().assume_init_mut() }
    }
}

/// Room for one uninitialised buffer. A small buffer is on the stack, because allocating it would
/// take longer than sorting its items.
pub(crate) struct LocalScratch {
    stack: MaybeUninit<[u128; 128]>,
    heap: Option<Lease>,
}

impl LocalScratch {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self { stack: MaybeUninit::uninit(), heap: None }
    }

    /// Returns `len` slots.
    #[inline]
    pub(crate) fn slots<T>(&mut self, len: usize) -> Result<&mut [MaybeUninit<T>]> {
        const { assert!(align_of::<T>() <= align_of::<u128>()) };
        let start = self.bytes(len.saturating_mul(size_of::<T>()))?;
        // SAFETY: the bytes are enough and are aligned, and `self` is borrowed while they are used.
        Ok(unsafe { std::slice::from_raw_parts_mut(start.cast(), len) })
    }

    #[inline]
    fn bytes(&mut self, bytes: usize) -> Result<*mut u8> {
        if bytes <= size_of_val(&self.stack) {
            return Ok(self.stack.as_mut_ptr().cast());
        }
        let (lease, start) = Lease::new(bytes)?;
        self.heap = Some(lease);
        Ok(start)
    }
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

    /// The result is valid for as long as nothing else uses `item`.
    #[inline]
    pub(crate) fn one(item: &mut T) -> Self {
        Self(item)
    }

    /// # Safety
    ///
    /// The first slot is set, and nothing else uses it while the reference lives.
    #[inline]
    pub(crate) unsafe fn first<'a>(self) -> &'a mut T {
        // SAFETY: the caller promises all that a reference needs.
        unsafe { &mut *self.0 }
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
pub(crate) fn prefetch<T>(start: *const T, len: usize) {
    prefetch_bytes(start.cast(), len * size_of::<T>());
}

#[inline]
fn prefetch_bytes(_start: *const i8, _len: usize) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        const LINE_BYTES: usize = 64;
        const MAX_BYTES: usize = 4096;
        let bytes = _start.addr() % LINE_BYTES + _len.min(MAX_BYTES);
        for line in 0..bytes.div_ceil(LINE_BYTES) {
            let address = _start.wrapping_add(line * LINE_BYTES);
            // SAFETY: a prefetch never faults, and every x86-64 processor has it.
            unsafe { _mm_prefetch::<_MM_HINT_T1>(address) };
        }
    }
}
