//! How an input is cut up for threads. This is the only file that knows rayon.

use std::ops::Range;

use rayon::prelude::*;

/// The indices `0..len`, in chunks of `size` and a last one that may be shorter.
#[derive(Clone, Copy)]
pub(crate) struct Chunks {
    pub(crate) len: usize,
    pub(crate) size: usize,
}

impl Chunks {
    /// Chunks of `T` that outweigh the cost of waking a thread and still fit its cache. Their size
    /// depends on the type alone, and that is what fixes the grouping of float sums.
    pub(crate) const fn of<T>(len: usize) -> Self {
        const BYTES: usize = 256 << 10;
        let item = if size_of::<T>() < 4 { 4 } else { size_of::<T>().next_power_of_two() };
        Self { len, size: BYTES.div_ceil(item) }
    }

    /// The same indices in at most `per_thread` chunks for each thread. Only work whose result does
    /// not depend on the cuts may use it.
    pub(crate) fn at_most(self, per_thread: usize) -> Self {
        if self.count() <= 1 {
            return self;
        }
        Self { size: self.size.max(self.len.div_ceil(per_thread * threads())), ..self }
    }

    pub(crate) fn count(self) -> usize {
        self.len.div_ceil(self.size)
    }

    pub(crate) fn range(self, chunk: usize) -> Range<usize> {
        chunk * self.size..self.len.min((chunk + 1) * self.size)
    }

    /// Calls `work` once with the indices of each chunk.
    pub(crate) fn for_each(self, work: &(dyn Fn(Range<usize>) + Sync)) {
        in_parallel(0..self.count(), &|chunk| work(self.range(chunk)));
    }
}

/// Calls `work` once with each of `tasks`. A lone task stays on the calling thread.
pub(crate) fn in_parallel(tasks: Range<usize>, work: &(dyn Fn(usize) + Sync)) {
    if tasks.len() <= 1 { tasks.for_each(work) } else { tasks.into_par_iter().for_each(work) }
}

/// How many threads `in_parallel` has. Asking starts the pool.
pub(crate) fn threads() -> usize {
    rayon::current_num_threads()
}
