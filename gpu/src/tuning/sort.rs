//! The sizes of the sort.

use upsweep_spec::driver::Limits;

use super::tiling::{block_threads, small_block_threads};

/// Every block of an enumeration sort reads all keys, so each multiprocessor should run only one.
const ENUMERATED_ROWS: usize = 128;

/// The sort's part of the table.
///
/// A long input is sorted in levels. Each level splits every segment into bins, and a bin that fits
/// a tile is a bucket, which one block sorts.
#[derive(Clone, Debug)]
pub struct SortTuning {
    /// The most threads in a block.
    pub threads: u32,
    /// The most items per thread. It is odd.
    pub items: u32,
    /// The most threads in a pass of the LSD radix sort of two-byte keys. That sort needs 256.
    pub pass_threads: u32,
    /// The most items per thread in such a pass. It is odd.
    pub pass_items: u32,
    /// How many blocks share a multiprocessor.
    pub blocks: u32,
    /// The most shared memory that those blocks take together. What they leave serves as the cache
    /// through which bins are gathered, and so bounds how many short reads are in flight.
    pub shared_bytes: usize,
    /// The most bins that a level splits a segment into: at least 16.
    pub bins: u32,
    /// The most levels that split segments: 1 to 61. A slow merge sort finishes what they leave.
    pub levels: usize,
    /// The longest input that always gets the merge sort, which otherwise runs only while the
    /// levels are being compiled. Tests raise it from zero.
    pub merged_len: usize,
    /// How much of a tile the mean bucket should fill.
    pub bucket_percent: usize,
    /// Bins are uneven, so in planning its levels the sort takes each to divide a length by only
    /// this share of `bins`: 500 to 1000.
    pub fan_out_per_mille: usize,
    /// How many keys of a segment are sampled for each of its bins: at least 2.
    pub samples_per_bin: usize,
    /// Where the bins are to be buckets, how many are sampled for each tile's worth of keys
    /// instead.
    pub samples_per_tile: usize,
    /// Linear binning is chosen over splitters if a typical key's bin would be shorter than this
    /// share of a bin of an even split.
    pub max_imbalance_percent: usize,
    /// It is also chosen if that bin would be shorter than this share of the length at which it
    /// would need another level.
    pub safe_bin_percent: usize,
    /// A short input gets shorter buckets, so that every block has some. This is their least
    /// length.
    pub least_bucket: usize,
    /// The least length that tiles are cut to for the same reason.
    pub least_tile: usize,
    /// The longest input that gets an enumeration sort: at most 32,000.
    pub enumerated_len: usize,
    /// The most bytes of keys and values in such an input.
    pub enumerated_bytes: usize,
    /// The threads in a block of that sort: a power of two.
    pub enumeration_threads: u32,
    /// The most pairs that such a block ranks: a power of two.
    pub enumerated_rows: usize,
    /// An input of up to this many items gets smaller tiles.
    pub short_len: usize,
    /// The most items per thread in those tiles.
    pub short_items: u32,
    /// A tile has at least this many bytes of pairs for each bin. That bounds the scratch that the
    /// offsets of bins take, as a share of the input.
    pub bytes_per_bin: usize,
    /// The most bytes of a key that a tile holds: at most 64. Wider keys are sorted through their
    /// indices.
    pub narrow_key: usize,
    /// The same for a key that can only be compared.
    pub narrow_compared_key: usize,
    /// The same for a value.
    pub narrow_value: usize,
    /// The most tiles of short segments that one block sorts.
    pub segment_tiles: usize,
    /// The fewest items and segments that such a block is given.
    pub least_share: usize,
    /// The threads in a block that moves wide elements.
    pub row_threads: u32,
    /// The bytes of a vector that such a block copies at a time.
    pub row_bytes: usize,
    /// A vector is permuted in place, by walking the permutation's cycles, if its elements have at
    /// least this many bytes and it has at least `walked_bytes` in all.
    pub walked_row: usize,
    /// The fewest bytes in a vector that is permuted in place.
    pub walked_bytes: usize,
    /// The bytes of an element that one thread moves on such a walk: a multiple of 16.
    pub walk_bytes: u32,
    /// The most blocks that make the key prefixes of wide keys, as a multiple of the number that
    /// the device can run at once.
    pub prefix_waves: usize,
    /// The longest input whose positions are kept in 32 bits.
    pub narrow_len: usize,
}

impl SortTuning {
    pub(super) fn for_limits(limits: &Limits) -> Self {
        Self {
            threads: block_threads(512, limits),
            enumerated_len: (ENUMERATED_ROWS * limits.multiprocessors as usize).min(16 << 10),
            enumerated_bytes: 320 << 10,
            enumeration_threads: 1 << block_threads(1024, limits).ilog2(),
            enumerated_rows: ENUMERATED_ROWS,
            items: 15,
            pass_threads: block_threads(512, limits),
            pass_items: 19,
            blocks: if limits.shared_per_multiprocessor >= 128 << 10 { 2 } else { 1 },
            shared_bytes: 196 << 10,
            bins: 512,
            levels: 61,
            merged_len: 0,
            bucket_percent: 92,
            fan_out_per_mille: 875,
            samples_per_bin: 8,
            samples_per_tile: 20,
            max_imbalance_percent: 120,
            safe_bin_percent: 60,
            short_len: 1 << 18,
            short_items: 5,
            least_bucket: 256,
            least_tile: 1024,
            bytes_per_bin: 60,
            narrow_key: 32,
            narrow_compared_key: 64,
            narrow_value: 16,
            segment_tiles: 16,
            least_share: 1024,
            row_threads: block_threads(256, limits),
            row_bytes: 16 << 10,
            walked_row: 256,
            walked_bytes: 256 << 20,
            walk_bytes: 32,
            prefix_waves: 8,
            narrow_len: u32::MAX as usize,
        }
    }

    pub(super) fn small_tiles(limits: &Limits) -> Self {
        let threads = small_block_threads(limits);
        Self {
            threads,
            enumerated_len: 192,
            enumerated_bytes: 6 << 10,
            enumeration_threads: 1 << threads.ilog2(),
            items: 3,
            pass_threads: block_threads(256, limits),
            pass_items: 1,
            bins: 16,
            levels: 6,
            short_len: 2048,
            least_bucket: 96,
            least_tile: 128,
            least_share: 128,
            row_threads: threads,
            walked_row: 40,
            walked_bytes: 8 << 10,
            narrow_len: 5000,
            ..Self::for_limits(limits)
        }
    }
}
