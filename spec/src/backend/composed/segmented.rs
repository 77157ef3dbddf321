//! The segmented primitives, from those on runs of keys.

use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::target::Slots;
use crate::argument::{
    Add, Ascending, Counting, Discard, Item, Operator, Order, Source, combine_of,
};
use crate::backend::{Backend, Scratch, Segments};
use crate::error::Result;
use crate::function::macros::func;
use crate::function::{Body, Func};
use crate::item::Index;

/// The equality under which the runs of [`Segments::heads`] are the segments that have items.
pub(crate) fn same_segment() -> Func<(u32, u32), bool, impl Body<(u32, u32), bool>> {
    func!(|_: u32, head: u32| head == 0)
}

/// Reduces the segments that have items as runs, and then spreads those totals among the rest.
///
/// # Safety
///
/// As for [`Backend::run_segmented_reduce`].
pub unsafe fn segmented_reduce<R: Reader>(
    backend: &impl Backend,
    input: R,
    segments: Segments<impl Reader<Output: Index>>,
    init: R::Output,
    operator: impl Operator<R::Output>,
    output: impl Writer<R::Output>,
) -> Result<()> {
    let heads = segments.heads(backend)?;
    let heads = heads.reader().truncated(input.length());
    // SAFETY: there is a head flag for each item, and the backend writes every total that fits.
    let totals = unsafe {
        Scratch::<R::Output>::counted(backend, input.length(), |totals, capacity| {
            let output = (Discard::new(), totals);
            backend.run_reduce_by_key(heads, input, same_segment(), operator, output, capacity)
        })?
    };

    let (offsets, numbers) = (segments.offsets(), Counting::new(0usize, segments.count()));
    let has_items = func!(|i: usize| offsets[i] < offsets[i + 1]);
    let has_total = numbers.map(func!(|i: usize| has_items(i) as usize));
    // SAFETY: the function captures only what is checked, and a scan writes every item.
    let runs = unsafe {
        Scratch::<usize>::written(backend, segments.count(), |runs| {
            backend.run_scan(has_total, Some(0), Add, runs)
        })?
    };
    let runs = runs.reader();
    let (totals, combine) = (totals.reader(), combine_of(operator));
    let result = func!(|i: usize| if has_items(i) { combine(init, totals[runs[i]]) } else { init });
    // SAFETY: the function captures only what is checked, and the output has a place for each.
    unsafe { backend.run_copy(numbers.map(result), output) }
}

/// Sorts once, by the number of each key's segment and then by the key.
///
/// # Safety
///
/// As for [`Backend::run_segmented_sort`].
pub unsafe fn segmented_sort<K: Item, V: Item>(
    backend: &impl Backend,
    keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
    values: Slots<impl Reader<Output = V>, impl Writer<V>>,
    segments: Segments<impl Reader<Output: Index>>,
    order: impl Order<K>,
) -> Result<()> {
    let heads = segments.heads(backend)?;
    let heads = heads.reader().truncated(segments.items());
    // SAFETY: the head flags are the backend's, and as many as the keys.
    unsafe {
        if segments.count() <= u16::MAX.into() {
            sort_numbered(backend, heads.map(func!(|head: u32| head as u16)), keys, values, order)
        } else {
            sort_numbered(backend, heads, keys, values, order)
        }
    }
}

/// Sorts by the running total of `heads`, and then by the key.
unsafe fn sort_numbered<N: Index, K: Item, V: Item>(
    backend: &impl Backend,
    heads: impl Reader<Output = N>,
    keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
    values: Slots<impl Reader<Output = V>, impl Writer<V>>,
    order: impl Order<K>,
) -> Result<()> {
    // SAFETY: the caller vouches for the arguments, and a scan writes every item.
    unsafe {
        let mut numbers = Scratch::<N>::written(backend, heads.length(), |numbers| {
            backend.run_scan(heads, None, Add, numbers)
        })?;
        let numbers = numbers.slots();
        let keys = Slots {
            reader: numbers.reader.zip(keys.reader),
            writer: (numbers.writer, keys.writer),
        };
        backend.run_sort(keys, values, (Ascending, order))
    }
}

/// Scans by key, with a flag on the first item of each segment as the key.
///
/// # Safety
///
/// As for [`Backend::run_segmented_scan`].
pub unsafe fn segmented_scan<R: Reader>(
    backend: &impl Backend,
    input: R,
    segments: Segments<impl Reader<Output: Index>>,
    init: Option<R::Output>,
    operator: impl Operator<R::Output>,
    output: impl Writer<R::Output>,
) -> Result<()> {
    let heads = segments.heads(backend)?;
    let heads = heads.reader().truncated(input.length());
    // SAFETY: the caller's promises are the same, and there is a head flag for each item.
    unsafe { backend.run_scan_by_key(heads, input, same_segment(), init, operator, output) }
}
