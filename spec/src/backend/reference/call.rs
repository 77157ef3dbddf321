//! The arguments of one call as plain Rust: iterators to read and write, and closures to apply.

use std::ops::Range;

use super::pairwise::Total;
use super::stable_sort::stable_sort;
use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::{Equality, Item, Operator, Order};
use crate::backend::Segments;
use crate::error::Result;
use crate::function::{Fault, Faults};
use crate::item::Index;
use crate::memory::host_vec;

/// Keeps the first fault of a call. To have one is to know that the call's arguments are checked.
pub(super) struct Call(Faults);

/// Runs `work`, and fails if it raised a fault.
///
/// # Safety
///
/// Whatever `work` gives its `Call` has passed its check for a host memory, and it writes only to
/// places that its writers have.
pub(super) unsafe fn call<T>(work: impl FnOnce(&Call) -> Result<T>) -> Result<T> {
    let call = Call(Faults::new());
    let result = work(&call)?;
    call.0.check().map(|()| result)
}

#[allow(clippy::undocumented_unsafe_blocks, reason = "the promise of `call` covers them all")]
impl Call {
    pub(super) fn item<R: Reader>(&self, input: R, index: usize) -> R::Output {
        assert!(index < input.length());
        unsafe { input.read(index, &self.0) }
    }

    pub(super) fn items<R: Reader>(&self, input: R) -> impl Iterator<Item = R::Output> {
        (0..input.length()).map(move |index| self.item(input, index))
    }

    pub(super) fn to_vec<R: Reader>(&self, input: R) -> Result<Vec<R::Output>> {
        let mut items = host_vec(input.length())?;
        items.extend(self.items(input));
        Ok(items)
    }

    pub(super) fn put<T: Item>(&self, output: impl Writer<T>, place: usize, item: T) {
        unsafe { output.write(place, &item, &self.0) }
    }

    /// Writes the first `capacity` items, and returns how many there are in all.
    pub(super) fn write_some<T: Item>(
        &self,
        output: impl Writer<T>,
        capacity: usize,
        items: impl IntoIterator<Item = T>,
    ) -> usize {
        items.into_iter().fold(0, |place, item| {
            if place < capacity {
                self.put(output, place, item);
            }
            place + 1
        })
    }

    pub(super) fn write<T: Item>(
        &self,
        output: impl Writer<T>,
        items: impl IntoIterator<Item = T>,
    ) -> Result<()> {
        self.write_some(output, usize::MAX, items);
        Ok(())
    }

    /// The place that an index names. One that is not below `len` is a fault.
    pub(super) fn place(&self, index: impl Index, len: usize) -> Result<usize> {
        let (index, len) = (index.position(), len as u64);
        self.0.check()?;
        if index < len { Ok(index as usize) } else { Err(Fault::Index { index, len }.into()) }
    }

    pub(super) fn faults(&self) -> &Faults {
        &self.0
    }

    pub(super) fn less<K: Item>(&self, order: impl Order<K>, a: &K, b: &K) -> bool {
        unsafe { order.less(a, b, &self.0) }
    }

    /// The positions of `keys`, in the order of a stable sort.
    pub(super) fn sorted<K: Item>(&self, keys: &[K], order: impl Order<K>) -> Result<Vec<usize>> {
        self.sorted_segments(keys, std::iter::once(0..keys.len()), order)
    }

    /// As [`sorted`](Self::sorted), within each segment. The segments cover the keys, in order.
    pub(super) fn sorted_segments<K: Item>(
        &self,
        keys: &[K],
        segments: impl Iterator<Item = Range<usize>>,
        order: impl Order<K>,
    ) -> Result<Vec<usize>> {
        let mut positions = host_vec(keys.len())?;
        positions.extend(0..keys.len());
        for segment in segments {
            let segment = &mut positions[segment];
            let sorted = stable_sort(segment, &|a, b| self.less(order, &keys[a], &keys[b]))?;
            segment.copy_from_slice(&sorted);
        }
        Ok(positions)
    }

    /// The total after each item.
    pub(super) fn totals<T: Item>(
        &self,
        items: impl IntoIterator<Item = T>,
        operator: impl Operator<T>,
    ) -> impl Iterator<Item = T> {
        let mut total = Total::new(move |a, b| unsafe { operator.apply(a, b, &self.0) });
        items.into_iter().map(move |item| total.add(item))
    }

    /// `init`, if there is one, and then the items `range` of `input`, combined.
    pub(super) fn reduce<R: Reader>(
        &self,
        input: R,
        range: Range<usize>,
        init: Option<R::Output>,
        operator: impl Operator<R::Output>,
    ) -> R::Output {
        let items = init.into_iter().chain(range.map(|index| self.item(input, index)));
        self.totals(items, operator).last().expect("there is a start or an item")
    }

    /// The scan of the items `range` of `input`: exclusive if there is an `init`. An item is read
    /// before the result in its place is given.
    pub(super) fn scan<R: Reader>(
        &self,
        input: R,
        range: Range<usize>,
        init: Option<R::Output>,
        operator: impl Operator<R::Output>,
    ) -> impl Iterator<Item = R::Output> {
        let items = init.into_iter().chain(range.map(move |index| self.item(input, index)));
        let mut totals = self.totals(items, operator);
        let mut before = init.and_then(|_| totals.next());
        totals.map(move |through| match &mut before {
            Some(before) => std::mem::replace(before, through),
            None => through,
        })
    }

    /// The positions of each run of keys.
    pub(super) fn runs<K: Reader>(
        &self,
        keys: K,
        equality: impl Equality<K::Output>,
    ) -> impl Iterator<Item = Range<usize>> {
        let goes_on = move |next| unsafe {
            equality.same(&self.item(keys, next - 1), &self.item(keys, next), &self.0)
        };
        let ends = (1..=keys.length()).filter(move |&end| end == keys.length() || !goes_on(end));
        ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end))
    }

    /// The positions of each segment.
    pub(super) fn segments(
        &self,
        segments: Segments<impl Reader<Output: Index>>,
    ) -> impl Iterator<Item = Range<usize>> {
        let offset = move |index| self.item(segments.offsets(), index).position() as usize;
        (0..segments.count()).map(move |segment| offset(segment)..offset(segment + 1))
    }
}
