//! Fits the tuning table to the items of one call.

use upsweep_spec::plan::{SinkPlan, SourcePlan};
use upsweep_spec::{Result, Type};

use super::Input;
use crate::call::Call;
use crate::constants::{WIDE_BYTES, WIDEST_ACCESS_BYTES};
use crate::launch::Launch;
use crate::tuning::Tiling;

/// The most items for a thread, which has a bit of one word for each.
const MOST_ITEMS: usize = 64;

/// The size of an item in a kernel, where even an empty record has a byte.
pub(super) fn size(ty: &Type) -> usize {
    ty.size().max(1)
}

pub(super) fn is_wide(ty: &Type) -> bool {
    size(ty) >= WIDE_BYTES
}

/// The bytes that a thread holds of an item on its way through a function.
fn held(bytes: usize) -> usize {
    if bytes >= WIDE_BYTES { WIDEST_ACCESS_BYTES } else { bytes.max(1) }
}

/// The most bytes that a thread holds for one item of a source, at any stage of loading it.
pub(super) fn source_register_bytes(plan: &SourcePlan) -> usize {
    held(match plan {
        SourcePlan::Column(column) => column.ty.size(),
        SourcePlan::Constant(value) | SourcePlan::Counting(value) => value.ty.size(),
        SourcePlan::Packed(_) => size_of::<u32>(),
        SourcePlan::Map(source, map) => {
            source_register_bytes(source).max(map.function.result.size())
        }
        SourcePlan::Zip(sources) => sources.iter().map(source_register_bytes).sum(),
        SourcePlan::Rev(source, _) | SourcePlan::Window(source, _) => source_register_bytes(source),
        SourcePlan::Gather { source, indices, .. } => {
            source_register_bytes(source).max(source_register_bytes(indices)).max(size_of::<u64>())
        }
    })
}

/// As [`source_register_bytes`], for what a sink makes of an item.
pub(super) fn sink_register_bytes(plan: &SinkPlan) -> usize {
    held(match plan {
        SinkPlan::Column(column) => column.ty.size(),
        SinkPlan::Discard | SinkPlan::Packed(_) => 0,
        SinkPlan::Map(_, sink) => sink_register_bytes(sink),
        SinkPlan::Unzip(sinks) => sinks.iter().map(sink_register_bytes).sum(),
    })
}

/// How many items of this weight make a strip.
pub(super) fn access_items(weight: usize) -> usize {
    1 << (WIDEST_ACCESS_BYTES / weight).max(1).ilog2()
}

/// How many threads move one item together. One that a function computes is in the registers of a
/// single thread.
pub(super) fn team(call: &Call<'_>, input: &Input) -> usize {
    fn lies_in_memory(plan: &SourcePlan) -> bool {
        match plan {
            SourcePlan::Map(_, map) => !is_wide(&map.function.result),
            SourcePlan::Zip(sources) => sources.iter().all(lies_in_memory),
            SourcePlan::Rev(source, _)
            | SourcePlan::Window(source, _)
            | SourcePlan::Gather { source, .. } => lies_in_memory(source),
            _ => true,
        }
    }
    if !is_wide(&input.ty) || !lies_in_memory(&input.plan) {
        return 1;
    }
    let members = size(&input.ty) / call.tuning().streaming.member_bytes;
    members.next_power_of_two().min(call.limits().warp as usize)
}

/// What one item costs a kernel that is built on block/tile.cuh.
#[derive(Clone, Copy)]
pub(super) struct Load {
    /// Its bytes in shared memory.
    pub(super) shared: usize,
    /// Its bytes in a stash, if the kernel has one.
    pub(super) stashed: usize,
    /// Its most bytes in registers, at any one time.
    pub(super) weight: usize,
    /// The bytes that are read for it, at most; or zero, where they are not to be prefetched.
    pub(super) read: usize,
}

impl Load {
    /// That of an item in a `Tile`.
    pub(super) fn tiled(input: &Input) -> Self {
        let weight = source_register_bytes(&input.plan).max(size(&input.ty));
        Self { shared: size(&input.ty), stashed: 0, weight, read: weight }
    }

    /// That of an item in a `Sieve`.
    pub(super) fn sieved(input: &Input) -> Self {
        if is_wide(&input.ty) {
            let (shared, read) = (size_of::<u32>(), size(&input.ty));
            return Self { shared, stashed: 0, weight: WIDE_BYTES, read };
        }
        Self::tiled(input)
    }

    pub(super) fn stashing(self) -> Self {
        Self { stashed: self.shared, ..self }
    }
}

/// Starts to bind a kernel that looks back over totals of `total_bytes` bytes: the constants of
/// block/tile.cuh, and then the board and the length. Returns it with its number of tiles.
///
/// The shape follows from types alone, so that floats group alike at any address and length.
pub(super) fn tiled<'c, 'a>(
    call: &'c mut Call<'a>,
    name: &'static str,
    tiling: Tiling,
    load: Load,
    total_bytes: usize,
    len: usize,
) -> Result<(Launch<'c, 'a>, usize)> {
    let (limits, tuning) = (call.limits(), &call.tuning().streaming);
    let (threads, strip) = (tiling.threads, access_items(load.weight));
    let bytes = |items: usize| {
        items * load.shared + (2 * items * load.stashed).div_ceil(tuning.deferred_ratio)
    };
    // An odd number of strips keeps neighbouring threads in different banks of shared memory.
    let share = (limits.shared_per_multiprocessor / 2 - 2048) / bytes(threads);
    let strips = (tiling.thread_bytes / load.weight).min(share).min(MOST_ITEMS) / strip;
    let items = strip * (strips.saturating_sub(1) | 1);

    // A block scan and a look-back keep a total for each warp and each level.
    let totals = (threads / limits.warp as usize + 12) * total_bytes + 3 * load.shared + 192;
    let room = limits.shared_per_block.saturating_sub(totals) / bytes(items);
    let tile = items * threads.min(room / 16 * 16).max(16);

    let registers = (items * load.weight.max(2) + 3 * total_bytes) / 4 + tiling.spare_registers;
    let by_registers =
        limits.registers_per_multiprocessor / (threads * registers.next_multiple_of(8));
    let by_shared = limits.shared_per_multiprocessor / (bytes(tile) + totals + 1024);
    let blocks = by_registers.min(by_shared).max(1);

    let tiles = len.div_ceil(tile);
    let status = call.tile_status((tiles * 2) * total_bytes.div_ceil(4) * 8)?;
    let board = [status.counters(), status.words(), u64::from(status.epoch()) << 32 | tiles as u64];
    let mut launch = call.kernel(name);
    launch
        .sizes([("THREADS", threads), ("ITEMS", items), ("ACCESS_ITEMS", strip), ("TILE", tile)])
        .sizes([
            ("BLOCKS", blocks),
            ("AHEAD", tuning.prefetch_bytes.checked_div(tile * load.read).unwrap_or(0)),
        ])
        .sizes([("STASH", if load.stashed > 0 { tile / tuning.deferred_ratio } else { 0 })])
        .bytes(bytemuck::bytes_of(&board))
        .word(len as u64);
    Ok((launch, tiles))
}
