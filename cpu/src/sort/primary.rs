//! The primary buffer of a sort: the caller's keys and values, where the items start and end.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::{Deref, Range};

use upsweep_spec::Item;
use upsweep_spec::port::{Faults, Reader, Slots, Writer};

use super::prefix::Entry;
use crate::chunks::Chunks;
use crate::scratch::{RawBuffer, initialise};

/// Items that can be read and overwritten by index.
///
/// Each method needs its index to be in range, and no other thread to be writing that item.
pub(crate) trait Storage: Copy + Send + Sync {
    type Item: Copy + Send + Sync;

    unsafe fn read(&self, index: usize) -> Self::Item;

    unsafe fn write(&self, index: usize, item: &Self::Item);
}

impl<T: Copy + Send + Sync> Storage for RawBuffer<T> {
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

/// A key and its value with no padding. A 64-bit key with a 32-bit value takes a quarter less room
/// than in a tuple.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub(super) struct PackedPair<K, V>(K, V);

impl<K: Copy, V> PackedPair<K, V> {
    #[inline(always)]
    pub(super) fn key(&self) -> K {
        self.0
    }
}

/// Pairs that are read and written as [`PackedPair`]s.
#[derive(Clone, Copy)]
pub(super) struct Packed<S>(S);

impl<K: Item, V: Item, S: Storage<Item = (K, V)>> Storage for Packed<S> {
    type Item = PackedPair<K, V>;

    #[inline]
    unsafe fn read(&self, index: usize) -> Self::Item {
        // SAFETY: the caller's promises are the same.
        let (key, value) = unsafe { self.0.read(index) };
        PackedPair(key, value)
    }

    #[inline]
    unsafe fn write(&self, index: usize, &PackedPair(key, value): &Self::Item) {
        // SAFETY: the caller's promises are the same.
        unsafe { self.0.write(index, &(key, value)) }
    }
}

/// Exclusive access to a range of some storage, as `&mut [T]` is to a range of an array.
pub(crate) struct Primary<'a, S> {
    storage: S,
    start: usize,
    len: usize,
    borrow: PhantomData<&'a mut ()>,
}

impl<'a, T> Primary<'a, RawBuffer<T>> {
    #[inline]
    pub(super) fn of(items: &'a mut [T]) -> Self {
        Self { storage: RawBuffer::of(items), start: 0, len: items.len(), borrow: PhantomData }
    }

    #[inline]
    pub(super) fn as_slice(&self) -> &[T] {
        // SAFETY: the items are set, and nothing writes while `self` is borrowed.
        unsafe { self.storage.view(self.start..self.start + self.len) }
    }
}

impl<'a, S: Storage> Primary<'a, S> {
    #[inline]
    pub(super) fn packed(self) -> Primary<'a, Packed<S>> {
        let Self { storage, start, len, borrow } = self;
        Primary { storage: Packed(storage), start, len, borrow }
    }

    /// # Safety
    ///
    /// The storage is checked and has `len` items, which nothing else uses while the result lives.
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
    pub(crate) unsafe fn part(&self, range: Range<usize>) -> Primary<'_, S> {
        assert!(range.start <= range.end && range.end <= self.len);
        Primary { start: self.start + range.start, len: range.len(), ..*self }
    }

    #[inline]
    pub(super) fn part_mut(&mut self, range: Range<usize>) -> Primary<'_, S> {
        // SAFETY: `self` is borrowed while the part lives.
        unsafe { self.part(range) }
    }

    /// The items of `range`, to read. A loop up to its length needs no further bounds check.
    #[inline]
    pub(super) fn window(&self, range: Range<usize>) -> Window<'_, S> {
        // SAFETY: a window only reads, and nothing writes while `self` is borrowed.
        Window(unsafe { self.part(range) })
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> S::Item {
        assert!(index < self.len);
        // SAFETY: the index is in range, and nothing writes while `self` is borrowed.
        unsafe { self.storage.read(self.start + index) }
    }

    /// Copies items, from `start` on, until `to` is full.
    #[inline]
    pub(super) fn load<'b>(
        &self,
        start: usize,
        to: &'b mut [MaybeUninit<S::Item>],
    ) -> &'b mut [S::Item] {
        let items = self.window(start..start + to.len());
        initialise(to, |index| items.get(index))
    }

    #[inline]
    pub(super) fn set(&mut self, index: usize, item: &S::Item) {
        assert!(index < self.len);
        // SAFETY: the index is within this range, to which `self` has exclusive access.
        unsafe { self.storage.write(self.start + index, item) };
    }

    /// Overwrites the items from index 0 on.
    #[inline]
    pub(super) fn store(&mut self, items: &[S::Item]) {
        let Self { storage, start, len, .. } = *self;
        assert!(items.len() <= len);
        for index in 0..items.len() {
            // SAFETY: the index is within this range, to which `self` has exclusive access.
            unsafe { storage.write(start + index, &items[index]) };
        }
    }

    /// Overwrites the items from index 0 on, with those of `items` that `entries` name.
    #[inline]
    pub(super) fn gather(&mut self, items: &[S::Item], entries: &[Entry]) {
        let mut places = self.part_mut(0..entries.len());
        for index in 0..entries.len() {
            places.set(index, &items[entries[index].index()]);
        }
    }

    /// Divides the buffer into parts, and calls `work` with the indices of each and the part
    /// itself. A large buffer is processed in parallel.
    #[inline]
    pub(super) fn par_for_each(&mut self, work: impl Fn(Range<usize>, Primary<S>) + Sync) {
        // SAFETY: the ranges are disjoint, and `self` is borrowed until all have ended.
        let part = |range: Range<usize>| work(range.clone(), unsafe { self.part(range) });
        Chunks::of::<S::Item>(self.len).for_each(&part);
    }

    /// Overwrites all the items, in parallel if there are many.
    pub(super) fn store_all(&mut self, items: &[S::Item]) {
        self.par_for_each(|range, mut part| part.store(&items[range]));
    }

    pub(super) fn reverse(&mut self) {
        let Self { storage, start, len, .. } = *self;
        Chunks::of::<S::Item>(len / 2).for_each(&move |range: Range<usize>| {
            for index in range {
                let (front, back) = (start + index, start + len - 1 - index);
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

/// Shared access to a range of some storage.
pub(super) struct Window<'a, S>(Primary<'a, S>);

impl<'a, S> Deref for Window<'a, S> {
    type Target = Primary<'a, S>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
