//! A scan by key, from a scan of flagged values.

use crate::argument::Item;
use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::{Counting, Discard, Equality, Operator, Source, combine_of, same_of};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::macros::func;

/// Scans each value with a flag that says whether it starts a run. To be exclusive, the values of
/// a run move one place on, behind `init`.
///
/// # Safety
///
/// As for [`Backend::run_scan_by_key`].
pub unsafe fn scan_by_key<K: Reader, V: Reader>(
    backend: &impl Backend,
    keys: K,
    values: V,
    equality: impl Equality<K::Output>,
    init: Option<V::Output>,
    operator: impl Operator<V::Output>,
    output: impl Writer<V::Output>,
) -> Result<()> {
    let (same, combine) = (same_of(equality), combine_of(operator));
    let (exclusive, init) = (init.is_some(), init.unwrap_or_else(Item::zeroed));
    let flagged = Counting::new(0usize, keys.length()).map(func!(|i: usize| {
        let (starts, value) = (i == 0 || !same(keys[i - 1], keys[i]), values[i]);
        (
            starts,
            if !exclusive {
                value
            } else if starts {
                init
            } else {
                values[i - 1]
            },
        )
    }));
    let join = func!(|a: (bool, V::Output), b: (bool, V::Output)| {
        if b.0 { b } else { (a.0, combine(a.1, b.1)) }
    });
    // SAFETY: the functions capture only what is checked, and the output has a place for each item.
    unsafe { backend.run_scan(flagged, None, join, (Discard::new(), output)) }
}
