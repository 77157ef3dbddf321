//! The backend that the others are judged against: sequential, and as plain as it can be.
//!
//! It has its own few lines for every primitive, so it shares no algorithm with the composed ones.

mod bins;
mod call;
mod for_each;
mod pairwise;
mod stable_sort;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

pub(super) use for_each::for_each;

use bins::{counts, even_bin};
use call::call;

use super::{Backend, Deferral, EvenBins, ScopeKind, Segments, SetOperation};
use crate::argument::sink::{ColumnWriter, Writer};
use crate::argument::source::Reader;
use crate::argument::target::Slots;
use crate::argument::{Constant, Equality, Item, Operator, Order};
use crate::error::Result;
use crate::function::plan::Symbols;
use crate::function::{Body, Fault, Func};
use crate::item::{Index, Number};
use crate::memory::packed::padded_bytes;
use crate::memory::{HostMemory, Memory, host_vec};

/// Runs each primitive as one loop on the calling thread. Each value is a device of its own.
#[derive(Clone)]
pub struct Reference {
    memory: Arc<dyn Memory>,
}

impl Reference {
    /// A new device.
    #[must_use]
    pub fn new() -> Self {
        Self { memory: Arc::new(HostMemory::new("reference")) }
    }
}

impl Default for Reference {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Reference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Reference")
    }
}

/// A position or a count, in the type that the caller asked for.
fn number<I: Index>(value: usize) -> I {
    I::from_u64(value as u64)
}

// SAFETY: each method writes its whole result and nothing else. Their unsafe blocks are sound
// because the memory is the host's, the arguments are checked, and the outputs have room.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the reason above holds for them all")]
#[deny(clippy::missing_trait_methods, reason = "the reference judges the composed algorithms too")]
#[doc(hidden)]
#[upsweep_macros::backend_impl]
unsafe impl Backend for Reference {
    fn memory(&self) -> &Arc<dyn Memory> {
        &self.memory
    }

    fn has_exact_floats(&self) -> bool {
        true
    }

    fn open_scope(&self, _: ScopeKind) -> Result<Option<Self>> {
        Ok(None)
    }

    fn deferral(&self) -> Option<&dyn Deferral> {
        None
    }

    unsafe fn run_copy(&self, input: _, output: _) -> Result<()> {
        unsafe { call(|call| call.write(output, call.items(input))) }
    }

    unsafe fn run_scatter(&self, input: _, indices: _, output: _, len: _) -> Result<()> {
        let all = Constant::new(true, input.length());
        unsafe { self.run_scatter_if(input, indices, all, output, len) }
    }

    unsafe fn run_scatter_if(
        &self,
        input: _,
        indices: _,
        keep: _,
        output: _,
        len: _,
    ) -> Result<()> {
        unsafe {
            call(|call| {
                let entries = call.items(input).zip(call.items(indices));
                for ((item, index), _) in entries.zip(call.items(keep)).filter(|(_, keep)| *keep) {
                    call.put(output, call.place(index, len)?, item);
                }
                Ok(())
            })
        }
    }

    unsafe fn run_reduce<R>(&self, input: _, init: _, operator: _) -> Result<R::Output> {
        unsafe { call(|call| Ok(call.reduce(input, 0..input.length(), Some(init), operator))) }
    }

