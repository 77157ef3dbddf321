use super::{Vecs, collected};
use crate::argument::sink::write_all;
use crate::argument::source::{Reader, checked};
use crate::argument::{Constant, Discard, Order, Sink, Source};
use crate::backend::Backend;
use crate::error::Result;
use crate::item::limits::check_same_len;

/// Joining two sorted inputs into one. The `_into` forms return how many items there are.
///
/// The result is that of a stable [sort](super::SortOps) of the first input followed by the
/// second, so the first wins ties. Both should be in `order`. If they are not, or if a
/// comparator is no strict weak order, the result still has the same pairs, in some order.
pub trait MergeOps: Backend {
    /// The keys of both inputs, in order.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let merged = dev.merge(&dev.upload(&[1u32, 4, 9])?, Counting::new(3u32, 3), Ascending)?;
    /// assert_eq!(merged.to_vec()?, [1, 3, 4, 4, 5, 9]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "MergeKeys")]
    fn merge<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
    ) -> Result<Vecs<K>> {
        collected::<K::Item, _>(self.memory(), |output| {
            self.merge_into(first, second, order, output)
        })
    }

    /// [`merge`](Self::merge) into a sink.
    fn merge_into<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
        output: impl Sink<K::Item>,
    ) -> Result<usize> {
        let first = (first, Constant::new((), first.len()));
        let second = (second, Constant::new((), second.len()));
        self.merge_pairs_into(first, second, order, output, Discard::new())
    }

    /// Merges keys, and moves each value with its key. Each input is its keys and its values.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let first = (&dev.upload(&[1, 5])?, &dev.upload(b"ab")?);
    /// let second = (&dev.upload(&[1, 2])?, &dev.upload(b"XY")?);
    /// let (keys, values) = dev.merge_pairs(first, second, Ascending)?;
    /// assert_eq!((keys.to_vec()?, values.to_vec()?), (vec![1, 1, 2, 5], b"aXYb".to_vec()));
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "merge_by_key", alias = "MergePairs")]
    fn merge_pairs<K: Source, V: Source>(
        &self,
        first: (K, V),
        second: (impl Source<Item = K::Item>, impl Source<Item = V::Item>),
        order: impl Order<K::Item>,
    ) -> Result<(Vecs<K>, Vecs<V>)> {
        collected::<(K::Item, V::Item), _>(self.memory(), |(key_output, value_output)| {
            self.merge_pairs_into(first, second, order, key_output, value_output)
        })
    }

    /// [`merge_pairs`](Self::merge_pairs) into sinks.
    fn merge_pairs_into<K: Source, V: Source>(
        &self,
        first: (K, V),
        second: (impl Source<Item = K::Item>, impl Source<Item = V::Item>),
        order: impl Order<K::Item>,
        key_output: impl Sink<K::Item>,
        value_output: impl Sink<V::Item>,
    ) -> Result<usize> {
        let memory = self.memory();
        let keys = (checked(first.0, memory)?, checked(second.0, memory)?);
        let values = (checked(first.1, memory)?, checked(second.1, memory)?);
        check_same_len(keys.0.length(), values.0.length())?;
        check_same_len(keys.1.length(), values.1.length())?;
        order.check(memory)?;
        let len = keys.0.length() + keys.1.length();
        // SAFETY: the inputs are checked, and a merge writes every item.
        unsafe {
            write_all((key_output, value_output), memory, len, |output| {
                self.run_merge(keys, values, order, output)
            })?;
        }
        Ok(len)
    }
}

impl<B: Backend> MergeOps for B {}
