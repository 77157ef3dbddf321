//! How an input is cut up for threads.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use upsweep_spec::Item;

use crate::threads;
use crate::tree::has_floats;

/// One thread streams through this many chunks in about the time that it takes to wake another.
const FEW: usize = 4;

/// The indices `start..end`, in chunks of `size` and a last one that may be shorter.
#[derive(Clone, Copy)]
pub(crate) struct Chunks {
    start: usize,
    end: usize,
    pub(crate) size: usize,
}

impl Chunks {
    /// Chunks of `T` that fit a core's cache. Their size depends on the type alone, and that is
    /// what fixes the grouping of float sums.
    pub(crate) const fn of<T>(len: usize) -> Self {
        const BYTES: usize = 256 << 10;
        let item = if size_of::<T>() < 4 { 4 } else { size_of::<T>().next_power_of_two() };
        Self::new(0..len, BYTES.div_ceil(item))
    }

    pub(crate) const fn new(range: Range<usize>, size: usize) -> Self {
        Self { start: range.start, end: range.end, size }
    }

    /// The chunks for running totals of `T`. A lone thread takes all as one, and so reads them only
    /// once, unless that would change how floats are grouped.
    #[inline]
    pub(crate) fn for_sweep<T: Item>(self) -> Self {
        if const { has_floats::<T>() } || !(self.are_few() || threads::count() == 1) {
            return self;
        }
        Self { size: self.end - self.start, ..self }
    }

    /// About as many chunks, of the `count` segments that hold the indices of these.
    #[inline]
    pub(crate) fn of_segments(self, count: usize) -> Self {
        Self::new(0..count, count.div_ceil(self.count()).min(self.size))
    }

    #[inline]
    pub(crate) fn count(self) -> usize {
        (self.end - self.start).div_ceil(self.size)
    }

    #[inline]
    pub(crate) fn all_indices(self) -> Range<usize> {
        self.start..self.end
    }

    /// Whether they are best left to the calling thread.
    #[inline]
    pub(crate) fn are_few(self) -> bool {
        self.end - self.start <= FEW * self.size
    }

    #[inline]
    pub(crate) fn range(self, chunk: usize) -> Range<usize> {
        let start = self.start + chunk * self.size;
        start..self.end.min(start + self.size)
    }

    /// The indices of each chunk, in order.
    #[inline]
    pub(crate) fn iter(self) -> impl Iterator<Item = Range<usize>> {
        let Self { start, end, size } = self;
        (start..end).step_by(size).map(move |start| start..end.min(start + size))
    }

    /// Calls `work` with the number of each chunk, as [`threads::in_order`] does.
    pub(crate) fn in_order(self, work: &(dyn Fn(usize) + Sync)) {
        if self.are_few() {
            (0..self.count()).for_each(work);
        } else {
            threads::in_order(self.count(), work);
        }
    }

    /// Calls `work` with stretches of whole chunks that hold each index once.
    #[inline]
    pub(crate) fn for_each(self, work: &(dyn Fn(Range<usize>) + Sync)) {
        if self.are_few() { work(self.all_indices()) } else { self.share(work) }
    }

    fn share(self, work: &(dyn Fn(Range<usize>) + Sync)) {
        let stretches = self.stretches();
        threads::in_order(stretches.count(), &|stretch| work(stretches.range(stretch)));
    }

    /// Long stretches keep threads off each other's pages, which they may be the first to touch.
    fn stretches(self) -> Self {
        Self { size: self.size * (self.count() / (8 * threads::count())).clamp(1, 32), ..self }
    }

    /// As [`for_each`](Self::for_each), for `items` in chunks of `size`. `work` gets each stretch
    /// with the index of its first item.
    pub(crate) fn for_each_mut<T: Send>(
        items: &mut [T],
        size: usize,
        work: &(dyn Fn(usize, &mut [T]) + Sync),
    ) {
        let chunks = Self::new(0..items.len(), size);
        if chunks.are_few() {
            return work(0, items);
        }
        threads::for_each_mut(items, chunks.stretches().size, work);
    }

    /// Whether `test` holds for every chunk. The first is tried before any thread is woken.
    pub(crate) fn all(self, test: &(dyn Fn(Range<usize>) -> bool + Sync)) -> bool {
        let first = self.range(0);
        if !test(first.clone()) {
            return false;
        }
        let (rest, holds) = (Self { start: first.end, ..self }, AtomicBool::new(true));
        rest.in_order(&|chunk| {
            if holds.load(Relaxed) && !test(rest.range(chunk)) {
                holds.store(false, Relaxed);
            }
        });
        holds.into_inner()
    }
}
