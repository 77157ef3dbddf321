//! The `Backend` trait for `Wgpu`. This is the only generic code that a call runs: it asks each
//! argument for its plan. Every method that is not here is composed from these.

use std::sync::Arc;

use upsweep_spec::func;
use upsweep_spec::port::plan::{SourcePlan, Value};
use upsweep_spec::port::{
    Backend, Body, Deferral, Equality, EvenBins, Func, Index, Input, Item, Memory, Number,
    Operator, Order, Reader, Result, ScopeKind, Segments, Slots, Writer, backend_impl, composed,
    less_of,
};

use crate::handle::Wgpu;
use crate::primitives::scan::{self, Runs, Selection};
use crate::primitives::scatter::{self, Destinations};
use crate::primitives::{each, sort};

fn start_of<T: Item>(init: &T) -> SourcePlan {
    SourcePlan::Constant(Value::of(init))
}

// SAFETY: each primitive writes its whole result and nothing else, given checked arguments, which
// is what the callers of these methods promise.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the reason above holds for them all")]
#[backend_impl]
unsafe impl Backend for Wgpu {
    fn memory(&self) -> &Arc<dyn Memory> {
        &self.memory
    }

    fn has_exact_floats(&self) -> bool {
        false
    }

    fn open_scope(&self, kind: ScopeKind) -> Result<Option<Self>> {
        Ok(Some(self.for_scope(kind)))
    }

    fn deferral(&self) -> Option<&dyn Deferral> {
        self.scope.is_some().then_some(self)
    }

    unsafe fn run_copy(&self, items: _, output: _) -> Result<()> {
        self.run(&|call| each::copy(call, &Input::of(items), &output.plan()))
    }

    unsafe fn run_for_each(&self, items: _, effect: _) -> Result<()> {
        self.run(&|call| each::for_each(call, &Input::of(items), &effect.body().plan()))
    }

    unsafe fn run_search<K, I>(
        &self,
        sorted: _,
        keys: _,
        order: _,
        upper: _,
        output: _,
    ) -> Result<()> {
        let (inputs, less) = ([&Input::of(sorted), &Input::of(keys)], less_of(order).body().plan());
        self.run(&|call| each::search(call, inputs, &less, upper, (&output.plan(), I::TYPE)))
    }

    unsafe fn run_scatter(&self, items: _, indices: _, output: _, len: _) -> Result<()> {
        let to = Destinations { indices: &Input::of(indices), keep: None, places: len };
        self.run(&|call| scatter::scatter(call, &Input::of(items), to, &output.plan()))
    }

    unsafe fn run_scatter_if(
        &self,
        items: _,
        indices: _,
        keep: _,
        output: _,
        len: _,
    ) -> Result<()> {
        let to =
            Destinations { indices: &Input::of(indices), keep: Some(&keep.plan()), places: len };
        self.run(&|call| scatter::scatter(call, &Input::of(items), to, &output.plan()))
    }

    unsafe fn run_scatter_reduce(
        &self,
        items: _,
        indices: _,
        operator: _,
        target: _,
    ) -> Result<()> {
        let (plan, sink) = (operator.plan(), target.writer.plan());
        let to = Destinations {
            indices: &Input::of(indices),
            keep: None,
            places: target.reader.length(),
        };
        self.run_if_able(&|call| {
            scatter::scatter_reduce(call, &Input::of(items), to, &plan, &sink)
        })?
        .map_or_else(
            || unsafe { composed::scatter_reduce(self, items, indices, operator, target) },
            Ok,
        )
    }

    unsafe fn run_scatter_reduce_if(
        &self,
        items: _,
        indices: _,
        keep: _,
        operator: _,
        target: _,
    ) -> Result<()> {
        let (plan, sink, places) = (operator.plan(), target.writer.plan(), target.reader.length());
        let to = Destinations { indices: &Input::of(indices), keep: Some(&keep.plan()), places };
        self.run_if_able(&|call| {
            scatter::scatter_reduce(call, &Input::of(items), to, &plan, &sink)
        })?
        .map_or_else(
            || unsafe { composed::scatter_reduce_if(self, items, indices, keep, operator, target) },
            Ok,
        )
    }

    unsafe fn run_reduce<R>(&self, items: _, init: _, operator: _) -> Result<R::Output> {
        let mut call = self.call();
        let output = call.result_sink::<R::Output>()?;
        scan::reduce(&mut call, &Input::of(items), &start_of(&init), &operator.plan(), &output)?;
        call.finish_with()
    }

    unsafe fn run_scan(&self, items: _, init: _, operator: _, output: _) -> Result<()> {
        let start = init.as_ref().map(start_of);
        self.run(&|call| {
            scan::scan(call, &Input::of(items), start.as_ref(), &operator.plan(), &output.plan())
        })
    }

    unsafe fn run_select(&self, items: _, keep: _, output: _, capacity: _) -> Result<usize> {
        let selection = Selection::Items(&keep.body().plan());
        self.count(capacity, &|call, count| {
            scan::select(call, &Input::of(items), selection, &output.plan(), count)
        })
    }

