//! A sorted copy, from a copy and a sort in place.

use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::target::Slots;
use crate::argument::{Item, Order};
use crate::backend::Backend;
use crate::error::Result;

/// Copies the pairs to the outputs, and sorts them there.
///
/// # Safety
///
/// As for [`Backend::run_sorted`].
pub unsafe fn sorted<K: Item, V: Item>(
    backend: &impl Backend,
    keys: impl Reader<Output = K>,
    values: impl Reader<Output = V>,
    order: impl Order<K>,
    key_output: Slots<impl Reader<Output = K>, impl Writer<K>>,
    value_output: Slots<impl Reader<Output = V>, impl Writer<V>>,
) -> Result<()> {
    // SAFETY: the caller's promises are the same, and the copy initialises what the sort reads.
    unsafe {
        backend.run_copy(keys, key_output.writer)?;
        if V::ITEM_TYPE.size() > 0 || values.plan().can_fault() {
            backend.run_copy(values, value_output.writer)?;
        }
        match keys.length() {
            1 => Ok(()),
            _ => backend.run_sort(key_output, value_output, order),
        }
    }
}
