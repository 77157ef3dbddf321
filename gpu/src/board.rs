//! The global memory through which tiles look back: `Board` in block/look_back.cuh.

use upsweep_spec::{Address, Buffer, Error, Result};

use crate::Gpu;
use crate::shared::lock;

/// The counters go before the words. A look-back uses only the first.
pub(crate) const COUNTER_BYTES: usize = 4096;

/// A board for one launch. The counters are zero, and the launch must leave them so. Every word has
/// an older epoch than `epoch`.
pub(crate) struct Board {
    buffer: Buffer,
    tiles: usize,
    epoch: u32,
}

impl Board {
    /// A board on which `tiles` tiles can post totals of `total_bytes` bytes. Those of the usual
    /// size are kept between calls, so that most calls neither allocate nor zero one.
    pub(crate) fn take(gpu: &Gpu, tiles: usize, total_bytes: usize) -> Result<Self> {
        if i32::try_from(tiles).is_err() {
            return Err(Error::Unsupported { what: format!("an input of {tiles} tiles") });
        }
        let entries = tiles + tiles / gpu.0.limits.warp as usize * 2;
        let bytes = COUNTER_BYTES + entries * total_bytes.div_ceil(4) * size_of::<u64>();
        let usual = gpu.0.tuning.streaming.board_bytes;
        let spare = if bytes <= usual { lock(&gpu.0.boards).pop() } else { None };
        let (buffer, used) = match spare {
            Some(Self { buffer, epoch, .. }) if epoch < u32::MAX => (buffer, epoch),
            _ => (Buffer::zeroed(&gpu.0.memory, bytes.max(usual))?, 0),
        };
        Ok(Self { buffer, tiles, epoch: used + 1 })
    }

    pub(crate) fn counters(&self) -> Address {
        self.buffer.address()
    }

    /// The bytes of the kernel's `Board`.
    pub(crate) fn argument(&self) -> [u64; 3] {
        let numbers = bytemuck::cast([self.tiles as u32, self.epoch]);
        [self.counters(), self.counters() + COUNTER_BYTES as Address, numbers]
    }

    /// Keeps it for a later call. Its launch is queued by now, or never will be.
    pub(crate) fn put_back(self, gpu: &Gpu) {
        if self.buffer.bytes() == gpu.0.tuning.streaming.board_bytes {
            lock(&gpu.0.boards).push(self);
        }
    }
}

#[cfg(test)]
mod tests {
    use upsweep_sim::{Config, Policy, Profile, Sim};
    use upsweep_spec::driver::Driver;
    use upsweep_spec::prelude::*;

    use super::*;
    use crate::Options;

    #[test]
    fn the_words_of_an_old_epoch_do_not_count_when_its_number_comes_round() {
        let config =
            Config { profile: Profile::TINY, policy: Policy::StarvedBlock, ..Config::default() };
        let sim = Sim::new(config).unwrap();
        let options = Options::for_limits(&sim.limits()).with_small_tiles();
        let gpu = Gpu::with_options(sim, options);
        let sum = |value, len| gpu.reduce(Constant::new(value, len), 0u32, Add).unwrap();
        assert_eq!(sum(1, 2_000), 2_000);
        lock(&gpu.0.boards)[0].epoch = u32::MAX - 1;
        // One tile posts nothing, so the first call's words outlast the last epoch.
        assert_eq!(sum(2, 1), 2);
        assert_eq!(sum(3, 2_000), 6_000);
        assert_eq!(lock(&gpu.0.boards)[0].epoch, 1);
    }
}
