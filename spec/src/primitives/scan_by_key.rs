use super::{Vecs, collected};
use crate::argument::sink::{Writer, write_all};
use crate::argument::source::{Reader, checked};
use crate::argument::{Accumulation, Equal, Equality, Item, Operator, Sink, Source};
use crate::backend::Backend;
use crate::error::Result;
use crate::item::limits::check_same_len;

/// Running totals that start afresh with each run of keys. Runs are those of
/// [`ReduceByKeyOps`](super::ReduceByKeyOps). The `_into` forms return how many items there are. In
/// the `_with` forms, a run goes on for as long as `equality` holds between each key and the next.
pub trait ScanByKeyOps: Backend {
    /// Item `i` of the result combines the values of its run, up to and with value `i`.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let keys = dev.upload(b"aabaa")?;
    /// let totals = dev.inclusive_scan_by_key(&keys, Counting::new(1u32, 5), Add)?;
    /// assert_eq!(totals.to_vec()?, [1, 3, 3, 4, 9]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "InclusiveScanByKey", alias = "InclusiveSumByKey")]
    fn inclusive_scan_by_key<V: Source>(
        &self,
        keys: impl Source,
        values: V,
        operator: impl Operator<V::Item>,
    ) -> Result<Vecs<V>> {
        collected::<V::Item, _>(self.memory(), |output| {
            scan(self, keys, values, None, operator, Equal, output)
        })
    }

    /// [`inclusive_scan_by_key`](Self::inclusive_scan_by_key) into a sink.
    fn inclusive_scan_by_key_into<V: Source>(
        &self,
        keys: impl Source,
        values: V,
        operator: impl Operator<V::Item>,
        output: impl Sink<V::Item>,
    ) -> Result<usize> {
        scan(self, keys, values, None, operator, Equal, output)
    }

    /// [`inclusive_scan_by_key`](Self::inclusive_scan_by_key) with an equality of your own.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (times, ones) = (dev.upload(&[0u32, 3, 20, 21])?, Constant::new(1u32, 4));
    /// let is_soon_after = func!(|earlier: u32, later: u32| later - earlier < 5);
    /// let visits = dev.inclusive_scan_by_key_with(&times, ones, Add, is_soon_after)?;
    /// assert_eq!(visits.to_vec()?, [1, 2, 1, 2]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn inclusive_scan_by_key_with<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        operator: impl Operator<V::Item>,
        equality: impl Equality<K::Item>,
    ) -> Result<Vecs<V>> {
        collected::<V::Item, _>(self.memory(), |output| {
            scan(self, keys, values, None, operator, equality, output)
        })
    }

    /// [`inclusive_scan_by_key_with`](Self::inclusive_scan_by_key_with) into a sink.
    fn inclusive_scan_by_key_with_into<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        operator: impl Operator<V::Item>,
        equality: impl Equality<K::Item>,
        output: impl Sink<V::Item>,
    ) -> Result<usize> {
        scan(self, keys, values, None, operator, equality, output)
    }

    /// Item `i` of the result combines `init` and the values of its run that go before value `i`.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let keys = dev.upload(b"aaabb")?;
    /// let ranks = dev.exclusive_scan_by_key(&keys, Constant::new(1u32, 5), 0, Add)?;
    /// assert_eq!(ranks.to_vec()?, [0, 1, 2, 0, 1]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "ExclusiveScanByKey", alias = "ExclusiveSumByKey")]
    fn exclusive_scan_by_key<V: Source>(
        &self,
        keys: impl Source,
        values: V,
        init: V::Item,
        operator: impl Operator<V::Item>,
    ) -> Result<Vecs<V>> {
        collected::<V::Item, _>(self.memory(), |output| {
            scan(self, keys, values, Some(init), operator, Equal, output)
        })
    }

    /// [`exclusive_scan_by_key`](Self::exclusive_scan_by_key) into a sink.
    fn exclusive_scan_by_key_into<V: Source>(
        &self,
        keys: impl Source,
        values: V,
        init: V::Item,
        operator: impl Operator<V::Item>,
        output: impl Sink<V::Item>,
    ) -> Result<usize> {
        scan(self, keys, values, Some(init), operator, Equal, output)
    }

    /// [`exclusive_scan_by_key`](Self::exclusive_scan_by_key) with an equality of your own.
    fn exclusive_scan_by_key_with<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        init: V::Item,
        operator: impl Operator<V::Item>,
        equality: impl Equality<K::Item>,
    ) -> Result<Vecs<V>> {
        collected::<V::Item, _>(self.memory(), |output| {
            scan(self, keys, values, Some(init), operator, equality, output)
        })
    }

    /// [`exclusive_scan_by_key_with`](Self::exclusive_scan_by_key_with) into a sink.
    fn exclusive_scan_by_key_with_into<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        init: V::Item,
        operator: impl Operator<V::Item>,
        equality: impl Equality<K::Item>,
        output: impl Sink<V::Item>,
    ) -> Result<usize> {
        scan(self, keys, values, Some(init), operator, equality, output)
    }
}

impl<B: Backend> ScanByKeyOps for B {}

fn scan<K: Source, V: Source>(
    backend: &impl Backend,
    keys: K,
    values: V,
    init: Option<V::Item>,
    operator: impl Operator<V::Item>,
    equality: impl Equality<K::Item>,
    output: impl Sink<V::Item>,
) -> Result<usize> {
    let memory = backend.memory();
    let (keys, values) = (checked(keys, memory)?, checked(values, memory)?);
    check_same_len(keys.length(), values.length())?;
    let accumulation = Accumulation::new(operator, memory)?;
    equality.check(memory)?;
    // SAFETY: the inputs are checked, and a scan writes every item.
    unsafe {
        write_all(output, memory, keys.length(), |output| {
            write_scan_by_key(backend, keys, values, equality, init, accumulation, output)
        })?;
    }
    Ok(keys.length())
}

/// [`Backend::run_scan_by_key`] in the operator's accumulator type.
///
/// # Safety
///
/// As for that method.
pub(crate) unsafe fn write_scan_by_key<K: Item, V: Item>(
    backend: &impl Backend,
    keys: impl Reader<Output = K>,
    values: impl Reader<Output = V>,
    equality: impl Equality<K>,
    init: Option<V>,
    accumulation: Accumulation<V, impl Operator<V>>,
    output: impl Writer<V>,
) -> Result<()> {
    let init = init.map(|init| accumulation.widen(init));
    let (values, output) = (accumulation.reader(values), accumulation.writer(output));
    // SAFETY: the caller's promises are the same.
    unsafe {
        backend.run_scan_by_key(keys, values, equality, init, accumulation.operator(), output)
    }
}
