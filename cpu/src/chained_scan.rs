//! A chained scan, which carries a running state across chunks for scans and compactions (Yan, Long
//! and Zhang, "StreamScan: Fast Scan Algorithms for GPUs without Global Barrier Synchronization").
//!
//! A thread computes its chunk's aggregate, waits for the prefix of the earlier chunks, publishes
//! the next prefix, and only then writes its chunk's results. The input is thus read from memory
//! once, since the second pass finds the chunk in the core's cache. The aggregates are combined in
//! chunk order as the leaves of a summation tree, so floats round little, and alike for any number
//! of threads.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::chunks::Chunks;
use crate::scratch::RawBuffer;
use crate::ticket_lock::TicketLock;
use crate::tree::{Operand, Tree};

/// Computes the aggregate of a chunk.
type Aggregate<'a, S> = &'a (dyn Fn(Range<usize>) -> S + Sync);

/// Combines the states of two adjacent ranges.
type Combine<'a, S> = &'a (dyn Fn(S, S) -> S + Sync);

/// Writes a chunk's results and returns its inclusive prefix. It is given the chunk's exclusive
/// prefix, and that of the next chunk if there is one.
type Emit<'a, S> = &'a (dyn Fn(Range<usize>, Option<S>, Option<S>) -> S + Sync);

/// Emits each chunk, and returns the state after the last. There must be at least one chunk.
pub(crate) fn chained_scan<S: Operand>(
    chunks: Chunks,
    start: Option<S>,
    aggregate: Aggregate<S>,
    combine: Combine<S>,
    emit: Emit<S>,
) -> S {
    let last = chunks.count() - 1;
    if last == 0 {
        return emit(chunks.range(0), start, None);
    }
    let mut tree = Tree::default();
    if let Some(start) = start {
        tree.push(start, combine);
    }
    let (lock, mut end) = (TicketLock::default(), MaybeUninit::uninit());
    let shared = (RawBuffer::one(&mut tree), RawBuffer::one(&mut end));
    chunks.in_order(&|chunk| {
        // SAFETY: each chunk has a number of its own.
        let (ticket, range) = (unsafe { lock.ticket(chunk) }, chunks.range(chunk));
        // Nothing follows the last chunk, so it needs no aggregate.
        let local = if chunk < last { Some(aggregate(range.clone())) } else { None };
        let (mut before, mut after) = (None, None);
        ticket.run(&mut || {
            // SAFETY: the tree is used only under the lock.
            let tree = unsafe { shared.0.first() };
            before = tree.total();
            if let Some(local) = local {
                after = Some(tree.push(local, combine));
            }
        });
        let state = emit(range, before, after);
        if chunk == last {
            // SAFETY: no other chunk uses this slot.
            unsafe { shared.1.first() }.write(state);
        }
    });
    // SAFETY: every chunk has been emitted, and the last has left its state.
    unsafe { end.assume_init() }
}

/// A [`chained_scan`] for stream compaction, in which `count` of a state is the place of the next
/// result. `emit` gets its chunk's exclusive prefix and the place at which the next chunk starts.
/// It must not write that place or any later one.
///
/// If a chunk yields more or fewer results than it counted, which takes an impure function, one
/// thread emits the whole input again. No place is then left uninitialised.
pub(crate) fn compact<S: Operand>(
    chunks: Chunks,
    start: S,
    count: fn(S) -> usize,
    aggregate: Aggregate<S>,
    combine: Combine<S>,
    emit: &(dyn Fn(Range<usize>, S, Option<usize>) -> S + Sync),
) -> S {
    if chunks.count() > 1 {
        let agree = AtomicBool::new(true);
        let all = chained_scan(chunks, Some(start), aggregate, combine, &|range, before, after| {
            let end = after.map(count);
            let found = emit(range, before.unwrap_or(start), end);
            if end.is_some() && end != Some(count(found)) {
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
