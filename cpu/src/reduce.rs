//! Reduction. Threads reduce chunks, and the totals of the chunks are then combined in order.
//! Floats use pairwise summation at both levels.

use std::ops::Range;
use std::sync::OnceLock;

use upsweep_spec::Item;
use upsweep_spec::port::Reader;

use crate::checked::{BinaryOp, Input};
use crate::chunks::Chunks;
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
        return chunks.iter().map(total).fold(init, op);
    }
    let mut tree = Tree::default();
    for first in (0..chunks.count()).step_by(MAX_PENDING_CHUNKS) {
        let totals = vec![OnceLock::new(); MAX_PENDING_CHUNKS.min(chunks.count() - first)];
        Chunks::new(0..totals.len(), 1).for_each(&|pending| {
            for chunk in pending {
                totals[chunk].get_or_init(|| total(chunks.range(first + chunk)));
            }
        });
        for total in totals {
            tree.push(total.into_inner().expect("each chunk has been summed"), op);
        }
    }
    tree.total().map_or(init, |all| op(init, all))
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
        input.items(range.start + 1..range.end).fold(input.get(range.start), op)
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
    let count = (end - start) / 8;
    let eights = input
        .arrays(start, count)
        .map(|[a, b, c, d, e, f, g, h]| op(op(op(a, b), op(c, d)), op(op(e, f), op(g, h))));
    let (total, next) = match eights.reduce(op) {
        Some(total) => (total, start + 8 * count),
        None => (input.get(start), start + 1),
    };
    input.items(next..end).fold(total, op)
}
