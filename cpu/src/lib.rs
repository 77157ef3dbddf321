//! The primitives of upsweep on the host's cores.
//!
//! Sources, sinks and functions run as native code, in loops over one chunk of the input. Only
//! those loops are generic: rayon is reached through `&dyn Fn`, which keeps users' builds short. For
//! the same reason they are plain `for` loops. Each iterator adaptor in generic code would be
//! compiled again for every call in a program.
//!
//! A `func!` always returns the same result for the same arguments. Memory safety here does not
//! rely on that, because the checks that make it unnecessary cost nothing.
#![allow(
    clippy::manual_map,
    clippy::needless_range_loop,
    reason = "adaptors lengthen users' builds"
)]

use std::sync::Arc;

use upsweep_spec::port::{
    Body, Faults, Memory, Reader, Segments, SetOperation, Slots, Symbols, Writer, backend_impl,
    composed,
};
use upsweep_spec::{Backend, Equality, Func, Index, Item, Operator, Order, Result};

use crate::checked::{Input, KeyOrder, Output};
use crate::scratch::MEMORY;
use crate::sort::{Pairs, Primary};

mod chained_scan;
mod checked;
mod chunks;
mod copy;
mod find;
mod flag_mask;
mod for_each;
mod merge;
mod pack;
mod partition;
mod reduce;
mod reduce_by_key;
mod scan;
mod scatter;
mod scatter_reduce;
mod scratch;
mod search;
mod segmented_reduce;
mod segmented_sort;
mod select;
mod set_operation;
mod simd;
mod sort;
mod spare;
mod threads;
mod ticket_lock;
mod top_k;
mod tree;

/// Runs the primitives on the current rayon pool, and small inputs on the calling thread. All
/// values are one device, and no result depends on the number of threads.
///
/// A sort takes scratch for one copy of its pairs, and for a sample of up to a quarter of its keys.
/// It takes two copies of what it merges: all pairs under a comparator, and long keys that mostly
/// tie. Each thread also takes room for the bucket that it is sorting, which is a few MiB at most.
/// On Linux, one scratch buffer of 16 MiB to 1 GiB is kept for later calls. Its pages are marked
/// with `MADV_FREE`, so the system takes them back when it needs memory.
///
/// A `scatter_reduce` of items with floats takes scratch for a total at each place, or only at the
/// places that get an item if those are few among them. Where many items go to few places, it takes
/// up to one total for every 16 items.
///
/// ```
/// use upsweep_cpu::Cpu;
/// use upsweep_spec::prelude::*;
///
/// let mut keys = Cpu::new().upload(&[3u32, 1, 2])?;
/// Cpu::new().sort(&mut keys, Ascending)?;
/// assert_eq!(keys.to_vec()?, [1, 2, 3]);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Cpu;

impl Cpu {
    /// The host.
    #[must_use]
    pub fn new() -> Self {
        Self
    }
}

/// The result of a call, unless it raised a fault.
#[inline]
fn unless_faulted<T>(result: T, faults: &Faults) -> Result<T> {
    faults.check()?;
    Ok(result)
}

// SAFETY: each module writes the whole result of its primitive and nothing else.
//
// Every `unsafe` block below is sound for the same reason. The memory is the host's, and the
// trait's callers promise that each argument is checked, that each writer has the places given
// here, and that no output overlaps an input, except in calls whose modules say how they work in
// place.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the reason above holds for them all")]
#[backend_impl]
unsafe impl Backend for Cpu {
    fn memory(&self) -> &Arc<dyn Memory> {
        &MEMORY
    }

    unsafe fn run_copy(&self, input: _, output: _) -> Result<()> {
        let faults = &Faults::new();
        unsafe {
            copy::run(Input::new(input, faults), Output::new(output, input.length(), faults));
        }
        faults.check()
    }

    unsafe fn run_for_each(&self, input: _, effect: _) -> Result<()> {
        let faults = &Faults::new();
        unsafe {
            for_each::run(Input::new(input, faults), |item| {
                effect.body().call((item,), faults);
            });
        }
        faults.check()
    }

    unsafe fn run_scatter(&self, input: _, indices: _, output: _, len: _) -> Result<()> {
        let faults = &Faults::new();
        unsafe {
            scatter::run(
                Input::new(input, faults),
                Input::new(indices, faults),
                output,
                len,
                faults,
            )?;
        }
        faults.check()
    }

    unsafe fn run_reduce<R>(&self, input: _, init: _, operator: _) -> Result<R::Output> {
        let faults = &Faults::new();
        let (input, op) =
            unsafe { (Input::new(input, faults), checked::binary_op(operator, faults)) };
        unless_faulted(reduce::run(input, init, op), faults)
    }

    unsafe fn run_scan(&self, input: _, init: _, operator: _, output: _) -> Result<()> {
        let faults = &Faults::new();
        unsafe {
            let output = Output::new(output, input.length(), faults);
            scan::run(
                Input::new(input, faults),
                init,
                checked::binary_op(operator, faults),
                output,
            );
        }
        faults.check()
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
        let faults = &Faults::new();
        let count = unsafe {
            reduce_by_key::run(
                Input::new(keys, faults),
                Input::new(values, faults),
                checked::same(equality, faults),
                checked::binary_op(operator, faults),
                (Output::new(output.0, capacity, faults), Output::new(output.1, capacity, faults)),
            )
        };
        unless_faulted(count, faults)
    }

