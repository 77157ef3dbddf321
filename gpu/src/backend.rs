//! The `Backend` trait for `Gpu`. This is the only generic code in the crate: it asks each argument
//! for its plan, so that the host logic is compiled once for all types.
//!
//! Each method starts with `look_ahead!`, and takes its lengths through `input`, `places` and the
//! like. A dry run can then find the kernels that the call would take at other lengths.
//!
//! Where the type alone decides that a call takes the composed form, the test is a constant, so that
//! a program compiles that form only for such types.

use std::sync::Arc;

use upsweep_spec::port::plan::{SinkPlan, Value};
use upsweep_spec::port::{
    Backend, Body, Deferral, Equality, Func, Index, Item, Memory, Operator, Order, Reader, Result,
    ScopeKind, Segments, SetOperation, Slots, Symbols, WithLength, Writer, backend_impl, composed,
    less_of,
};
use upsweep_spec::{Counting, Source, func};

use crate::bind::{Destination, Start};
use crate::call::Call;
use crate::compile::look_ahead::look_ahead;
use crate::gpu::Gpu;
use crate::primitives::scatter::Destinations;
use crate::primitives::search::Bounds;
use crate::primitives::select::Selection;
use crate::primitives::{self, Input, is_wide};

// SAFETY: each primitive writes its whole result and nothing else, given checked arguments, which
// is what the callers of these methods promise.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the reason above holds for them all")]
#[backend_impl]
unsafe impl Backend for Gpu {
    fn memory(&self) -> &Arc<dyn Memory> {
        &self.0.memory
    }

    fn open_scope(&self, kind: ScopeKind) -> Result<Option<Self>> {
        Ok(Some(self.handle_for_scope(kind)))
    }

    fn deferral(&self) -> Option<&dyn Deferral> {
        self.current_scope().is_some().then_some(self)
    }

    unsafe fn run_copy(&self, items: _, output: _) -> Result<()> {
        unsafe { self.copy_plans(Input::of(items), output.plan()) }
    }

    unsafe fn run_scatter(&self, items: _, indices: _, output: _, len: _) -> Result<()> {
        look_ahead!(self, |gpu| gpu.run_scatter(items, indices, output, len));
        let (items, to) =
            (self.input(items), Destinations { positions: &self.input(indices), keep: None });
        unsafe {
            primitives::scatter::run(Call::new(self), &items, to, &output.plan(), self.places(len))
        }
    }

    unsafe fn run_scatter_if(
        &self,
        items: _,
        indices: _,
        keep: _,
        output: _,
        len: _,
    ) -> Result<()> {
        look_ahead!(self, |gpu| gpu.run_scatter_if(items, indices, keep, output, len));
        let to = Destinations { positions: &self.input(indices), keep: Some(&keep.plan()) };
        unsafe {
            primitives::scatter::run(
                Call::new(self),
                &self.input(items),
                to,
                &output.plan(),
                self.places(len),
            )
        }
    }

    unsafe fn run_reduce<R>(&self, items: _, init: _, operator: _) -> Result<R::Output> {
        look_ahead!(self, |gpu| gpu.run_reduce(items, init, operator));
        let mut call = Call::new(self);
        unsafe {
            primitives::reduce::run(
                &mut call,
                &self.input(items),
                Start::Host(&Value::of(&init)),
                &operator.plan(),
                Destination::Host,
            )?;
            Ok(Item::read_bytes(&call.finish_with_bytes()?))
        }
    }

    unsafe fn run_scan(&self, items: _, init: _, operator: _, output: _) -> Result<()> {
        look_ahead!(self, |gpu| gpu.run_scan(items, init, operator, output));
        let (items, init) = (self.input(items), init.as_ref().map(Value::of));
        unsafe {
            primitives::scan::run(
                Call::new(self),
                &items,
                init.as_ref().map(Start::Host),
                &operator.plan(),
                &output.plan(),
            )
        }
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
        look_ahead!(self, |gpu| gpu
            .run_reduce_by_key(keys, values, equality, operator, output, capacity));
        let mut call = Call::new(self);
        unsafe {
            primitives::reduce_by_key::run(
                &mut call,
                [&self.input(keys), &self.input(values)],
                equality.plan().as_ref(),
                &operator.plan(),
                [&output.0.plan(), &output.1.plan()],
                capacity,
                Destination::Host,
            )?;
        }
        call.finish_with_count()
    }

