//! The position of the least key, from a reduction.

use crate::argument::source::Reader;
use crate::argument::{Counting, Order, less_of};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::macros::func;

/// Reduces positions, and looks their keys up, so that keys can be wider than an accumulator.
///
/// # Safety
///
/// As for [`Backend::run_min_index`].
pub unsafe fn min_index<K: Reader>(
    backend: &impl Backend,
    keys: K,
    order: impl Order<K::Output>,
) -> Result<usize> {
    let less = less_of(order);
    let earlier = func!(|a: usize, b: usize| if less(keys[b], keys[a]) { b } else { a });
    // SAFETY: the function captures only what is checked.
    unsafe { backend.run_reduce(Counting::new(0, keys.length()), 0, earlier) }
}
