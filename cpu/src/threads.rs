//! Handing work to threads. This is the only file that knows rayon, and no call of it is generic.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, OnceLock, PoisonError};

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

/// As [`in_order`], for tasks that can fail. All are run, and one of their errors is returned.
pub(crate) fn try_in_order(
    tasks: usize,
    work: &(dyn Fn(usize) -> Result<()> + Sync),
) -> Result<()> {
    let error = OnceLock::new();
    in_order(tasks, &|task| work(task).unwrap_or_else(|failure| _ = error.set(failure)));
    error.into_inner().map_or(Ok(()), Err)
}

/// Some tasks: their number, and the work that is called with the index of each.
pub(crate) type Phase<'a> = (usize, &'a (dyn Fn(usize) -> Result<()> + Sync));

/// Runs the tasks of `first` and then, once all of those have ended, the tasks of `second`. Threads
/// stay awake in between, which two calls of [`try_in_order`] would not ensure. The tasks of
/// `first` must start no parallel work.
pub(crate) fn in_two_phases(first: Phase, second: Phase) -> Result<()> {
    /// Counts a task as ended even if it panics, so that no thread is left waiting.
    struct Running<'a>(&'a AtomicUsize);

    impl Drop for Running<'_> {
        fn drop(&mut self) {
            self.0.fetch_add(1, Release);
        }
    }

    let ended = AtomicUsize::new(0);
    try_in_order(first.0 + second.0, &|task| {
        if task < first.0 {
            let _running = Running(&ended);
            first.1(task)
        } else {
            wait_until(|| ended.load(Acquire) == first.0);
            second.1(task - first.0)
        }
    })
}

/// Waits, without sleeping, for something that a running task is about to do.
pub(crate) fn wait_until(is_done: impl Fn() -> bool) {
    let mut spins = 0..200;
    while !is_done() {
        // A long wait may mean that the other thread was descheduled, so yield the core to it.
        if spins.next().is_some() { std::hint::spin_loop() } else { std::thread::yield_now() }
    }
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
