//! The global memory through which tiles look back: `Board` in block/look_back.cuh.

use upsweep_spec::{Address, Buffer, Result};

use crate::Gpu;
use crate::shared::lock;

/// The tile counter has a cache line to itself, before the words.
const COUNTER_BYTES: usize = 128;

/// A board, for one call at a time. The counter is zero, and no word has an epoch above `epoch`.
pub(crate) struct Board {
    buffer: Buffer,
    epoch: u32,
}

impl Board {
    /// A board on which `tiles` tiles can post totals of `total_bytes` bytes. Those of the usual
    /// size are kept between calls, so that most calls neither allocate nor zero one.
    pub(crate) fn take(gpu: &Gpu, tiles: usize, total_bytes: usize) -> Result<Self> {
        let entries = tiles + tiles / (gpu.0.limits.warp as usize - 1);
        let bytes = COUNTER_BYTES + entries * total_bytes.div_ceil(4) * size_of::<u64>();
        let usual = gpu.0.tuning.streaming.board_bytes;
        let spare = if bytes <= usual { lock(&gpu.0.boards).pop() } else { None };
        match spare {
            Some(board) if board.epoch < u32::MAX => Ok(board),
            _ => Ok(Self { buffer: Buffer::zeroed(&gpu.0.memory, bytes.max(usual))?, epoch: 0 }),
        }
    }

    /// The fields of the kernel's `Board`, for one launch after each `take`.
    pub(crate) fn next_launch(&mut self) -> [u64; 3] {
        self.epoch += 1;
        let counter = self.buffer.address();
        [counter, counter + COUNTER_BYTES as Address, self.epoch.into()]
    }

    /// Keeps it for a later call. Its launch is queued by now, or never will be.
    pub(crate) fn put_back(self, gpu: &Gpu) {
        if self.buffer.bytes() == gpu.0.tuning.streaming.board_bytes {
            lock(&gpu.0.boards).push(self);
        }
    }
}