    unsafe fn run_select(&self, input: _, keep: _, output: _, capacity: _) -> Result<usize> {
        let faults = &Faults::new();
        let count = unsafe {
            let keep = checked::predicate(*keep.body(), faults);
            select::run(Input::new(input, faults), keep, Output::new(output, capacity, faults))
        };
        unless_faulted(count, faults)
    }

    unsafe fn run_sort(&self, keys: _, values: _, order: _) -> Result<()> {
        let faults = &Faults::new();
        unsafe {
            let primary = Primary::new(Pairs { keys, values, faults }, keys.reader.length());
            sort::run(primary, KeyOrder::new(order, faults))?;
        }
        faults.check()
    }

    unsafe fn run_pack(&self, input: _, output: _) -> Result<()> {
        let faults = &Faults::new();
        unsafe {
            pack::run(Input::new(input, faults), output, faults);
        }
        faults.check()
    }

    unsafe fn run_partition(&self, input: _, keep: _, output: _, capacities: _) -> Result<usize> {
        let faults = &Faults::new();
        let count = unsafe {
            let keep = checked::predicate(*keep.body(), faults);
            let accepted = Output::new(output.0, capacities[0], faults);
            let rejected = Output::new(output.1, capacities[1], faults);
            partition::run(Input::new(input, faults), keep, (accepted, rejected))
        };
        unless_faulted(count, faults)
    }

    unsafe fn run_search(&self, sorted: _, keys: _, order: _, upper: _, output: _) -> Result<()> {
        let faults = &Faults::new();
        unsafe {
            let (sorted, keys) = (Input::new(sorted, faults), Input::new(keys, faults));
            let output = Output::new(output, keys.len(), faults);
            search::run(sorted, keys, KeyOrder::new(order, faults), upper, output);
        }
        faults.check()
    }

    unsafe fn run_merge(&self, keys: _, values: _, order: _, output: _) -> Result<()> {
        let faults = &Faults::new();
        unsafe {
            let keys = (Input::new(keys.0, faults), Input::new(keys.1, faults));
            let values = (Input::new(values.0, faults), Input::new(values.1, faults));
            let output = Output::new(output, keys.0.len() + keys.1.len(), faults);
            merge::run(keys, values, KeyOrder::new(order, faults), output);
        }
        faults.check()
    }

    unsafe fn run_find(&self, flags: _) -> Result<Option<usize>> {
        let faults = &Faults::new();
        unless_faulted(find::run(unsafe { Input::new(flags, faults) }), faults)
    }

    unsafe fn run_set_operation(
        &self,
        inputs: _,
        order: _,
        operation: _,
        output: _,
        capacity: _,
    ) -> Result<usize> {
        let faults = &Faults::new();
        let count = unsafe {
            let inputs = (Input::new(inputs.0, faults), Input::new(inputs.1, faults));
            let output = Output::new(output, capacity, faults);
            set_operation::run(inputs, KeyOrder::new(order, faults), operation, output)
        };
        unless_faulted(count, faults)
    }

    unsafe fn run_top_k<K, I>(&self, keys: _, k: _, order: _, output: _) -> Result<()> {
        if !top_k::suits::<K>(k, keys.length()) {
            return unsafe { composed::top_k_by_selecting(self, keys, k, order, output) };
        }
        let faults = &Faults::new();
        unsafe {
            let (keys, order) = (Input::new(keys, faults), KeyOrder::new(order, faults));
            top_k::run(keys, k, order, Output::new(output, k, faults));
        }
        faults.check()
    }

    unsafe fn run_segmented_top_k<K, I>(
        &self,
        keys: _,
        segments: _,
        k: _,
        order: _,
        output: _,
    ) -> Result<()> {
        if !top_k::suits::<K>(k, keys.length() / segments.count()) {
            return unsafe { composed::segmented_top_k(self, keys, segments, k, order, output) };
        }
        let faults = &Faults::new();
        unsafe {
            let (keys, offsets) =
                (Input::new(keys, faults), Input::new(segments.offsets(), faults));
            let output = Output::new(output, segments.count() * k, faults);
            top_k::run_segmented(keys, offsets, k, KeyOrder::new(order, faults), output);
        }
        faults.check()
    }

    unsafe fn run_scatter_reduce(
        &self,
        input: _,
        indices: _,
        operator: _,
        target: _,
    ) -> Result<()> {
        let faults = &Faults::new();
        unsafe {
            let (input, indices) = (Input::new(input, faults), Input::new(indices, faults));
            let (op, held) =
                (checked::binary_op(operator, faults), Input::new(target.reader, faults));
            scatter_reduce::run(input, indices, op, held, target.writer, faults)?;
        }
        faults.check()
    }

    unsafe fn run_segmented_reduce(
        &self,
        input: _,
        segments: _,
        init: _,
        operator: _,
        output: _,
    ) -> Result<()> {
        let faults = &Faults::new();
        unsafe {
            let (input, offsets) =
                (Input::new(input, faults), Input::new(segments.offsets(), faults));
            let output = Output::new(output, segments.count(), faults);
            segmented_reduce::run(
                input,
                offsets,
                init,
                checked::binary_op(operator, faults),
                output,
            );
        }
        faults.check()
    }

    unsafe fn run_segmented_sort(&self, keys: _, values: _, segments: _, order: _) -> Result<()> {
        let faults = &Faults::new();
        unsafe {
            let primary = Primary::new(Pairs { keys, values, faults }, keys.reader.length());
            let offsets = Input::new(segments.offsets(), faults);
            segmented_sort::run(primary, offsets, KeyOrder::new(order, faults))?;
        }
        faults.check()
    }
}
