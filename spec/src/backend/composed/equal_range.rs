//! Equal ranges, from a search and a copy.

use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::{Item, Order, Source, less_of};
use crate::backend::{Backend, Scratch};
use crate::error::Result;
use crate::function::macros::func;
use crate::item::Index;

/// Finds where each range starts, and goes on from there.
///
/// # Safety
///
/// As for [`Backend::run_equal_range`].
pub unsafe fn equal_range<K: Item, I: Index>(
    backend: &impl Backend,
    sorted: impl Reader<Output = K>,
    keys: impl Reader<Output = K>,
    order: impl Order<K>,
    output: impl Writer<(I, I)>,
) -> Result<()> {
    // SAFETY: the caller has checked the inputs, and both calls write an item for each key.
    unsafe {
        let starts = Scratch::<I>::written(backend, keys.length(), |starts| {
            backend.run_search(sorted, keys, order, false, starts)
        })?;
        backend.run_copy(ranges::<_, I, I>(sorted, keys, starts.reader(), order).reader(), output)
    }
}

/// The equal range of each key, given where it starts. An exponential search finds the end, in as
/// many steps as the logarithm of the range's length (Bentley and Yao, "An almost optimal algorithm
/// for unbounded searching").
pub(crate) fn ranges<S: Source, L: Index, I: Index>(
    sorted: S,
    keys: impl Source<Item = S::Item>,
    starts: impl Source<Item = L>,
    order: impl Order<S::Item>,
) -> impl Source<Item = (I, I)> {
    let less = less_of(order);
    starts.enumerate().map(func!(|(i, start): (usize, L)| {
        // The end is from `low` to `high`. The probes get further apart until one passes it, and
        // from then on each halves what is left.
        let (mut low, mut high) = (start as usize, sorted.len());
        for _ in 0..high - low {
            let probe = low + (low - start as usize).min((high - low) / 2);
            if less(keys[i], sorted[probe]) {
                high = probe;
            } else {
                low = probe + 1;
            }
            if low == high {
                break;
            }
        }
        (start as I, low as I)
    }))
}
