use super::offsets::checked_segments;
use super::{Vecs, collected};
use crate::argument::sink::{Writer, write_all};
use crate::argument::source::{Reader, checked};
use crate::argument::target::{Slots, checked_slots};
use crate::argument::{Accumulation, Constant, Item, Operator, Order, Sink, Source, Target};
use crate::backend::{Backend, Segments, no_values};
use crate::error::Result;
use crate::item::Index;
use crate::item::limits::{check_counts, check_positions, check_same_len};
use crate::memory::DeviceVec;

/// Sorts, reductions and scans of many segments of one input, each as if it stood alone.
///
/// # Laws
///
/// - Segment `i` is the items `offsets[i]..offsets[i + 1]`, and may be empty. For rows of one
///   width, map a [`Counting`](crate::Counting).
/// - Offsets start at zero, never fall, and end at the length of the input. Any others are an
///   error, before anything is written. No items and no offsets make no segments.
/// - The laws of [sorting](super::SortOps) hold within each segment, and no comparator can move a
///   pair to another segment. A sort takes fewer than 2^32 segments.
///
/// The `_into` forms return how many items they wrote.
pub trait SegmentedOps: Backend {
    /// For each segment, `init` and then its items, combined in order.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let offsets = dev.upload(&[0u32, 2, 2, 5])?;
    /// let sums = dev.segmented_reduce(Counting::new(1u32, 5), &offsets, 0, Add)?;
    /// assert_eq!(sums.to_vec()?, [3, 0, 12]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "DeviceSegmentedReduce")]
    fn segmented_reduce<S: Source>(
        &self,
        input: S,
        offsets: impl Source<Item: Index>,
        init: S::Item,
        operator: impl Operator<S::Item>,
    ) -> Result<Vecs<S>> {
        collected::<S::Item, _>(self.memory(), |output| {
            self.segmented_reduce_into(input, offsets, init, operator, output)
        })
    }

    /// [`segmented_reduce`](Self::segmented_reduce) into a sink.
    fn segmented_reduce_into<S: Source>(
        &self,
        input: S,
        offsets: impl Source<Item: Index>,
        init: S::Item,
        operator: impl Operator<S::Item>,
        output: impl Sink<S::Item>,
    ) -> Result<usize> {
        reduce(self, input, offsets, init, operator, output)
    }

    /// Item `i` of the result combines the items of its segment, up to and with item `i`.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let rows_of_three = Counting::new(0u32, 3).map(func!(|row: u32| row * 3));
    /// let totals = dev.segmented_inclusive_scan(Counting::new(1u32, 6), rows_of_three, Add)?;
    /// assert_eq!(totals.to_vec()?, [1, 3, 6, 4, 9, 15]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "DeviceSegmentedScan", alias = "InclusiveSegmentedScan")]
    fn segmented_inclusive_scan<S: Source>(
        &self,
        input: S,
        offsets: impl Source<Item: Index>,
        operator: impl Operator<S::Item>,
    ) -> Result<Vecs<S>> {
        collected::<S::Item, _>(self.memory(), |output| {
            scan(self, input, offsets, None, operator, output)
        })
    }

    /// [`segmented_inclusive_scan`](Self::segmented_inclusive_scan) into a sink.
    fn segmented_inclusive_scan_into<S: Source>(
        &self,
        input: S,
        offsets: impl Source<Item: Index>,
        operator: impl Operator<S::Item>,
        output: impl Sink<S::Item>,
    ) -> Result<usize> {
        scan(self, input, offsets, None, operator, output)
    }

    /// Item `i` of the result combines `init` and the items of its segment that go before item `i`.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let offsets = dev.upload(&[0u32, 2, 5])?;
    /// let totals = dev.segmented_exclusive_scan(Counting::new(1u32, 5), &offsets, 0, Add)?;
    /// assert_eq!(totals.to_vec()?, [0, 1, 0, 3, 7]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "ExclusiveSegmentedScan")]
    fn segmented_exclusive_scan<S: Source>(
        &self,
        input: S,
        offsets: impl Source<Item: Index>,
        init: S::Item,
        operator: impl Operator<S::Item>,
    ) -> Result<Vecs<S>> {
        collected::<S::Item, _>(self.memory(), |output| {
            scan(self, input, offsets, Some(init), operator, output)
        })
    }

