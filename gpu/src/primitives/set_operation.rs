//! Set operations: one launch finds where the tiles start in each input, and one compares them.

use upsweep_spec::Element;
use upsweep_spec::port::plan::{FuncPlan, SinkPlan};
use upsweep_spec::port::{Result, SetOperation};

use super::{Input, look_back, shape};
use crate::bind::Destination;
use crate::call::Call;
use crate::launch::Launch;

pub(crate) unsafe fn run(
    call: &mut Call<'_>,
    [first, second]: [&Input; 2],
    less: &FuncPlan,
    operation: SetOperation,
    (output, capacity): (&SinkPlan, usize),
    count: Destination<'_>,
) -> Result<Option<()>> {
    let tuning = &call.tuning().toolbox;
    let (tiling, bytes) = (tuning.set_operation, shape::size(&first.ty));
    if bytes > tuning.most_merge_bytes {
        return Ok(None);
    }
    // An odd count keeps neighbouring threads in different banks of shared memory.
    let items = ((tiling.thread_bytes / bytes.max(size_of::<u32>())).clamp(1, 31) - 1) | 1;
    let (threads, len) = (tiling.threads, first.len + second.len);
    // A tile may get one more key than this, to keep a pair whole.
    let stride = threads * items - 1;
    let edges = len.div_ceil(stride) + 1;
    let cuts = call.scratch(edges * size_of::<[u64; 2]>())?;
    let bind_keys = |launch: &mut Launch<'_, '_>| {
        launch
            .sizes([("THREADS", threads), ("STRIDE", stride)])
            .source("first_keys", &first.plan)
            .source("second_keys", &second.plan)
            .function("less", less)
            .number("first_len", first.len)
            .number("second_len", second.len)
            .pointer("cuts", cuts);
    };

    let mut launch = call.kernel("set_cuts");
    bind_keys(&mut launch);
    // SAFETY: the searches stay within the inputs, and there is a cut for each edge of a tile.
    unsafe { launch.run(edges.div_ceil(threads))? };

    let blocks = tuning.blocks_by_registers(tiling, call.limits());
    let recent_groups = look_back::recent_groups(call, threads);
    let mut launch = call.kernel("set_operation");
    bind_keys(&mut launch);
    launch
        .sizes([("ITEMS", items), ("BLOCKS", blocks), ("RECENT_GROUPS", recent_groups)])
        .number("keeps_first", u32::from(operation.keeps_first()))
        .number("keeps_second", u32::from(operation.keeps_second()))
        .number("keeps_paired", u64::from(operation.keeps_paired()))
        .sink("sink", output)
        .number("capacity", capacity)
        .number("most", operation.most(first.len, second.len))
        .result(u64::TYPE, count)?;
    let tiles = look_back::bind_status(&mut launch, len, "STRIDE")?;
    // SAFETY: a tile uses its cuts only if they enclose keys that it has room for, and nothing is
    // written past the capacity.
    unsafe { launch.run(tiles).map(Some) }
}
