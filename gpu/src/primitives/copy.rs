//! Copies. Given the right source, a copy is also a fill, a transform, a gather or an unpacking.

use upsweep_spec::port::Result;
use upsweep_spec::port::plan::{Column, SinkPlan, SourcePlan};

use super::{Input, cost, grid, shape, spread};
use crate::call::Call;
use crate::constants::WIDEST_ACCESS_BYTES;

pub(crate) unsafe fn run(mut call: Call<'_>, input: &Input, output: &SinkPlan) -> Result<()> {
    // SAFETY: the caller's promises are the same.
    unsafe { queue(&mut call, input, output)? };
    call.finish()
}

pub(super) unsafe fn queue(call: &mut Call<'_>, input: &Input, output: &SinkPlan) -> Result<()> {
    // SAFETY: the caller's promises are the same. Only a map reads its own output, so two plain
    // columns do not overlap.
    unsafe {
        match (&input.plan, output) {
            (SourcePlan::Column(from), SinkPlan::Column(to)) if input.device_len.is_none() => {
                call.gpu.0.memory.copy(to.address, from.address, input.len * input.ty.size())?;
            }
            _ if shape::is_wide(&input.ty) || shape::takes_rows(output) => {
                copy_rows(call, input, output)?
            }
            (source, SinkPlan::Column(column)) => match items_to_align(call, column, input) {
                0 => copy_narrow(call, input, output, 0)?,
                skipped => {
                    let (plan, len) = (after(source, skipped), input.len - skipped);
                    let rest = Input { plan, ty: input.ty, len, device_len: None };
                    let sink = SinkPlan::Column(column_after(column, skipped));
                    copy_narrow(call, &rest, &sink, skipped)?;
                }
            },
            _ => copy_narrow(call, input, output, 0)?,
        }
    }
    Ok(())
}

/// How many items come before the first one that starts a cache line, or failing that a vector
/// access. It is zero if no item that the host knows of starts either.
fn items_to_align(call: &Call<'_>, column: &Column, input: &Input) -> usize {
    let len = if input.device_len.is_some() { 0 } else { input.len };
    let to_multiple = |bytes: usize| {
        let is_aligned =
            |&skip: &usize| column_after(column, skip).address.is_multiple_of(bytes as u64);
        (0..len.min(bytes)).find(is_aligned)
    };
    to_multiple(call.limits().cache_line_bytes)
        .or_else(|| to_multiple(WIDEST_ACCESS_BYTES))
        .unwrap_or(0)
}

fn column_after(column: &Column, skip: usize) -> Column {
    Column { address: column.address + (skip * column.ty.size()) as u64, ..*column }
}

/// The source without its first items. A column gets a new address, which may align it too.
fn after(source: &SourcePlan, skip: usize) -> SourcePlan {
    match source {
        SourcePlan::Column(column) => SourcePlan::Column(column_after(column, skip)),
        SourcePlan::Constant(_) => source.clone(),
        SourcePlan::Map(source, map) => SourcePlan::Map(after(source, skip).into(), map.clone()),
        SourcePlan::Zip(parts) => SourcePlan::Zip(parts.iter().map(|p| after(p, skip)).collect()),
        _ => SourcePlan::Window(source.clone().into(), skip as u64),
    }
}

/// Copies the items of `input`, and the `skipped` items that go before them.
unsafe fn copy_narrow(
    call: &mut Call<'_>,
    input: &Input,
    sink: &SinkPlan,
    skipped: usize,
) -> Result<()> {
    let source = &input.plan;
    let (tiling, most_items) =
        (call.tuning().streaming.copy, call.tuning().streaming.most_copy_items);
    // A function of the position loads nothing ahead, so only its results take registers.
    let source_bytes = match source {
        SourcePlan::Map(inner, _) if matches!(**inner, SourcePlan::Counting(_)) => {
            shape::size(&input.ty)
        }
        _ => shape::source_register_bytes(source),
    };
    let item_bytes = source_bytes.max(shape::sink_register_bytes(sink));
    let instructions = cost::of_source(source) + cost::of_sink(sink);
    let (access_items, rows) = if spread::is_worthwhile(call, input.len, instructions) {
        (1, 1)
    } else {
        let access_items = shape::access_items(item_bytes);
        (access_items, ((tiling.thread_bytes / item_bytes).min(most_items) / access_items).max(1))
    };
    let items = access_items * rows;
    let mut launch = call.kernel("copy");
    launch
        .sizes([("THREADS", tiling.threads), ("ITEMS", items), ("ACCESS_ITEMS", access_items)])
        .source("source", source)
        .sink("sink", sink)
        .length("len", input)
        .number("skipped", skipped);
    // SAFETY: the kernel touches only those items, and their places.
    unsafe { launch.run_with(grid(input, input.len.div_ceil(tiling.threads * items))) }
}

unsafe fn copy_rows(call: &mut Call<'_>, input: &Input, sink: &SinkPlan) -> Result<()> {
    let (tuning, bytes) = (&call.tuning().streaming, shape::size(&input.ty));
    let stages = bytes <= tuning.most_staged_bytes && shape::computes_rows(&input.plan, sink);
    let mut launch = call.kernel("copy_rows");
    launch
        .sizes([("THREADS", tuning.copy.threads), ("STAGED_BYTES", if stages { bytes } else { 0 })])
        .source("source", &input.plan)
        .sink("sink", sink)
        .length("len", input);
    let [tile_len] = launch.query(["TILE"])?;
    // SAFETY: the kernel touches only items and places below the length.
    unsafe { launch.run_with(grid(input, input.len.div_ceil(tile_len))) }
}
