//! The host's side of the kernels that load a tile into shared memory and then look back. It
//! chooses their items per thread, and block/fit.cuh settles the rest of their shape.

use upsweep_spec::port::Result;

use super::Input;
use super::{look_back, shape};
use crate::call::Call;
use crate::constants::{MOST_ITEMS_PER_THREAD, WIDE_BYTES, WIDEST_ACCESS_BYTES};
use crate::launch::Launch;
use crate::scope::ScopeState;
use crate::tuning::Tiling;

/// What one item of the input costs such a kernel, in bytes.
#[derive(Clone, Copy)]
pub(super) struct ItemCost {
    /// In the tile in shared memory.
    pub(super) shared: usize,
    /// In a deferred output, or zero if the kernel defers nothing.
    pub(super) deferred: usize,
    /// In registers, at the most.
    pub(super) registers: usize,
    /// What is read from global memory for it, at the most; or zero, to turn off prefetching.
    pub(super) prefetched: usize,
}

impl ItemCost {
    /// The cost of an item that passes through shared memory, however wide it is.
    pub(super) fn in_tile(input: &Input) -> Self {
        let shared = shape::size(&input.ty);
        let registers = shape::source_register_bytes(&input.plan).max(shared);
        Self { shared, deferred: 0, registers, prefetched: registers }
    }

    /// The cost of an item in a `TileInput`. A wide one stays where it is, and only its offset
    /// goes to shared memory.
    pub(super) fn in_tile_input(input: &Input) -> Self {
        if shape::is_wide(&input.ty) {
            let (shared, prefetched) = (size_of::<u32>(), shape::size(&input.ty));
            let registers = prefetched.clamp(WIDEST_ACCESS_BYTES, WIDE_BYTES);
            return Self { shared, deferred: 0, registers, prefetched };
        }
        Self::in_tile(input)
    }

    /// The cost of an item of each of two inputs, which take turns in the registers.
    pub(super) fn beside(self, other: Self) -> Self {
        Self {
            shared: self.shared + other.shared,
            deferred: self.deferred + other.deferred,
            registers: self.registers.max(other.registers),
            prefetched: self.prefetched + other.prefetched,
        }
    }

    /// The same in a kernel that defers its output.
    pub(super) fn with_deferral(self) -> Self {
        Self { deferred: self.shared, ..self }
    }
}

/// The tiling for a kernel that combines the items of `input`: the usual one, or one that spreads a
/// short input over more blocks.
///
/// That saves under a microsecond, and is a second kernel to compile. So it pays only in a
/// recording, where no launch takes the host longer. Floats keep their usual tiles, and so their
/// grouping.
pub(super) fn tiling_for(call: &Call<'_>, input: &Input, usual: Tiling) -> Tiling {
    let tuning = &call.tuning().streaming;
    let is_recorded = call.gpu.current_scope().is_some_and(ScopeState::is_recording);
    let is_short = is_recorded && input.len <= tuning.short_len && !input.ty.has_floats();
    if is_short { tuning.short } else { usual }
}

/// Starts to bind such a kernel, by defining its `Budget`. [`bind_tiles`] finishes the binding.
///
/// The shape follows from types alone, so that floats are grouped alike at any address and length.
pub(super) fn kernel<'c, 'a>(
    call: &'c mut Call<'a>,
    name: &'static str,
    tiling: Tiling,
    cost: ItemCost,
) -> Launch<'c, 'a> {
    let (limits, tuning) = (call.limits(), &call.tuning().streaming);
    let budget = [
        ("THREADS", tiling.threads),
        ("ITEMS", items_per_thread(call, tiling, cost)),
        ("ACCESS_ITEMS", shape::access_items(cost.registers)),
        ("PREFETCH_ITEMS", tuning.prefetch_bytes.checked_div(cost.prefetched).unwrap_or(0)),
        ("DEFERRED_RATIO", tuning.deferred_ratio),
        ("RECENT_GROUPS", look_back::recent_groups(call, tiling.threads)),
        ("ITEM_REGISTER_BYTES", cost.registers.max(tuning.least_item_register_bytes)),
        ("SPARE_REGISTERS", tiling.spare_registers),
        ("CACHE_LINE_BYTES", limits.cache_line_bytes),
        ("REGISTER_STEP", limits.register_step),
        ("REGISTERS_PER_MULTIPROCESSOR", limits.registers_per_multiprocessor),
        ("SHARED_PER_BLOCK", limits.shared_per_block),
        ("SHARED_PER_MULTIPROCESSOR", limits.shared_per_multiprocessor),
        ("RESERVED_SHARED_PER_BLOCK", limits.reserved_shared_per_block),
    ];
    let mut launch = call.kernel(name);
    launch.struct_of_sizes("Budget", budget);
    launch
}

/// Binds the fields `len` and `status`, and returns the most tiles that there can be. Everything
/// else must be bound already.
pub(super) fn bind_tiles(launch: &mut Launch<'_, '_>, input: &Input) -> Result<usize> {
    look_back::bind_status(launch.length("len", input), input.len, "Shape::TILE")
}

fn items_per_thread(call: &Call<'_>, tiling: Tiling, cost: ItemCost) -> usize {
    let (limits, tuning) = (call.limits(), &call.tuning().streaming);
    // A block has the outputs of two tiles deferred at once.
    let deferred = (2 * tiling.threads * cost.deferred).div_ceil(tuning.deferred_ratio);
    let room = (limits.shared_per_multiprocessor / tuning.fewest_blocks)
        .saturating_sub(limits.reserved_shared_per_block + tuning.spare_shared_bytes);
    let by_shared = room / (tiling.threads * cost.shared + deferred);
    let most = (tiling.thread_bytes / cost.registers).min(by_shared).min(MOST_ITEMS_PER_THREAD);

    // An odd number of accesses keeps neighbouring threads in different banks of shared memory.
    let access_items = shape::access_items(cost.registers);
    access_items * ((most / access_items).saturating_sub(1) | 1)
}
