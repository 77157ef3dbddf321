//! Totals and positions, which stay on the device.

use super::composed::planned;
use super::output::Counted;
use super::{Scope, Start};
use crate::argument::sink::{Writer, write_all};
use crate::argument::source::Reader;
use crate::argument::{
    Accumulation, Ascending, BoundedVec, ByLess, Columns, Constant, Counting, Max, Operator, Order,
    ResultLength, Sink, Source, greater, less_of,
};
use crate::backend::{Backend, Input};
use crate::error::Result;
use crate::function::Body;
use crate::function::macros::func;
use crate::function::plan::Length;
use crate::memory::DeviceVec;
#[cfg(doc)]
use crate::primitives::*;
use crate::primitives::{Vecs, collected, reduce};

impl<B: Backend> Scope<'_, B> {
    /// The deferred form of [`ReduceOps::reduce`].
    /// The total is the one item of the result.
    #[track_caller]
    pub fn reduce<S: Source>(
        &self,
        input: S,
        init: impl Start<S::Item>,
        operator: impl Operator<S::Item>,
    ) -> Result<Vecs<S>> {
        self.call("reduce", || {
            collected::<S::Item, _>(self.memory(), |output| {
                self.total(input, init, operator, output)
            })
        })
    }

    /// [`reduce`](Self::reduce) into a sink.
    #[track_caller]
    pub fn reduce_into<S: Source>(
        &self,
        input: S,
        init: impl Start<S::Item>,
        operator: impl Operator<S::Item>,
        output: impl Sink<S::Item>,
    ) -> Result<()> {
        self.call("reduce_into", || self.total(input, init, operator, output))
    }

    /// The deferred form of [`MinIndexOps::min_index`].
    /// It gives one position, or none if there are no keys.
    #[track_caller]
    pub fn min_index(&self, keys: impl Source) -> Result<BoundedVec<usize>> {
        self.call("min_index", || self.first_position(keys, Ascending))
    }

    /// The deferred form of [`MinIndexOps::max_index`].
    /// It gives one position, or none if there are no keys.
    #[track_caller]
    pub fn max_index(&self, keys: impl Source) -> Result<BoundedVec<usize>> {
        self.call("max_index", || self.first_position(keys, ByLess(greater())))
    }

    /// The deferred form of [`MinIndexOps::min_index_by`].
    /// It gives one position, or none if there are no keys.
    #[track_caller]
    pub fn min_index_by<S: Source>(
        &self,
        keys: S,
        order: impl Order<S::Item>,
    ) -> Result<BoundedVec<usize>> {
        self.call("min_index_by", || self.first_position(keys, order))
    }

    fn total<S: Source>(
        &self,
        input: S,
        init: impl Start<S::Item>,
        operator: impl Operator<S::Item>,
        output: impl Sink<S::Item>,
    ) -> Result<()> {
        let (input, length) = self.input(input)?;
        let accumulation = Accumulation::new(operator, self.memory())?;
        self.check_start(init)?;
        // SAFETY: the arguments are checked, and each branch writes the one item.
        unsafe {
            write_all(output, self.memory(), 1, |output| match self.queued() {
                Some(queued) if length.known() == Some(0) => {
                    queued.copy(init.start_reader(), &Length::Host(1), output)
                }
                Some(queued) => queued.deferral.queue_reduce(
                    &planned(accumulation.reader(input), &length),
                    &accumulation.reader(init.start_reader()).plan(),
                    &accumulation.operator().plan(),
                    &accumulation.writer(output).plan(),
                ),
                None => {
                    let init = init.fetch(self.backend)?;
                    let total = reduce::total(self.backend, input, init, accumulation)?;
                    self.backend.run_copy(Constant::new(total, 1), output)
                }
            })
        }
    }

    fn first_position<S: Source>(
        &self,
        keys: S,
        order: impl Order<S::Item>,
    ) -> Result<BoundedVec<usize>> {
        let (keys, length) = self.input(keys)?;
        order.check(self.memory())?;
        let known = if matches!(length, Length::Host(_)) {
            ResultLength::Host
        } else {
            ResultLength::Fetched
        };
        if length.known() == Some(0) {
            return Ok(BoundedVec::new(DeviceVec::new_in(self.memory()), known));
        }
        let Some(queued) = self.queued() else {
            // SAFETY: both are checked, and there are keys.
            let position = unsafe { self.backend.run_min_index(keys, order)? };
            return Ok(BoundedVec::new(DeviceVec::upload_to(self.memory(), &[position])?, known));
        };

        let (position, count) = (queued.room::<usize>(1)?, queued.room::<usize>(1)?);
        let (output, less) = ((position.slots(1).writer, count.slots(1).writer), less_of(order));
        // SAFETY: the arguments are checked, and either call writes the position.
        unsafe {
            let (deferral, sink) = (queued.deferral, output.0.plan());
            if length.known().is_some()
                && deferral.queue_min_index(&Input::of(keys), &less.body().plan(), &sink)?.is_some()
            {
                return Ok(BoundedVec::new(position, known));
            }
            // Positions are reduced, and beside them a one that says that there were any.
            let earlier = func!(|a: usize, b: usize| if less(keys[b], keys[a]) { b } else { a });
            let each =
                Counting::new(0usize, length.bound()).zip(Constant::new(1usize, length.bound()));
            let start = Constant::new((0usize, 0usize), 1).plan();
            let operator = Operator::<(usize, usize)>::plan(&(earlier, Max));
            deferral.queue_reduce(&planned(each, &length), &start, &operator, &output.plan())?;
        }
        let on_device = Counted::Device(count).into();
        Ok(BoundedVec::new(position, if length.known().is_some() { known } else { on_device }))
    }
}
