//! Stream compaction in one launch: `select`, `unique`, `partition`, and the positions of items.

use upsweep_spec::Element;
use upsweep_spec::port::Result;
use upsweep_spec::port::plan::{FuncPlan, SinkPlan};

use super::tiled::{self, ItemCost};
use super::{Input, cost, spread};
use crate::bind::Destination;
use crate::call::Call;
use crate::constants::WIDEST_ACCESS_BYTES;
use crate::tuning::Tiling;

/// Which items are kept, and what is written.
#[derive(Clone, Copy)]
pub(crate) enum Selection<'a> {
    /// The items that the function accepts.
    Items(&'a FuncPlan),
    /// The head of each run, under an equality of the user's or else the plain one.
    Heads(Option<&'a FuncPlan>),
    /// The positions of the items that the function accepts, given each item and its position.
    Positions(&'a FuncPlan),
    /// The items that `keep` accepts, while the others go to `rest`. They must not be wide.
    Partition { keep: &'a FuncPlan, rest: &'a SinkPlan, rest_capacity: usize },
}

/// Returns how many items are kept.
pub(crate) unsafe fn run(
    mut call: Call<'_>,
    input: &Input,
    selection: Selection<'_>,
    output: &SinkPlan,
    capacity: usize,
) -> Result<usize> {
    // SAFETY: the caller's promises are the same.
    unsafe { queue(&mut call, input, selection, output, capacity, Destination::Host)? };
    call.finish_with_count_for(capacity)
}

/// Only `Items` and `Heads` take a length from the device.
pub(crate) unsafe fn queue(
    call: &mut Call<'_>,
    input: &Input,
    selection: Selection<'_>,
    output: &SinkPlan,
    capacity: usize,
    count: Destination<'_>,
) -> Result<()> {
    use Selection::{Heads, Items, Partition, Positions};
    // SAFETY: the caller has checked the input.
    let input = &*unsafe { spread::stored(call, input)? };
    let (tuning, item) = (&call.tuning().streaming, ItemCost::in_tile_input(input));
    let defers = matches!(selection, Items(_) | Heads(_));
    let (mut tiling, mut item) =
        if defers { (tuning.select, item.with_deferral()) } else { (tuning.partition, item) };
    tiling = tiled::tiling_for(call, input, spread::resident_tiling(call, &[input], tiling));
    let test = match selection {
        Items(keep) | Positions(keep) | Partition { keep, .. } => Some(keep),
        Heads(equality) => equality,
    };
    if spread::is_worthwhile(call, input.len, test.map_or(0, cost::of_function)) {
        // A thread gets one vector access, and that has one item.
        tiling = Tiling { thread_bytes: 0, ..tiling };
        item.registers = item.registers.max(WIDEST_ACCESS_BYTES);
    }
    let (rest, rest_capacity) = match selection {
        Partition { rest, rest_capacity, .. } => (rest, rest_capacity),
        _ => (&SinkPlan::Discard, 0),
    };

    let mut launch = tiled::kernel(call, "select", tiling, item);
    launch
        .equality("test", test)
        .constant("DEFERS", defers)
        .constant("KEEPS_HEADS", matches!(selection, Heads(_)))
        .constant("WRITES_POSITIONS", matches!(selection, Positions(_)))
        .constant("WRITES_REST", matches!(selection, Partition { .. }))
        .source("source", &input.plan)
        .sink("sink", output)
        .number("capacity", capacity)
        .sink("rest_sink", rest)
        .number("rest_capacity", rest_capacity)
        .result(u64::TYPE, count)?;
    let tiles = tiled::bind_tiles(&mut launch, input)?;
    // SAFETY: the tiles cover the input exactly, and nothing is written past a capacity.
    unsafe { launch.run_with(|resident| if defers { tiles.clamp(1, resident) } else { tiles }) }
}

/// The items must not be wide.
pub(crate) unsafe fn partition(
    call: Call<'_>,
    input: &Input,
    keep: &FuncPlan,
    [kept, rest]: [&SinkPlan; 2],
    [capacity, rest_capacity]: [usize; 2],
) -> Result<usize> {
    let selection = Selection::Partition { keep, rest, rest_capacity };
    // SAFETY: the caller's promises are the same, and the items are not wide.
    unsafe { run(call, input, selection, kept, capacity) }
}
