//! Safe forms of a call's arguments.
//!
//! Readers, writers and functions are unsafe to use because they must have passed their checks. Each
//! constructor here takes that promise once, and what it returns checks its own indices.

use std::ops::Range;

use upsweep_spec::func::Body;
use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::{Equality, Faults, Item, Operator, Order};

use crate::chunks::Chunks;

/// A reader that is safe to read.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a, R> {
    reader: R,
    len: usize,
    faults: &'a Faults,
}

impl<'a, R: Reader> Input<'a, R> {
    /// # Safety
    ///
    /// The reader has passed its check for host memory, and no item is read while another thread
    /// writes it.
    #[inline]
    pub(crate) unsafe fn new(reader: R, faults: &'a Faults) -> Self {
        Self { reader, len: reader.length(), faults }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn reader(&self) -> &R {
        &self.reader
    }

    /// Its first `len` items. A loop that stops at that length needs no other bounds check.
    #[inline(always)]
    pub(crate) fn up_to(self, len: usize) -> Self {
        assert!(len <= self.len);
        Self { len, ..self }
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> R::Output {
        assert!(index < self.len);
        // SAFETY: the index is in range.
        unsafe { self.get_unchecked(index) }
    }

    /// # Safety
    ///
    /// The index is below the length.
    #[inline(always)]
    pub(crate) unsafe fn get_unchecked(&self, index: usize) -> R::Output {
        // SAFETY: the reader is checked, and the caller vouches for the index.
        unsafe { self.reader.read(index, self.faults) }
    }

    /// The items of `range`, with one bounds check for them all, so that a loop can vectorise.
    #[inline(always)]
    pub(crate) fn items(
        self,
        range: Range<usize>,
    ) -> impl ExactSizeIterator<Item = R::Output> + DoubleEndedIterator {
        assert!(range.end <= self.len);
        // SAFETY: the indices are in range.
        range.map(move |index| unsafe { self.get_unchecked(index) })
    }

    /// As [`items`](Self::items), for `count` arrays that follow one another from `start` on.
    #[inline(always)]
    pub(crate) fn arrays<const N: usize>(
        self,
        start: usize,
        count: usize,
    ) -> impl ExactSizeIterator<Item = [R::Output; N]> {
        assert!(start <= self.len && count <= (self.len - start) / N);
        // SAFETY: the indices are in range.
        let item = move |index| unsafe { self.get_unchecked(index) };
        (0..count).map(move |array| std::array::from_fn(|offset| item(start + array * N + offset)))
    }
}

/// A stretch of a writer's places, which are filled in order. Items past its end are counted and
/// dropped, which is what a sink that is too small needs.
pub(crate) struct Output<'a, W> {
    writer: W,
    next: usize,
    end: usize,
    faults: &'a Faults,
}

impl<'a, W: Copy + Sync> Output<'a, W> {
    /// # Safety
    ///
    /// The writer is in host memory and has `len` places, which no other thread uses while they are
    /// written.
    #[inline]
    pub(crate) unsafe fn new(writer: W, len: usize, faults: &'a Faults) -> Self {
        Self { writer, next: 0, end: len, faults }
    }

    /// The place of the next item.
    #[inline(always)]
    pub(crate) fn position(&self) -> usize {
        self.next
    }

    /// Those of `places` that it has.
    ///
    /// # Safety
    ///
    /// Nothing else writes them while the part is in use.
    #[inline(always)]
    pub(crate) unsafe fn part(&self, places: Range<usize>) -> Self {
        assert!(self.next <= places.start);
        Self { next: places.start, end: places.end.min(self.end), ..*self }
    }

    /// As [`Chunks::for_each`], and gives each stretch the places with its indices.
    #[inline]
    pub(crate) fn share(self, chunks: Chunks, work: impl Fn(Range<usize>, Self) + Sync) {
        // SAFETY: the stretches are disjoint, and `self` is given up.
        chunks.for_each(&move |range| work(range.clone(), unsafe { self.part(range) }));
    }

    /// Gives up its next `len` places.
    #[inline]
    pub(crate) fn split_off_front(&mut self, len: usize) -> Self {
        let start = self.next;
        self.next = start.strict_add(len);
        Self { next: start, end: self.next.min(self.end), ..*self }
    }

