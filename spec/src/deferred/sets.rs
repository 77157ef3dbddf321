//! The set operations. An `_into` form returns its count as a vector of one element.

use super::output::{Counted, Output, given};
use super::{Bounded, Scope};
use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::{Discard, Order, Sink, Source, less_of};
use crate::backend::composed::{is_flagged, merge_with_flags};
use crate::backend::{Backend, CountedSinks, Input, SetOperation};
use crate::error::Result;
use crate::function::Body;
use crate::function::plan::Length;
use crate::memory::DeviceVec;
use crate::primitives::sets::checked_inputs;
#[cfg(doc)]
use crate::primitives::*;

impl<B: Backend> Scope<'_, B> {
    /// The deferred form of [`SetOps::set_union`].
    #[track_caller]
    pub fn set_union<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
    ) -> Result<Bounded<K::Item>> {
        self.call("set_union", || {
            self.collected::<K::Item, _>(|output| {
                self.operate(first, second, order, SetOperation::Union, output)
            })
        })
    }

    /// The deferred form of [`SetOps::set_union_into`].
    #[track_caller]
    pub fn set_union_into<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
        output: impl Sink<K::Item>,
    ) -> Result<DeviceVec<usize>> {
        self.call("set_union_into", || {
            self.stored(self.operate(first, second, order, SetOperation::Union, given(output))?)
        })
    }

    /// The deferred form of [`SetOps::set_intersection`].
    #[track_caller]
    pub fn set_intersection<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
    ) -> Result<Bounded<K::Item>> {
        self.call("set_intersection", || {
            self.collected::<K::Item, _>(|output| {
                self.operate(first, second, order, SetOperation::Intersection, output)
            })
        })
    }

    /// The deferred form of [`SetOps::set_intersection_into`].
    #[track_caller]
    pub fn set_intersection_into<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
        output: impl Sink<K::Item>,
    ) -> Result<DeviceVec<usize>> {
        self.call("set_intersection_into", || {
            self.stored(self.operate(
                first,
                second,
                order,
                SetOperation::Intersection,
                given(output),
            )?)
        })
    }

    /// The deferred form of [`SetOps::set_difference`].
    #[track_caller]
    pub fn set_difference<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
    ) -> Result<Bounded<K::Item>> {
        self.call("set_difference", || {
            self.collected::<K::Item, _>(|output| {
                self.operate(first, second, order, SetOperation::Difference, output)
            })
        })
    }

    /// The deferred form of [`SetOps::set_difference_into`].
    #[track_caller]
    pub fn set_difference_into<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
        output: impl Sink<K::Item>,
    ) -> Result<DeviceVec<usize>> {
        self.call("set_difference_into", || {
            self.stored(self.operate(
                first,
                second,
                order,
                SetOperation::Difference,
                given(output),
            )?)
        })
    }

    /// The deferred form of [`SetOps::set_symmetric_difference`].
    #[track_caller]
    pub fn set_symmetric_difference<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
    ) -> Result<Bounded<K::Item>> {
        self.call("set_symmetric_difference", || {
            self.collected::<K::Item, _>(|output| {
                self.operate(first, second, order, SetOperation::SymmetricDifference, output)
            })
        })
    }

    /// The deferred form of [`SetOps::set_symmetric_difference_into`].
    #[track_caller]
    pub fn set_symmetric_difference_into<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
        output: impl Sink<K::Item>,
    ) -> Result<DeviceVec<usize>> {
        self.call("set_symmetric_difference_into", || {
            self.stored(self.operate(
                first,
                second,
                order,
                SetOperation::SymmetricDifference,
                given(output),
            )?)
        })
    }

    /// If a queue has no way of its own, this merges the keys with flags and selects them.
    pub(super) fn operate<K: Source>(
        &self,
        first: K,
        second: impl Source<Item = K::Item>,
        order: impl Order<K::Item>,
        operation: SetOperation,
        output: Output<impl Sink<K::Item>>,
    ) -> Result<Counted> {
        let (backend, inputs) = (self.backend, checked_inputs(self.backend, first, second, order)?);
        let most = operation.most(inputs.0.length(), inputs.1.length());
        // SAFETY: the arguments are checked, and the backend writes every key that fits.
        unsafe {
            self.write_some(
                output,
                &Length::Host(most),
                |queued, output, capacity, count| {
                    let (deferral, less) = (queued.deferral, less_of(order).body().plan());
                    let keys = [&Input::of(inputs.0), &Input::of(inputs.1)];
                    let sinks = CountedSinks { sinks: [&output.plan()], capacity, count };
                    if deferral.queue_set_operation(keys, &less, operation, sinks)?.is_some() {
                        return Ok(());
                    }
                    let merged = merge_with_flags(backend, inputs, order, operation)?;
                    let sink = Writer::<(K::Item, bool)>::plan(&(output, Discard::new()));
                    deferral.queue_select(
                        &Input::of(merged.reader()),
                        &is_flagged::<K::Item>().body().plan(),
                        CountedSinks { sinks: [&sink], capacity, count },
                    )
                },
                |output, capacity| {
                    backend.run_set_operation(inputs, order, operation, output, capacity)
                },
            )
        }
    }
}
