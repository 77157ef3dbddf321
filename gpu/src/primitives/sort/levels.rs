//! Sorts an input of many tiles with device/sort_levels.cuh, which explains the words used here.
//!
//! Every choice that depends on the keys is made on the device, so the host only makes room for the
//! worst case.

use upsweep_spec::port::driver::Limits;
use upsweep_spec::port::{Address, Result, Type};

use super::job::Job;
use super::shape::Shape;
use crate::call::Call;
use crate::constants::{
    BYTE_RADIX, INTERLEAVED_TILES, SORT_MAX_BINS_PER_BUCKET, SORT_MIN_BINS, WIDEST_ACCESS_BYTES,
};
use crate::launch::Launch;
use crate::print::Kind;
use crate::tile_status::COUNTER_BYTES;
use crate::tuning::SortTuning;

/// The most levels that split segments. The kernel asserts that their counters fit.
const MAX_LEVELS: usize = 61;

pub(super) unsafe fn sort(call: &mut Call<'_>, job: &Job<'_>, shape: Shape) -> Result<()> {
    let (len, tuning) = (job.len, &call.tuning().sort);
    let is_short = len <= tuning.short_len;
    let shape = if is_short { shape.with_at_most(tuning.short_items) } else { shape };
    let plan = Plan::new(job, shape, tuning, call.limits());
    let alternate = job.alternate(call)?;
    let (counters, seed) = (call.counters()?, call.gpu.next_seed());

    let mut launch = call.kernel("sort_levels");
    shape.define(&mut launch);
    job.bind(&mut launch);
    job.bind_alternate(&mut launch, &alternate);
    launch
        .ty("Offset", Type::Scalar(shape.offset))
        .constant("BLOCKS", shape.blocks)
        .constant("ONE_LEVEL", plan.one_level)
        .sizes([
            ("LEVELS", tuning.levels.min(MAX_LEVELS)),
            ("COUNTER_BYTES", COUNTER_BYTES),
            ("FAN_OUT_PER_MILLE", tuning.fan_out_per_mille),
            ("SPLITTER_BUCKET_PERCENT", tuning.splitter_bucket_percent),
            ("SAMPLES_PER_BIN", tuning.samples_per_bin),
            ("MAX_IMBALANCE_PERCENT", tuning.max_imbalance_percent),
            ("SAFE_BIN_PERCENT", tuning.safe_bin_percent),
        ])
        .number("len", len)
        .number("seed", seed)
        .number("bucket_len", plan.bucket_len as u32)
        .number("first_tile_len", plan.first_tile_len as u32)
        .pointer("counters", counters);
    bind_lists(&mut launch, &plan)?;

    // More blocks than this would find no task in any phase.
    let useful_blocks = (2 * len / plan.bucket_len).max(plan.bins_per_segment);
    // SAFETY: both buffers have `len` items, and each list has room for the most that `Plan` finds.
    unsafe { launch.run_with(|resident| resident.min(useful_blocks)) }
}

/// The lengths that a sort aims at, and the most entries that one level can put in each list.
struct Plan {
    /// Whether the first level gives every radix key a bin of its own.
    one_level: bool,
    bucket_len: usize,
    first_tile_len: usize,
    bins_per_segment: usize,
    segments: usize,
    bins: usize,
    /// For the even levels, which include the first, and for the odd levels.
    bin_offsets: [usize; 2],
    tiles: usize,
    copy_backs: usize,
}

impl Plan {
    fn new(job: &Job<'_>, shape: Shape, tuning: &SortTuning, limits: &Limits) -> Self {
        let (len, tile_len, max_bins) = (job.len, shape.tile_len(), shape.bins as usize);
        let one_level = job.order.normalized_bytes() == 1 && max_bins >= BYTE_RADIX;

        // A short input gets shorter buckets, so that every block has some of them.
        let blocks = (limits.multiprocessors * shape.blocks) as usize;
        let full_bucket_len = tile_len * tuning.bucket_percent / 100;
        let bucket_len = len.div_ceil(blocks).max(tuning.least_bucket).min(full_bucket_len);

        // The first level's tiles are shortened until every block has the same number of them.
        let even_len = len.div_ceil(len.div_ceil(tile_len).next_multiple_of(blocks));
        let first_tile_len =
            even_len.max(tuning.least_tile).next_multiple_of(limits.warp as usize).min(tile_len);

        // Every segment is longer than a tile, and `SplitGoal` bounds its bins by its length.
        let (segments, bins) = if one_level {
            (max_bins, max_bins)
        } else {
            let by_segments = SORT_MIN_BINS * len / tile_len;
            let by_buckets = SORT_MAX_BINS_PER_BUCKET * len / bucket_len;
            (len / tile_len, by_segments.max(by_buckets))
        };
        // Each segment can end with a part of a tile.
        let tiles = len / tile_len + segments;

        // A tile has one more offset than bins, and each segment rounds its tiles up to a group.
        let bins_per_segment = bins.min(max_bins);
        let per_tile = bins_per_segment + 1;
        let first_level =
            len.div_ceil(first_tile_len).next_multiple_of(INTERLEAVED_TILES) * per_tile;
        let later_level = len / tile_len * per_tile + INTERLEAVED_TILES * (bins + segments);
        let (bin_offsets, copy_backs) = if one_level {
            ([first_level, 0], 0)
        } else {
            ([first_level.max(later_level), later_level], bins + tiles)
        };
        Self {
            one_level,
            bucket_len,
            first_tile_len,
            bins_per_segment,
            segments,
            bins,
            bin_offsets,
            tiles,
            copy_backs,
        }
    }
}

/// Makes one allocation for all of the kernel's lists, and binds them. The sizes of their entries
/// come from the compiled kernel, so everything else must be bound by now.
fn bind_lists(launch: &mut Launch<'_, '_>, plan: &Plan) -> Result<()> {
    // Each is a field of `Args`, the size of an entry, and the number of entries.
    let lists = [
        ("lists[0].segments", "sizeof(Segment)", plan.segments),
        ("lists[0].bins", "sizeof(ListedBin)", plan.bins),
        ("lists[0].bin_offsets", "sizeof(u16)", plan.bin_offsets[0]),
        ("lists[1].segments", "sizeof(Segment)", plan.segments),
        ("lists[1].bins", "sizeof(ListedBin)", plan.bins),
        ("lists[1].bin_offsets", "sizeof(u16)", plan.bin_offsets[1]),
        ("tiles", "sizeof(ListedTile)", plan.tiles),
        ("splitters", "sizeof(Splitter)", plan.bins),
        ("copy_backs", "sizeof(Extent)", plan.copy_backs),
    ];
    for (field, ..) in lists {
        launch.later(field, Kind::Pointer);
    }
    let mut sizes = launch.query(lists.map(|(_, entry_size, _)| entry_size))?;
    for (bytes, (.., entries)) in sizes.iter_mut().zip(lists) {
        *bytes = (*bytes * entries).next_multiple_of(WIDEST_ACCESS_BYTES);
    }

    let mut address = launch.call.scratch(sizes.iter().sum())?;
    for ((field, ..), bytes) in lists.into_iter().zip(sizes) {
        launch.set(field, address);
        address += bytes as Address;
    }
    Ok(())
}
