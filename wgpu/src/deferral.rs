//! The `Deferral` trait for a `Wgpu` that is in a scope.

use upsweep_spec::port::plan::{
    Column, FuncPlan, OperatorPlan, OrderPlan, SinkPlan, SourcePlan, Value,
};
use upsweep_spec::port::{
    Address, CountedSinks, Deferral, Error, Input, Replay, Report, Result, SegmentLengths, Type,
};

use crate::handle::Wgpu;
use crate::primitives::scan::{self, Count, Runs, Selection};
use crate::primitives::scatter::{self, Destinations};
use crate::primitives::{each, sort};
use crate::scope::Scope;

impl Wgpu {
    fn scope(&self) -> &Scope {
        self.scope.as_ref().expect("only a handle in a scope is given out as a deferral")
    }

    fn queue_selection(
        &self,
        input: &Input,
        selection: Selection<'_>,
        output: CountedSinks<'_, 1>,
    ) -> Result<()> {
        let count = Count::on_device(output.count, output.capacity, input);
        self.run(&|call| scan::select(call, input, selection, output.sinks[0], &count))
    }
}

// SAFETY: as for `Backend`. A kernel finishes its work whatever faults, and a call in a scope
// leaves its faults to the scope.
unsafe impl Deferral for Wgpu {
    fn begin_step(&self, step: usize) {
        self.scope().begin_step(step);
    }

    fn finish(&self) -> Result<Option<Report>> {
        self.scope().finish()
    }

    fn end_recording(&self) -> Result<()> {
        Ok(())
    }

    unsafe fn replay(&self, how: Replay) -> Result<()> {
        match how {
            Replay::Queued => self.scope().replay(),
            Replay::Captured => {
                Err(Error::Unsupported { what: "a capture into a CUDA graph".into() })
            }
        }
    }

    unsafe fn queue_copy(&self, input: &Input, output: &SinkPlan) -> Result<()> {
        self.run(&|call| each::copy(call, input, output))
    }

    unsafe fn queue_for_each(&self, input: &Input, effect: &FuncPlan) -> Result<()> {
        self.run(&|call| each::for_each(call, input, effect))
    }

    unsafe fn queue_scatter(
        &self,
        input: &Input,
        indices: &Input,
        keep: Option<&SourcePlan>,
        output: &SinkPlan,
        places: usize,
    ) -> Result<()> {
        self.run(&|call| {
            scatter::scatter(call, input, Destinations { indices, keep, places }, output)
        })
    }

    unsafe fn queue_scatter_reduce(
        &self,
        input: &Input,
        indices: &Input,
        keep: Option<&SourcePlan>,
        operator: &OperatorPlan,
        (held, target): (&Input, &SinkPlan),
    ) -> Result<Option<()>> {
        let to = Destinations { indices, keep, places: held.len };
        self.run_if_able(&|call| scatter::scatter_reduce(call, input, to, operator, target))
    }

    unsafe fn queue_reduce(
        &self,
        input: &Input,
        start: &SourcePlan,
        operator: &OperatorPlan,
        output: &SinkPlan,
    ) -> Result<()> {
        self.run(&|call| scan::reduce(call, input, start, operator, output))
    }

    unsafe fn queue_check(
        &self,
        failures: &Input,
        describe: &FuncPlan,
        first: Address,
    ) -> Result<()> {
        self.run(&|call| scan::check(call, failures, describe, first))
    }

    unsafe fn queue_scan(
        &self,
        input: &Input,
        start: Option<&SourcePlan>,
        operator: &OperatorPlan,
        output: &SinkPlan,
    ) -> Result<()> {
        self.run(&|call| scan::scan(call, input, start, operator, output))
    }

    unsafe fn queue_scan_by_key(
        &self,
        [keys, values]: [&Input; 2],
        equality: Option<&FuncPlan>,
        start: Option<&SourcePlan>,
        operator: &OperatorPlan,
        output: &SinkPlan,
    ) -> Result<()> {
        self.run(&|call| Runs { keys, values, equality, operator }.scan(call, start, output))
    }

    unsafe fn queue_select(
        &self,
        input: &Input,
        keep: &FuncPlan,
        output: CountedSinks<'_, 1>,
    ) -> Result<()> {
        self.queue_selection(input, Selection::Items(keep), output)
    }

    unsafe fn queue_unique(
        &self,
        input: &Input,
        equality: Option<&FuncPlan>,
        output: CountedSinks<'_, 1>,
    ) -> Result<()> {
        self.queue_selection(input, Selection::Heads(equality), output)
    }

    unsafe fn queue_reduce_by_key(
        &self,
        [keys, values]: [&Input; 2],
        equality: Option<&FuncPlan>,
        operator: &OperatorPlan,
        output: CountedSinks<'_, 2>,
    ) -> Result<()> {
        let count = Count::on_device(output.count, output.capacity, keys);
        self.run(&|call| {
            Runs { keys, values, equality, operator }.reduce(call, output.sinks, &count)
        })
    }

    unsafe fn queue_min_index(&self, _: &Input, _: &FuncPlan, _: &SinkPlan) -> Result<Option<()>> {
        Ok(None)
    }

    unsafe fn queue_search(
        &self,
        inputs: [&Input; 2],
        less: &FuncPlan,
        upper: bool,
        output: (&SinkPlan, Type),
    ) -> Result<()> {
        self.run(&|call| each::search(call, inputs, less, upper, output))
    }

    unsafe fn queue_sort(
        &self,
        keys: &Input,
        values: &[Column],
        order: &OrderPlan,
    ) -> Result<Option<()>> {
        self.run(&|call| sort::sort(call, keys, values, order)).map(Some)
    }

    unsafe fn queue_segmented_reduce(
        &self,
        _: &Input,
        _: (&Input, SegmentLengths),
        _: &Value,
        _: &OperatorPlan,
        _: &SinkPlan,
    ) -> Result<Option<()>> {
        Ok(None)
    }
}
