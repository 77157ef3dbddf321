//! The `Deferral` trait for a `Gpu` that is in a scope.

use upsweep_spec::Element;
use upsweep_spec::port::plan::{
    Column, FuncPlan, OperatorPlan, OrderPlan, SinkPlan, SourcePlan, Value,
};
use upsweep_spec::port::{
    Address, CountedSinks, Deferral, Input, Replay, Report, Result, SegmentLengths, SetOperation,
    Type,
};

use crate::bind::{Destination, Start};
use crate::call::Call;
use crate::compile::look_ahead::look_ahead;
use crate::gpu::Gpu;
use crate::primitives::scatter::Destinations;
use crate::primitives::search::Bounds;
use crate::primitives::select::Selection;
use crate::primitives::{self, copy, reduce, reduce_by_key, scan, scan_by_key, select};
use crate::scope::ScopeState;

impl Gpu {
    fn scope(&self) -> &ScopeState {
        self.current_scope().expect("only a handle in a scope is given out as a deferral")
    }

    /// Has `run` launch its kernel with the one item of `source`, of type `ty`, as a start value.
    /// An item that is computed is stored in scratch first.
    ///
    /// # Safety
    ///
    /// The source is checked, and has an item.
    unsafe fn with_start(
        &self,
        source: Option<&SourcePlan>,
        ty: Type,
        run: impl FnOnce(Option<Start<'_>>) -> Result<()>,
    ) -> Result<()> {
        match source {
            None => run(None),
            Some(SourcePlan::Constant(value)) => run(Some(Start::Host(value))),
            Some(&SourcePlan::Column(column)) => run(Some(Start::Device(column))),
            Some(computed) => {
                let mut owner = Call::new(self);
                let place = Column { ty, address: owner.scratch(ty.size().max(1))? };
                let item = Input { plan: computed.clone(), ty, len: 1, device_len: None };
                // SAFETY: the scratch has room for the item, and the caller vouches for the source.
                unsafe { copy::run(Call::new(self), &item, &SinkPlan::Column(place))? };
                run(Some(Start::Device(place)))
            }
        }
    }

    /// # Safety
    ///
    /// As for [`Deferral::queue_select`].
    unsafe fn queue_selection(
        &self,
        input: &Input,
        selection: Selection<'_>,
        output: CountedSinks<'_, 1>,
    ) -> Result<()> {
        let CountedSinks { sinks: [sink], capacity, .. } = output;
        let count = Destination::count_of(input, output);
        // SAFETY: the caller's promises are the same.
        unsafe { select::queue(&mut Call::new(self), input, selection, sink, capacity, count) }
    }
}

// SAFETY: as for `Backend`. A kernel finishes its work whatever faults, and a call in a scope
// leaves its faults to the scope.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the reason above holds for them all")]
unsafe impl Deferral for Gpu {
    fn begin_step(&self, step: usize) {
        self.scope().begin_step(step);
    }

    fn finish(&self) -> Result<Option<Report>> {
        self.scope().finish()
    }

    fn end_recording(&self) -> Result<()> {
        self.scope().end_recording()
    }

    unsafe fn replay(&self, how: Replay) -> Result<()> {
        unsafe { self.scope().replay(how) }
    }

    unsafe fn queue_copy(&self, input: &Input, output: &SinkPlan) -> Result<()> {
        look_ahead!(self, |gpu| gpu.queue_copy(&gpu.resized(input), output));
        unsafe { copy::run(Call::new(self), input, output) }
    }

    unsafe fn queue_for_each(&self, input: &Input, effect: &FuncPlan) -> Result<()> {
        look_ahead!(self, |gpu| gpu.queue_for_each(&gpu.resized(input), effect));
        unsafe { primitives::for_each::run(Call::new(self), input, effect) }
    }

