//! Safe wrappers for the arguments of a call.
//!
//! Readers, writers and functions are unsafe to use, because they are valid only after they have
//! been checked against the device. Each constructor here is unsafe and requires that check. The
//! wrapper that it returns checks its own indices, so the algorithms can be mostly safe code.

use std::ops::Range;

use upsweep_spec::port::{Body, Faults, KeyFields, Reader, Writer};
use upsweep_spec::{Equality, Item, Operator, Order};

use crate::chunks::Chunks;

/// A source whose reads are bounds-checked.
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

    /// Returns the first `len` items. The compiler can then drop the bounds checks of a loop that
    /// stops at `len`.
    #[inline]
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
    #[inline]
    pub(crate) fn items(self, range: Range<usize>) -> Items<'a, R> {
        Items { input: self.up_to(range.end), next: range.start }
    }
}

/// The items of an input from some index on.
pub(crate) struct Items<'a, R> {
    input: Input<'a, R>,
    next: usize,
}

impl<R: Reader> Iterator for Items<'_, R> {
    type Item = R::Output;

    #[inline]
    fn next(&mut self) -> Option<R::Output> {
        let index = self.next;
        if index >= self.input.len {
            return None;
        }
        self.next = index + 1;
        // SAFETY: the index is in range.
        Some(unsafe { self.input.get_unchecked(index) })
    }
}

/// A cursor that fills a range of a sink's places in order. Items past the end of the range are
/// counted but not written, so that a call can report the size that a short sink needed.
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

    /// The index of the place that the next item goes to.
    #[inline(always)]
    pub(crate) fn position(&self) -> usize {
        self.next
    }

    /// Returns a cursor over `places`, clipped to the end of this output.
    ///
    /// # Safety
    ///
    /// Nothing else writes those places while the returned cursor is in use.
    #[inline(always)]
    pub(crate) unsafe fn part(&self, places: Range<usize>) -> Self {
        assert!(self.next <= places.start);
        Self { next: places.start, end: places.end.min(self.end), ..*self }
    }

    /// Calls `work` in parallel with ranges of `chunks`, each with a cursor over the places that
    /// have the same indices.
    #[inline]
    pub(crate) fn par_for_each(self, chunks: Chunks, work: impl Fn(Range<usize>, Self) + Sync) {
        // SAFETY: the ranges are disjoint, and `self` is consumed.
        chunks
            .for_each(&move |range: Range<usize>| work(range.clone(), unsafe { self.part(range) }));
    }

    /// Splits off a cursor over the next `len` places, and moves past them.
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
            // SAFETY: the place exists, and belongs to this range alone.
            unsafe { self.writer.write(self.next, item, self.faults) };
        }
        self.next += 1;
    }

    /// Moves past the next `count` places, and returns the first and how many of them exist.
    #[inline]
    fn advance(&mut self, count: usize) -> (usize, usize) {
        let start = self.next;
        self.next += count;
        (start, count.min(self.end.saturating_sub(start)))
    }

    /// Pushes `item` of each of `0..count`, with one bounds check for them all. Items past the end
    /// of the range are not computed.
    #[inline(always)]
    pub(crate) fn extend_with<T: Item>(&mut self, count: usize, mut item: impl FnMut(usize) -> T)
    where
        W: Writer<T>,
    {
        let (start, count) = self.advance(count);
        let Self { writer, faults, .. } = *self;
        for offset in 0..count {
            // SAFETY: the places exist, and belong to this range alone.
            unsafe { writer.write(start + offset, &item(offset), faults) };
        }
    }

    /// As [`extend_with`](Self::extend_with), for `map` of each item in a range of `input`.
    #[inline(always)]
    pub(crate) fn extend_mapped<R: Reader, T: Item>(
        &mut self,
        input: Input<R>,
        range: Range<usize>,
        mut map: impl FnMut(R::Output) -> T,
    ) where
        W: Writer<T>,
    {
        let (input, first) = (input.up_to(range.end), range.start);
        // SAFETY: the indices are in range.
        self.extend_with(range.len(), |offset| map(unsafe { input.get_unchecked(first + offset) }));
    }

    /// The same, for the items as they are.
    #[inline(always)]
    pub(crate) fn extend<R: Reader>(&mut self, input: Input<R>, range: Range<usize>)
    where
        W: Writer<R::Output>,
    {
        let (input, (start, count)) = (input.up_to(range.end), self.advance(range.len()));
        let Self { writer, faults, .. } = *self;
        for offset in 0..count {
            // SAFETY: the items and the places exist, and the places belong to this range alone.
            unsafe {
                writer.write(start + offset, &input.get_unchecked(range.start + offset), faults)
            };
        }
    }

    /// The same, in batches of `N` items that are each read before any is written.
    #[inline(always)]
    pub(crate) fn extend_in_batches<const N: usize, R: Reader>(
        &mut self,
        input: Input<R>,
        range: Range<usize>,
    ) where
        W: Writer<R::Output>,
    {
        let (input, (mut place, count)) = (input.up_to(range.end), self.advance(range.len()));
        let Self { writer, faults, .. } = *self;
        let mut index = range.start;
        let mut items = [R::Output::zeroed(); N];
        // SAFETY: the items and the places exist, and the places belong to this range alone.
        unsafe {
            for _ in 0..count / N {
                for item in &mut items {
                    *item = input.get_unchecked(index);
                    index += 1;
                }
                for item in &items {
                    writer.write(place, item, faults);
                    place += 1;
                }
            }
            for offset in 0..count % N {
                writer.write(place + offset, &input.get_unchecked(index + offset), faults);
            }
        }
    }
}

/// An associative operator. Its first operand is the earlier one in the input.
pub(crate) trait BinaryOp<T>: Fn(T, T) -> T + Copy + Send + Sync {}

impl<T, F: Fn(T, T) -> T + Copy + Send + Sync> BinaryOp<T> for F {}

/// A test of whether two neighbouring keys, the earlier first, belong to one run.
pub(crate) trait KeyEq<K>: Fn(&K, &K) -> bool + Copy + Send + Sync {}

impl<K, F: Fn(&K, &K) -> bool + Copy + Send + Sync> KeyEq<K> for F {}

/// Wraps an operator in a safe closure.
///
/// # Safety
///
/// The operator has passed its check for host memory.
#[inline]
pub(crate) unsafe fn binary_op<T: Item>(
    operator: impl Operator<T>,
    faults: &Faults,
) -> impl BinaryOp<T> {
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

    /// See [`Order::visit_key`].
    #[inline(always)]
    pub(crate) fn visit_key<K: Item>(&self, key: &K, fields: &mut impl KeyFields)
    where
        O: Order<K>,
    {
        // SAFETY: the order is checked.
        unsafe { self.order.visit_key(key, false, fields, self.faults) }
    }
}

/// Wraps an equality in a safe closure.
///
/// # Safety
///
/// The equality has passed its check for host memory.
#[inline]
pub(crate) unsafe fn same<K: Item>(equality: impl Equality<K>, faults: &Faults) -> impl KeyEq<K> {
    // SAFETY: the equality is checked.
    move |earlier: &K, later: &K| unsafe { equality.same(earlier, later, faults) }
}

/// Wraps a predicate in a safe closure.
///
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
