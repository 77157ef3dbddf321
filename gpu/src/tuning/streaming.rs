//! The sizes of the primitives that pass over their input once.

use upsweep_spec::driver::Limits;

use super::{block_threads, small_block_threads};

/// The tiles of one kernel, for items of any size.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    /// The threads of a block: a multiple of the warp.
    pub threads: usize,
    /// The most bytes of items that a thread holds, unless one item is larger.
    pub thread_bytes: usize,
    /// The registers that a thread needs beside those.
    pub spare_registers: usize,
}

/// The part of a [`Tuning`](super::Tuning) for every primitive but the sort.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each tiling is for the primitive of its name")]
pub struct Streaming {
    /// Also for scatters.
    pub copy: Tiling,
    pub pack: Tiling,
    pub reduce: Tiling,
    pub scan: Tiling,
    /// For a scan of two-byte items, most of which take a whole register.
    pub scan_halves: Tiling,
    pub scan_by_key: Tiling,
    pub select: Tiling,
    /// Also for the candidates of a `top_k`.
    pub partition: Tiling,
    pub reduce_by_key: Tiling,
    /// For a `reduce_by_key` of constant values.
    pub run_lengths: Tiling,
    /// Each side of a stash holds one in this many of a tile's items.
    pub stash_ratio: usize,
    /// The bytes of a wide item for each thread that helps to move it.
    pub member_bytes: usize,
    /// How far ahead of the running blocks the input is fetched into the cache.
    pub prefetch_bytes: usize,
    /// The size of the look-back boards that are kept between calls.
    pub board_bytes: usize,
    /// The registers of a multiprocessor.
    pub registers: usize,
}

impl Streaming {
    pub(super) fn for_limits(limits: &Limits) -> Self {
        Self::with_tilings(limits, |threads, thread_bytes, spare_registers| Tiling {
            threads: block_threads(threads, limits) as usize,
            thread_bytes,
            spare_registers,
        })
    }

    pub(super) fn small_tiles(limits: &Limits) -> Self {
        let threads = small_block_threads(limits) as usize;
        let tiling = |_, _, spare_registers| Tiling { threads, thread_bytes: 16, spare_registers };
        Self {
            stash_ratio: 4,
            board_bytes: (4 << 10) + limits.multiprocessors as usize * (1 << 10),
            ..Self::with_tilings(limits, tiling)
        }
    }

    /// `tiling` is given the threads, bytes per thread and spare registers that are best on a card.
    fn with_tilings(limits: &Limits, tiling: impl Fn(u32, usize, usize) -> Tiling) -> Self {
        Self {
            copy: tiling(256, 32, 0),
            pack: tiling(256, 64, 0),
            reduce: tiling(384, 144, 9),
            scan: tiling(256, 176, 9),
            scan_halves: tiling(384, 112, 26),
            scan_by_key: tiling(512, 112, 16),
            select: tiling(320, 240, 24),
            partition: tiling(256, 176, 14),
            reduce_by_key: tiling(320, 144, 34),
            run_lengths: tiling(320, 240, 24),
            stash_ratio: 14,
            member_bytes: 64,
            prefetch_bytes: limits.multiprocessors as usize * (24 << 10),
            board_bytes: (4 << 10) + limits.multiprocessors as usize * (12 << 10),
            registers: 64 << 10,
        }
    }
}
