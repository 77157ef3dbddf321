//! The sizes of the kernels that stand in for composed primitives.

use upsweep_spec::port::driver::Limits;

use super::tiling::Tiling;

/// The part of a [`Tuning`](super::Tuning) for the primitives beyond the core.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each tiling is for the primitive of its name")]
pub struct Toolbox {
    pub for_each: Tiling,
    pub find: Tiling,
    pub merge: Tiling,
    pub min_index: Tiling,
    pub scatter_reduce: Tiling,
    /// For a `scatter_reduce` whose places need a whole multiprocessor's shared memory.
    pub scatter_reduce_alone: Tiling,
    /// For a `scatter_reduce` under an operator that has no atomics.
    pub scatter_reduce_ordered: Tiling,
    pub search: Tiling,
    pub segmented_reduce: Tiling,
    pub set_operation: Tiling,
    /// The most items for a thread of a merge.
    pub most_merge_items: usize,
    /// The most bytes of a key and a value together that the merge kernel takes. Wider pairs are
    /// merged by the composed form.
    pub most_merge_bytes: usize,
    /// The most searches that a thread has in flight.
    pub most_search_items: usize,
    /// The shared memory in which a block of a search keeps a sample of the sorted items.
    pub search_tree_bytes: usize,
    /// The most items that a thread loads in one step of a grid-stride loop.
    pub most_grid_stride_items: usize,
    /// The threads that keep a multiprocessor busy. Room for more would only cost registers.
    pub busy_threads: usize,
    /// The shared memory of a `scatter_reduce` block that shares its multiprocessor.
    pub slot_bytes: usize,
    /// The fewest items for each place that make it worth gathering them in shared memory.
    pub items_per_place: usize,
    /// The most blocks that share out the places of a `scatter_reduce`, and each read every item.
    pub most_place_ranges: usize,
    /// The most slots of a block that caches places, where there are more than that.
    pub cache_slots: usize,
    /// How many items such a block takes for each slot of its cache, before it may empty it.
    pub items_per_cache_slot: usize,
    /// The largest column into which floats are summed exactly. The limbs in use take four times
    /// as much, and should fit the L2 cache.
    pub most_exact_target_bytes: usize,
    /// The most scratch that such sums may take for each item.
    pub exact_bytes_per_item: usize,
    /// The scratch that they may take however few the items are.
    pub least_exact_bytes: usize,
    /// The shared memory of an ordered `scatter_reduce` block, which bounds its places.
    pub ordered_slot_bytes: usize,
    /// The items per thread in a tile of such a block. A slot adds that many one after another, so
    /// the laws allow no more than 64.
    pub ordered_items: usize,
    /// The most items that a thread of such a block loads at once.
    pub most_ordered_rows: usize,
    /// The shared memory in which a warp holds the items of short segments.
    pub window_bytes: usize,
    /// The same where the items are gathered. What shared memory leaves serves as their cache.
    pub gather_window_bytes: usize,
    /// The most items in that window.
    pub most_window_items: usize,
    /// The fewest items and segments that a warp of a `segmented_reduce` is given.
    pub least_share: usize,
    /// The most that it is given.
    pub most_share: usize,
    /// The same where the items are gathered, and so take uneven times to load.
    pub most_gather_share: usize,
    /// Such warps get equal numbers of segments if none can then have over this many times its
    /// share of the items.
    pub most_imbalance: usize,
    /// The most items of a segment that one thread reduces.
    pub short_segment: usize,
    /// The items in a chunk of a long segment.
    pub chunk: usize,
}

impl Toolbox {
    pub(super) fn for_limits(limits: &Limits) -> Self {
        Self::with_tilings(limits, Tiling::fitted(limits))
    }

    pub(super) fn small_tiles(limits: &Limits) -> Self {
        let tiling = Tiling::small(limits, 32);
        Self {
            slot_bytes: 2 << 10,
            most_place_ranges: 2,
            cache_slots: 64,
            ordered_items: 2,
            most_ordered_rows: 2,
            most_window_items: 96,
            short_segment: 8,
            chunk: 256,
            ..Self::with_tilings(limits, tiling)
        }
    }

    /// `tiling` is given the threads, bytes per thread and spare registers that are best on a card.
    fn with_tilings(limits: &Limits, tiling: impl Fn(u32, usize, usize) -> Tiling) -> Self {
        // A merge keeps its whole tile in shared memory, with up to this many bytes for a thread.
        const MERGE_BYTES: usize = 88;
        let merge_threads = (limits.shared_per_block / MERGE_BYTES).min(256) as u32;
        // So does a set operation, and a word more.
        const SET_BYTES: usize = 124;
        let set_threads = (limits.shared_per_block / (SET_BYTES + 8)).min(512) as u32;
        Self {
            for_each: tiling(128, 0, 0),
            find: tiling(256, 128, 24),
            merge: tiling(merge_threads, MERGE_BYTES, 42),
            min_index: tiling(256, 64, 32),
            scatter_reduce: tiling(512, 64, 24),
            scatter_reduce_alone: tiling(1024, 64, 24),
            scatter_reduce_ordered: tiling(256, 64, 48),
            search: tiling(1024, 16, 0),
            segmented_reduce: tiling(128, 64, 32),
            set_operation: tiling(set_threads, SET_BYTES, 32),
            most_merge_items: 15,
            most_merge_bytes: 64,
            most_search_items: 4,
            search_tree_bytes: (limits.shared_per_block / 2).min(64 << 10),
            most_grid_stride_items: 64,
            busy_threads: limits.threads_per_multiprocessor.min(1024) as usize,
            slot_bytes: limits.shared_per_block.min(32 << 10),
            items_per_place: 8,
            most_place_ranges: 4,
            cache_slots: 8192,
            items_per_cache_slot: 2,
            most_exact_target_bytes: 4 << 20,
            exact_bytes_per_item: 24,
            least_exact_bytes: 8 << 20,
            ordered_slot_bytes: limits.shared_per_block.min(48 << 10),
            ordered_items: 64,
            most_ordered_rows: 8,
            window_bytes: (limits.shared_per_block / 16).min(4 << 10),
            gather_window_bytes: (limits.shared_per_block / 16).min(512),
            most_window_items: 1024,
            least_share: 128,
            most_share: 4096,
            most_gather_share: 1024,
            most_imbalance: 4,
            short_segment: 48,
            chunk: 2048,
        }
    }

    /// How many blocks of this tiling should share a multiprocessor, going by their registers.
    pub(crate) fn blocks_by_registers(&self, tiling: Tiling, limits: &Limits) -> usize {
        let wanted = tiling.thread_bytes / size_of::<u32>() + tiling.spare_registers;
        let registers = wanted.next_multiple_of(limits.register_step);
        let threads = (limits.registers_per_multiprocessor / registers).min(self.busy_threads);
        (threads / tiling.threads).max(1)
    }
}
