//! A parallel merge by merge path (Odeh, Green, Mwassi, Shmueli and Birk, "Merge Path - Parallel
//! Merging Made Simple"). A binary search finds how many items of each input make up one piece of
//! the output, and threads then merge the pieces independently.
//!
//! Each search covers only the items that earlier pieces left. The pieces therefore hold each item
//! exactly once, even if the inputs are not sorted or the comparator is invalid.

use std::hint::select_unpredictable as pick;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use upsweep_spec::port::{Reader, Writer};
use upsweep_spec::{Item, Order};

use crate::checked::{Input, KeyOrder, Output};
use crate::chunks::Chunks;

/// Pairs up to this size are merged without branches, by loading both candidates and selecting one.
const NARROW_BYTES: usize = 32;

/// The searches run one at a time under a lock, so the number of pieces is capped.
const MAX_PIECES: usize = 512;

pub(crate) fn run<K: Item, V: Item>(
    keys: (Input<impl Reader<Output = K>>, Input<impl Reader<Output = K>>),
    values: (Input<impl Reader<Output = V>>, Input<impl Reader<Output = V>>),
    order: KeyOrder<impl Order<K>>,
    output: Output<impl Writer<(K, V)>>,
) {
    let lens = (keys.0.len(), keys.1.len());
    let second_is_less = |b, a| order.less(&keys.1.get(b), &keys.0.get(a));
    for_each_piece(
        Chunks::of::<(K, V)>(lens.0 + lens.1),
        lens,
        &second_is_less,
        &|first, second| {
            // SAFETY: each piece starts where the one before it ends, in both inputs.
            let mut output =
                unsafe { output.part(first.start + second.start..first.end + second.end) };
            let keys = (keys.0.up_to(first.end), keys.1.up_to(second.end));
            let values = (values.0.up_to(first.end), values.1.up_to(second.end));
            let (mut a, mut b) = (first.start, second.start);
            if const { size_of::<(K, V)>() > NARROW_BYTES } {
                while a < first.end && b < second.end {
                    if order.less(&keys.1.get(b), &keys.0.get(a)) {
                        output.push(&(keys.1.get(b), values.1.get(b)));
                        b += 1;
                    } else {
                        output.push(&(keys.0.get(a), values.0.get(a)));
                        a += 1;
                    }
                }
            } else {
                // Neither input can run out in fewer steps than the shorter has items left.
                while let steps @ 1.. = (first.end - a).min(second.end - b) {
                    output.extend_with(steps, |_| {
                        // SAFETY: each step takes one item, so both indices are still below their ends.
                        let (from_first, from_second) = unsafe {
                            (
                                (keys.0.get_unchecked(a), values.0.get_unchecked(a)),
                                (keys.1.get_unchecked(b), values.1.get_unchecked(b)),
                            )
                        };
                        let second_is_less = order.less(&from_second.0, &from_first.0);
                        (a, b) =
                            (a + usize::from(!second_is_less), b + usize::from(second_is_less));
                        pick(second_is_less, from_second, from_first)
                    });
                }
            }
            for a in a..first.end {
                output.push(&(keys.0.get(a), values.0.get(a)));
            }
            for b in b..second.end {
                output.push(&(keys.1.get(b), values.1.get(b)));
            }
        },
    );
}

/// Cuts the merge of two inputs into pieces of at least a chunk, and calls `merge` in parallel with
/// the range of each input that a piece takes.
fn for_each_piece(
    chunks: Chunks,
    lens: (usize, usize),
    second_is_less: &(dyn Fn(usize, usize) -> bool + Sync),
    merge: &(dyn Fn(Range<usize>, Range<usize>) + Sync),
) {
    if chunks.is_small() {
        return merge(0..lens.0, 0..lens.1);
    }
    let len = lens.0 + lens.1;
    let size = chunks.size.max(len.div_ceil(MAX_PIECES));
    let rest = Mutex::new((0..lens.0, 0..lens.1));
    let next_piece = || {
        let (first, second) = &mut *rest.lock().unwrap_or_else(PoisonError::into_inner);
        let count = size.min(first.len() + second.len());
        let taken = merge_path(count, first.clone(), second.clone(), second_is_less);
        let piece = (first.start..first.start + taken, second.start..second.start + count - taken);
        (first.start, second.start) = (piece.0.end, piece.1.end);
        piece
    };
    Chunks::new(0..len, size).in_order(&|_| {
        let (first, second) = next_piece();
        merge(first, second);
    });
}

/// The merge path search: returns how many of the first `count` merged items come from `first`.
///
/// `less` takes an index of `second` and then one of `first`. Whatever it returns, the result never
/// takes more items from an input than that input has.
pub(crate) fn merge_path(
    count: usize,
    first: Range<usize>,
    second: Range<usize>,
    less: &dyn Fn(usize, usize) -> bool,
) -> usize {
    let (mut low, mut high) = (count.saturating_sub(second.len()), count.min(first.len()));
    while low < high {
        let guess = low.midpoint(high);
        let too_many = less(second.start + count - 1 - guess, first.start + guess);
        (low, high) = pick(too_many, (low, guess), (guess + 1, high));
    }
    low
}
