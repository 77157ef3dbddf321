//! The division of an input into chunks, which are the CPU's tiles, and of chunks among threads.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use upsweep_spec::Item;

use crate::threads;
use crate::tree::has_floats;

/// An input of up to this many chunks stays on the calling thread, which can stream through them in
/// about the time that it takes to wake another thread.
const MAX_SEQUENTIAL_CHUNKS: usize = 4;

/// Work on a range of indices. As a `dyn Fn`, each would have two more functions compiled.
pub(crate) trait Work: Sync {
    fn on(&self, range: Range<usize>);
}

impl<F: Fn(Range<usize>) + Sync> Work for F {
    fn on(&self, range: Range<usize>) {
        self(range);
    }
}

/// The indices `start..end`, in chunks of `size` and a last one that may be shorter.
#[derive(Clone, Copy)]
pub(crate) struct Chunks {
    start: usize,
    end: usize,
    pub(crate) size: usize,
}

impl Chunks {
    /// Divides `len` items into chunks that fit a core's cache. The chunk size depends only on the
    /// type, so float sums are grouped alike for any number of threads.
    pub(crate) const fn of<T>(len: usize) -> Self {
        const fn size_for(item_bytes: usize) -> usize {
            const BYTES: usize = 256 << 10;
            BYTES.div_ceil(if item_bytes < 4 { 4 } else { item_bytes.next_power_of_two() })
        }
        Self { start: 0, end: len, size: const { size_for(size_of::<T>()) } }
    }

    pub(crate) const fn new(range: Range<usize>, size: usize) -> Self {
        Self { start: range.start, end: range.end, size }
    }

    /// Adapts the chunks for a chained scan over values of type `T`. If only one thread would run,
    /// the whole input becomes one chunk, which saves the pass that computes each chunk's
    /// aggregate. Floats keep their chunks, because their grouping must not depend on the number of
    /// threads.
    #[inline]
    pub(crate) fn for_chained_scan<T: Item>(self) -> Self {
        if const { has_floats::<T>() } || !(self.is_small() || threads::count() == 1) {
            return self;
        }
        Self { size: self.end - self.start, ..self }
    }

    /// Divides `count` segments, which together cover these indices, into about as many chunks.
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

    /// Whether the input is too small to be worth waking other threads.
    #[inline]
    pub(crate) fn is_small(self) -> bool {
        self.end - self.start <= MAX_SEQUENTIAL_CHUNKS * self.size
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
        if self.is_small() {
            (0..self.count()).for_each(work);
        } else {
            threads::in_order(self.count(), work);
        }
    }

    /// Calls `work` in parallel with ranges of whole chunks. The ranges cover each index once.
    #[inline]
    pub(crate) fn for_each(self, work: &dyn Work) {
        if self.is_small() { work.on(self.all_indices()) } else { self.for_each_parallel(work) }
    }

    fn for_each_parallel(self, work: &dyn Work) {
        let coarsened = self.coarsened();
        threads::in_order(coarsened.count(), &|task| work.on(coarsened.range(task)));
    }

    /// Joins chunks into longer ranges. A thread may be the first to touch a page of the output,
    /// and longer ranges keep threads from faulting on the same pages.
    fn coarsened(self) -> Self {
        Self { size: self.size * (self.count() / (8 * threads::count())).clamp(1, 32), ..self }
    }

    /// As [`for_each`](Self::for_each), for `items` in chunks of `size`. `work` gets each range
    /// with the index of its first item.
    pub(crate) fn for_each_mut<T: Send>(
        items: &mut [T],
        size: usize,
        work: &(dyn Fn(usize, &mut [T]) + Sync),
    ) {
        let chunks = Self::new(0..items.len(), size);
        if chunks.is_small() {
            return work(0, items);
        }
        threads::for_each_mut(items, chunks.coarsened().size, work);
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