    unsafe fn run_partition(&self, items: _, keep: _, output: _, capacities: _) -> Result<usize> {
        let selection = Selection::Partition(&keep.body().plan(), &output.1.plan(), capacities[1]);
        self.count(capacities[0], &|call, count| {
            scan::select(call, &Input::of(items), selection, &output.0.plan(), count)
        })
    }

    unsafe fn run_unique(&self, items: _, equality: _, output: _, capacity: _) -> Result<usize> {
        let equality = equality.plan();
        let selection = Selection::Heads(equality.as_ref());
        self.count(capacity, &|call, count| {
            scan::select(call, &Input::of(items), selection, &output.plan(), count)
        })
    }

    unsafe fn run_reduce_by_key(
        &self,
        keys: _,
        values: _,
        equality: _,
        operator: _,
        output: _,
        capacity: _,
    ) -> Result<usize> {
        let (keys, values, equality) = (&Input::of(keys), &Input::of(values), equality.plan());
        let runs = Runs { keys, values, equality: equality.as_ref(), operator: &operator.plan() };
        self.count(capacity, &|call, count| {
            runs.reduce(call, [&output.0.plan(), &output.1.plan()], count)
        })
    }

    unsafe fn run_scan_by_key(
        &self,
        keys: _,
        values: _,
        equality: _,
        init: _,
        operator: _,
        output: _,
    ) -> Result<()> {
        let (keys, values, equality) = (&Input::of(keys), &Input::of(values), equality.plan());
        let runs = Runs { keys, values, equality: equality.as_ref(), operator: &operator.plan() };
        self.run(&|call| runs.scan(call, init.as_ref().map(start_of).as_ref(), &output.plan()))
    }

    unsafe fn run_segmented_reduce(
        &self,
        items: _,
        segments: _,
        init: _,
        operator: _,
        output: _,
    ) -> Result<()> {
        self.run_together(&|dev| unsafe {
            composed::segmented_reduce(dev, items, segments, init, operator, output)
        })
    }

    unsafe fn run_segmented_scan(
        &self,
        items: _,
        segments: _,
        init: _,
        operator: _,
        output: _,
    ) -> Result<()> {
        self.run_together(&|dev| unsafe {
            composed::segmented_scan(dev, items, segments, init, operator, output)
        })
    }

    unsafe fn run_histogram_even(&self, samples: _, bins: _, output: _) -> Result<()> {
        self.run_together(&|dev| unsafe { composed::histogram_even(dev, samples, bins, output) })
    }

    unsafe fn run_histogram_range(&self, samples: _, edges: _, output: _) -> Result<()> {
        self.run_together(&|dev| unsafe { composed::histogram_range(dev, samples, edges, output) })
    }

    unsafe fn run_find(&self, flags: _) -> Result<Option<usize>> {
        let is_slow = self.limits().is_software;
        unsafe { composed::find_from_window(self, flags, if is_slow { 1 << 16 } else { 1 << 24 }) }
    }

    unsafe fn run_sort(&self, keys: _, values: _, order: _) -> Result<()> {
        self.run(&|call| {
            sort::sort(call, &Input::of(keys.reader), &values.columns(), &order.plan())
        })
    }

    unsafe fn run_segmented_sort(&self, keys: _, values: _, segments: _, order: _) -> Result<()> {
        let offsets = (&Input::of(segments.offsets()), segments.longest());
        let (key_input, columns) = (Input::of(keys.reader), values.columns());
        self.run_if_able(&|call| {
            sort::segmented::sort(call, &key_input, &columns, offsets, &order.plan())
        })?
        .map_or_else(
            || unsafe { composed::segmented_sort(self, keys, values, segments, order) },
            Ok,
        )
    }

    unsafe fn run_argsort<K, I>(&self, keys: _, order: _, output: _) -> Result<()> {
        let (keys, widen) = (Input::of(keys), func!(|position: u32| position as I).body().plan());
        self.run(&|call| {
            let positions = SourcePlan::Column(sort::positions(call, &keys, &order.plan())?);
            let plan = SourcePlan::Map(positions.into(), widen.clone());
            each::copy(
                call,
                &Input { plan, ty: I::TYPE, len: keys.len, device_len: None },
                &output.plan(),
            )
        })
    }

    unsafe fn run_merge(&self, keys: _, values: _, order: _, output: _) -> Result<()> {
        let key_inputs = [&Input::of(keys.0), &Input::of(keys.1)];
        let value_inputs = [&Input::of(values.0), &Input::of(values.1)];
        let sinks = [output.0.plan(), output.1.plan()];
        self.run_if_able(&|call| {
            sort::merge::merge(call, key_inputs, value_inputs, &order.plan(), &sinks)
        })?
        .map_or_else(|| unsafe { composed::merge(self, keys, values, order, output) }, Ok)
    }
}
