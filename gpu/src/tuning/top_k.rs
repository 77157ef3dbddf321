//! The sizes of the kernels that find the first `k` keys.

use upsweep_spec::port::driver::Limits;

use super::tiling::{block_threads, small_block_threads};

/// The part of a [`Tuning`](super::Tuning) for `top_k` and `segmented_top_k`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TopKTuning {
    /// The greatest `k` for which a warp keeps its list in registers. Any other is composed.
    pub most_k: usize,
    /// The most bytes of a key in such a list.
    pub most_key_bytes: usize,
    /// The most bytes of a list that a thread can hold without needing more registers.
    pub light_list_bytes: usize,
    /// The bytes of a tile's keys that a thread holds: at most 128.
    pub thread_bytes: usize,
    /// The most keys from which a warp estimates its first threshold.
    pub sampled_keys: usize,
    /// The threads that should share a multiprocessor, if their lists are light.
    pub busy_threads: usize,
    /// The threads of a block that takes a chunk of long segments, as a power of two: if no segment
    /// has over `few_pieces` pieces, and otherwise.
    pub chunk_threads: [usize; 2],
    /// The most pieces of a segment whose lists a small block should merge.
    pub few_pieces: usize,
    /// The threads of a block that takes the other segments.
    pub segment_threads: usize,
    /// A segment is left to one warp if a chunk could hold this many like it.
    pub warp_segments_per_chunk: usize,
    /// The length up to which a segment is always left to one warp, and that past which it never
    /// is.
    pub warp_segment: [usize; 2],
    /// The most keys of a segment that one thread takes. It is below both of those.
    pub short_segment: usize,
    /// The greatest `k` for which one thread takes a segment.
    pub most_lane_k: usize,
    /// The fewest keys for which a composed `top_k` takes a sample, and does not sort them all.
    pub least_sampled_len: usize,
}

impl TopKTuning {
    pub(super) fn for_limits(limits: &Limits) -> Self {
        Self {
            most_k: 256,
            most_key_bytes: 16,
            light_list_bytes: 32,
            thread_bytes: 64,
            sampled_keys: 2048,
            busy_threads: limits.threads_per_multiprocessor.min(1024) as usize,
            chunk_threads: [256, 512].map(|threads| 1 << block_threads(threads, limits).ilog2()),
            few_pieces: 64,
            segment_threads: block_threads(128, limits) as usize,
            warp_segments_per_chunk: 8,
            warp_segment: [4 << 10, 32 << 10],
            short_segment: 64,
            most_lane_k: 8,
            least_sampled_len: 1 << 21,
        }
    }

    pub(super) fn small_tiles(limits: &Limits) -> Self {
        let threads = small_block_threads(limits) as usize;
        Self {
            most_k: 128,
            thread_bytes: 16,
            sampled_keys: 256,
            chunk_threads: [threads; 2],
            segment_threads: threads,
            warp_segment: [160, 512],
            short_segment: 16,
            least_sampled_len: 0,
            ..Self::for_limits(limits)
        }
    }
}
