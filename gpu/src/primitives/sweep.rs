//! The host's side of block/grid_stride.cuh.

use super::shape;
use crate::call::Call;
use crate::tuning::Tiling;

/// The shape of a pass by long-lived blocks.
#[derive(Clone, Copy)]
pub(super) struct Sweep {
    threads: usize,
    rows: usize,
    strip: usize,
    per_multiprocessor: usize,
    /// As many blocks as run at once, or fewer if some would have no tile.
    pub(super) blocks: usize,
}

impl Sweep {
    /// For `len` items of this weight, and blocks that each need `shared` bytes.
    pub(super) fn new(
        call: &Call<'_>,
        tiling: Tiling,
        weight: usize,
        shared: usize,
        len: usize,
    ) -> Self {
        const MOST_ITEMS: usize = 32;
        let (limits, threads, strip) = (call.limits(), tiling.threads, shape::strip(weight));
        let rows = ((tiling.thread_bytes / weight).min(MOST_ITEMS) / strip).max(1);
        let by_registers = tiling.blocks_by_registers(call.tuning().streaming.registers);
        let by_shared = limits.shared_per_multiprocessor / (shared + 1024);
        let per_multiprocessor = by_registers.min(by_shared).max(1);
        let blocks = len
            .div_ceil(threads * rows * strip)
            .min(per_multiprocessor * limits.multiprocessors as usize);
        Self { threads, rows, strip, per_multiprocessor, blocks }
    }

    pub(super) fn sizes(&self) -> [(&'static str, usize); 4] {
        [
            ("THREADS", self.threads),
            ("ROWS", self.rows),
            ("ACCESS_ITEMS", self.strip),
            ("BLOCKS", self.per_multiprocessor),
        ]
    }
}