    /// [`segmented_exclusive_scan`](Self::segmented_exclusive_scan) into a sink.
    fn segmented_exclusive_scan_into<S: Source>(
        &self,
        input: S,
        offsets: impl Source<Item: Index>,
        init: S::Item,
        operator: impl Operator<S::Item>,
        output: impl Sink<S::Item>,
    ) -> Result<usize> {
        scan(self, input, offsets, Some(init), operator, output)
    }

    /// Sorts each segment of `keys`.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let mut letters = dev.upload(b"upsweep")?;
    /// dev.segmented_sort(&mut letters, &dev.upload(&[0u32, 2, 7])?, Ascending)?;
    /// assert_eq!(letters.to_vec()?, b"pueepsw");
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "DeviceSegmentedSort", alias = "DeviceSegmentedRadixSort")]
    fn segmented_sort<K: Target>(
        &self,
        keys: K,
        offsets: impl Source<Item: Index>,
        order: impl Order<K::Item>,
    ) -> Result<()> {
        sort(self, keys, offsets, order)
    }

    /// Sorts each segment of `keys`, and moves each of `values` with its key.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (mut keys, mut values) = (dev.upload(&[1, 2, 7, 9, 7])?, dev.upload(b"abcde")?);
    /// dev.segmented_sort_pairs(&mut keys, &mut values, &dev.upload(&[0u32, 2, 5])?, Descending)?;
    /// assert_eq!(values.to_vec()?, b"badce");
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn segmented_sort_pairs<K: Target>(
        &self,
        keys: K,
        values: impl Target,
        offsets: impl Source<Item: Index>,
        order: impl Order<K::Item>,
    ) -> Result<()> {
        sort_pairs(self, keys, values, offsets, order)
    }

    /// The position in the whole of `keys` of each key of their segmented sort.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (keys, offsets) = (dev.upload(&[2, 1, 9, 7, 7])?, dev.upload(&[0u32, 2, 5])?);
    /// assert_eq!(dev.segmented_argsort(&keys, &offsets, Ascending)?.to_vec()?, [1, 0, 3, 4, 2]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn segmented_argsort<K: Source>(
        &self,
        keys: K,
        offsets: impl Source<Item: Index>,
        order: impl Order<K::Item>,
    ) -> Result<DeviceVec<usize>> {
        collected::<usize, _>(self.memory(), |output| {
            self.segmented_argsort_into(keys, offsets, order, output)
        })
    }

    /// [`segmented_argsort`](Self::segmented_argsort) into a sink.
    fn segmented_argsort_into<K: Source, I: Index>(
        &self,
        keys: K,
        offsets: impl Source<Item: Index>,
        order: impl Order<K::Item>,
        output: impl Sink<I>,
    ) -> Result<usize> {
        argsort(self, keys, offsets, order, output)
    }
}

impl<B: Backend> SegmentedOps for B {}

/// Offsets that are sure to divide their items.
pub(crate) trait Division {
    fn segments(&self) -> Segments<impl Reader<Output: Index>>;
}

impl<O: Reader<Output: Index>> Division for Segments<O> {
    fn segments(&self) -> Segments<impl Reader<Output: Index>> {
        *self
    }
}

/// What makes a segmented call: a backend, which waits for the check of the offsets, or a scope,
/// which does not. The functions below are the calls of both.
pub(crate) trait Caller {
    fn backend(&self) -> &impl Backend;

    /// Checks that `offsets` divide this many items.
    fn divide(&self, offsets: impl Source<Item: Index>, items: usize) -> Result<impl Division>;

    /// # Safety
    ///
    /// As for [`Backend::run_segmented_reduce`].
    unsafe fn write_totals<T: Item>(
        &self,
        input: impl Reader<Output = T>,
        segments: Segments<impl Reader<Output: Index>>,
        init: T,
        operator: impl Operator<T>,
        output: impl Writer<T>,
    ) -> Result<()> {
        // SAFETY: the caller's promises are the same.
        unsafe { self.backend().run_segmented_reduce(input, segments, init, operator, output) }
    }
}

impl<B: Backend> Caller for B {
    fn backend(&self) -> &impl Backend {
        self
    }

    fn divide(&self, offsets: impl Source<Item: Index>, items: usize) -> Result<impl Division> {
        checked_segments(self, offsets, items)
    }
}

