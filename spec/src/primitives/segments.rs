//! Offsets that have been checked, and the segmented primitives in terms of runs.

use super::{CopyOps, PackOps, ReduceByKeyOps, ReduceOps, ScanOps, ScatterOps};
use crate::func::macros::func;
use crate::func::{Body, combine_of};
use crate::scratch::Scratch;
use crate::sink::Writer;
use crate::source::{Reader, checked};
use crate::target::Slots;
use crate::{
    Add, Ascending, Backend, Constant, Counting, DeviceVec, Discard, Element, Error, Func, Index,
    Item, Max, Min, Operator, Order, PackedVec, Result, Source, Target,
};

/// Offsets that start at zero, never fall, and end at the length of their input.
#[derive(Clone, Copy, Debug)]
pub struct Segments<O> {
    offsets: O,
    items: usize,
    longest: usize,
}

impl<I: Index, O: Reader<Output = I>> Segments<O> {
    /// Refuses offsets that do not divide this many items.
    pub(super) fn new(
        backend: &impl Backend,
        offsets: impl Source<Item = I, Reader = O>,
        items: usize,
    ) -> Result<Self> {
        let offsets = checked(offsets, backend.memory())?;
        if offsets.is_empty() && items > 0 {
            return Err(Error::NoOffsets { len: items });
        }
        let fault_and_length = func!(|i: usize| {
            let offset = offsets[i] as usize;
            let before = if i == 0 { 0 } else { offsets[i - 1] as usize };
            let least = if i + 1 == offsets.len() { items } else { before };
            let most = if i == 0 { 0 } else { items };
            (if least <= offset && offset <= most { usize::MAX } else { i }, offset - before)
        });
        let each = Counting::new(0, offsets.length()).map(fault_and_length);
        match backend.reduce(each, (usize::MAX, 0), (Min, Max))? {
            (usize::MAX, longest) => Ok(Self { offsets, items, longest }),
            (index, _) => {
                let offset = backend.collect(offsets.slice(index..=index))?.get(0)?.position();
                Err(Error::BadOffset { index, offset, len: items })
            }
        }
    }

    /// Where each segment starts, and then where the last ends.
    pub fn offsets(&self) -> O {
        self.offsets
    }

    /// How many segments there are.
    pub fn count(&self) -> usize {
        self.offsets.length().saturating_sub(1)
    }

    /// How many items the longest has.
    pub fn longest(&self) -> usize {
        self.longest
    }

    /// One bit for each item, which is set if the item starts a segment. More bits follow those,
    /// and mean nothing.
    pub fn heads(&self, backend: &impl Backend) -> Result<PackedVec> {
        let (offsets, items, count) = (self.offsets, self.items, self.count());
        // A packed scatter may name no place twice, so each empty segment has one past the items.
        let place = func!(|i: usize| if offsets[i] < offsets[i + 1] {
            offsets[i] as usize
        } else {
            items + i
        });
        let mut heads = backend.packed_zeros(items + count, 2)?;
        backend.scatter(Constant::new(1, count), Counting::new(0, count).map(place), &mut heads)?;
        Ok(heads)
    }
}

/// The equality under which the runs of [`Segments::heads`] are the segments that have items.
pub(super) fn same_segment() -> Func<(u32, u32), bool, impl Body<(u32, u32), bool>> {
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
    let totals = Scratch::<R::Output>::filled(backend, |totals| {
        backend.reduce_by_key_with_into(
            heads,
            input,
            operator,
            same_segment(),
            Discard::new(),
            totals,
        )
    })?;

    let (offsets, numbers) = (segments.offsets, Counting::new(0usize, segments.count()));
    let has_items = func!(|i: usize| offsets[i] < offsets[i + 1]);
    let runs =
        backend.exclusive_scan(numbers.map(func!(|i: usize| has_items(i) as usize)), 0, Add)?;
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
    let heads = heads.reader().truncated(segments.items);
    // SAFETY: the numbers are the backend's, and as many as the keys.
    unsafe {
        if segments.count() <= u16::MAX.into() {
            let numbers = backend.inclusive_scan(heads.map(func!(|head: u32| head as u16)), Add)?;
            sort_numbered(backend, numbers, keys, values, order)
        } else {
            sort_numbered(backend, backend.inclusive_scan(heads, Add)?, keys, values, order)
        }
    }
}

unsafe fn sort_numbered<N: Element, K: Item, V: Item>(
    backend: &impl Backend,
    mut numbers: DeviceVec<N>,
    keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
    values: Slots<impl Reader<Output = V>, impl Writer<V>>,
    order: impl Order<K>,
) -> Result<()> {
    let numbers = numbers.slots();
    let keys =
        Slots { reader: numbers.reader.zip(keys.reader), writer: (numbers.writer, keys.writer) };
    // SAFETY: the caller vouches for all three.
    unsafe { backend.run_sort(keys, values, (Ascending, order)) }
}
