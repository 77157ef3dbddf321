//! All items into one.

use std::ops::Range;

use upsweep_spec::source::Reader;
use upsweep_spec::{Faults, Item, Operator, Result};

use crate::chunks::{Chunks, has_floats};
use crate::scratch::Scratch;
use crate::watching;

/// The most chunks whose totals are held at once, however long a lazy input is.
const WAVE: usize = 4096;

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run<R: Reader>(
    input: R,
    init: R::Output,
    operator: impl Operator<R::Output>,
) -> Result<R::Output> {
    let chunks = Chunks::of::<R::Output>(input.length());
    // SAFETY: both are checked, and chunks hold only the input's indices, at least one each.
    watching(|faults| unsafe {
        let total = move |range| total(input, range, operator, faults);
        combine(chunks, init, &total, &|left, right| operator.apply(&left, &right, faults))
    })
}

/// Joins `init` and the total of each chunk, from left to right.
pub(crate) fn combine<T: Item>(
    chunks: Chunks,
    mut init: T,
    total: &(dyn Fn(Range<usize>) -> T + Sync),
    join: &dyn Fn(T, T) -> T,
) -> Result<T> {
    let count = chunks.count();
    if chunks.are_few() {
        return Ok((0..count).fold(init, |left, chunk| join(left, total(chunks.range(chunk)))));
    }
    let scratch = Scratch::new(count.min(WAVE))?;
    let totals = scratch.places();
    for first in (0..count).step_by(WAVE) {
        let slots = WAVE.min(count - first);
        // SAFETY: each slot is set by one task, and read after all have ended.
        unsafe {
            Chunks::new(0..slots, 1).for_each(&|slots| {
                slots.for_each(|slot| totals.set(slot, &total(chunks.range(first + slot))));
            });
            init = (0..slots).fold(init, |left, slot| join(left, *totals.get(slot)));
        }
    }
    Ok(init)
}

/// The items of `range`, combined.
///
/// # Safety
///
/// Both are checked, and the range is within the input and not empty.
#[inline(always)]
pub(crate) unsafe fn total<R: Reader>(
    input: R,
    Range { start, end }: Range<usize>,
    operator: impl Operator<R::Output>,
    faults: &Faults,
) -> R::Output {
    // SAFETY: the caller checked it, and only indices of the range are read.
    let read = |i| unsafe { input.read(i, faults) };
    // SAFETY: the caller checked it.
    let join = |left, right| unsafe { operator.apply(&left, &right, faults) };
    let (mut total, mut next) = (read(start), start + 1);
    // The compiler regroups integers by itself. Floats would each wait for the sum before.
    if const { has_floats(R::Output::ITEM_TYPE) } {
        let four = |i| join(join(read(i), read(i + 1)), join(read(i + 2), read(i + 3)));
        while next + 8 <= end {
            total = join(total, join(four(next), four(next + 4)));
            next += 8;
        }
    }
    (next..end).fold(total, |total, i| join(total, read(i)))
}