    #[inline(always)]
    pub(crate) fn push<T: Item>(&mut self, item: &T)
    where
        W: Writer<T>,
    {
        if self.next < self.end {
            // SAFETY: the place exists, and belongs to this stretch alone.
            unsafe { self.writer.write(self.next, item, self.faults) };
        }
        self.next += 1;
    }

    /// Pushes each item, with one bounds check for them all. Those that find no room are not computed.
    #[inline(always)]
    pub(crate) fn extend<T: Item>(&mut self, items: impl ExactSizeIterator<Item = T>)
    where
        W: Writer<T>,
    {
        let start = self.next;
        self.next += items.len();
        let places = start..self.next.min(self.end);
        let Self { writer, faults, .. } = *self;
        // SAFETY: the places exist, and belong to this stretch alone.
        places.zip(items).for_each(|(place, item)| unsafe { writer.write(place, &item, faults) });
    }

    /// Pushes the items of each array. There must be room for them all.
    #[inline(always)]
    pub(crate) fn extend_arrays<T: Item, const N: usize>(
        &mut self,
        arrays: impl ExactSizeIterator<Item = [T; N]>,
    ) where
        W: Writer<T>,
    {
        let Self { writer, next: start, faults, .. } = *self;
        let count = arrays.len();
        assert!(count <= self.end.saturating_sub(start) / N);
        self.next += count * N;
        for (number, array) in (0..count).zip(arrays) {
            for (offset, item) in array.iter().enumerate() {
                // SAFETY: the places exist, and belong to this stretch alone.
                unsafe { writer.write(start + number * N + offset, item, faults) };
            }
        }
    }
}

/// Combines two items, the earlier first.
pub(crate) trait Join<T>: Fn(T, T) -> T + Copy + Send + Sync {}

impl<T, F: Fn(T, T) -> T + Copy + Send + Sync> Join<T> for F {}

/// Says whether two neighbouring keys, the earlier first, are in one run.
pub(crate) trait Same<K>: Fn(&K, &K) -> bool + Copy + Send + Sync {}

impl<K, F: Fn(&K, &K) -> bool + Copy + Send + Sync> Same<K> for F {}

/// # Safety
///
/// The operator has passed its check for host memory.
#[inline]
pub(crate) unsafe fn join<T: Item>(operator: impl Operator<T>, faults: &Faults) -> impl Join<T> {
    // SAFETY: the operator is checked.
    move |left, right| unsafe { operator.apply(&left, &right, faults) }
}

/// An order that is safe to use.
#[derive(Clone, Copy)]
pub(crate) struct KeyOrder<'a, O> {
    order: O,
    faults: &'a Faults,
}

impl<'a, O: Copy> KeyOrder<'a, O> {
    /// # Safety
    ///
    /// The order has passed its check for host memory.
    #[inline]
    pub(crate) unsafe fn new(order: O, faults: &'a Faults) -> Self {
        Self { order, faults }
    }

    /// See [`Order::less`].
    #[inline(always)]
    pub(crate) fn less<K: Item>(&self, a: &K, b: &K) -> bool
    where
        O: Order<K>,
    {
        // SAFETY: the order is checked.
        unsafe { self.order.less(a, b, self.faults) }
    }

    /// See [`Order::write_key`].
    #[inline(always)]
    pub(crate) fn write_key<K: Item>(&self, key: &K, bytes: &mut [u8])
    where
        O: Order<K>,
    {
        // SAFETY: the order is checked.
        unsafe { self.order.write_key(key, bytes, self.faults) }
    }
}

/// # Safety
///
/// The equality has passed its check for host memory.
#[inline]
pub(crate) unsafe fn same<K: Item>(equality: impl Equality<K>, faults: &Faults) -> impl Same<K> {
    // SAFETY: the equality is checked.
    move |earlier: &K, later: &K| unsafe { equality.same(earlier, later, faults) }
}

/// # Safety
///
/// The function has passed its check for host memory.
#[inline]
pub(crate) unsafe fn predicate<T: Item>(
    body: impl Body<(T,), bool>,
    faults: &Faults,
) -> impl Fn(T) -> bool + Copy + Sync {
    // SAFETY: the function is checked.
    move |item| unsafe { body.call((&item,), faults) }
}
