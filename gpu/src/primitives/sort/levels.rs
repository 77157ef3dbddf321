//! Sorts an input of many tiles. All choices that depend on the keys are made on the device, so
//! the host only makes room for the worst case. The words here are those of sort/level.cuh.

use upsweep_spec::Result;

use super::shape::{bind_pairs, splitter_bytes};
use super::{Job, Shape};
use crate::call::Call;
use crate::tile_status::COUNTER_BYTES;

/// The most levels that divide segments. Two more bring everything back to the input, and the last
/// of them reads the counters of a third.
const MOST_LEVELS: usize = 61;
const PROGRESS_BYTES: usize = 48;
const SEGMENT_BYTES: usize = 96;
const LISTED_BIN_BYTES: usize = 4;
const LISTED_TILE_BYTES: usize = 12;
/// `GROUP` in sort/runs.cuh.
const GROUP: usize = 4;
/// `LEAST_BINS` in sort/choose.cuh.
const LEAST_BINS: usize = 8;

pub(super) unsafe fn sort(call: &mut Call<'_>, job: &Job<'_>, shape: Shape) -> Result<()> {
    let (len, tuning) = (job.len, &call.tuning().sort);
    let shape = if len <= tuning.short_len { shape.with_most(tuning.short_items) } else { shape };
    let tile = shape.tile();

    // A short input is cut finer, so that every block has some of it.
    let blocks = (call.limits().multiprocessors * shape.blocks) as usize;
    let full_bucket = tile * tuning.bucket_percent / 100;
    let bucket = len.div_ceil(blocks).max(tuning.least_bucket).min(full_bucket);
    let even_share = len.div_ceil(len.div_ceil(tile).next_multiple_of(blocks));
    let first_tile = even_share.max(tuning.least_tile).next_multiple_of(32).min(tile);

    // Every segment is longer than a tile, and has bins in proportion to its length: see `Goal`.
    let (segments, bins) = match shape.takes_one_level(job) {
        true => (shape.bins as usize, shape.bins as usize),
        false => (len / tile, (LEAST_BINS * len / tile).max(4 * len / bucket)),
    };
    let row = bins.min(shape.bins as usize) + 1;
    let first_rows = len.div_ceil(first_tile).next_multiple_of(GROUP) * row;
    let later_rows = len / tile * row + GROUP * (bins + segments);
    let rows = match shape.takes_one_level(job) {
        true => [first_rows, 0],
        false => [first_rows.max(later_rows), later_rows],
    };
    let tiles = len / tile + segments;

    // One allocation holds all tables, in the order of `Args`.
    let lists = |rows: usize| [segments * SEGMENT_BYTES, bins * LISTED_BIN_BYTES, rows * 2];
    let strays = if shape.takes_one_level(job) { 0 } else { bins + tiles };
    let others =
        [tiles * LISTED_TILE_BYTES, bins * splitter_bytes(job), strays * 2 * shape.offset.size()];
    let sizes = [lists(rows[0]), lists(rows[1]), others];
    let sizes = sizes.map(|sizes| sizes.map(|bytes| bytes.next_multiple_of(16) as u64));
    let mut next = call.scratch(sizes.as_flattened().iter().sum::<u64>() as usize)?;
    let tables = sizes.map(|sizes| {
        sizes.map(|bytes| {
            next += bytes;
            next - bytes
        })
    });

    let spare = (job.keys.spare(call, len)?, job.values.spare(call, len)?);
    const { assert!((MOST_LEVELS + 3) * PROGRESS_BYTES <= COUNTER_BYTES) };
    let (progress, seed) = (call.counters()?, call.gpu.next_seed());
    let mut launch = call.kernel("sort_levels");
    shape.bind(&mut launch, job);
    bind_pairs(&mut launch, "Spare", &spare.0, &spare.1);
    launch
        .sizes([("LEVELS", tuning.levels.min(MOST_LEVELS)), ("PROGRESS_BYTES", PROGRESS_BYTES)])
        .sizes([("SEGMENT_BYTES", SEGMENT_BYTES)])
        .word(len as u64)
        .word(seed)
        .bytes(bytemuck::bytes_of(&[bucket as u32, first_tile as u32]))
        .word(progress)
        .bytes(bytemuck::bytes_of(&tables));
    // SAFETY: the tables have room for the most that any level can list, as worked out above.
    unsafe { launch.run_with(|resident| resident.min((2 * len / bucket).max(row - 1))) }
}
