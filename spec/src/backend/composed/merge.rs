//! A merge, from a sort.

use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::{Counting, Item, Order, Source};
use crate::backend::{Backend, Scratch};
use crate::error::Result;
use crate::function::macros::func;

/// Sorts the two inputs, laid end to end.
///
/// # Safety
///
/// As for [`Backend::run_merge`].
pub unsafe fn merge<K: Item, V: Item>(
    backend: &impl Backend,
    keys: (impl Reader<Output = K>, impl Reader<Output = K>),
    values: (impl Reader<Output = V>, impl Reader<Output = V>),
    order: impl Order<K>,
    output: (impl Writer<K>, impl Writer<V>),
) -> Result<()> {
    // SAFETY: the inputs are checked, and the outputs have a place for each of their items.
    unsafe {
        let mut keys = Scratch::of(backend, end_to_end(keys))?;
        let mut values = Scratch::of(backend, end_to_end(values))?;
        keys.sort_pairs(backend, values.slots(), order)?;
        backend.run_copy(keys.reader(), output.0)?;
        backend.run_copy(values.reader(), output.1)
    }
}

fn end_to_end<T: Item>(
    (first, second): (impl Reader<Output = T>, impl Reader<Output = T>),
) -> impl Reader<Output = T> {
    let item = func!(|i: usize| if i < first.len() { first[i] } else { second[i - first.len()] });
    Counting::new(0usize, first.length() + second.length()).map(item)
}
