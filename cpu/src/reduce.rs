//! Reduction. Threads reduce chunks, and the totals of the chunks are then combined in order.
//! Floats use pairwise summation at both levels.

use std::ops::Range;

use upsweep_spec::Item;
use upsweep_spec::port::Reader;

use crate::checked::{BinaryOp, Input};
use crate::chunks::Chunks;
use crate::scratch::RawBuffer;
use crate::tree::{MAX_SERIAL, Tree, has_floats};

/// The most chunk totals that are stored at once. It bounds the scratch memory, since a lazy input
/// can be far longer than memory.
const MAX_PENDING_CHUNKS: usize = 1024;

/// The number of float items in a leaf of the summation tree. A leaf is a serial sum of groups of
/// eight.
const LEAF: usize = 8 * MAX_SERIAL;

pub(crate) fn run<R: Reader>(
    input: Input<R>,
    init: R::Output,
    op: impl BinaryOp<R::Output>,
) -> R::Output {
    let chunks = Chunks::of::<R::Output>(input.len());
    combine(chunks, init, &move |range| total(input, range, op), &op)
}

/// Combines `init` and the total of each chunk, in order. There must be at least one chunk.
pub(crate) fn combine<T: Item>(
    chunks: Chunks,
    init: T,
    total: &(dyn Fn(Range<usize>) -> T + Sync),
    op: &dyn Fn(T, T) -> T,
) -> T {
    if chunks.is_small() {
        let mut all = init;
        for range in chunks.iter() {
            all = op(all, total(range));
        }
        return all;
    }
    let mut room = Box::new_uninit_slice(MAX_PENDING_CHUNKS.min(chunks.count()));
    let totals = RawBuffer::uninit(&mut room);
    let (mut tree, mut all) = (Tree::default(), T::zeroed());
    for pending in Chunks::new(0..chunks.count(), MAX_PENDING_CHUNKS).iter() {
        Chunks::new(0..pending.len(), 1).for_each(&|slots: Range<usize>| {
            for slot in slots {
                // SAFETY: each pending chunk has a slot of its own.
                unsafe { totals.set(slot, &total(chunks.range(pending.start + slot))) };
            }
        });
        for slot in 0..pending.len() {
            // SAFETY: every task has ended, so each of these slots is set.
            all = tree.push(*unsafe { totals.get(slot) }, op);
        }
    }
    op(init, all)
}

/// Reduces the items of `range`, which must not be empty.
#[inline(always)]
pub(crate) fn total<R: Reader>(
    input: Input<R>,
    range: Range<usize>,
    op: impl BinaryOp<R::Output>,
) -> R::Output {
    if const { !has_floats::<R::Output>() } {
        // A plain loop is enough, because the compiler reassociates and vectorises integer
        // operators.
        let mut total = input.get(range.start);
        for item in input.items(range.start + 1..range.end) {
            total = op(total, item);
        }
        total
    } else if range.len() <= LEAF {
        leaf_total(input, range, op)
    } else {
        tree_total(input, range, op)
    }
}

#[inline(never)]
fn tree_total<R: Reader>(
    input: Input<R>,
    range: Range<usize>,
    op: impl BinaryOp<R::Output>,
) -> R::Output {
    let mut tree = Tree::default();
    for leaf in Chunks::new(range, LEAF).iter() {
        tree.push(leaf_total(input, leaf, op), op);
    }
    tree.total().expect("the range is not empty")
}

/// Reduces one leaf. Each group of eight is summed on its own, which shortens the chain of
/// dependent additions.
#[inline(always)]
fn leaf_total<R: Reader>(
    input: Input<R>,
    Range { start, end }: Range<usize>,
    op: impl BinaryOp<R::Output>,
) -> R::Output {
    let (input, count) = (input.up_to(end), (end - start) / 8);
    let mut total = input.get(start);
    for group in 0..count {
        // SAFETY: the group ends by `end`.
        let at = |offset| unsafe { input.get_unchecked(start + 8 * group + offset) };
        let eight =
            op(op(op(at(0), at(1)), op(at(2), at(3))), op(op(at(4), at(5)), op(at(6), at(7))));
        total = if group == 0 { eight } else { op(total, eight) };
    }
    for item in input.items(start + (8 * count).max(1)..end) {
        total = op(total, item);
    }
    total
}