    unsafe fn queue_scatter(
        &self,
        input: &Input,
        positions: &Input,
        keep: Option<&SourcePlan>,
        output: &SinkPlan,
        places: usize,
    ) -> Result<()> {
        look_ahead!(self, |gpu| gpu.queue_scatter(
            &gpu.resized(input),
            &gpu.resized(positions),
            keep,
            output,
            gpu.places(places)
        ));
        let to = Destinations { positions, keep };
        unsafe { primitives::scatter::run(Call::new(self), input, to, output, places) }
    }

    unsafe fn queue_scatter_reduce(
        &self,
        input: &Input,
        positions: &Input,
        keep: Option<&SourcePlan>,
        operator: &OperatorPlan,
        target: (&Input, &SinkPlan),
    ) -> Result<Option<()>> {
        look_ahead!(self, |gpu| {
            let (input, positions) = (gpu.resized(input), gpu.resized(positions));
            let target = (&gpu.indexed(target.0.clone()), target.1);
            gpu.queue_scatter_reduce(&input, &positions, keep, operator, target)
        });
        let to = Destinations { positions, keep };
        unsafe { primitives::scatter_reduce::run(Call::new(self), input, to, operator, target) }
    }

    unsafe fn queue_reduce(
        &self,
        input: &Input,
        start: &SourcePlan,
        operator: &OperatorPlan,
        output: &SinkPlan,
    ) -> Result<()> {
        look_ahead!(self, |gpu| gpu.queue_reduce(&gpu.resized(input), start, operator, output));
        unsafe {
            self.with_start(Some(start), input.ty, |start| {
                let start = start.expect("a reduction has a start");
                reduce::run(&mut Call::new(self), input, start, operator, Destination::Sink(output))
            })
        }
    }

    unsafe fn queue_check(
        &self,
        failures: &Input,
        describe: &FuncPlan,
        first: Address,
    ) -> Result<()> {
        look_ahead!(self, |gpu| gpu.queue_check(&gpu.resized(failures), describe, first));
        let (none, check) = (Value::of(&u64::MAX), Destination::Check(first, describe));
        debug_assert_eq!(failures.ty, u64::TYPE);
        let call = &mut Call::new(self);
        unsafe { reduce::run(call, failures, Start::Host(&none), &OperatorPlan::Min, check) }
    }

    unsafe fn queue_scan(
        &self,
        input: &Input,
        start: Option<&SourcePlan>,
        operator: &OperatorPlan,
        output: &SinkPlan,
    ) -> Result<()> {
        look_ahead!(self, |gpu| gpu.queue_scan(&gpu.resized(input), start, operator, output));
        unsafe {
            self.with_start(start, input.ty, |start| {
                scan::run(Call::new(self), input, start, operator, output)
            })
        }
    }

    unsafe fn queue_scan_by_key(
        &self,
        inputs: [&Input; 2],
        equality: Option<&FuncPlan>,
        start: Option<&SourcePlan>,
        operator: &OperatorPlan,
        output: &SinkPlan,
    ) -> Result<()> {
        look_ahead!(self, |gpu| gpu.queue_scan_by_key(
            inputs.map(|input| gpu.resized(input)).each_ref(),
            equality,
            start,
            operator,
            output
        ));
        unsafe {
            self.with_start(start, inputs[1].ty, |start| {
                scan_by_key::run(Call::new(self), inputs, equality, start, operator, output)
            })
        }
    }

    unsafe fn queue_select(
        &self,
        input: &Input,
        keep: &FuncPlan,
        output: CountedSinks<'_, 1>,
    ) -> Result<()> {
        look_ahead!(self, |gpu| gpu.queue_select(&gpu.resized(input), keep, output));
        unsafe { self.queue_selection(input, Selection::Items(keep), output) }
    }

    unsafe fn queue_unique(
        &self,
        input: &Input,
        equality: Option<&FuncPlan>,
        output: CountedSinks<'_, 1>,
    ) -> Result<()> {
        look_ahead!(self, |gpu| gpu.queue_unique(&gpu.resized(input), equality, output));
        unsafe { self.queue_selection(input, Selection::Heads(equality), output) }
    }

