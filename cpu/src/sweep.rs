//! Carrying a running state across chunks, which reductions, scans and selections share.
//!
//! Threads first find the state of each chunk on its own. Those are joined from left to right, and
//! then each chunk is walked again from the state before it. That happens a wave of chunks at a
//! time, so the scratch is small and the second walk finds its input in the cache. The size of a
//! wave changes no grouping.

use std::ops::Range;

use upsweep_spec::Result;

use crate::chunks::{Chunks, in_parallel, threads};
use crate::scratch::Scratch;

/// Which walk over a chunk this is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    /// It starts from no state, and writes nothing.
    Summarise,
    /// It starts from the state of all that comes before, and writes the chunk's results.
    Emit,
}

/// Takes a state through some items, at least one, and returns the state after them.
type Walk<'a, S> = &'a (dyn Fn(Range<usize>, Option<S>, Pass) -> S + Sync);

/// The state of two stretches in a row, from the state of each.
type Join<'a, S> = &'a dyn Fn(S, S) -> S;

/// Walks each chunk from the state before it, and returns the state after the last.
pub(crate) fn sweep<S: Copy + Send + Sync>(
    chunks: Chunks,
    start: Option<S>,
    walk: Walk<S>,
    join: Join<S>,
) -> Result<S> {
    carry(chunks, start, walk, join, &|range, before| {
        walk(range, before, Pass::Emit);
    })
}

/// Like [`sweep`], for when only the state after the last chunk matters.
pub(crate) fn total<S: Copy + Send + Sync>(
    chunks: Chunks,
    start: Option<S>,
    walk: Walk<S>,
    join: Join<S>,
) -> Result<S> {
    carry(chunks, start, walk, join, &|_, _| {})
}

fn carry<S: Copy + Send + Sync>(
    chunks: Chunks,
    start: Option<S>,
    walk: Walk<S>,
    join: Join<S>,
    emit: &(dyn Fn(Range<usize>, Option<S>) + Sync),
) -> Result<S> {
    const CHUNKS_PER_THREAD: usize = 4;

    // Nothing follows the last chunk, so it needs no summary, and a small input is a plain loop.
    let last = chunks.count() - 1;
    let mut state = start;
    if last > 0 {
        let wave = last.min(CHUNKS_PER_THREAD * threads());
        let states = Scratch::<Option<S>>::new(wave)?;
        for first in (0..last).step_by(wave) {
            let slots = 0..wave.min(last - first);
            let range = |slot| chunks.range(first + slot);
            // SAFETY: each task sets a slot of its own, and the steps after it only run in turn.
            unsafe {
                in_parallel(slots.clone(), &|slot| {
                    states.set(slot, &Some(walk(range(slot), None, Pass::Summarise)));
                });
                for slot in slots.clone() {
                    let own = *states.get(slot);
                    states.set(slot, &state);
                    state = state.into_iter().chain(own).reduce(join);
                }
                in_parallel(slots, &|slot| emit(range(slot), *states.get(slot)));
            }
        }
    }
    Ok(walk(chunks.range(last), state, Pass::Emit))
}
