//! Carrying a running state across chunks, which scans and selections share.
//!
//! A thread sums up its chunk, waits for the state before it, hands on the state after it, and only
//! then writes the chunk's results. So the input comes from memory once, the second walk finds it
//! in the core's own cache, and the grouping is the same for any number of threads.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Mutex, PoisonError};

use crate::chunks::Chunks;

/// The state of a chunk on its own.
type Summarise<'a, S> = &'a (dyn Fn(Range<usize>) -> S + Sync);

/// The state of two stretches in a row, from the state of each.
type Join<'a, S> = &'a (dyn Fn(S, S) -> S + Sync);

/// Writes a chunk's results, given the state before it, and returns the state after it.
type Emit<'a, S> = &'a (dyn Fn(Range<usize>, Option<S>) -> S + Sync);

/// Emits each chunk, of which there is at least one, and returns the state after the last.
pub(crate) fn sweep<S: Copy + Send + Sync>(
    chunks: Chunks,
    start: Option<S>,
    summarise: Summarise<S>,
    join: Join<S>,
    emit: Emit<S>,
) -> S {
    let last = chunks.count() - 1;
    if last == 0 {
        return emit(chunks.range(0), start);
    }
    let (state, turns) = (Mutex::new(start), AtomicUsize::new(0));
    chunks.in_order(&|chunk| {
        let turn = Turn { turns: &turns, number: chunk };
        // Nothing follows the last chunk, so it needs no summary.
        let own = (chunk < last).then(|| summarise(chunks.range(chunk)));
        turn.wait();
        let mut state = state.lock().unwrap_or_else(PoisonError::into_inner);
        let before = *state;
        let Some(own) = own else { return *state = Some(emit(chunks.range(chunk), before)) };
        *state = Some(before.map_or(own, |before| join(before, own)));
        drop((state, turn));
        emit(chunks.range(chunk), before);
    });
    state.into_inner().ok().flatten().expect("the last chunk leaves its state")
}

/// A place in a queue. It ends on drop, so that a panic leaves no thread waiting.
struct Turn<'a> {
    /// How many turns have ended.
    turns: &'a AtomicUsize,
    number: usize,
}

impl Turn<'_> {
    fn wait(&self) {
        let mut spins = 0..200;
        while self.turns.load(Acquire) != self.number {
            // A long wait means that the thread ahead has lost its core, and could use this one.
            if spins.next().is_some() { std::hint::spin_loop() } else { std::thread::yield_now() }
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.wait();
        self.turns.store(self.number + 1, Release);
    }
}
