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
        // SAFETY: the reader is checked, and the indices are in range.
        range.map(move |index| unsafe { self.reader.read(index, self.faults) })
    }

    /// The `N` items from `start` on, with one bounds check for them all.
    #[inline(always)]
    pub(crate) fn array<const N: usize>(&self, start: usize) -> [R::Output; N] {
        assert!(N <= self.len && start <= self.len - N);
        // SAFETY: the reader is checked, and the indices are in range.
        std::array::from_fn(|offset| unsafe { self.reader.read(start + offset, self.faults) })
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
}

/// Combines two items, the earlier first.
pub(crate) trait Join<T>: Fn(T, T) -> T + Copy + Send + Sync {}

impl<T, F: Fn(T, T) -> T + Copy + Send + Sync> Join<T> for F {}

/// Answers a question about two keys.
pub(crate) trait Compare<K>: Fn(&K, &K) -> bool + Copy + Send + Sync {}

impl<K, F: Fn(&K, &K) -> bool + Copy + Send + Sync> Compare<K> for F {}

/// # Safety
///
/// The operator has passed its check for host memory.
#[inline]
pub(crate) unsafe fn join<T: Item>(operator: impl Operator<T>, faults: &Faults) -> impl Join<T> {
    // SAFETY: the operator is checked.
    move |left, right| unsafe { operator.apply(&left, &right, faults) }
}

/// # Safety
///
/// The order has passed its check for host memory.
#[inline]
pub(crate) unsafe fn less<K: Item>(order: impl Order<K>, faults: &Faults) -> impl Compare<K> {
    // SAFETY: the order is checked.
    move |a: &K, b: &K| unsafe { order.less(a, b, faults) }
}

/// # Safety
///
/// The equality has passed its check for host memory.
#[inline]
pub(crate) unsafe fn same<K: Item>(equality: impl Equality<K>, faults: &Faults) -> impl Compare<K> {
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
