//! The host's side of block/grid_stride.cuh.

use super::shape;
use crate::call::Call;
use crate::tuning::Tiling;

/// A block that counts in 32 bits gets a share of the items that is well below 2^32.
pub(super) const MAX_ITEMS_PER_BLOCK: usize = 1 << 31;

/// The shape of a kernel that makes one grid-stride loop over its input.
#[derive(Clone, Copy)]
pub(super) struct GridStride {
    threads: usize,
    rows: usize,
    access_items: usize,
    blocks_per_multiprocessor: usize,
    /// As many blocks as run at once, or fewer if some would have no tile.
    pub(super) blocks: usize,
}

impl GridStride {
    /// For `len` items that each take `item_bytes` of registers, and for blocks that each need
    /// `shared_bytes` of shared memory.
    pub(super) fn new(
        call: &Call<'_>,
        tiling: Tiling,
        item_bytes: usize,
        shared_bytes: usize,
        len: usize,
    ) -> Self {
        let (limits, tuning) = (call.limits(), &call.tuning().toolbox);
        let (threads, access_items) = (tiling.threads, shape::access_items(item_bytes));
        let items = (tiling.thread_bytes / item_bytes).min(tuning.most_grid_stride_items);
        let rows = (items / access_items).max(1);

        let by_registers = tuning.blocks_by_registers(tiling, limits);
        let block_bytes = (shared_bytes + limits.reserved_shared_per_block).max(1);
        let by_shared = limits.shared_per_multiprocessor / block_bytes;
        let blocks_per_multiprocessor = by_registers.min(by_shared).max(1);
        let resident = blocks_per_multiprocessor * limits.multiprocessors as usize;
        let blocks = len.div_ceil(threads * rows * access_items).min(resident);
        Self { threads, rows, access_items, blocks_per_multiprocessor, blocks }
    }

    pub(super) fn tile_len(&self) -> usize {
        self.threads * self.rows * self.access_items
    }

    /// The constants that the kernel gives to `grid_stride_loop` and to `KERNEL`.
    pub(super) fn sizes(&self) -> [(&'static str, usize); 4] {
        [
            ("THREADS", self.threads),
            ("ROWS", self.rows),
            ("ACCESS_ITEMS", self.access_items),
            ("BLOCKS", self.blocks_per_multiprocessor),
        ]
    }
}