    unsafe fn run_select(&self, items: _, keep: _, output: _, capacity: _) -> Result<usize> {
        look_ahead!(self, |gpu| gpu.run_select(items, keep, output, capacity));
        let (items, keep) = (self.input(items), keep.body().plan());
        let selection = Selection::Items(&keep);
        unsafe {
            primitives::select::run(Call::new(self), &items, selection, &output.plan(), capacity)
        }
    }

    unsafe fn run_sort(&self, keys: _, values: _, order: _) -> Result<()> {
        look_ahead!(self, |gpu| gpu.run_sort(keys, values, order));
        let (keys, values) = (self.input(keys.reader), values.columns());
        unsafe { primitives::sort::sort(Call::new(self), &keys, &values, &order.plan()) }
    }

    unsafe fn run_sorted(
        &self,
        keys: _,
        values: _,
        order: _,
        key_output: _,
        value_output: _,
    ) -> Result<()> {
        look_ahead!(self, |gpu| gpu.run_sorted(keys, values, order, key_output, value_output));
        let (sources, values_plan) = ([keys.plan(), values.plan()], value_output.reader.plan());
        let (call, output) = (Call::new(self), self.input(key_output.reader));
        unsafe {
            primitives::sort::sorted(call, &sources, &output, &values_plan, &order.plan())?
                .map_or_else(
                    || composed::sorted(self, keys, values, order, key_output, value_output),
                    Ok,
                )
        }
    }

    unsafe fn run_argsort<K, I>(&self, keys: _, order: _, output: _) -> Result<()> {
        look_ahead!(self, |gpu| gpu.run_argsort(keys, order, output));
        let (input, mut sink) = (self.input(keys), output.plan());
        // The sort's positions are unsigned, and each has the same bits as a signed one.
        if let SinkPlan::Column(positions) = &mut sink {
            positions.ty = I::Position::ITEM_TYPE;
        }
        unsafe {
            primitives::sort::argsort(Call::new(self), &input, &order.plan(), &sink)?
                .map_or_else(|| composed::argsort(self, keys, order, output), Ok)
        }
    }

    unsafe fn run_for_each(&self, items: _, effect: _) -> Result<()> {
        look_ahead!(self, |gpu| gpu.run_for_each(items, effect));
        let (items, effect) = (self.input(items), effect.body().plan());
        unsafe { primitives::for_each::run(Call::new(self), &items, &effect) }
    }

    unsafe fn run_pack(&self, symbols: _, output: _) -> Result<()> {
        look_ahead!(self, |gpu| gpu.run_pack(symbols, output));
        unsafe { primitives::pack::run(Call::new(self), &self.input(symbols), output) }
    }

    unsafe fn run_partition<R>(
        &self,
        items: _,
        keep: _,
        output: _,
        capacities: _,
    ) -> Result<usize> {
        look_ahead!(self, |gpu| gpu.run_partition(items, keep, output, capacities));
        if const { is_wide(&R::Output::ITEM_TYPE) } {
            return unsafe { composed::partition(self, items, keep, output, capacities) };
        }
        let (keep, sinks) = (keep.body().plan(), [&output.0.plan(), &output.1.plan()]);
        unsafe {
            primitives::select::partition(
                Call::new(self),
                &self.input(items),
                &keep,
                sinks,
                capacities,
            )
        }
    }

    unsafe fn run_positions(&self, items: _, keep: _, output: _, capacity: _) -> Result<usize> {
        look_ahead!(self, |gpu| gpu.run_positions(items, keep, output, capacity));
        let (items, keep) = (self.input(items), keep.body().plan());
        let selection = Selection::Positions(&keep);
        unsafe {
            primitives::select::run(Call::new(self), &items, selection, &output.plan(), capacity)
        }
    }

    unsafe fn run_unique(&self, items: _, equality: _, output: _, capacity: _) -> Result<usize> {
        look_ahead!(self, |gpu| gpu.run_unique(items, equality, output, capacity));
        let (items, equality) = (self.input(items), equality.plan());
        let selection = Selection::Heads(equality.as_ref());
        unsafe {
            primitives::select::run(Call::new(self), &items, selection, &output.plan(), capacity)
        }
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
        look_ahead!(self, |gpu| gpu
            .run_scan_by_key(keys, values, equality, init, operator, output));
        unsafe {
            primitives::scan_by_key::run(
                Call::new(self),
                [&self.input(keys), &self.input(values)],
                equality.plan().as_ref(),
                init.as_ref().map(Value::of).as_ref().map(Start::Host),
                &operator.plan(),
                &output.plan(),
            )
        }
    }

