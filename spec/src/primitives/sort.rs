use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::target::{Slots, checked_slots};
use crate::argument::{Item, Order, Target};
use crate::backend::{Backend, no_values};
use crate::error::Result;
use crate::item::limits::check_same_len;

/// Sorting in place.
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