    unsafe fn run_scan(&self, input: _, init: _, operator: _, output: _) -> Result<()> {
        unsafe {
            call(|call| call.write(output, call.scan(input, 0..input.length(), init, operator)))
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
        unsafe {
            call(|call| {
                let result = |run: Range<usize>| {
                    (call.item(keys, run.start), call.reduce(values, run, None, operator))
                };
                Ok(call.write_some(output, capacity, call.runs(keys, equality).map(result)))
            })
        }
    }

    unsafe fn run_select<R>(&self, input: _, keep: _, output: _, capacity: _) -> Result<usize> {
        unsafe {
            call(|call| {
                let is_kept = |item: &R::Output| keep.body().call((item,), call.faults());
                Ok(call.write_some(output, capacity, call.items(input).filter(is_kept)))
            })
        }
    }

    unsafe fn run_sort(&self, keys: _, values: _, order: _) -> Result<()> {
        unsafe {
            call(|call| {
                let old = (call.to_vec(keys.reader)?, call.to_vec(values.reader)?);
                let sorted = call.sorted(&old.0, order)?;
                call.write(
                    (keys.writer, values.writer),
                    sorted.iter().map(|&i| (old.0[i], old.1[i])),
                )
            })
        }
    }

    unsafe fn run_for_each(&self, input: _, effect: _) -> Result<()> {
        unsafe { for_each(self.memory(), input, effect) }
    }

    unsafe fn run_pack(&self, input: _, output: _) -> Result<()> {
        unsafe {
            call(|call| {
                let (bits, len) = (output.bits as usize, padded_bytes(input.length(), output.bits));
                let mut bytes = host_vec(len)?;
                bytes.resize(len, 0u8);
                for (index, symbol) in call.items(input).enumerate() {
                    if u64::from(symbol) >= output.alphabet {
                        call.faults().raise(Fault::Symbol {
                            symbol: symbol.into(),
                            alphabet: output.alphabet,
                        });
                    }
                    for (at, shift) in (index * bits..).zip((0..bits).rev()) {
                        bytes[at / 8] |= ((symbol >> shift & 1) as u8) << (7 - at % 8);
                    }
                }
                call.write(ColumnWriter::at(output.address), bytes)
            })
        }
    }

    unsafe fn run_partition<R>(
        &self,
        input: _,
        keep: _,
        output: _,
        capacities: _,
    ) -> Result<usize> {
        unsafe {
            call(|call| {
                let is_kept = |item: &R::Output| keep.body().call((item,), call.faults());
                call.write_some(
                    output.1,
                    capacities[1],
                    call.items(input).filter(|item| !is_kept(item)),
                );
                Ok(call.write_some(output.0, capacities[0], call.items(input).filter(is_kept)))
            })
        }
    }

    unsafe fn run_positions(&self, input: _, keep: _, output: _, capacity: _) -> Result<usize> {
        unsafe {
            call(|call| {
                let is_kept =
                    |i: &usize| keep.body().call((&call.item(input, *i), i), call.faults());
                Ok(call.write_some(output, capacity, (0..input.length()).filter(is_kept)))
            })
        }
    }

    unsafe fn run_unique(&self, input: _, equality: _, output: _, capacity: _) -> Result<usize> {
        unsafe {
            call(|call| {
                let firsts = call.runs(input, equality).map(|run| call.item(input, run.start));
                Ok(call.write_some(output, capacity, firsts))
            })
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
        unsafe {
            call(|call| {
                let scan = |run| call.scan(values, run, init, operator);
                call.write(output, call.runs(keys, equality).flat_map(scan))
            })
        }
    }

    unsafe fn run_min_index(&self, keys: _, order: _) -> Result<usize> {
        unsafe {
            call(|call| {
                let mut least = (0, call.item(keys, 0));
                for (position, key) in call.items(keys).enumerate() {
                    if call.less(order, &key, &least.1) {
                        least = (position, key);
                    }
                }
                Ok(least.0)
            })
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
        unsafe {
            call(|call| {
                let bound = |key: K| {
                    let is_before = |item: K| {
                        if upper {
                            !call.less(order, &key, &item)
                        } else {
                            call.less(order, &item, &key)
                        }
                    };
                    let all = 0..sorted.length();
                    number(partition_point(all, |i| is_before(call.item(sorted, i))))
                };
                call.write(output, call.items(keys).map(bound))
            })
        }
    }

    unsafe fn run_equal_range<K, I>(&self, sorted: _, keys: _, order: _, output: _) -> Result<()> {
        unsafe {
            call(|call| {
                let (len, item) = (sorted.length(), |i| call.item(sorted, i));
                let range = |key: K| {
                    let start = partition_point(0..len, |i| call.less(order, &item(i), &key));
                    let end = partition_point(start..len, |i| !call.less(order, &key, &item(i)));
                    (number(start), number(end))
                };
                call.write(output, call.items(keys).map(range))
            })
        }
    }

    unsafe fn run_merge(&self, keys: _, values: _, order: _, output: _) -> Result<()> {
        unsafe {
            call(|call| {
                let mut first = call.items(keys.0).zip(call.items(values.0)).peekable();
                let mut second = call.items(keys.1).zip(call.items(values.1)).peekable();
                let next = || match (first.peek(), second.peek()) {
                    (Some(a), Some(b)) if call.less(order, &b.0, &a.0) => second.next(),
                    _ => first.next().or_else(|| second.next()),
                };
                call.write(output, std::iter::from_fn(next))
            })
        }
    }

    unsafe fn run_scatter_reduce(
        &self,
        input: _,
        indices: _,
        operator: _,
        target: _,
    ) -> Result<()> {
        let all = Constant::new(true, input.length());
        unsafe { self.run_scatter_reduce_if(input, indices, all, operator, target) }
    }

    unsafe fn run_scatter_reduce_if<T>(
        &self,
        input: _,
        indices: _,
        keep: _,
        operator: _,
        target: _,
    ) -> Result<()> {
        unsafe {
            call(|call| {
                let mut sent = BTreeMap::<usize, Vec<T>>::new();
                let entries = call.items(input).zip(call.items(indices));
                for ((item, index), _) in entries.zip(call.items(keep)).filter(|(_, keep)| *keep) {
                    let place = call.place(index, target.reader.length())?;
                    sent.entry(place)
                        .or_insert_with(|| vec![call.item(target.reader, place)])
                        .push(item);
                }
                for (place, items) in sent {
                    let total =
                        call.totals(items, operator).last().expect("the place held an item");
                    call.put(target.writer, place, total);
                }
                Ok(())
            })
        }
    }

    unsafe fn run_segmented_reduce(
        &self,
        input: _,
        segments: _,
        init: _,
        operator: _,
        output: _,
    ) -> Result<()> {
        unsafe {
            call(|call| {
                let total = |segment| call.reduce(input, segment, Some(init), operator);
                call.write(output, call.segments(segments).map(total))
            })
        }
    }

    unsafe fn run_segmented_sort(&self, keys: _, values: _, segments: _, order: _) -> Result<()> {
        unsafe {
            call(|call| {
                let old = (call.to_vec(keys.reader)?, call.to_vec(values.reader)?);
                let sorted = call.sorted_segments(&old.0, call.segments(segments), order)?;
                call.write(
                    (keys.writer, values.writer),
                    sorted.iter().map(|&i| (old.0[i], old.1[i])),
                )
            })
        }
    }

    unsafe fn run_segmented_scan(
        &self,
        input: _,
        segments: _,
        init: _,
        operator: _,
        output: _,
    ) -> Result<()> {
        unsafe {
            call(|call| {
                let scan = |segment| call.scan(input, segment, init, operator);
                call.write(output, call.segments(segments).flat_map(scan))
            })
        }
    }

    unsafe fn run_sorted(
        &self,
        keys: _,
        values: _,
        order: _,
        key_output: _,
        value_output: _,
    ) -> Result<()> {
        unsafe {
            call(|call| {
                let (keys, values) = (call.to_vec(keys)?, call.to_vec(values)?);
                let pairs = call.sorted(&keys, order)?.into_iter().map(|i| (keys[i], values[i]));
                call.write((key_output.writer, value_output.writer), pairs)
            })
        }
    }

    unsafe fn run_argsort(&self, keys: _, order: _, output: _) -> Result<()> {
        unsafe {
            call(|call| {
                let sorted = call.sorted(&call.to_vec(keys)?, order)?;
                call.write(output, sorted.into_iter().map(number))
            })
        }
    }

    unsafe fn run_segmented_argsort(
        &self,
        keys: _,
        segments: _,
        order: _,
        output: _,
    ) -> Result<()> {
        unsafe {
            call(|call| {
                let keys = call.to_vec(keys)?;
                let sorted = call.sorted_segments(&keys, call.segments(segments), order)?;
                call.write(output, sorted.into_iter().map(number))
            })
        }
    }

    unsafe fn run_top_k(&self, keys: _, k: _, order: _, output: _) -> Result<()> {
        unsafe {
            call(|call| {
                let sorted = call.sorted(&call.to_vec(keys)?, order)?;
                call.write(output, sorted[..k].iter().map(|&i| (call.item(keys, i), number(i))))
            })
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
        unsafe {
            call(|call| {
                let keys = call.to_vec(keys)?;
                let sorted = call.sorted_segments(&keys, call.segments(segments), order)?;
                let top = |segment: Range<usize>| {
                    let padding = std::iter::repeat((K::zeroed(), number(usize::MAX)));
                    sorted[segment].iter().map(|&i| (keys[i], number(i))).chain(padding).take(k)
                };
                call.write(output, call.segments(segments).flat_map(top))
            })
        }
    }

    unsafe fn run_find(&self, flags: _) -> Result<Option<usize>> {
        unsafe { call(|call| Ok(call.items(flags).position(|is_set| is_set))) }
    }

    unsafe fn run_set_operation(
        &self,
        inputs: _,
        order: _,
        operation: _,
        output: _,
        capacity: _,
    ) -> Result<usize> {
        unsafe {
            call(|call| {
                let mut first = call.items(inputs.0).peekable();
                let mut second = call.items(inputs.1).peekable();
                // The next key, and whether it is kept.
                let step = || match (first.peek(), second.peek()) {
                    (Some(a), b) if b.is_none_or(|b| call.less(order, a, b)) => {
                        Some((first.next()?, operation.keeps_first()))
                    }
                    (Some(a), Some(b)) if !call.less(order, b, a) => {
                        second.next();
                        Some((first.next()?, operation.keeps_paired()))
                    }
                    _ => Some((second.next()?, operation.keeps_second())),
                };
                let kept = std::iter::from_fn(step).filter_map(|(key, kept)| kept.then_some(key));
                Ok(call.write_some(output, capacity, kept))
            })
        }
    }

    unsafe fn run_histogram_even(&self, samples: _, bins: _, output: _) -> Result<()> {
        unsafe {
            call(|call| {
                let numbers = call.items(samples).filter_map(|sample| even_bin(sample, bins));
                call.write(output, counts(numbers, bins.count as usize)?.into_iter().map(number))
            })
        }
    }

    unsafe fn run_histogram_range(&self, samples: _, edges: _, output: _) -> Result<()> {
        unsafe {
            call(|call| {
                let edges = call.to_vec(edges)?;
                let bin = |sample| {
                    edges.windows(2).position(|ends| ends[0] <= sample && sample < ends[1])
                };
                let numbers = call.items(samples).filter_map(bin);
                call.write(output, counts(numbers, edges.len() - 1)?.into_iter().map(number))
            })
        }
    }
}

/// The first position of `range` that is not before some point, by binary search.
fn partition_point(mut range: std::ops::Range<usize>, is_before: impl Fn(usize) -> bool) -> usize {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        range = if is_before(middle) { middle + 1..range.end } else { range.start..middle };
    }
    range.start
}
