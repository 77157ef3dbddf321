use super::Vecs;
use crate::argument::sink::Writer;
use crate::argument::source::{Reader, checked};
use crate::argument::target::{Slots, checked_slots};
use crate::argument::{Constant, Item, Order, Source, Target};
use crate::backend::{Backend, Scratch, no_values};
use crate::error::Result;
use crate::item::limits::check_same_len;

/// Sorting, in place or into new vectors.
///
/// # Laws
///
/// - Every sort is stable, descending too: equal keys keep their order.
/// - Floats go by value. The two zeros tie, and all NaNs tie, whatever their sign, above infinity.
///   Every key keeps its bits.
/// - Arrays, tuples and structs compare field by field.
/// - With a comparator that is no strict weak order, such as `>=`, the call still ends, with or
///   without an error. Then, as after any error, the same pairs are there in some order.
pub trait SortOps: Backend {
    /// Sorts `keys`.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let mut keys = dev.upload(&[21u32, 35, 20, 3])?;
    /// dev.sort(&mut keys, ByKey(func!(|key: u32| key / 10)).descending())?;
    /// assert_eq!(keys.to_vec()?, [35, 21, 20, 3]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "stable_sort", alias = "SortKeys")]
    fn sort<K: Target>(&self, keys: K, order: impl Order<K::Item>) -> Result<()> {
        let keys = checked_slots(keys, self.memory())?;
        // SAFETY: the keys are checked.
        unsafe { sort_slots(self, keys, no_values(keys.reader.length()), order) }
    }

    /// Sorts `keys`, and moves each of `values` with its key.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (mut keys, mut values) = (dev.upload(&[2.0f32, -1.0, 2.0])?, dev.upload(b"abc")?);
    /// dev.sort_pairs(&mut keys, &mut values, Ascending)?;
    /// assert_eq!(values.to_vec()?, b"bac");
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "stable_sort_by_key", alias = "sort_by_key", alias = "SortPairs")]
    fn sort_pairs<K: Target>(
        &self,
        keys: K,
        values: impl Target,
        order: impl Order<K::Item>,
    ) -> Result<()> {
        let (keys, values) =
            (checked_slots(keys, self.memory())?, checked_slots(values, self.memory())?);
        check_same_len(keys.reader.length(), values.reader.length())?;
        // SAFETY: both are checked, and are separate borrows.
        unsafe { sort_slots(self, keys, values, order) }
    }

    /// A sorted copy of `keys`. Through CUDA or HIP, a long vector of 4- or 8-byte keys is read
    /// where it lies, so this takes no longer than a sort in place.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let keys = dev.upload(&[21u32, 35, 3])?;
    /// assert_eq!(dev.sorted(&keys, Descending)?.to_vec()?, [35, 21, 3]);
    /// assert_eq!(keys.to_vec()?, [21, 35, 3]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn sorted<K: Source>(&self, keys: K, order: impl Order<K::Item>) -> Result<Vecs<K>> {
        let values = Constant::new((), keys.len());
        Ok(self.sorted_pairs(keys, values, order)?.0)
    }

    /// A sorted copy of `keys`, and the value of each.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let keys = dev.upload(&[2.0f32, -1.0, 2.0])?;
    /// let (keys, rows) = dev.sorted_pairs(&keys, Counting::new(0u32, 3), Ascending)?;
    /// assert_eq!((keys.to_vec()?, rows.to_vec()?), (vec![-1.0, 2.0, 2.0], vec![1, 0, 2]));
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn sorted_pairs<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        order: impl Order<K::Item>,
    ) -> Result<(Vecs<K>, Vecs<V>)> {
        let (keys, values) = (checked(keys, self.memory())?, checked(values, self.memory())?);
        let len = keys.length();
        check_same_len(len, values.length())?;
        order.check(self.memory())?;
        // SAFETY: the arguments are checked, and the vectors are returned only if they are written.
        unsafe {
            let mut sorted_keys = Scratch::<K::Item>::uninitialised(self, len)?;
            let mut sorted_values = Scratch::<V::Item>::uninitialised(self, len)?;
            if len > 0 {
                self.run_sorted(keys, values, order, sorted_keys.slots(), sorted_values.slots())?;
            }
            Ok((sorted_keys.into_vecs(), sorted_values.into_vecs()))
        }
    }
}

impl<B: Backend> SortOps for B {}

/// # Safety
///
/// The targets are checked and separate, and have one length, which the host knows.
pub(crate) unsafe fn sort_slots<B: Backend, K: Item, V: Item>(
    backend: &B,
    keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
    values: Slots<impl Reader<Output = V>, impl Writer<V>>,
    order: impl Order<K>,
) -> Result<()> {
    order.check(backend.memory())?;
    if keys.reader.length() < 2 {
        return Ok(());
    }
    // SAFETY: the order is checked, and the caller vouches for the rest.
    unsafe { backend.run_sort(keys, values, order) }
}
