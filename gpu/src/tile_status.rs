//! The global memory in which tiles publish their aggregates: `TileStatus` in block/look_back.cuh.

use std::sync::{Arc, Mutex};

use upsweep_spec::port::{Address, Buffer, Memory, Result};

use crate::shared::lock;

/// The bytes of counters that a kernel can use as it likes.
pub(crate) const COUNTER_BYTES: usize = 4096;
/// The room for each of the two counters of tiles, which lie between those and the words.
const TILE_COUNTER_BYTES: usize = 128;
const HEADER_BYTES: usize = COUNTER_BYTES + 2 * TILE_COUNTER_BYTES;

/// A tile status for one launch. The counters are zero, and the launch must leave them so. Every
/// word is tagged with an epoch older than this one, so none needs to be cleared.
pub(crate) struct TileStatus {
    buffer: Buffer,
    epoch: u32,
    /// Which of the two counters of tiles is this launch's.
    turn: usize,
    is_launched: bool,
}

impl TileStatus {
    pub(crate) fn counters(&self) -> Address {
        self.buffer.address()
    }

    /// The counter from which blocks take tiles. Launches take turns with two, since one may take
    /// its tiles while the launch before it is still running.
    pub(crate) fn next_tile(&self) -> Address {
        self.counters() + (COUNTER_BYTES + self.turn * TILE_COUNTER_BYTES) as Address
    }

    /// Notes that its launch is queued. A call that fails before then must not use up a turn, or
    /// the launches on either side of it would share a counter.
    pub(crate) fn note_launch(&mut self) {
        self.is_launched = true;
    }

    pub(crate) fn words(&self) -> Address {
        self.counters() + HEADER_BYTES as Address
    }

    pub(crate) fn epoch(&self) -> u32 {
        self.epoch
    }
}

/// Keeps tile statuses of one usual size, so that most calls neither allocate nor zero one.
pub(crate) struct TileStatusPool {
    memory: Arc<dyn Memory>,
    usual_bytes: usize,
    idle: Mutex<Vec<TileStatus>>,
}

impl TileStatusPool {
    pub(crate) fn new(memory: Arc<dyn Memory>, usual_bytes: usize) -> Self {
        Self { memory, usual_bytes, idle: Mutex::default() }
    }

    /// A tile status that has at least `word_bytes` bytes of words.
    pub(crate) fn take(&self, word_bytes: usize) -> Result<TileStatus> {
        let bytes = HEADER_BYTES + word_bytes;
        let idle = if bytes <= self.usual_bytes { lock(&self.idle).pop() } else { None };
        let (buffer, last_epoch, turn) = match idle {
            Some(last) if last.epoch < u32::MAX => {
                (last.buffer, last.epoch, last.turn ^ usize::from(last.is_launched))
            }
            _ => (Buffer::zeroed(&self.memory, bytes.max(self.usual_bytes))?, 0, 0),
        };
        Ok(TileStatus { buffer, epoch: last_epoch + 1, turn, is_launched: false })
    }

    /// Keeps it for a later call. Its launch is queued by now, or never will be.
    pub(crate) fn put_back(&self, status: TileStatus) {
        if status.buffer.bytes() == self.usual_bytes {
            lock(&self.idle).push(status);
        }
    }

    /// Frees those that no call is using.
    pub(crate) fn clear(&self) {
        lock(&self.idle).clear();
    }
}

#[cfg(test)]
mod tests {
    use upsweep_sim::{Config, Policy, Profile, Sim};
    use upsweep_spec::port::driver::Driver;
    use upsweep_spec::prelude::*;

    use super::*;
    use crate::call::Call;
    use crate::{Gpu, Options};

    #[test]
    fn only_a_launch_passes_the_turn_to_the_other_counter() {
        let gpu = Gpu::new(Sim::new(Config::default()).unwrap());
        let counter = || Call::new(&gpu).tile_status(0).unwrap().next_tile();
        let launch = || gpu.reduce(Constant::new(1, 10), 0u32, Add).unwrap();
        let first = counter();
        assert_eq!(counter(), first);
        launch();
        assert_ne!(counter(), first);
        launch();
        assert_eq!(counter(), first);
    }

    #[test]
    fn the_words_of_an_old_epoch_do_not_count_when_its_number_comes_round() {
        let config =
            Config { profile: Profile::TINY, policy: Policy::StarvedBlock, ..Config::default() };
        let sim = Sim::new(config).unwrap();
        let options = Options::for_limits(&sim.limits()).with_small_tiles();
        let gpu = Gpu::with_options(sim, options);
        let sum = |value, len| gpu.reduce(Constant::new(value, len), 0u32, Add).unwrap();
        assert_eq!(sum(1, 2_000), 2_000);
        lock(&gpu.0.statuses.idle)[0].epoch = u32::MAX - 1;
        // A lone tile publishes nothing, so the first call's words outlast the last epoch.
        assert_eq!(sum(2, 1), 2);
        assert_eq!(sum(3, 2_000), 6_000);
        assert_eq!(lock(&gpu.0.statuses.idle)[0].epoch, 1);
    }
}
