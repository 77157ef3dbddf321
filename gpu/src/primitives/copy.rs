//! Copies, which with their sources also fill, transform, gather and unpack.

use upsweep_spec::Result;
use upsweep_spec::plan::{Column, SinkPlan, SourcePlan};

use super::{Input, shape};
use crate::call::Call;

/// The most items for a thread. More would only take longer to compile.
const MOST_ITEMS: usize = 32;

pub(crate) unsafe fn copy(mut call: Call<'_>, input: &Input, output: &SinkPlan) -> Result<()> {
    // SAFETY: the caller's promises are the same. Only a map reads its own output, so two plain
    // columns do not overlap.
    unsafe {
        match (&input.plan, output) {
            (SourcePlan::Column(from), SinkPlan::Column(to)) => {
                call.gpu.0.memory.copy(to.address, from.address, input.len * input.ty.size())?;
            }
            _ if shape::is_wide(&input.ty) => copy_wide(&mut call, input, output)?,
            (source, SinkPlan::Column(column)) if head(column, input.len) > 0 => {
                let head = head(column, input.len);
                let sink = SinkPlan::Column(column_after(column, head));
                copy_strips(&mut call, &after(source, head), &sink, input.len - head, head)?;
            }
            (source, _) => copy_strips(&mut call, source, output, input.len, 0)?,
        }
    }
    call.finish()
}

/// How many items come before the first that starts a line of memory, or else a strip.
fn head(column: &Column, len: usize) -> usize {
    let to_multiple = |bytes: usize| {
        let is_aligned =
            |&skip: &usize| column_after(column, skip).address.is_multiple_of(bytes as u64);
        (0..len.min(bytes)).find(is_aligned)
    };
    to_multiple(128).or_else(|| to_multiple(16)).unwrap_or(0)
}

fn column_after(column: &Column, skip: usize) -> Column {
    Column { address: column.address + (skip * column.ty.size()) as u64, ..*column }
}

/// The source less its first items. Columns move, since that may align them too.
fn after(source: &SourcePlan, skip: usize) -> SourcePlan {
    match source {
        SourcePlan::Column(column) => SourcePlan::Column(column_after(column, skip)),
        SourcePlan::Constant(_) => source.clone(),
        SourcePlan::Map(source, map) => SourcePlan::Map(after(source, skip).into(), map.clone()),
        SourcePlan::Zip(parts) => SourcePlan::Zip(parts.iter().map(|p| after(p, skip)).collect()),
        _ => SourcePlan::Window(source.clone().into(), skip as u64),
    }
}

/// Copies `len` items, at least one, and the `head` items that go before them.
unsafe fn copy_strips(
    call: &mut Call<'_>,
    source: &SourcePlan,
    sink: &SinkPlan,
    len: usize,
    head: usize,
) -> Result<()> {
    let tiling = call.tuning().streaming.copy;
    let weight = shape::source_register_bytes(source).max(shape::sink_register_bytes(sink));
    let strip = shape::access_items(weight);
    let items = strip * ((tiling.thread_bytes / weight).min(MOST_ITEMS) / strip).max(1);
    let mut launch = call.kernel("copy");
    launch
        .sizes([("THREADS", tiling.threads), ("ITEMS", items), ("ACCESS_ITEMS", strip)])
        .source("Source", source)
        .sink("Sink", sink)
        .word(len as u64)
        .word(head as u64);
    // SAFETY: the kernel touches only those items, and their places.
    unsafe { launch.run(len.div_ceil(tiling.threads * items)) }
}

unsafe fn copy_wide(call: &mut Call<'_>, input: &Input, sink: &SinkPlan) -> Result<()> {
    let (threads, team) = (call.tuning().streaming.copy.threads, shape::team(call, input));
    let mut launch = call.kernel("copy_wide");
    launch
        .sizes([("THREADS", threads), ("TEAM", team)])
        .source("Source", &input.plan)
        .sink("Sink", sink)
        .word(input.len as u64);
    // SAFETY: the kernel touches only items and places below the length.
    unsafe { launch.run(input.len.div_ceil(threads / team)) }
}
