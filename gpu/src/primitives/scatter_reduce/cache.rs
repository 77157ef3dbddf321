//! The host's side of scatter/cache.cuh.

use super::Job;
use crate::call::Call;
use crate::launch::Launch;
use crate::primitives::grid_stride::{GridStride, MAX_ITEMS_PER_BLOCK};

/// The shape of a kernel whose blocks each have a cache, and make one grid-stride loop.
pub(super) struct Cache {
    grid: GridStride,
    slot_bits: u32,
    tiles_per_flush: usize,
    pub(super) blocks: usize,
}

impl Cache {
    pub(super) fn new(
        call: &Call<'_>,
        job: &Job<'_>,
        key_bytes: usize,
        total_bytes: usize,
    ) -> Self {
        let (limits, tuning) = (call.limits(), &call.tuning().toolbox);
        // A slot also has at most a byte of the gaps between the slots.
        let slot_bytes = key_bytes + total_bytes + 1;
        let slot_bits = (limits.shared_per_block / slot_bytes).clamp(2, tuning.cache_slots).ilog2();
        let bytes = slot_bytes << slot_bits;
        let is_alone = 2 * bytes > limits.shared_per_block;
        let tiling = if is_alone { tuning.scatter_reduce_alone } else { tuning.scatter_reduce };
        let grid = GridStride::new(call, tiling, job.register_bytes(), bytes, job.input.len);
        let tiles_per_flush = (tuning.items_per_cache_slot << slot_bits).div_ceil(grid.tile_len());
        // A block may never empty its cache, so it must have too few items to overflow a 32-bit
        // count.
        let blocks = grid.blocks.max(job.input.len.div_ceil(MAX_ITEMS_PER_BLOCK)).max(1);
        Self { grid, slot_bits, tiles_per_flush, blocks }
    }

    pub(super) fn define(&self, launch: &mut Launch<'_, '_>) {
        launch
            .sizes(self.grid.sizes())
            .constant("SLOT_BITS", self.slot_bits)
            .sizes([("TILES_PER_FLUSH", self.tiles_per_flush)]);
    }
}
