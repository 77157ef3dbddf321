use super::{ReduceByKeyOps, Vecs, collected, ones};
use crate::argument::sink::write_counted;
use crate::argument::source::{Reader, checked};
use crate::argument::{Add, Equal, Equality, Item, Sink, Source, same_of};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::macros::func;
use crate::item::Index;
use crate::memory::DeviceVec;

/// One item for each run of keys. The `_into` forms return how many runs there are.
///
/// Runs are those of [`ReduceByKeyOps`], so sort first to drop every repeat. In the `_with` forms,
/// a run goes on for as long as `equality` holds between each key and the next.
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
        self.unique_with_into(keys, Equal, output)
    }

    /// [`unique`](Self::unique) with an equality of your own.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let same_letter = func!(|a: u8, b: u8| a | 32 == b | 32);
    /// assert_eq!(dev.unique_with(&dev.upload(b"aABba")?, same_letter)?.to_vec()?, b"aBa");
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn unique_with<K: Source>(&self, keys: K, equality: impl Equality<K::Item>) -> Result<Vecs<K>> {
        collected::<K::Item, _>(self.memory(), |output| {
            self.unique_with_into(keys, equality, output)
        })
    }

    /// [`unique_with`](Self::unique_with) into a sink.
    fn unique_with_into<K: Source>(
        &self,
        keys: K,
        equality: impl Equality<K::Item>,
        output: impl Sink<K::Item>,
    ) -> Result<usize> {
        let keys = checked(keys, self.memory())?;
        equality.check(self.memory())?;
        // SAFETY: both are checked, and the backend writes every item that fits.
        unsafe {
            write_counted(output, self.memory(), keys.length(), |output, capacity| {
                self.run_unique(keys, equality, output, capacity)
            })
        }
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
        self.unique_by_key_with_into(keys, values, Equal, key_output, value_output)
    }

    /// [`unique_by_key`](Self::unique_by_key) with an equality of your own.
    fn unique_by_key_with<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        equality: impl Equality<K::Item>,
    ) -> Result<(Vecs<K>, Vecs<V>)> {
        collected::<(K::Item, V::Item), _>(self.memory(), |(key_output, value_output)| {
            self.unique_by_key_with_into(keys, values, equality, key_output, value_output)
        })
    }

    /// [`unique_by_key_with`](Self::unique_by_key_with) into sinks.
    fn unique_by_key_with_into<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        equality: impl Equality<K::Item>,
        key_output: impl Sink<K::Item>,
        value_output: impl Sink<V::Item>,
    ) -> Result<usize> {
        let same_key = same_key::<K::Item, V::Item>(equality);
        self.unique_with_into((keys, values), same_key, (key_output, value_output))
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
    fn run_lengths_into<K: Source, I>(
        &self,
        keys: K,
        key_output: impl Sink<K::Item>,
        length_output: impl Sink<I>,
    ) -> Result<usize>
    where
        I: Index, // `Discard::new()` leaves this type open, so pass `Discard::indices()`.
    {
        self.reduce_by_key_into(keys, ones::<I>(keys.len())?, Add, key_output, length_output)
    }
}

impl<B: Backend> UniqueOps for B {}

/// The equality of pairs that looks only at their keys.
pub(crate) fn same_key<K: Item, V: Item>(equality: impl Equality<K>) -> impl Equality<(K, V)> {
    let same = same_of::<K>(equality);
    func!(|a: (K, V), b: (K, V)| same(a.0, b.0))
}
