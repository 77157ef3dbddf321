use super::{Vecs, collected};
use crate::accumulator::Accumulation;
use crate::func::macros::func;
use crate::func::{combine_of, same_of};
use crate::limits::check_same_len;
use crate::sink::{Writer, write_all};
use crate::source::{Reader, checked};
use crate::{Backend, Counting, Discard, Equal, Equality, Item, Operator, Result, Sink, Source};

/// Running totals that start afresh with each run of keys. Runs are those of
/// [`ReduceByKeyOps`](super::ReduceByKeyOps). The `_into` forms return how many items there are.
pub trait ScanByKeyOps: Backend {
    /// Item `i` of the result combines the values of its run, up to and with value `i`.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let totals = dev.inclusive_scan_by_key(&dev.upload(b"aabaa")?, Counting::new(1u32, 5), Add)?;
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
            scan(self, keys, values, None, operator, output)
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
        scan(self, keys, values, None, operator, output)
    }

    /// Item `i` of the result combines `init` and the values of its run that go before value `i`.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let ranks = dev.exclusive_scan_by_key(&dev.upload(b"aaabb")?, Constant::new(1u32, 5), 0, Add)?;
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
            scan(self, keys, values, Some(init), operator, output)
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
        scan(self, keys, values, Some(init), operator, output)
    }
}

impl<B: Backend> ScanByKeyOps for B {}

fn scan<V: Source>(
    backend: &impl Backend,
    keys: impl Source,
    values: V,
    init: Option<V::Item>,
    operator: impl Operator<V::Item>,
    output: impl Sink<V::Item>,
) -> Result<usize> {
    let memory = backend.memory();
    let (keys, values) = (checked(keys, memory)?, checked(values, memory)?);
    check_same_len(keys.length(), values.length())?;
    let accumulation = Accumulation::new(operator, memory)?;
    let init = init.map(|init| accumulation.widen(init));
    let (values, operator) = (accumulation.reader(values), accumulation.operator());
    // SAFETY: the inputs are checked, and a scan writes every item.
    unsafe {
        write_all(output, memory, keys.length(), |output| {
            backend.run_scan_by_key(
                keys,
                values,
                Equal,
                init,
                operator,
                accumulation.writer(output),
            )
        })?;
    }
    Ok(keys.length())
}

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
