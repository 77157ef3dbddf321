//! The first key and the total of each run.

use std::mem::MaybeUninit;
use std::ops::Range;

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::{Equality, Operator, Result};

use crate::chunks::Chunks;
use crate::marks::{self, BLOCK, blocks};
use crate::reduce::total;
use crate::sweep::compact;
use crate::watching;

/// With this many runs in a block, noting the total before every item costs less than a branch on
/// where they end.
const UNPREDICTABLE: Range<usize> = 2..BLOCK - 4;

/// What a stretch of the input comes to.
#[derive(Clone, Copy)]
struct Runs<V> {
    /// How many runs start in it.
    started: usize,
    /// Its values since the last such start, combined, or all of them if there is none.
    open: V,
}

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run<K: Reader, V: Reader>(
    keys: K,
    values: V,
    equality: impl Equality<K::Output>,
    operator: impl Operator<V::Output>,
    (key_output, value_output): (impl Writer<K::Output>, impl Writer<V::Output>),
    capacity: usize,
) -> Result<usize> {
    // SAFETY: all are checked. A run's key is written by the chunk where it starts, and its total by
    // the one where the next does. No chunk starts a run from its `end` on.
    watching(|faults| unsafe {
        let combine = move |left, right| operator.apply(&left, &right, faults);
        let join = move |left: Runs<V::Output>, right: Runs<V::Output>| Runs {
            started: left.started + right.started,
            open: if right.started > 0 { right.open } else { combine(left.open, right.open) },
        };
        // Chunks leave out item 0, so each of their items has one before it.
        let starts =
            move |i| !equality.same(&keys.read(i - 1, faults), &keys.read(i, faults), faults);
        let summarise = move |range: Range<usize>| {
            let started = marks::count(range.clone(), starts);
            let last = if started > 0 { range.clone().rfind(|&i| starts(i)) } else { None };
            let open = total(values, last.unwrap_or(range.start)..range.end, operator, faults);
            Runs { started, open }
        };
        let emit = move |range, Runs { mut started, mut open }, end: Option<usize>| {
            let end = end.unwrap_or(usize::MAX);
            let limit = end.min(capacity);
            // Ends the open run, which is the `started`th, and starts the next with `key`.
            let cut = move |started: usize, open: &V::Output, key: &K::Output| {
                if started < limit {
                    key_output.write(started, key, faults);
                    value_output.write(started - 1, open, faults);
                } else if started == capacity && started < end {
                    value_output.write(started - 1, open, faults);
                }
            };
            // How many runs started in the block before is a good guess for this one.
            let mut guess = 1;
            for block in blocks(range) {
                let earlier = started;
                let is_steady = guess % BLOCK == 0
                    && block.len() == BLOCK
                    && marks::count(block.clone(), starts) == guess;
                if is_steady && guess == 0 {
                    open = combine(open, total(values, block, operator, faults));
                } else if is_steady && started + BLOCK <= limit {
                    // Each item is a run, so they are copied.
                    value_output.write(started - 1, &open, faults);
                    for offset in 0..BLOCK {
                        let key = keys.read(block.start + offset, faults);
                        key_output.write(started + offset, &key, faults);
                    }
                    for offset in 0..BLOCK - 1 {
                        let value = values.read(block.start + offset, faults);
                        value_output.write(started + offset, &value, faults);
                    }
                    (started, open) = (started + BLOCK, values.read(block.end - 1, faults));
                } else if UNPREDICTABLE.contains(&guess) {
                    let (mut ends, mut count) = ([const { MaybeUninit::uninit() }; BLOCK], 0);
                    for i in block {
                        ends.get_unchecked_mut(count).write((open, i));
                        let (value, starts) = (values.read(i, faults), starts(i));
                        count += usize::from(starts);
                        open = if starts { value } else { combine(open, value) };
                    }
                    for (total, i) in ends[..count].assume_init_ref() {
                        cut(started, total, &keys.read(*i, faults));
                        started += 1;
                    }
                } else {
                    let mut last = keys.read(block.start - 1, faults);
                    for i in block {
                        let (key, value) = (keys.read(i, faults), values.read(i, faults));
                        if !equality.same(&std::mem::replace(&mut last, key), &key, faults) {
                            cut(started, &open, &key);
                            (started, open) = (started + 1, value);
                        } else {
                            open = combine(open, value);
                        }
                    }
                }
                guess = started - earlier;
            }
            Runs { started, open }
        };

        if capacity > 0 {
            key_output.write(0, &keys.read(0, faults), faults);
        }
        let mut all = Runs { started: 1, open: values.read(0, faults) };
        if keys.length() > 1 {
            let size = Chunks::of::<(K::Output, V::Output)>(0).size;
            let chunks = Chunks::new(1..keys.length(), size).for_sweep::<V::Output>();
            all = compact(chunks, all, |runs| runs.started, &summarise, &join, &emit);
        }
        if all.started <= capacity {
            value_output.write(all.started - 1, &all.open, faults);
        }
        Ok(all.started)
    })
}
