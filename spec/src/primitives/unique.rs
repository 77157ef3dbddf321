use super::{ReduceByKeyOps, Vecs, collected};
use crate::func::macros::func;
use crate::func::same_of;
use crate::limits::check_counts;
use crate::sink::{Writer, write_counted};
use crate::source::{Reader, checked};
use crate::{
    Add, Backend, BitOr, Constant, DeviceVec, Discard, Equal, Equality, Index, Result, Sink, Source,
};

/// One item for each run of keys. The `_into` forms return how many runs there are.
///
/// Runs are those of [`ReduceByKeyOps`], so sort first to drop every repeat. For an equality of
/// your own, use [`reduce_by_key_with`](ReduceByKeyOps::reduce_by_key_with).
pub trait UniqueOps: Backend {
    /// The first key of each run.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// assert_eq!(dev.unique(&dev.upload(b"bookkeeper")?)?.to_vec()?, b"bokeper");
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "unique_copy", alias = "dedup", alias = "Unique")]
    fn unique<K: Source>(&self, keys: K) -> Result<Vecs<K>> {
        collected::<K::Item, _>(self.memory(), |output| self.unique_into(keys, output))
    }

    /// [`unique`](Self::unique) into a sink.
    fn unique_into<K: Source>(&self, keys: K, output: impl Sink<K::Item>) -> Result<usize> {
        firsts(self, keys, Equal, output)
    }

    /// The first key of each run, and the value beside it.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (keys, starts) = dev.unique_by_key(&dev.upload(b"aabca")?, Counting::new(0u32, 5))?;
    /// assert_eq!((keys.to_vec()?, starts.to_vec()?), (b"abca".to_vec(), vec![0, 2, 3, 4]));
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "unique_by_key_copy", alias = "UniqueByKey")]
    fn unique_by_key<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
    ) -> Result<(Vecs<K>, Vecs<V>)> {
        collected::<(K::Item, V::Item), _>(self.memory(), |(key_output, value_output)| {
            self.unique_by_key_into(keys, values, key_output, value_output)
        })
    }

    /// [`unique_by_key`](Self::unique_by_key) into sinks.
    fn unique_by_key_into<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        key_output: impl Sink<K::Item>,
        value_output: impl Sink<V::Item>,
    ) -> Result<usize> {
        let same = same_of::<K::Item>(Equal);
        let same_key = func!(|a: (K::Item, V::Item), b: (K::Item, V::Item)| same(a.0, b.0));
        firsts(self, (keys, values), same_key, (key_output, value_output))
    }

    /// The first key of each run, and how many keys the run has.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (keys, lengths) = dev.run_lengths(&dev.upload(b"aaabca")?)?;
    /// assert_eq!((keys.to_vec()?, lengths.to_vec()?), (b"abca".to_vec(), vec![3, 1, 1, 1]));
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "DeviceRunLengthEncode", alias = "Encode")]
    fn run_lengths<K: Source>(&self, keys: K) -> Result<(Vecs<K>, DeviceVec<usize>)> {
        collected::<(K::Item, usize), _>(self.memory(), |(key_output, length_output)| {
            self.run_lengths_into(keys, key_output, length_output)
        })
    }

    /// [`run_lengths`](Self::run_lengths) into sinks.
    fn run_lengths_into<K: Source, I: Index>(
        &self,
        keys: K,
        key_output: impl Sink<K::Item>,
        length_output: impl Sink<I>,
    ) -> Result<usize> {
        check_counts::<I>(keys.len())?;
        let ones = Constant::new(I::from_u64(1), keys.len());
        self.reduce_by_key_into(keys, ones, Add, key_output, length_output)
    }
}

impl<B: Backend> UniqueOps for B {}

/// `equality` captures nothing.
fn firsts<S: Source>(
    backend: &impl Backend,
    input: S,
    equality: impl Equality<S::Item>,
    output: impl Sink<S::Item>,
) -> Result<usize> {
    let input = checked(input, backend.memory())?;
    // SAFETY: the input is checked, and the backend writes every item that fits.
    unsafe {
        write_counted(output, backend.memory(), input.length(), |output, capacity| {
            backend.run_unique(input, equality, output, capacity)
        })
    }
}

/// Reduces runs of values that mean nothing, and keeps the keys.
///
/// # Safety
///
/// As for [`Backend::run_unique`].
pub unsafe fn unique<R: Reader>(
    backend: &impl Backend,
    input: R,
    equality: impl Equality<R::Output>,
    output: impl Writer<R::Output>,
    capacity: usize,
) -> Result<usize> {
    let (nothing, output) = (Constant::new(0u32, input.length()), (output, Discard::new()));
    // SAFETY: the caller's promises cover the reduction.
    unsafe { backend.run_reduce_by_key(input, nothing, equality, BitOr, output, capacity) }
}
