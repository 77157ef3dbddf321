//! Binary searches, from a copy.

use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::{Item, Order, Source, less_of};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::macros::func;
use crate::function::{Body, Func};
use crate::item::Index;

/// Maps each key through a binary search.
///
/// # Safety
///
/// As for [`Backend::run_search`].
pub unsafe fn search<K: Item, I: Index>(
    backend: &impl Backend,
    sorted: impl Reader<Output = K>,
    keys: impl Reader<Output = K>,
    order: impl Order<K>,
    upper: bool,
    output: impl Writer<I>,
) -> Result<()> {
    // SAFETY: the function captures only what is checked, and the output has a place for each key.
    unsafe { backend.run_copy(keys.map(bound_in(sorted, order, upper)), output) }
}

/// The function that finds the lower or the `upper` bound of a key.
pub(super) fn bound_in<K: Item, I: Index>(
    sorted: impl Reader<Output = K>,
    order: impl Order<K>,
    upper: bool,
) -> Func<(K,), I, impl Body<(K,), I>> {
    let (less, steps) = (less_of(order), usize::BITS - sorted.length().leading_zeros());
    // The bound is one of the `choices` numbers from `low` on. Every key takes the same number of
    // steps, so the lanes of a warp never diverge.
    func!(|key: K| {
        let (mut low, mut choices) = (0usize, sorted.len() + 1);
        for _ in 0..steps {
            let half = choices / 2;
            let item = sorted[low + half - 1];
            let is_before = if upper { !less(key, item) } else { less(item, key) };
            low += half * is_before as usize;
            choices -= half;
        }
        low as I
    })
}
