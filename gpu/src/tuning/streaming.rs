//! The sizes of the primitives that pass over their input once.

use upsweep_spec::port::driver::Limits;

use super::tiling::Tiling;

/// The part of a [`Tuning`](super::Tuning) for the core primitives that read their input once.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each tiling is for the primitive of its name")]
pub struct Streaming {
    /// Scatters use this too.
    pub copy: Tiling,
    pub pack: Tiling,
    pub reduce: Tiling,
    pub scan: Tiling,
    /// For a scan of two-byte items, most of which take a whole register.
    pub scan_halves: Tiling,
    /// For a scan of 16-bit integers by a user's function. Its arithmetic is kept in 32 bits (see
    /// `wrap` in arithmetic.cuh), so a thread has room for fewer items.
    pub scan_16_bit_function: Tiling,
    pub scan_by_key: Tiling,
    pub select: Tiling,
    /// The selection of the candidates of a `top_k` uses this too.
    pub partition: Tiling,
    pub reduce_by_key: Tiling,
    /// For a `reduce_by_key` of constant values.
    pub run_lengths: Tiling,
    /// For a short input in a recording, of any kernel that looks back.
    pub short: Tiling,
    /// The longest such input.
    pub short_len: usize,
    /// The most items for a thread of a copy. More would only take longer to compile.
    pub most_copy_items: usize,
    /// The most items for a thread of a scatter.
    pub most_scatter_items: usize,
    /// A kernel that looks back cuts its items per thread until this many blocks, at least one,
    /// share a multiprocessor. One can then load while another waits.
    pub fewest_blocks: usize,
    /// The shared memory that such a block leaves free of items.
    pub spare_shared_bytes: usize,
    /// The fewest bytes of registers that an item is taken to need, since single bytes pack badly.
    pub least_item_register_bytes: usize,
    /// How many of the latest groups of tiles a look-back reads tile by tile: at least one.
    pub recent_groups: usize,
    /// The same for a large block, which has more warps to read them with.
    pub large_block_recent_groups: usize,
    /// The fewest warps that make a block large.
    pub large_block_warps: usize,
    /// A tile's output can be deferred if at most one in this many of its items yields a result.
    pub deferred_ratio: usize,
    /// The largest computed item that a copy passes through shared memory, to store it as rows.
    pub most_staged_bytes: usize,
    /// A scatter of large items goes through its places, and not its items, if there are at most
    /// this many places for each item.
    pub places_per_item: usize,
    /// A function of this many instructions is costly, and should have a thread for each item.
    pub costly_instructions: usize,
    /// The most bytes of items for a thread that computes such a function in a long selection or
    /// reduction by key.
    pub costly_thread_bytes: usize,
    /// The longest input for which a thread for each item pays. A longer one fills the device with
    /// its usual tiles.
    pub spread_len: usize,
    /// How far ahead of the running blocks the input is fetched into the cache.
    pub prefetch_bytes: usize,
    /// The size of the tile statuses that are kept between calls.
    pub tile_status_bytes: usize,
}

impl Streaming {
    pub(super) fn for_limits(limits: &Limits) -> Self {
        Self::with_tilings(limits, Tiling::fitted(limits))
    }

    pub(super) fn small_tiles(limits: &Limits) -> Self {
        let tiling = Tiling::small(limits, 16);
        Self {
            deferred_ratio: 4,
            spread_len: 2048,
            tile_status_bytes: (4 << 10) + limits.multiprocessors as usize * (1 << 10),
            ..Self::with_tilings(limits, tiling)
        }
    }

    /// `tiling` is given the threads, bytes per thread and spare registers that are best on a card.
    fn with_tilings(limits: &Limits, tiling: impl Fn(u32, usize, usize) -> Tiling) -> Self {
        let copy = tiling(256, 32, 0);
        Self {
            copy,
            pack: tiling(256, 64, 0),
            reduce: tiling(384, 144, 9),
            scan: tiling(256, 180, 9),
            scan_halves: tiling(384, 112, 26),
            scan_16_bit_function: tiling(384, 80, 34),
            scan_by_key: tiling(512, 112, 16),
            select: tiling(320, 240, 24),
            partition: tiling(256, 176, 14),
            reduce_by_key: tiling(320, 144, 34),
            run_lengths: tiling(320, 240, 24),
            short: tiling(512, 16, 32),
            short_len: limits.multiprocessors as usize * (1 << 10),
            most_copy_items: 32,
            most_scatter_items: 8,
            fewest_blocks: 2,
            spare_shared_bytes: 1 << 10,
            least_item_register_bytes: 2,
            recent_groups: 3,
            large_block_recent_groups: 5,
            large_block_warps: 16,
            deferred_ratio: 14,
            most_staged_bytes: 128.min(limits.shared_per_block / copy.threads),
            places_per_item: 2,
            costly_instructions: 200,
            costly_thread_bytes: 80,
            spread_len: limits.multiprocessors as usize * (64 << 10),
            prefetch_bytes: limits.multiprocessors as usize * (24 << 10),
            tile_status_bytes: (4 << 10) + limits.multiprocessors as usize * (12 << 10),
        }
    }
}
