//! Where the items of a sort start and end.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

use upsweep_spec::Faults;
use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::target::Slots;

use crate::chunks::Chunks;
use crate::scratch::{Places, initialise};

/// Items that can be read and overwritten by index.
///
/// Each method needs its index to be in range, and no other thread to be writing that item.
pub(crate) trait Storage: Copy + Send + Sync {
    type Item: Copy + Send + Sync;

    unsafe fn read(&self, index: usize) -> Self::Item;

    unsafe fn write(&self, index: usize, item: &Self::Item);
}

impl<T: Copy + Send + Sync> Storage for Places<T> {
    type Item = T;

    #[inline]
    unsafe fn read(&self, index: usize) -> T {
        // SAFETY: the caller's promises are the same.
        unsafe { *self.get(index) }
    }

    #[inline]
    unsafe fn write(&self, index: usize, item: &T) {
        // SAFETY: the caller's promises are the same.
        unsafe { self.set(index, item) }
    }
}

/// The keys and values of a call, which have been checked.
#[derive(Clone, Copy)]
pub(crate) struct Pairs<'a, K, V> {
    pub(crate) keys: K,
    pub(crate) values: V,
    pub(crate) faults: &'a Faults,
}

impl<KR, KW, VR, VW> Storage for Pairs<'_, Slots<KR, KW>, Slots<VR, VW>>
where
    KR: Reader,
    KW: Writer<KR::Output>,
    VR: Reader,
    VW: Writer<VR::Output>,
{
    type Item = (KR::Output, VR::Output);

    #[inline]
    unsafe fn read(&self, index: usize) -> Self::Item {
        let Self { keys, values, faults } = self;
        // SAFETY: both are checked, and the caller vouches for the index.
        unsafe { (keys.reader.read(index, faults), values.reader.read(index, faults)) }
    }

    #[inline]
    unsafe fn write(&self, index: usize, (key, value): &Self::Item) {
        // SAFETY: both are checked, and the caller vouches for the index.
        unsafe {
            self.keys.writer.write(index, key, self.faults);
            self.values.writer.write(index, value, self.faults);
        }
    }
}

/// The sole use of a stretch of some storage, as `&mut [T]` is of a plain array.
pub(crate) struct Home<'a, S> {
    storage: S,
    start: usize,
    len: usize,
    borrow: PhantomData<&'a mut ()>,
}

impl<'a, T> Home<'a, Places<T>> {
    #[inline]
    pub(super) fn of(items: &'a mut [T]) -> Self {
        Self { storage: Places::of(items), start: 0, len: items.len(), borrow: PhantomData }
    }
}

impl<S: Storage> Home<'_, S> {
    /// # Safety
    ///
    /// The storage is checked and has `len` items, which nothing else uses while the home lives.
    #[inline]
    pub(crate) unsafe fn new(storage: S, len: usize) -> Self {
        Self { storage, start: 0, len, borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// # Safety
    ///
    /// Nothing else uses the items of `range` while the part lives.
    #[inline]
    pub(crate) unsafe fn part(&self, range: Range<usize>) -> Home<'_, S> {
        assert!(range.start <= range.end && range.end <= self.len);
        Home { start: self.start + range.start, len: range.len(), ..*self }
    }

    #[inline(always)]
    pub(super) fn items(&self, range: Range<usize>) -> impl ExactSizeIterator<Item = S::Item> {
        assert!(range.end <= self.len);
        let Self { storage, start, .. } = *self;
        // SAFETY: the indices are in range, and nothing writes while `self` is borrowed.
        range.map(move |index| unsafe { storage.read(start + index) })
    }

    /// Copies items, from `start` on, until `to` is full.
    #[inline]
    pub(super) fn load<'b>(
        &self,
        start: usize,
        to: &'b mut [MaybeUninit<S::Item>],
    ) -> &'b mut [S::Item] {
        initialise(to, self.items(start..start + to.len()))
    }

    /// Overwrites its first items.
    #[inline]
    pub(super) fn store<'b>(&mut self, items: impl IntoIterator<Item = &'b S::Item>)
    where
        S::Item: 'b,
    {
        let Self { storage, start, len, .. } = *self;
        for (index, item) in (start..start + len).zip(items) {
            // SAFETY: the index is one of its own.
            unsafe { storage.write(index, item) };
        }
    }

    /// Calls `work` with parts that hold each item once, and with the indices of each part. It uses
    /// all threads if there are many.
    #[inline]
    pub(super) fn share(&mut self, work: impl Fn(Range<usize>, Home<S>) + Sync) {
        // SAFETY: the stretches are disjoint, and `self` is borrowed until all have ended.
        let part = |range: Range<usize>| work(range.clone(), unsafe { self.part(range) });
        Chunks::of::<S::Item>(self.len).for_each(&part);
    }

    /// Overwrites all its items, on all threads if there are many.
    pub(super) fn store_all(&mut self, items: &[S::Item]) {
        self.share(|range, mut part| part.store(&items[range]));
    }

    pub(super) fn reverse(&mut self) {
        let Self { storage, start, len, .. } = *self;
        Chunks::of::<S::Item>(len / 2).for_each(&move |range| {
            for (front, back) in range.map(|i| (start + i, start + len - 1 - i)) {
                // SAFETY: an index and its mirror image belong to one chunk.
                unsafe {
                    let first = storage.read(front);
                    storage.write(front, &storage.read(back));
                    storage.write(back, &first);
                }
            }
        });
    }
}