pub(crate) fn reduce<S: Source>(
    caller: &impl Caller,
    input: S,
    offsets: impl Source<Item: Index>,
    init: S::Item,
    operator: impl Operator<S::Item>,
    output: impl Sink<S::Item>,
) -> Result<usize> {
    let backend = caller.backend();
    let input = checked(input, backend.memory())?;
    let accumulation = Accumulation::new(operator, backend.memory())?;
    let division = caller.divide(offsets, input.length())?;
    let segments = division.segments();
    // SAFETY: the inputs are checked, and either call writes an item for each segment.
    unsafe {
        write_all(output, backend.memory(), segments.count(), |output| match input.length() {
            0 => backend.run_copy(Constant::new(init, segments.count()), output),
            _ => caller.write_totals(
                accumulation.reader(input),
                segments,
                accumulation.widen(init),
                accumulation.operator(),
                accumulation.writer(output),
            ),
        })?;
    }
    Ok(segments.count())
}

pub(crate) fn scan<S: Source>(
    caller: &impl Caller,
    input: S,
    offsets: impl Source<Item: Index>,
    init: Option<S::Item>,
    operator: impl Operator<S::Item>,
    output: impl Sink<S::Item>,
) -> Result<usize> {
    let backend = caller.backend();
    let input = checked(input, backend.memory())?;
    let accumulation = Accumulation::new(operator, backend.memory())?;
    let division = caller.divide(offsets, input.length())?;
    let (segments, len) = (division.segments(), input.length());
    let init = init.map(|init| accumulation.widen(init));
    let (input, operator) = (accumulation.reader(input), accumulation.operator());
    // SAFETY: the inputs are checked, and a scan writes every item.
    unsafe {
        write_all(output, backend.memory(), len, |output| {
            backend.run_segmented_scan(input, segments, init, operator, accumulation.writer(output))
        })?;
    }
    Ok(len)
}

pub(crate) fn sort<K: Target>(
    caller: &impl Caller,
    keys: K,
    offsets: impl Source<Item: Index>,
    order: impl Order<K::Item>,
) -> Result<()> {
    let keys = checked_slots(keys, caller.backend().memory())?;
    sort_slots(caller, keys, no_values(keys.reader.length()), offsets, order)
}

pub(crate) fn sort_pairs<K: Target>(
    caller: &impl Caller,
    keys: K,
    values: impl Target,
    offsets: impl Source<Item: Index>,
    order: impl Order<K::Item>,
) -> Result<()> {
    let memory = caller.backend().memory();
    let (keys, values) = (checked_slots(keys, memory)?, checked_slots(values, memory)?);
    check_same_len(keys.reader.length(), values.reader.length())?;
    sort_slots(caller, keys, values, offsets, order)
}

pub(crate) fn argsort<K: Source, I: Index>(
    caller: &impl Caller,
    keys: K,
    offsets: impl Source<Item: Index>,
    order: impl Order<K::Item>,
    output: impl Sink<I>,
) -> Result<usize> {
    let backend = caller.backend();
    let keys = checked(keys, backend.memory())?;
    let division = divide_for_sort(caller, offsets, keys.length(), order)?;
    check_positions::<I>(keys.length())?;
    // SAFETY: the arguments are checked, and there is a position for each key.
    unsafe {
        write_all(output, backend.memory(), keys.length(), |output| {
            backend.run_segmented_argsort(keys, division.segments(), order, output)
        })?;
    }
    Ok(keys.length())
}

/// Checks the offsets and the order of a sort of `len` keys.
pub(super) fn divide_for_sort<K: Item>(
    caller: &impl Caller,
    offsets: impl Source<Item: Index>,
    len: usize,
    order: impl Order<K>,
) -> Result<impl Division> {
    order.check(caller.backend().memory())?;
    check_counts::<u32>(offsets.len().saturating_sub(1))?;
    caller.divide(offsets, len)
}

/// Sorts slots that have been checked.
fn sort_slots<K: Item, V: Item>(
    caller: &impl Caller,
    keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
    values: Slots<impl Reader<Output = V>, impl Writer<V>>,
    offsets: impl Source<Item: Index>,
    order: impl Order<K>,
) -> Result<()> {
    let division = divide_for_sort(caller, offsets, keys.reader.length(), order)?;
    let segments = division.segments();
    if segments.longest() < 2 {
        return Ok(());
    }
    // SAFETY: all four are checked, and the targets are separate borrows.
    unsafe { caller.backend().run_segmented_sort(keys, values, segments, order) }
}
