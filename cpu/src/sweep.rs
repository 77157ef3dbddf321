//! Carrying a running state across chunks, which scans and selections share.
//!
//! A thread sums up its chunk, waits for the state before it, hands on the state after it, and only
//! then writes the chunk's results. So the input comes from memory once, the second walk finds it
//! in the core's own cache, and the grouping is the same for any number of threads. The states
//! of the chunks are the leaves of a tree, which keeps the rounding of floats small.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::chunks::Chunks;
use crate::tree::Tree;

/// The state of a chunk on its own.
type Summarise<'a, S> = &'a (dyn Fn(Range<usize>) -> S + Sync);

/// The state of two stretches in a row, from the state of each.
type Join<'a, S> = &'a (dyn Fn(S, S) -> S + Sync);

/// Writes a chunk's results and returns the state after it. It is given the state before it, and
/// the state that the next chunk, if there is one, starts from.
type Emit<'a, S> = &'a (dyn Fn(Range<usize>, Option<S>, Option<S>) -> S + Sync);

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
        return emit(chunks.range(0), start, None);
    }
    let mut tree = Tree::default();
    if let Some(start) = start {
        tree.push(start, join);
    }
    let (tree, turns, end) = (Mutex::new(tree), AtomicUsize::new(0), OnceLock::new());
    chunks.in_order(&|chunk| {
        let turn = Turn { turns: &turns, number: chunk };
        // Nothing follows the last chunk, so it needs no summary.
        let own = (chunk < last).then(|| summarise(chunks.range(chunk)));
        turn.wait();
        let mut tree = tree.lock().unwrap_or_else(PoisonError::into_inner);
        let before = tree.total();
        let after = own.map(|own| tree.push(own, join));
        drop((tree, turn));
        let state = emit(chunks.range(chunk), before, after);
        if chunk == last {
            end.get_or_init(|| state);
        }
    });
    end.into_inner().expect("the last chunk leaves its state")
}

/// A [`sweep`] in which `count` of the state is the place of the next result. `emit` gets the state
/// before its chunk, and the count at which the next chunk's places start, and must keep out of those.
///
/// Should a chunk ever have more or fewer results than it counted, one thread emits the whole input
/// afresh, so that no place is left uninitialised.
pub(crate) fn compact<S: Copy + Send + Sync>(
    chunks: Chunks,
    start: S,
    count: fn(S) -> usize,
    summarise: Summarise<S>,
    join: Join<S>,
    emit: &(dyn Fn(Range<usize>, S, Option<usize>) -> S + Sync),
) -> S {
    if chunks.count() > 1 {
        let agree = AtomicBool::new(true);
        let all = sweep(chunks, Some(start), summarise, join, &|range, before, after| {
            let end = after.map(count);
            let found = emit(range, before.unwrap_or(start), end);
            if end.is_some_and(|end| end != count(found)) {
                agree.store(false, Relaxed);
            }
            found
        });
        if agree.into_inner() {
            return all;
        }
    }
    emit(chunks.all_indices(), start, None)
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
