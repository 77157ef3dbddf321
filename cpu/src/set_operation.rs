//! The set operations. The merge path cuts the two inputs into pieces, and each cut moves back to
//! the start of its run of equal keys, so that no pair is parted. The pieces are then a chained
//! scan's chunks.

use std::hint::select_unpredictable as pick;
use std::ops::Range;

use upsweep_spec::port::{Reader, SetOperation, Writer};
use upsweep_spec::{Item, Order};

use crate::checked::{Input, KeyOrder, Output};
use crate::chunks::Chunks;
use crate::merge::merge_path;
use crate::select::select;

/// How many items of each input lie before a cut.
type Cut = (usize, usize);

/// Returns how many keys are kept, whether or not the output has room for them.
pub(crate) fn run<K: Item>(
    (first, second): (Input<impl Reader<Output = K>>, Input<impl Reader<Output = K>>),
    order: KeyOrder<impl Order<K>>,
    operation: SetOperation,
    output: Output<impl Writer<K>>,
) -> usize {
    let len = first.len() + second.len();
    let chunks = Chunks::of::<K>(len);

    // Each search covers only what the earlier pieces left, so the cuts rise on any input.
    let mut cuts: Vec<Cut> = vec![(0, 0)];
    for piece in chunks.iter().skip(1) {
        let (a, b) = cuts[cuts.len() - 1];
        let (count, less) = (piece.start - a - b, |j, i| order.less(&second.get(j), &first.get(i)));
        let taken = merge_path(count, a..first.len(), b..second.len(), &less);
        let (a_end, b_end) = (a + taken, b + count - taken);
        let second_is_next = a_end == first.len() || (b_end < second.len() && less(b_end, a_end));
        let next = if second_is_next { second.get(b_end) } else { first.get(a_end) };
        cuts.push((
            partition_point(a..a_end, &|i| order.less(&first.get(i), &next)),
            partition_point(b..b_end, &|j| order.less(&second.get(j), &next)),
        ));
    }
    cuts.push((first.len(), second.len()));

    let piece = |range: Range<usize>| {
        (cuts[range.start / chunks.size], cuts[range.end.div_ceil(chunks.size)])
    };
    let count = |range| {
        let mut count = 0;
        walk((first, second), piece(range), order, operation, |_| count += 1);
        count
    };
    let emit = |range, kept, end: Option<usize>| {
        // SAFETY: `select` gives each chunk the places `kept..end`, and no two chunks the same.
        let mut output = unsafe { output.part(kept..end.unwrap_or(usize::MAX)) };
        walk((first, second), piece(range), order, operation, |key| output.push(key));
        output.position()
    };
    select(chunks, &count, &emit)
}

/// Calls `keep` with each key between two cuts that the operation keeps.
#[inline(always)]
fn walk<K: Item>(
    (first, second): (Input<impl Reader<Output = K>>, Input<impl Reader<Output = K>>),
    ((mut a, mut b), (a_end, b_end)): (Cut, Cut),
    order: KeyOrder<impl Order<K>>,
    operation: SetOperation,
    mut keep: impl FnMut(&K),
) {
    let (keeps_first, keeps_second) = (operation.keeps_first(), operation.keeps_second());
    let keeps_paired = operation.keeps_paired();
    while a < a_end && b < b_end {
        let (a_key, b_key) = (first.get(a), second.get(b));
        let a_is_alone = order.less(&a_key, &b_key);
        let b_is_alone = !a_is_alone & order.less(&b_key, &a_key);
        if pick(a_is_alone, keeps_first, pick(b_is_alone, keeps_second, keeps_paired)) {
            keep(pick(b_is_alone, &b_key, &a_key));
        }
        (a, b) = (a + usize::from(!b_is_alone), b + usize::from(!a_is_alone));
    }
    if keeps_first {
        for key in first.items(a..a_end) {
            keep(&key);
        }
    }
    if keeps_second {
        for key in second.items(b..b_end) {
            keep(&key);
        }
    }
}

/// A binary search for the first index of `range` that fails `test`, or else its end.
fn partition_point(mut range: Range<usize>, test: &dyn Fn(usize) -> bool) -> usize {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        range = if test(middle) { middle + 1..range.end } else { range.start..middle };
    }
    range.start
}