    unsafe fn queue_reduce_by_key(
        &self,
        inputs: [&Input; 2],
        equality: Option<&FuncPlan>,
        operator: &OperatorPlan,
        output: CountedSinks<'_, 2>,
    ) -> Result<()> {
        look_ahead!(self, |gpu| gpu.queue_reduce_by_key(
            inputs.map(|input| gpu.resized(input)).each_ref(),
            equality,
            operator,
            output
        ));
        let CountedSinks { sinks, capacity, .. } = output;
        let (call, count) = (&mut Call::new(self), Destination::count_of(inputs[0], output));
        unsafe { reduce_by_key::run(call, inputs, equality, operator, sinks, capacity, count) }
    }

    unsafe fn queue_min_index(
        &self,
        keys: &Input,
        less: &FuncPlan,
        output: &SinkPlan,
    ) -> Result<Option<()>> {
        look_ahead!(self, |gpu| gpu.queue_min_index(&gpu.resized(keys), less, output));
        let call = &mut Call::new(self);
        unsafe { primitives::min_index::run(call, keys, less, Destination::Sink(output)) }
    }

    unsafe fn queue_find(&self, flags: &Input, output: &SinkPlan) -> Result<Option<()>> {
        look_ahead!(self, |gpu| gpu.queue_find(&gpu.resized(flags), output));
        let call = &mut Call::new(self);
        unsafe { primitives::find::run(call, flags, Destination::Sink(output)).map(Some) }
    }

    unsafe fn queue_set_operation(
        &self,
        inputs: [&Input; 2],
        less: &FuncPlan,
        operation: SetOperation,
        output: CountedSinks<'_, 1>,
    ) -> Result<Option<()>> {
        look_ahead!(self, |gpu| {
            let inputs = inputs.map(|input| gpu.resized(input));
            gpu.queue_set_operation(inputs.each_ref(), less, operation, output)
        });
        let CountedSinks { sinks: [sink], capacity, count: address } = output;
        let can_overflow = capacity < operation.most(inputs[0].len, inputs[1].len);
        let (call, count) =
            (&mut Call::new(self), Destination::Count { address, capacity, can_overflow });
        unsafe {
            primitives::set_operation::run(call, inputs, less, operation, (sink, capacity), count)
        }
    }

    unsafe fn queue_search(
        &self,
        inputs: [&Input; 2],
        less: &FuncPlan,
        upper: bool,
        output: (&SinkPlan, Type),
    ) -> Result<()> {
        look_ahead!(self, |gpu| {
            let inputs = [&gpu.indexed(inputs[0].clone()), &gpu.resized(inputs[1])];
            gpu.queue_search(inputs, less, upper, output)
        });
        unsafe {
            primitives::search::run(Call::new(self), inputs, less, Bounds::one(upper), output)
        }
    }

    unsafe fn queue_sort(
        &self,
        keys: &Input,
        values: &[Column],
        order: &OrderPlan,
    ) -> Result<Option<()>> {
        look_ahead!(self, |gpu| gpu.queue_sort(&gpu.resized(keys), values, order));
        let call = Call::new(self);
        unsafe {
            match keys.device_len {
                None => primitives::sort::sort(call, keys, values, order).map(Some),
                Some(_) => primitives::sort::sort_to_device_len(call, keys, values, order),
            }
        }
    }

    unsafe fn queue_segmented_reduce(
        &self,
        input: &Input,
        (offsets, lengths): (&Input, SegmentLengths),
        init: &Value,
        operator: &OperatorPlan,
        output: &SinkPlan,
    ) -> Result<Option<()>> {
        if primitives::is_wide(&input.ty) {
            return Ok(None);
        }
        look_ahead!(self, |gpu| {
            let (offsets, lengths) = gpu.segments(offsets.clone(), lengths);
            let (input, segments) = (gpu.resized(input), (&offsets, lengths));
            gpu.queue_segmented_reduce(&input, segments, init, operator, output)
        });
        let (call, segments) = (Call::new(self), (offsets, lengths.longest()));
        unsafe { primitives::segmented_reduce::run(call, input, segments, init, operator, output) }
            .map(Some)
    }
}
