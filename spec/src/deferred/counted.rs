//! The calls whose number of results depends on the data. An `_into` form returns that number as a
//! vector of one element.

use super::composed::planned;
use super::output::{Counted, Output, given};
use super::{Bounded, Scope};
use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::{Accumulation, Add, Equal, Equality, Item, Operator, Sink, Source};
use crate::backend::{Backend, CountedSinks};
use crate::error::Result;
use crate::function::macros::func;
use crate::function::plan::Length;
use crate::function::{Body, Func};
use crate::item::Index;
use crate::memory::DeviceVec;
use crate::primitives::ones;
use crate::primitives::reduce_by_key::write_runs;
use crate::primitives::unique::same_key;
#[cfg(doc)]
use crate::primitives::*;

impl<B: Backend> Scope<'_, B> {
    /// The deferred form of [`SelectOps::select`].
    #[track_caller]
    pub fn select<S: Source>(
        &self,
        input: S,
        keep: Func<(S::Item,), bool, impl Body<(S::Item,), bool>>,
    ) -> Result<Bounded<S::Item>> {
        self.call("select", || {
            self.collected::<S::Item, _>(|output| self.selection(input, keep, output))
        })
    }

    /// The deferred form of [`SelectOps::select_into`].
    #[track_caller]
    pub fn select_into<S: Source>(
        &self,
        input: S,
        keep: Func<(S::Item,), bool, impl Body<(S::Item,), bool>>,
        output: impl Sink<S::Item>,
    ) -> Result<DeviceVec<usize>> {
        self.call("select_into", || self.stored(self.selection(input, keep, given(output))?))
    }

    /// The deferred form of [`PartitionOps::partition`].
    #[track_caller]
    pub fn partition<S: Source>(
        &self,
        input: S,
        keep: Func<(S::Item,), bool, impl Body<(S::Item,), bool>>,
    ) -> Result<Bounded<(S::Item, S::Item)>> {
        self.call("partition", || {
            let side = |wanted| {
                self.collected::<S::Item, _>(|output| self.side(input, keep, wanted, output))
            };
            Ok((side(true)?, side(false)?))
        })
    }

    /// The deferred form of [`PartitionOps::partition_into`].
    #[track_caller]
    pub fn partition_into<S: Source>(
        &self,
        input: S,
        keep: Func<(S::Item,), bool, impl Body<(S::Item,), bool>>,
        kept: impl Sink<S::Item>,
        rest: impl Sink<S::Item>,
    ) -> Result<DeviceVec<usize>> {
        self.call("partition_into", || {
            // A bad `rest` must leave `kept` as it is.
            let mut rest = given(rest);
            rest.room(self.memory())?;
            let count = self.side(input, keep, true, given(kept))?;
            self.side(input, keep, false, rest)?;
            self.stored(count)
        })
    }

    /// The deferred form of [`UniqueOps::unique`].
    #[track_caller]
    pub fn unique<K: Source>(&self, keys: K) -> Result<Bounded<K::Item>> {
        self.call("unique", || {
            self.collected::<K::Item, _>(|output| self.heads(keys, Equal, output))
        })
    }

    /// The deferred form of [`UniqueOps::unique_into`].
    #[track_caller]
    pub fn unique_into<K: Source>(
        &self,
        keys: K,
        output: impl Sink<K::Item>,
    ) -> Result<DeviceVec<usize>> {
        self.call("unique_into", || self.stored(self.heads(keys, Equal, given(output))?))
    }

    /// The deferred form of [`UniqueOps::unique_with`].
    #[track_caller]
    pub fn unique_with<K: Source>(
        &self,
        keys: K,
        equality: impl Equality<K::Item>,
    ) -> Result<Bounded<K::Item>> {
        self.call("unique_with", || {
            self.collected::<K::Item, _>(|output| self.heads(keys, equality, output))
        })
    }

    /// The deferred form of [`UniqueOps::unique_with_into`].
    #[track_caller]
    pub fn unique_with_into<K: Source>(
        &self,
        keys: K,
        equality: impl Equality<K::Item>,
        output: impl Sink<K::Item>,
    ) -> Result<DeviceVec<usize>> {
        self.call("unique_with_into", || self.stored(self.heads(keys, equality, given(output))?))
    }

    /// The deferred form of [`UniqueOps::unique_by_key`].
    #[track_caller]
    pub fn unique_by_key<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
    ) -> Result<Bounded<(K::Item, V::Item)>> {
        self.call("unique_by_key", || {
            self.collected::<(K::Item, V::Item), _>(|output| {
                self.heads_by_key(keys, values, Equal, output)
            })
        })
    }

    /// The deferred form of [`UniqueOps::unique_by_key_into`].
    #[track_caller]
    pub fn unique_by_key_into<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        key_output: impl Sink<K::Item>,
        value_output: impl Sink<V::Item>,
    ) -> Result<DeviceVec<usize>> {
        self.call("unique_by_key_into", || {
            self.stored(self.heads_by_key(
                keys,
                values,
                Equal,
                given((key_output, value_output)),
            )?)
        })
    }

    /// The deferred form of [`UniqueOps::unique_by_key_with`].
    #[track_caller]
    pub fn unique_by_key_with<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        equality: impl Equality<K::Item>,
    ) -> Result<Bounded<(K::Item, V::Item)>> {
        self.call("unique_by_key_with", || {
            self.collected::<(K::Item, V::Item), _>(|output| {
                self.heads_by_key(keys, values, equality, output)
            })
        })
    }

    /// The deferred form of [`UniqueOps::unique_by_key_with_into`].
    #[track_caller]
    pub fn unique_by_key_with_into<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        equality: impl Equality<K::Item>,
        key_output: impl Sink<K::Item>,
        value_output: impl Sink<V::Item>,
    ) -> Result<DeviceVec<usize>> {
        self.call("unique_by_key_with_into", || {
            self.stored(self.heads_by_key(
                keys,
                values,
                equality,
                given((key_output, value_output)),
            )?)
        })
    }

    /// The deferred form of [`UniqueOps::run_lengths`].
    #[track_caller]
    pub fn run_lengths<K: Source>(&self, keys: K) -> Result<Bounded<(K::Item, usize)>> {
        self.call("run_lengths", || {
            self.collected::<(K::Item, usize), _>(|output| self.lengths_of_runs(keys, output))
        })
    }

    /// The deferred form of [`UniqueOps::run_lengths_into`].
    #[track_caller]
    pub fn run_lengths_into<K: Source, I>(
        &self,
        keys: K,
        key_output: impl Sink<K::Item>,
        length_output: impl Sink<I>,
    ) -> Result<DeviceVec<usize>>
    where
        I: Index, // `Discard::new()` leaves this type open, so pass `Discard::indices()`.
    {
        self.call("run_lengths_into", || {
            self.stored(self.lengths_of_runs(keys, given((key_output, length_output)))?)
        })
    }

    /// The deferred form of [`ReduceByKeyOps::reduce_by_key`].
    #[track_caller]
    pub fn reduce_by_key<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        operator: impl Operator<V::Item>,
    ) -> Result<Bounded<(K::Item, V::Item)>> {
        self.call("reduce_by_key", || {
            self.collected::<(K::Item, V::Item), _>(|output| {
                self.runs(keys, values, operator, Equal, output)
            })
        })
    }

    /// The deferred form of [`ReduceByKeyOps::reduce_by_key_into`].
    #[track_caller]
    pub fn reduce_by_key_into<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        operator: impl Operator<V::Item>,
        key_output: impl Sink<K::Item>,
        value_output: impl Sink<V::Item>,
    ) -> Result<DeviceVec<usize>> {
        self.call("reduce_by_key_into", || {
            self.stored(self.runs(
                keys,
                values,
                operator,
                Equal,
                given((key_output, value_output)),
            )?)
        })
    }

    /// The deferred form of [`ReduceByKeyOps::reduce_by_key_with`].
    #[track_caller]
    pub fn reduce_by_key_with<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        operator: impl Operator<V::Item>,
        equality: impl Equality<K::Item>,
    ) -> Result<Bounded<(K::Item, V::Item)>> {
        self.call("reduce_by_key_with", || {
            self.collected::<(K::Item, V::Item), _>(|output| {
                self.runs(keys, values, operator, equality, output)
            })
        })
    }

    /// The deferred form of [`ReduceByKeyOps::reduce_by_key_with_into`].
    #[track_caller]
    pub fn reduce_by_key_with_into<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        operator: impl Operator<V::Item>,
        equality: impl Equality<K::Item>,
        key_output: impl Sink<K::Item>,
        value_output: impl Sink<V::Item>,
    ) -> Result<DeviceVec<usize>> {
        self.call("reduce_by_key_with_into", || {
            self.stored(self.runs(
                keys,
                values,
                operator,
                equality,
                given((key_output, value_output)),
            )?)
        })
    }

    fn selection<S: Source>(
        &self,
        input: S,
        keep: Func<(S::Item,), bool, impl Body<(S::Item,), bool>>,
        output: Output<impl Sink<S::Item>>,
    ) -> Result<Counted> {
        let (input, length) = self.input(input)?;
        keep.body().check(self.memory())?;
        // SAFETY: both are checked, and the backend writes every item that fits.
        unsafe {
            self.write_some(
                output,
                &length,
                |queued, output, capacity, count| {
                    let output = CountedSinks { sinks: [&output.plan()], capacity, count };
                    let input = planned(input, &length);
                    queued.deferral.queue_select(&input, &keep.body().plan(), output)
                },
                |output, capacity| self.backend.run_select(input, keep, output, capacity),
            )
        }
    }

    /// One side of a partition. One function serves both, so that they share their code.
    fn side<S: Source>(
        &self,
        input: S,
        keep: Func<(S::Item,), bool, impl Body<(S::Item,), bool>>,
        wanted: bool,
        output: Output<impl Sink<S::Item>>,
    ) -> Result<Counted> {
        self.selection(input, func!(|item: S::Item| keep(item) == wanted), output)
    }

    fn heads<K: Source>(
        &self,
        keys: K,
        equality: impl Equality<K::Item>,
        output: Output<impl Sink<K::Item>>,
    ) -> Result<Counted> {
        let (keys, length) = self.input(keys)?;
        equality.check(self.memory())?;
        // SAFETY: both are checked, and the backend writes every item that fits.
        unsafe {
            self.write_some(
                output,
                &length,
                |queued, output, capacity, count| {
                    let output = CountedSinks { sinks: [&output.plan()], capacity, count };
                    let keys = planned(keys, &length);
                    queued.deferral.queue_unique(&keys, equality.plan().as_ref(), output)
                },
                |output, capacity| self.backend.run_unique(keys, equality, output, capacity),
            )
        }
    }

    fn heads_by_key<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        equality: impl Equality<K::Item>,
        output: Output<impl Sink<(K::Item, V::Item)>>,
    ) -> Result<Counted> {
        self.heads((keys, values), same_key::<K::Item, V::Item>(equality), output)
    }

    fn lengths_of_runs<K: Source, I: Index>(
        &self,
        keys: K,
        output: Output<(impl Sink<K::Item>, impl Sink<I>)>,
    ) -> Result<Counted> {
        let (keys, length) = self.input(keys)?;
        let ones = ones::<I>(length.bound())?;
        // SAFETY: the keys are checked, and there is a one for each.
        unsafe { self.reduce_runs((keys, ones), &length, Add, Equal, output) }
    }

    fn runs<K: Source, V: Source>(
        &self,
        keys: K,
        values: V,
        operator: impl Operator<V::Item>,
        equality: impl Equality<K::Item>,
        output: Output<(impl Sink<K::Item>, impl Sink<V::Item>)>,
    ) -> Result<Counted> {
        let (keys, length) = self.input(keys)?;
        let (values, length) = self.beside(length, values)?;
        // SAFETY: both are checked, and have that length.
        unsafe { self.reduce_runs((keys, values), &length, operator, equality, output) }
    }

    /// # Safety
    ///
    /// The keys and the values are checked, and each has `length` items.
    unsafe fn reduce_runs<K: Item, V: Item>(
        &self,
        (keys, values): (impl Reader<Output = K>, impl Reader<Output = V>),
        length: &Length,
        operator: impl Operator<V>,
        equality: impl Equality<K>,
        output: Output<(impl Sink<K>, impl Sink<V>)>,
    ) -> Result<Counted> {
        let accumulation = Accumulation::new(operator, self.memory())?;
        equality.check(self.memory())?;
        // SAFETY: the arguments are checked, and the backend writes every run that fits.
        unsafe {
            self.write_some::<(K, V), _>(
                output,
                length,
                |queued, output, capacity, count| {
                    let values = accumulation.reader(values);
                    let sinks = [&output.0.plan(), &accumulation.writer(output.1).plan()];
                    queued.deferral.queue_reduce_by_key(
                        [&planned(keys, length), &planned(values, length)],
                        equality.plan().as_ref(),
                        &accumulation.operator().plan(),
                        CountedSinks { sinks, capacity, count },
                    )
                },
                |output, capacity| {
                    write_runs(self.backend, keys, values, equality, accumulation, output, capacity)
                },
            )
        }
    }
}
