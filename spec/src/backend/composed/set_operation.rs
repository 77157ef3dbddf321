//! The set operations, from a merge and a selection.

use super::search::bound_in;
use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::{Counting, Discard, Item, Order, Source, less_of};
use crate::backend::{Backend, Scratch, SetOperation};
use crate::error::Result;
use crate::function::macros::func;
use crate::function::{Body, Func};

/// Merges the keys with flags that say which are kept, and selects those.
///
/// # Safety
///
/// As for [`Backend::run_set_operation`].
pub unsafe fn set_operation<K: Item>(
    backend: &impl Backend,
    inputs: (impl Reader<Output = K>, impl Reader<Output = K>),
    order: impl Order<K>,
    operation: SetOperation,
    output: impl Writer<K>,
    capacity: usize,
) -> Result<usize> {
    // SAFETY: the caller's promises are the same, and the merged keys are the backend's.
    unsafe {
        let merged = merge_with_flags(backend, inputs, order, operation)?;
        backend.run_select(merged.reader(), is_flagged(), (output, Discard::new()), capacity)
    }
}

/// The keys of both inputs in order, each with a flag that is set if the operation keeps it. If it
/// keeps none of the second input, those may be left out.
///
/// # Safety
///
/// The inputs and the order are checked for the backend's memory.
pub(crate) unsafe fn merge_with_flags<K: Item>(
    backend: &impl Backend,
    (first, second): (impl Reader<Output = K>, impl Reader<Output = K>),
    order: impl Order<K>,
    operation: SetOperation,
) -> Result<Scratch<(K, bool)>> {
    let flags = (
        flags(first, second, order, [operation.keeps_first(), operation.keeps_paired()]),
        flags(second, first, order, [operation.keeps_second(), false]),
    );
    // SAFETY: the flags read only what is checked, and a merge writes every item.
    unsafe {
        // If no key of the second input is kept, there is nothing to merge. A second input that can
        // fault is still merged, because the searches read only some of its keys.
        if !operation.keeps_second() && !second.plan().can_fault() {
            return Scratch::of(backend, first.zip(flags.0));
        }
        Scratch::<(K, bool)>::written(backend, first.length() + second.length(), |output| {
            backend.run_merge((first, second), flags, order, output)
        })
    }
}

#[allow(clippy::type_complexity, reason = "a function names its signature twice")]
pub(crate) fn is_flagged<K: Item>() -> Func<((K, bool),), bool, impl Body<((K, bool),), bool>> {
    func!(|pair: (K, bool)| pair.1)
}

/// For each of `keys`, one flag if it is alone, and another if it has a partner among `others`.
fn flags<K: Item>(
    keys: impl Reader<Output = K>,
    others: impl Reader<Output = K>,
    order: impl Order<K>,
    [if_alone, if_paired]: [bool; 2],
) -> impl Reader<Output = bool> {
    let (less, lower) = (less_of(order), bound_in::<K, usize>(others, order, false));
    // Runs are mostly short, so the search for the start of one doubles its reach from the key, and
    // then halves it (Bentley and Yao, "An Almost Optimal Algorithm for Unbounded Searching").
    let earlier_copies = func!(|at: usize| {
        let (mut copies, mut step, mut is_growing) = (0, 1, true);
        for _ in 0..2 * usize::BITS {
            let is_copy = copies + step <= at && !less(keys[at - copies - step], keys[at]);
            copies += if is_copy { step } else { 0 };
            is_growing &= is_copy;
            step = if is_growing { 2 * step } else { step / 2 };
            if step == 0 {
                break;
            }
        }
        copies
    });
    Counting::new(0usize, keys.length()).map(func!(|at: usize| {
        if if_alone == if_paired {
            return if_alone;
        }
        let partner = lower(keys[at]) + earlier_copies(at);
        if partner < others.len() && !less(keys[at], others[partner]) {
            if_paired
        } else {
            if_alone
        }
    }))
}
