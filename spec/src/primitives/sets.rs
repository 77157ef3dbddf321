use super::{Vecs, collected};
use crate::argument::sink::write_counted;
use crate::argument::source::{Reader, checked};
use crate::argument::{Order, Sink, Source};
use crate::backend::{Backend, SetOperation};
use crate::error::Result;

/// Operations on two sorted inputs as multisets, with the meanings that they have in C++ and
/// Thrust. The `_into` forms return how many keys there are.
///
/// The result is in `order`, as both inputs should be. If they are not, or if a comparator is no
/// strict weak order, it is some keys of the inputs: at most as many as the first has, or as both
/// have for a union or a symmetric difference.
///
/// Keys that tie count as copies of one key. So to carry values along, pass tuples of a key and a
/// value, with a [`ByKey`](crate::ByKey) order that picks the key.
pub trait SetOps: Backend {
    /// The keys of either input. Of a key with `m` and `n` copies, it has the `m` of the first
    /// input, and then the last `n - m` of the second.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (first, second) = (dev.upload(&[1, 2, 2, 2, 5])?, dev.upload(&[2, 4, 5])?);
    /// assert_eq!(dev.set_union(&first, &second, Ascending)?.to_vec()?, [1, 2, 2, 2, 4, 5]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "set_union_by_key")]
    fn set_union<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
    ) -> Result<Vecs<K>> {
        collected::<K::Item, _>(self.memory(), |output| {
            self.set_union_into(first, second, order, output)
        })
    }

    /// [`set_union`](Self::set_union) into a sink.
    fn set_union_into<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
        output: impl Sink<K::Item>,
    ) -> Result<usize> {
        operate(self, first, second, order, SetOperation::Union, output)
    }

    /// The keys of both inputs. Of a key with `m` and `n` copies, it has the first `min(m, n)` of
    /// the first input.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (first, second) = (dev.upload(&[1, 2, 2, 2, 5])?, dev.upload(&[2, 4, 5])?);
    /// assert_eq!(dev.set_intersection(&first, &second, Ascending)?.to_vec()?, [2, 5]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "set_intersection_by_key")]
    fn set_intersection<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
    ) -> Result<Vecs<K>> {
        collected::<K::Item, _>(self.memory(), |output| {
            self.set_intersection_into(first, second, order, output)
        })
    }

    /// [`set_intersection`](Self::set_intersection) into a sink.
    fn set_intersection_into<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
        output: impl Sink<K::Item>,
    ) -> Result<usize> {
        operate(self, first, second, order, SetOperation::Intersection, output)
    }

    /// The keys of the first input that the second lacks. Of a key with `m` and `n` copies, it has
    /// the last `m - n` of the first input.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (first, second) = (dev.upload(&[1, 2, 2, 2, 5])?, dev.upload(&[2, 4, 5])?);
    /// assert_eq!(dev.set_difference(&first, &second, Ascending)?.to_vec()?, [1, 2, 2]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "set_difference_by_key")]
    fn set_difference<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
    ) -> Result<Vecs<K>> {
        collected::<K::Item, _>(self.memory(), |output| {
            self.set_difference_into(first, second, order, output)
        })
    }

    /// [`set_difference`](Self::set_difference) into a sink.
    fn set_difference_into<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
        output: impl Sink<K::Item>,
    ) -> Result<usize> {
        operate(self, first, second, order, SetOperation::Difference, output)
    }

    /// The keys of one input that the other lacks. Of a key with `m` and `n` copies, it has the
    /// last `m - n` of the first input, or else the last `n - m` of the second.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (first, second) = (dev.upload(&[1, 2, 2, 2, 5])?, dev.upload(&[2, 4, 5])?);
    /// let unpaired = dev.set_symmetric_difference(&first, &second, Ascending)?;
    /// assert_eq!(unpaired.to_vec()?, [1, 2, 2, 4]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "set_symmetric_difference_by_key")]
    fn set_symmetric_difference<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
    ) -> Result<Vecs<K>> {
        collected::<K::Item, _>(self.memory(), |output| {
            self.set_symmetric_difference_into(first, second, order, output)
        })
    }

    /// [`set_symmetric_difference`](Self::set_symmetric_difference) into a sink.
    fn set_symmetric_difference_into<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
        output: impl Sink<K::Item>,
    ) -> Result<usize> {
        operate(self, first, second, order, SetOperation::SymmetricDifference, output)
    }
}

impl<B: Backend> SetOps for B {}

fn operate<K: Source>(
    backend: &impl Backend,
    first: K,
    second: impl Source<Item = K::Item>,
    order: impl Order<K::Item>,
    operation: SetOperation,
    output: impl Sink<K::Item>,
) -> Result<usize> {
    let inputs = checked_inputs(backend, first, second, order)?;
    let most = operation.most(inputs.0.length(), inputs.1.length());
    // SAFETY: the arguments are checked, and the backend writes every key that fits.
    unsafe {
        write_counted(output, backend.memory(), most, |output, capacity| {
            backend.run_set_operation(inputs, order, operation, output, capacity)
        })
    }
}

pub(crate) fn checked_inputs<K: Source, L: Source<Item = K::Item>>(
    backend: &impl Backend,
    first: K,
    second: L,
    order: impl Order<K::Item>,
) -> Result<(K::Reader, L::Reader)> {
    let inputs = (checked(first, backend.memory())?, checked(second, backend.memory())?);
    order.check(backend.memory())?;
    Ok(inputs)
}
