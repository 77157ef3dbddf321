//! The first key and the total of each run.

use std::mem::{MaybeUninit, replace};
use std::ops::Range;

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;

use crate::checked::{Input, Join, Output, Same};
use crate::chunks::Chunks;
use crate::marks::{self, BLOCK};
use crate::reduce::total;
use crate::sweep::compact;
use crate::tree::{SERIAL, Tree, has_floats};

/// What a stretch of the input comes to.
#[derive(Clone, Copy)]
struct Runs<V> {
    /// How many runs start in it.
    started: usize,
    /// Its values since the last such start, combined, or all of them if there is none.
    open: V,
}

/// Returns how many runs there are, whether or not the outputs have room for them.
pub(crate) fn run<K: Reader, V: Reader>(
    keys: Input<K>,
    values: Input<V>,
    same: impl Same<K::Output>,
    join: impl Join<V::Output>,
    (mut key_output, mut value_output): (
        Output<impl Writer<K::Output>>,
        Output<impl Writer<V::Output>>,
    ),
) -> usize {
    let join_runs = move |left: Runs<V::Output>, right: Runs<V::Output>| Runs {
        started: left.started + right.started,
        open: if right.started > 0 { right.open } else { join(left.open, right.open) },
    };
    let summarise = move |range: Range<usize>| {
        let started = marks::count(starts(keys, range.clone(), same));
        let mut flags = starts(keys, range.clone(), same);
        let last = if started > 0 { flags.rposition(|starts| starts) } else { None };
        Runs { started, open: total(values, range.start + last.unwrap_or(0)..range.end, join) }
    };

    key_output.push(&keys.get(0));
    let mut all = Runs { started: 1, open: values.get(0) };
    if keys.len() > 1 {
        let emit = |range, before: Runs<V::Output>, end: Option<usize>| {
            let (first, end) = (before.started, end.unwrap_or(usize::MAX));
            // SAFETY: `compact` gives each chunk the runs `first..end`, and no two chunks the same.
            // A chunk writes the keys of those runs, and the total of the run before each.
            let outputs =
                unsafe { (key_output.part(first..end), value_output.part(first - 1..end - 1)) };
            emit(keys, values, same, join, range, before.open, outputs)
        };
        // Chunks leave out item 0, so each of their items has one before it.
        let size = Chunks::of::<(K::Output, V::Output)>(0).size;
        let chunks = Chunks::new(1..keys.len(), size).for_sweep::<V::Output>();
        all = compact(chunks, all, |runs| runs.started, &summarise, &join_runs, &emit);
    }
    value_output.split_off_front(all.started - 1);
    value_output.push(&all.open);
    all.started
}

/// Whether each item of `range`, which leaves out item 0, starts a run.
#[inline(always)]
fn starts<K: Reader>(
    keys: Input<K>,
    range: Range<usize>,
    same: impl Same<K::Output>,
) -> impl ExactSizeIterator<Item = bool> + DoubleEndedIterator {
    let earlier = keys.items(range.start - 1..range.end - 1);
    earlier.zip(keys.items(range)).map(move |(earlier, later)| !same(&earlier, &later))
}

/// For each run that starts in `range`, writes its key and the total of the run before it. `open`
/// is the total so far of the run that reaches into the range.
#[inline(always)]
fn emit<K: Reader, V: Reader>(
    keys: Input<K>,
    values: Input<V>,
    same: impl Same<K::Output>,
    join: impl Join<V::Output>,
    range: Range<usize>,
    mut open: V::Output,
    (mut key_output, mut value_output): (
        Output<impl Writer<K::Output>>,
        Output<impl Writer<V::Output>>,
    ),
) -> Runs<V::Output> {
    // A run is summed serially only in the block where it starts and the one where it ends. With
    // floats, the blocks in between are the leaves of a tree.
    let needs_tree = const { has_floats::<V::Output>() };
    let block_len = if needs_tree { SERIAL } else { BLOCK };
    let mut tree = Tree::default();
    // How many runs started in the block before is a good guess for this one.
    let mut guess = 1;
    for block in Chunks::new(range, block_len).iter() {
        let (earlier, open_before) = (key_output.position(), open);
        let whole = block.start..block.start + block_len;
        let is_steady = guess % block_len == 0
            && block == whole
            && marks::count(starts(keys, whole.clone(), same)) == guess;
        if is_steady && guess == 0 {
            if !needs_tree {
                open = join(open, total(values, whole, join));
            }
        } else if is_steady {
            // Each item is a run, so they are copied.
            key_output.extend(keys.items(whole.clone()));
            value_output.push(&replace(&mut open, values.get(whole.end - 1)));
            value_output.extend(values.items(whole.start..whole.end - 1));
        } else if (2..block_len - 4).contains(&guess) {
            // With this many runs, noting the total before every item costs less than a branch on
            // where they end.
            let (mut ends, mut count) = ([const { MaybeUninit::uninit() }; BLOCK], 0);
            let (keys, values) = (keys.up_to(block.end), values.up_to(block.end));
            let mut last = keys.get(block.start - 1);
            for i in block.clone() {
                // SAFETY: `count` is at most the number of earlier items in the block.
                unsafe { ends.get_unchecked_mut(count) }.write((open, i));
                let (key, value) = (keys.get(i), values.get(i));
                let starts = !same(&replace(&mut last, key), &key);
                count += usize::from(starts);
                open = if starts { value } else { join(open, value) };
            }
            // SAFETY: `count` moved past an entry only after that entry was written.
            let ends = unsafe { ends[..count].assume_init_ref() };
            for (total, i) in ends {
                // SAFETY: the entries hold indices of the block, whose keys have just been read.
                key_output.push(&unsafe { keys.get_unchecked(*i) });
                value_output.push(total);
            }
        } else {
            let mut last = keys.get(block.start - 1);
            for (key, value) in keys.items(block.clone()).zip(values.items(block.clone())) {
                if same(&replace(&mut last, key), &key) {
                    open = join(open, value);
                } else {
                    key_output.push(&key);
                    value_output.push(&replace(&mut open, value));
                }
            }
        }
        guess = key_output.position() - earlier;
        if needs_tree && guess > 0 {
            tree.clear();
        } else if needs_tree {
            // The block is in the middle of a run, so any serial sum of it above is set aside.
            if tree.total().is_none() {
                tree.push(open_before, join);
            }
            open = tree.push(total(values, block, join), join);
        }
    }
    Runs { started: key_output.position(), open }
}