    unsafe fn run_min_index(&self, keys: _, order: _) -> Result<usize> {
        look_ahead!(self, |gpu| gpu.run_min_index(keys, order));
        let (mut call, less) = (Call::new(self), less_of(order).body().plan());
        unsafe {
            match primitives::min_index::run(
                &mut call,
                &self.input(keys),
                &less,
                Destination::Host,
            )? {
                Some(()) => call.finish_with_count(),
                None => composed::min_index(self, keys, order),
            }
        }
    }

    unsafe fn run_search<K, I>(
        &self,
        sorted: _,
        keys: _,
        order: _,
        upper: _,
        output: _,
    ) -> Result<()> {
        look_ahead!(self, |gpu| gpu.run_search(sorted, keys, order, upper, output));
        let (inputs, less) =
            ([&self.indexed(Input::of(sorted)), &self.input(keys)], less_of(order).body().plan());
        unsafe {
            primitives::search::run(
                Call::new(self),
                inputs,
                &less,
                Bounds::one(upper),
                (&output.plan(), I::TYPE),
            )
        }
    }

    unsafe fn run_equal_range<K, I>(&self, sorted: _, keys: _, order: _, output: _) -> Result<()> {
        look_ahead!(self, |gpu| gpu.run_equal_range(sorted, keys, order, output));
        let inputs = [&self.indexed(Input::of(sorted)), &self.input(keys)];
        let (less, output) = (less_of(order).body().plan(), (&output.plan(), I::TYPE));
        unsafe { primitives::search::run(Call::new(self), inputs, &less, Bounds::Both, output) }
    }

    unsafe fn run_merge(&self, keys: _, values: _, order: _, output: _) -> Result<()> {
        look_ahead!(self, |gpu| gpu.run_merge(keys, values, order, output));
        unsafe {
            primitives::merge::run(
                Call::new(self),
                [&self.input(keys.0), &self.input(keys.1)],
                [&self.input(values.0), &self.input(values.1)],
                &less_of(order).body().plan(),
                [&output.0.plan(), &output.1.plan()],
            )?
            .map_or_else(|| composed::merge(self, keys, values, order, output), Ok)
        }
    }

    unsafe fn run_find(&self, flags: _) -> Result<Option<usize>> {
        look_ahead!(self, |gpu| gpu.run_find(flags));
        let mut call = Call::new(self);
        unsafe { primitives::find::run(&mut call, &self.input(flags), Destination::Host)? };
        Ok(Some(call.finish_with_count()?).filter(|&position| position != usize::MAX))
    }

    unsafe fn run_set_operation(
        &self,
        inputs: _,
        order: _,
        operation: _,
        output: _,
        capacity: _,
    ) -> Result<usize> {
        look_ahead!(self, |gpu| gpu.run_set_operation(inputs, order, operation, output, capacity));
        let mut call = Call::new(self);
        unsafe {
            match primitives::set_operation::run(
                &mut call,
                [&self.input(inputs.0), &self.input(inputs.1)],
                &less_of(order).body().plan(),
                operation,
                (&output.plan(), capacity),
                Destination::Host,
            )? {
                Some(()) => call.finish_with_count(),
                None => composed::set_operation(self, inputs, order, operation, output, capacity),
            }
        }
    }

    unsafe fn run_top_k<K, I>(&self, keys: _, k: _, order: _, output: _) -> Result<()> {
        look_ahead!(self, |gpu| gpu.run_top_k(keys, k, order, output));
        // The composed forms choose by the length too. Only a dry run changes it, and reads no key.
        let keys = unsafe { WithLength::new(keys, self.items(keys.length()).max(k)) };
        let (input, len) = (Input::of(keys), keys.length());
        let offsets = Input::of(Counting::new(0usize, 2).map(func!(|i: usize| i * len)));
        let sink = (&Writer::<(K, I)>::plan(&output), I::TYPE);
        unsafe {
            match primitives::top_k::run(
                Call::new(self),
                &input,
                (&offsets, len),
                k,
                &order.plan(),
                sink,
            )? {
                Some(()) => Ok(()),
                None if len < self.0.tuning.top_k.least_sampled_len => {
                    composed::top_k_by_sorting(self, keys, k, order, output)
                }
                None => composed::top_k(self, keys, k, order, output),
            }
        }
    }

