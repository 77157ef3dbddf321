use super::{Vecs, collected};
use crate::argument::sink::{Writer, write_counted};
use crate::argument::source::{Reader, checked};
use crate::argument::{Accumulation, Equal, Equality, Item, Operator, Sink, Source};
use crate::backend::Backend;
use crate::error::Result;
use crate::item::limits::check_same_len;

/// Combining the values of each run of keys.
///
/// A run is a series of neighbours with equal keys, so `[0, 0, 1, 0]` has three. Sort first to
/// group all equal keys. Floats use IEEE equality. The key reported for a run is its first.
pub trait ReduceByKeyOps: Backend {
    /// The key of each run, and its values combined in order.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let keys = dev.upload(&[7u8, 7, 1, 7])?;
    /// let (runs, sums) = dev.reduce_by_key(&keys, Counting::new(1u32, 4), Add)?;
    /// assert_eq!((runs.to_vec()?, sums.to_vec()?), (vec![7, 1, 7], vec![3, 3, 4]));
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn reduce_by_key<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        operator: impl Operator<V::Item>,
    ) -> Result<(Vecs<K>, Vecs<V>)> {
        self.reduce_by_key_with(keys, values, operator, Equal)
    }

    /// [`reduce_by_key`](Self::reduce_by_key) into sinks. Returns how many runs there are.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let keys = dev.upload(&[7u8, 7, 1, 7])?;
    /// let (ones, nowhere) = (Constant::new(1u32, 4), Discard::new());
    /// assert_eq!(dev.reduce_by_key_into(&keys, ones, Add, nowhere, nowhere)?, 3);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn reduce_by_key_into<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        operator: impl Operator<V::Item>,
        key_output: impl Sink<K::Item>,
        value_output: impl Sink<V::Item>,
    ) -> Result<usize> {
        self.reduce_by_key_with_into(keys, values, operator, Equal, key_output, value_output)
    }

    /// [`reduce_by_key`](Self::reduce_by_key) where a run goes on for as long as `equality` holds
    /// between each key and the next.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let keys = dev.upload(&[10u32, 11, 20])?;
    /// let tens = func!(|a: u32, b: u32| a / 10 == b / 10);
    /// let (runs, sizes) = dev.reduce_by_key_with(&keys, Constant::new(1u8, 3), Add, tens)?;
    /// assert_eq!((runs.to_vec()?, sizes.to_vec()?), (vec![10, 20], vec![2, 1]));
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn reduce_by_key_with<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        operator: impl Operator<V::Item>,
        equality: impl Equality<K::Item>,
    ) -> Result<(Vecs<K>, Vecs<V>)> {
        collected::<(K::Item, V::Item), _>(self.memory(), |(key_output, value_output)| {
            self.reduce_by_key_with_into(keys, values, operator, equality, key_output, value_output)
        })
    }

    /// [`reduce_by_key_with`](Self::reduce_by_key_with) into sinks. Returns how many runs there
    /// are.
    fn reduce_by_key_with_into<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        operator: impl Operator<V::Item>,
        equality: impl Equality<K::Item>,
        key_output: impl Sink<K::Item>,
        value_output: impl Sink<V::Item>,
    ) -> Result<usize> {
        let memory = self.memory();
        let (keys, values) = (checked(keys, memory)?, checked(values, memory)?);
        check_same_len(keys.length(), values.length())?;
        let accumulation = Accumulation::new(operator, memory)?;
        equality.check(memory)?;
        // SAFETY: the inputs are checked, and the backend writes every run that fits.
        unsafe {
            write_counted((key_output, value_output), memory, keys.length(), |output, capacity| {
                write_runs(self, keys, values, equality, accumulation, output, capacity)
            })
        }
    }
}

impl<B: Backend> ReduceByKeyOps for B {}

/// [`Backend::run_reduce_by_key`] in the operator's accumulator type.
///
/// # Safety
///
/// As for that method.
pub(crate) unsafe fn write_runs<K: Item, V: Item>(
    backend: &impl Backend,
    keys: impl Reader<Output = K>,
    values: impl Reader<Output = V>,
    equality: impl Equality<K>,
    accumulation: Accumulation<V, impl Operator<V>>,
    output: (impl Writer<K>, impl Writer<V>),
    capacity: usize,
) -> Result<usize> {
    let (values, operator) = (accumulation.reader(values), accumulation.operator());
    let output = (output.0, accumulation.writer(output.1));
    // SAFETY: the caller's promises are the same.
    unsafe { backend.run_reduce_by_key(keys, values, equality, operator, output, capacity) }
}
