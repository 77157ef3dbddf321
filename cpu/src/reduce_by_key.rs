//! Reduction of each run of equal keys, as a chained scan over the chunks.
//!
//! A head flag marks the first item of each run. The scanned state is the number of heads so far
//! and the total of the run that is still open. Each head writes its own key and the total of the
//! run before it, and the last run's total is written at the end.

use std::mem::{MaybeUninit, replace};
use std::ops::Range;

use upsweep_spec::Item;
use upsweep_spec::port::{Reader, Writer};

use crate::chained_scan::compact;
use crate::checked::{BinaryOp, Input, KeyEq, Output};
use crate::chunks::Chunks;
use crate::flag_mask::BATCH;
use crate::reduce::total;
use crate::tree::{MAX_SERIAL, Operand, Tree, has_floats};

/// The scan's state: the aggregate of a range of the input.
#[derive(Clone, Copy)]
struct Runs<V> {
    /// The number of heads in the range.
    heads: usize,
    /// The total of the values from the last head on, or of all the values if there is no head.
    open: V,
}

impl<V: Item> Operand for Runs<V> {
    const HAS_FLOATS: bool = has_floats::<V>();
}

/// Returns how many runs there are, whether or not the outputs have room for them.
pub(crate) fn run<K: Reader, V: Reader>(
    keys: Input<K>,
    values: Input<V>,
    same: impl KeyEq<K::Output>,
    op: impl BinaryOp<V::Output>,
    (mut key_output, mut value_output): (
        Output<impl Writer<K::Output>>,
        Output<impl Writer<V::Output>>,
    ),
) -> usize {
    let combine_runs = move |left: Runs<V::Output>, right: Runs<V::Output>| Runs {
        heads: left.heads + right.heads,
        open: if right.heads > 0 { right.open } else { op(left.open, right.open) },
    };
    let aggregate = move |range: Range<usize>| {
        let (heads, mut last) = (count_heads(keys, range.clone(), same), range.start);
        if heads > 0 {
            last = range.end - 1;
            while last > range.start && same(&keys.get(last - 1), &keys.get(last)) {
                last -= 1;
            }
        }
        Runs { heads, open: total(values, last..range.end, op) }
    };

    key_output.push(&keys.get(0));
    let mut all = Runs { heads: 1, open: values.get(0) };
    if keys.len() > 1 {
        let emit = |range, before: Runs<V::Output>, end: Option<usize>| {
            let (first, end) = (before.heads, end.unwrap_or(usize::MAX));
            // SAFETY: `compact` gives each chunk the runs `first..end`, and no two chunks the same.
            // A chunk writes the keys of those runs, and the total of the run before each.
            let outputs =
                unsafe { (key_output.part(first..end), value_output.part(first - 1..end - 1)) };
            emit(keys, values, same, op, range, before.open, outputs)
        };
        // The chunks start at item 1, so that every item has a predecessor to be compared with.
        let size = Chunks::of::<(K::Output, V::Output)>(0).size;
        let chunks = Chunks::new(1..keys.len(), size).for_chained_scan::<V::Output>();
        all = compact(chunks, all, |runs| runs.heads, &aggregate, &combine_runs, &emit);
    }
    value_output.split_off_front(all.heads - 1);
    value_output.push(&all.open);
    all.heads
}

/// Counts the heads in `range`, which is at most a chunk and does not include item 0.
#[inline(always)]
fn count_heads<K: Reader>(
    keys: Input<K>,
    range: Range<usize>,
    same: impl KeyEq<K::Output>,
) -> usize {
    assert!(range.start > 0 && range.end <= keys.len());
    // A SIMD register holds more counters if they are narrow.
    let mut count = 0u32;
    for index in range {
        // SAFETY: both indices are in range.
        count +=
            u32::from(unsafe { !same(&keys.get_unchecked(index - 1), &keys.get_unchecked(index)) });
    }
    count as usize
}

/// For each run that starts in `range`, writes its key and the total of the run before it. `open`
/// is the total so far of the run that reaches into the range.
#[inline(always)]
fn emit<K: Reader, V: Reader>(
    keys: Input<K>,
    values: Input<V>,
    same: impl KeyEq<K::Output>,
    op: impl BinaryOp<V::Output>,
    range: Range<usize>,
    mut open: V::Output,
    (mut key_output, mut value_output): (
        Output<impl Writer<K::Output>>,
        Output<impl Writer<V::Output>>,
    ),
) -> Runs<V::Output> {
    // With floats, a run is summed serially only in its first and last batch. The batches in
    // between become the leaves of a summation tree.
    let batch_len = if const { has_floats::<V::Output>() } { MAX_SERIAL } else { BATCH };
    let mut tree = Tree::default();
    // Each batch takes the loop that is fastest for its number of heads, which is predicted to
    // equal that of the previous batch.
    let mut predicted = 1;
    for batch in Chunks::new(range, batch_len).iter() {
        let (earlier, open_before) = (key_output.position(), open);
        let whole = batch.start..batch.start + batch_len;
        let is_uniform = predicted % batch_len == 0
            && batch == whole
            && count_heads(keys, whole.clone(), same) == predicted;
        if is_uniform && predicted == 0 {
            if const { !has_floats::<V::Output>() } {
                open = op(open, total(values, whole, op));
            }
        } else if is_uniform {
            // Every item is a head, so the keys and values are simply copied.
            key_output.extend(keys, whole.clone());
            value_output.push(&replace(&mut open, values.get(whole.end - 1)));
            value_output.extend(values, whole.start..whole.end - 1);
        } else if (2..batch_len - 4).contains(&predicted) {
            // At this density a branch on the head flag is often mispredicted. It is cheaper to
            // store the running total before every item, and to keep the entry only at a head.
            let (mut ends, mut count) = ([const { MaybeUninit::uninit() }; BATCH], 0);
            let (keys, values) = (keys.up_to(batch.end), values.up_to(batch.end));
            let mut last = keys.get(batch.start - 1);
            for i in batch.clone() {
                // SAFETY: `count` is at most the number of earlier items in the batch.
                unsafe { ends.get_unchecked_mut(count) }.write((open, i));
                let (key, value) = (keys.get(i), values.get(i));
                let is_head = !same(&replace(&mut last, key), &key);
                count += usize::from(is_head);
                open = if is_head { value } else { op(open, value) };
            }
            for end in 0..count {
                // SAFETY: `count` moved past an entry only after that entry was written. The entries
                // hold indices of the batch, whose keys have just been read.
                unsafe {
                    let (total, i) = ends.get_unchecked(end).assume_init_ref();
                    key_output.push(&keys.get_unchecked(*i));
                    value_output.push(total);
                }
            }
        } else {
            let mut last = keys.get(batch.start - 1);
            let (keys, values) = (keys.up_to(batch.end), values.up_to(batch.end));
            for i in batch.clone() {
                let (key, value) = (keys.get(i), values.get(i));
                if same(&replace(&mut last, key), &key) {
                    open = op(open, value);
                } else {
                    key_output.push(&key);
                    value_output.push(&replace(&mut open, value));
                }
            }
        }
        predicted = key_output.position() - earlier;
        if const { !has_floats::<V::Output>() } {
            continue;
        }
        if predicted > 0 {
            tree.clear();
        } else {
            // The batch is in the middle of a run, so the serial sum computed above is discarded in
            // favour of the tree.
            if tree.total().is_none() {
                tree.push(open_before, op);
            }
            open = tree.push(total(values, batch, op), op);
        }
    }
    Runs { heads: key_output.position(), open }
}
