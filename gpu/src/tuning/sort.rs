//! The sizes of the sort.

use upsweep_spec::driver::Limits;

use super::tiling::{block_threads, small_block_threads};

/// The sort's part of the table.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "one comment serves each pair of fields")]
pub struct SortTuning {
    /// The most threads in a block, and in one that sorts a whole input.
    pub threads: u32,
    pub lone_threads: u32,
    /// The most items that a thread takes from a tile. It is odd.
    pub items: u32,
    /// The same in a pass over one digit.
    pub pass_items: u32,
    /// How many blocks share a multiprocessor.
    pub blocks: u32,
    /// The most shared memory that they take together. What they leave is the cache through which
    /// short runs are loaded, and so bounds how many are in flight.
    pub shared_bytes: usize,
    /// The most ways that one level divides a segment: at least 16.
    pub bins: u32,
    /// The most levels that divide segments: 1 to 61. A slow merge sort finishes what they leave.
    pub levels: usize,
    /// What takes the place of `threads`, `items` and `bins` for keys of one or two bytes. With 256
    /// threads and 256 bins, such keys are sorted a whole byte at a time.
    pub short_key_threads: u32,
    pub short_key_items: u32,
    pub short_key_bins: u32,
    /// How much of a tile the average bucket fills.
    pub bucket_percent: usize,
    /// The fewest items that a short input's buckets and tiles are cut to.
    pub least_bucket: usize,
    pub least_tile: usize,
    /// An input of up to this many items is short, and its threads each take so many of a tile.
    pub short_len: usize,
    pub short_items: u32,
    /// The fewest bytes of a tile for each bin, which bounds the scratch that rows take.
    pub bytes_per_bin: usize,
    /// The most bytes of a key, and of a value, that a tile holds in the place of a label.
    pub narrow_key: usize,
    pub narrow_value: usize,
    /// The threads in a block that copies wide elements, and the bytes that it takes of a vector.
    pub row_threads: u32,
    pub row_bytes: usize,
    /// A vector is permuted in place if its rows have this many bytes, and it has this many.
    pub walked_row: usize,
    pub walked_bytes: usize,
    /// The bytes of a row that one thread then moves: a multiple of 16.
    pub walk_bytes: u32,
    /// How many times over the blocks that label wide keys fill the device.
    pub label_waves: usize,
    /// The most items whose positions are kept in 32 bits.
    pub narrow_len: usize,
}

impl SortTuning {
    pub(super) fn for_limits(limits: &Limits) -> Self {
        Self {
            threads: block_threads(512, limits),
            lone_threads: block_threads(1024, limits),
            items: 15,
            pass_items: 19,
            blocks: if limits.shared_per_multiprocessor >= 128 << 10 { 2 } else { 1 },
            shared_bytes: 196 << 10,
            bins: 512,
            levels: 61,
            short_key_threads: block_threads(512, limits),
            short_key_items: 15,
            short_key_bins: 512,
            bucket_percent: 85,
            short_len: 1 << 18,
            short_items: 5,
            least_bucket: 1024,
            least_tile: 2048,
            bytes_per_bin: 60,
            narrow_key: 32,
            narrow_value: 16,
            row_threads: block_threads(256, limits),
            row_bytes: 16 << 10,
            walked_row: 256,
            walked_bytes: 256 << 20,
            walk_bytes: 32,
            label_waves: 8,
            narrow_len: u32::MAX as usize,
        }
    }

    pub(super) fn small_tiles(limits: &Limits) -> Self {
        let threads = small_block_threads(limits);
        Self {
            threads,
            lone_threads: threads,
            items: 3,
            pass_items: 3,
            bins: 16,
            levels: 6,
            short_key_threads: block_threads(256, limits),
            short_key_items: 1,
            short_len: 2048,
            least_bucket: 96,
            least_tile: 128,
            row_threads: threads,
            walked_row: 40,
            walked_bytes: 8 << 10,
            narrow_len: 5000,
            ..Self::for_limits(limits)
        }
    }
}