    unsafe fn run_segmented_top_k<K, I>(
        &self,
        keys: _,
        segments: _,
        k: _,
        order: _,
        output: _,
    ) -> Result<()> {
        look_ahead!(self, |gpu| gpu.run_segmented_top_k(keys, segments, k, order, output));
        let (offsets, lengths) = self.segments(Input::of(segments.offsets()), segments.lengths());
        unsafe {
            primitives::top_k::run(
                Call::new(self),
                &self.input(keys),
                (&offsets, lengths.longest()),
                k,
                &order.plan(),
                (&Writer::<(K, I)>::plan(&output), I::TYPE),
            )?
            .map_or_else(|| composed::segmented_top_k(self, keys, segments, k, order, output), Ok)
        }
    }

    unsafe fn run_scatter_reduce(
        &self,
        items: _,
        indices: _,
        operator: _,
        target: _,
    ) -> Result<()> {
        look_ahead!(self, |gpu| gpu.run_scatter_reduce(items, indices, operator, target));
        unsafe {
            primitives::scatter_reduce::run(
                Call::new(self),
                &self.input(items),
                Destinations { positions: &self.input(indices), keep: None },
                &operator.plan(),
                (&self.indexed(Input::of(target.reader)), &target.writer.plan()),
            )?
            .map_or_else(|| composed::scatter_reduce(self, items, indices, operator, target), Ok)
        }
    }

    unsafe fn run_scatter_reduce_if(
        &self,
        items: _,
        indices: _,
        keep: _,
        operator: _,
        target: _,
    ) -> Result<()> {
        look_ahead!(self, |gpu| gpu.run_scatter_reduce_if(items, indices, keep, operator, target));
        unsafe {
            primitives::scatter_reduce::run(
                Call::new(self),
                &self.input(items),
                Destinations { positions: &self.input(indices), keep: Some(&keep.plan()) },
                &operator.plan(),
                (&self.indexed(Input::of(target.reader)), &target.writer.plan()),
            )?
            .map_or_else(
                || composed::scatter_reduce_if(self, items, indices, keep, operator, target),
                Ok,
            )
        }
    }

    unsafe fn run_segmented_reduce<R>(
        &self,
        items: _,
        segments: _,
        init: _,
        operator: _,
        output: _,
    ) -> Result<()> {
        look_ahead!(self, |gpu| gpu.run_segmented_reduce(items, segments, init, operator, output));
        if const { is_wide(&R::Output::ITEM_TYPE) } {
            return unsafe {
                composed::segmented_reduce(self, items, segments, init, operator, output)
            };
        }
        let (offsets, lengths) = self.segments(Input::of(segments.offsets()), segments.lengths());
        unsafe {
            primitives::segmented_reduce::run(
                Call::new(self),
                &self.input(items),
                (&offsets, lengths.longest()),
                &Value::of(&init),
                &operator.plan(),
                &output.plan(),
            )
        }
    }

    unsafe fn run_segmented_sort(&self, keys: _, values: _, segments: _, order: _) -> Result<()> {
        look_ahead!(self, |gpu| gpu.run_segmented_sort(keys, values, segments, order));
        let (offsets, lengths) = self.segments(Input::of(segments.offsets()), segments.lengths());
        unsafe {
            primitives::sort::segmented_sort(
                Call::new(self),
                &self.input(keys.reader),
                &values.columns(),
                &order.plan(),
                (&offsets, lengths),
            )?
            .map_or_else(|| composed::segmented_sort(self, keys, values, segments, order), Ok)
        }
    }
}

impl Gpu {
    /// The body of `run_copy`, of which a program has more than of any other method.
    unsafe fn copy_plans(&self, mut items: Input, output: SinkPlan) -> Result<()> {
        items.len = self.items(items.len);
        look_ahead!(self, |gpu| gpu.copy_plans(items.clone(), output.clone()));
        // SAFETY: the caller's promises are the same.
        unsafe { primitives::copy::run(Call::new(self), &items, &output) }
    }
}
