//! Handing work to threads. This is the only file that knows rayon, and no call of it is generic.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use upsweep_spec::Result;

/// The number of threads in the current pool. Calling this starts the global pool.
pub(crate) fn count() -> usize {
    rayon::current_num_threads()
}

/// Calls `work` with each of `0..tasks`. The calling thread starts at once, and others join in as
/// they wake. Tasks start in order, so a task may safely wait for an earlier one, provided that the
/// tasks start no parallel work themselves.
pub(crate) fn in_order(tasks: usize, work: &(dyn Fn(usize) + Sync)) {
    if tasks <= 1 {
        return (0..tasks).for_each(work);
    }
    let next = AtomicUsize::new(0);
    let tickets = || std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
    let serve = || tickets().take_while(|&task| task < tasks).for_each(work);
    rayon::in_place_scope(|scope| {
        for _ in 1..tasks.min(count()) {
            scope.spawn(|_| serve());
        }
        serve();
    });
}

/// Calls `work` with each chunk of `size` items, and with the index of its first item.
pub(crate) fn for_each_mut<T: Send>(
    items: &mut [T],
    size: usize,
    work: &(dyn Fn(usize, &mut [T]) + Sync),
) {
    let tasks = items.len().div_ceil(size);
    let chunks = Mutex::new(items.chunks_mut(size).enumerate());
    in_order(tasks, &|_| {
        let (number, chunk) = take(&chunks);
        work(number * size, chunk);
    });
}

/// Takes the next item of an iterator that has one item for each task.
pub(crate) fn take<T>(parts: &Mutex<impl Iterator<Item = T>>) -> T {
    let mut parts = parts.lock().unwrap_or_else(PoisonError::into_inner);
    parts.next().expect("there is a part for each task")
}

/// Calls `work` with each of `0..tasks`, even after one fails. It suits tasks of uneven size that
/// use threads themselves.
pub(crate) fn fork(tasks: usize, work: &(dyn Fn(usize) -> Result<()> + Sync)) -> Result<()> {
    (0..tasks).into_par_iter().with_max_len(1).map(work).reduce(|| Ok(()), Result::and)
}
