//! Working memory that many threads fill at once.

use std::mem::MaybeUninit;
use std::ops::Range;

use upsweep_spec::{Error, HostMemory, Result};

use crate::MEMORY;
use crate::chunks::Chunks;

/// The items in a vector, or an error where `collect` would abort.
pub(crate) fn try_vec<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    vector.try_reserve_exact(items.len()).map_err(|_| out_of_memory::<T>(items.len()))?;
    vector.extend(items);
    Ok(vector)
}

/// The error for having no room for `len` items.
#[cold]
pub(crate) fn out_of_memory<T>(len: usize) -> Error {
    Error::OutOfMemory { device: MEMORY.name().into(), bytes: len.saturating_mul(size_of::<T>()) }
}

/// Sets each place to the next of `items`, of which there must be enough.
#[inline(always)]
pub(crate) fn initialise<T>(
    places: &mut [MaybeUninit<T>],
    items: impl Iterator<Item = T>,
) -> &mut [T] {
    let mut count = 0;
    for (place, item) in places.iter_mut().zip(items) {
        place.write(item);
        count += 1;
    }
    assert!(count == places.len());
    // SAFETY: every place has been set.
    unsafe { places.assume_init_mut() }
}

/// Owns uninitialised places for items, and never drops an item.
pub(crate) struct Scratch<T> {
    start: *mut MaybeUninit<T>,
    len: usize,
    bytes: usize,
}

impl<T> Scratch<T> {
    /// `len` places, or an error where a `Vec` would abort.
    pub(crate) fn new(len: usize) -> Result<Self> {
        let bytes = len.saturating_mul(size_of::<T>()).max(1);
        Ok(Self { start: HostMemory::pointer(MEMORY.allocate(bytes)?), len, bytes })
    }

    fn places(&mut self) -> &mut [MaybeUninit<T>] {
        // SAFETY: the allocation has that many places, and `self` is borrowed while they are used.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.len) }
    }

    /// Sets the places of each stretch to the `items` of its indices, on all threads if there are
    /// many.
    pub(crate) fn fill<I>(&mut self, items: impl Fn(Range<usize>) -> I + Sync) -> &mut [T]
    where
        T: Send,
        I: Iterator<Item = T>,
    {
        let (size, places) = (Chunks::of::<T>(self.len).size, self.places());
        Chunks::for_each_mut(places, size, &|first, places| {
            initialise(places, items(first..first + places.len()));
        });
        // SAFETY: the stretches hold every place, so all are set.
        unsafe { places.assume_init_mut() }
    }
}

impl<T> Drop for Scratch<T> {
    fn drop(&mut self) {
        // SAFETY: `new` made this allocation, and this is its last use.
        unsafe { MEMORY.free(self.start.expose_provenance() as u64, self.bytes) };
    }
}

/// Lends `work` places for `len` items. A few are on the stack, since allocating them would take
/// longer than sorting them.
#[inline(always)]
pub(crate) fn with_places<T>(
    len: usize,
    work: impl FnOnce(&mut [MaybeUninit<T>]) -> Result<()>,
) -> Result<()> {
    type Stack = [u64; 256];
    const { assert!(align_of::<T>() <= align_of::<Stack>()) };
    let (mut stack, mut heap);
    work(if len.saturating_mul(size_of::<T>()) <= size_of::<Stack>() {
        stack = MaybeUninit::<Stack>::uninit();
        // SAFETY: the array is large enough and aligned, and has no other use.
        unsafe { std::slice::from_raw_parts_mut(stack.as_mut_ptr().cast(), len) }
    } else {
        heap = Scratch::new(len)?;
        heap.places()
    })
}

/// Places for items, side by side. Callers keep their threads to separate places.
pub(crate) struct Places<T>(*mut T);

impl<T> Clone for Places<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Places<T> {}

// SAFETY: it is only an address, and each use of it is unsafe.
unsafe impl<T: Send + Sync> Send for Places<T> {}
// SAFETY: as above.
unsafe impl<T: Send + Sync> Sync for Places<T> {}

impl<T> Places<T> {
    /// They are good for as long as nothing else uses `items`.
    #[inline]
    pub(crate) fn of(items: &mut [T]) -> Self {
        Self(items.as_mut_ptr())
    }

    /// They are good for as long as nothing else uses `places`.
    #[inline]
    pub(crate) fn uninit(places: &mut [MaybeUninit<T>]) -> Self {
        Self(places.as_mut_ptr().cast())
    }

    /// The places from `count` on.
    #[inline]
    pub(crate) fn skip(self, count: usize) -> Self {
        Self(self.0.wrapping_add(count))
    }

    /// # Safety
    ///
    /// The place has been set, and is not set again while the reference lives.
    #[inline]
    pub(crate) unsafe fn get<'a>(self, index: usize) -> &'a T {
        // SAFETY: the caller promises an initialised place that does not change.
        unsafe { &*self.0.add(index) }
    }

    /// # Safety
    ///
    /// The place exists, and nothing else is using it.
    #[inline]
    pub(crate) unsafe fn set(self, index: usize, item: &T) {
        // SAFETY: the caller promises a place of its own, which `item` therefore is not.
        unsafe { self.0.add(index).copy_from_nonoverlapping(item, 1) }
    }

    /// # Safety
    ///
    /// The first `len` places are set, and nothing else uses them while the slice lives.
    #[inline]
    pub(crate) unsafe fn slice<'a>(self, len: usize) -> &'a mut [T] {
        // SAFETY: the caller promises all that a slice needs.
        unsafe { std::slice::from_raw_parts_mut(self.0, len) }
    }

    /// The same places, as ones that need not be set.
    #[inline]
    pub(crate) fn as_uninit(self) -> Places<MaybeUninit<T>> {
        Places(self.0.cast())
    }

    /// # Safety
    ///
    /// The places are set, and are not set again while the slice lives.
    #[inline]
    pub(crate) unsafe fn view<'a>(self, range: Range<usize>) -> &'a [T] {
        // SAFETY: the caller promises all that a slice needs.
        unsafe { std::slice::from_raw_parts(self.0.add(range.start), range.len()) }
    }

    /// Sets the first `len` places to the items of `from`.
    ///
    /// # Safety
    ///
    /// Those are set, these exist, and nothing else is using these.
    #[inline]
    pub(crate) unsafe fn copy_from(self, from: Self, len: usize) {
        // SAFETY: the caller promises valid ranges that do not overlap.
        unsafe { self.0.copy_from_nonoverlapping(from.0, len) }
    }

    /// Hints that a place, which need not exist, will be used soon.
    #[inline]
    pub(crate) fn prefetch(self, index: usize) {
        prefetch(self.skip(index).0);
    }
}

/// Hints that an item, which need not exist, will be used soon.
#[inline]
pub(crate) fn prefetch<T>(_item: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_item.cast());
    }
}
