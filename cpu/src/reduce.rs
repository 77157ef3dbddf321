//! All items into one.

use std::ops::Range;
use std::sync::OnceLock;

use upsweep_spec::Item;
use upsweep_spec::source::Reader;

use crate::checked::{Input, Join};
use crate::chunks::Chunks;
use crate::tree::{SERIAL, Tree, has_floats};

/// The most chunks whose totals are held at once, however long a lazy input is.
const WAVE: usize = 1024;

/// How many items with floats make a leaf of the tree, which is a serial sum of groups of eight.
const LEAF: usize = 8 * SERIAL;

pub(crate) fn run<R: Reader>(
    input: Input<R>,
    init: R::Output,
    join: impl Join<R::Output>,
) -> R::Output {
    let chunks = Chunks::of::<R::Output>(input.len());
    combine(chunks, init, &move |range| total(input, range, join), &join)
}

/// Joins `init` and the total of each chunk, in order. There is at least one chunk.
pub(crate) fn combine<T: Item>(
    chunks: Chunks,
    init: T,
    total: &(dyn Fn(Range<usize>) -> T + Sync),
    join: &dyn Fn(T, T) -> T,
) -> T {
    if chunks.are_few() {
        return chunks.iter().map(total).fold(init, join);
    }
    let mut tree = Tree::default();
    for first in (0..chunks.count()).step_by(WAVE) {
        let totals = vec![OnceLock::new(); WAVE.min(chunks.count() - first)];
        Chunks::new(0..totals.len(), 1).for_each(&|slots| {
            for slot in slots {
                totals[slot].get_or_init(|| total(chunks.range(first + slot)));
            }
        });
        for total in totals {
            tree.push(total.into_inner().expect("each chunk has been summed"), join);
        }
    }
    tree.total().map_or(init, |all| join(init, all))
}

/// The items of `range`, which is not empty, combined.
#[inline(always)]
pub(crate) fn total<R: Reader>(
    input: Input<R>,
    range: Range<usize>,
    join: impl Join<R::Output>,
) -> R::Output {
    if const { !has_floats::<R::Output>() } {
        // The compiler regroups integers by itself.
        input.items(range.start + 1..range.end).fold(input.get(range.start), join)
    } else if range.len() <= LEAF {
        leaf_total(input, range, join)
    } else {
        tree_total(input, range, join)
    }
}

#[inline(never)]
fn tree_total<R: Reader>(
    input: Input<R>,
    range: Range<usize>,
    join: impl Join<R::Output>,
) -> R::Output {
    let mut tree = Tree::default();
    for leaf in Chunks::new(range, LEAF).iter() {
        tree.push(leaf_total(input, leaf, join), join);
    }
    tree.total().expect("the range is not empty")
}

/// Each group of eight is summed on its own, so that few additions wait for the one before.
#[inline(always)]
fn leaf_total<R: Reader>(
    input: Input<R>,
    Range { start, end }: Range<usize>,
    join: impl Join<R::Output>,
) -> R::Output {
    let count = (end - start) / 8;
    let eights = input.arrays(start, count).map(|[a, b, c, d, e, f, g, h]| {
        join(join(join(a, b), join(c, d)), join(join(e, f), join(g, h)))
    });
    let (total, next) = match eights.reduce(join) {
        Some(total) => (total, start + 8 * count),
        None => (input.get(start), start + 1),
    };
    input.items(next..end).fold(total, join)
}
