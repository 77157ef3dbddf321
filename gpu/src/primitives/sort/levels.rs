//! Sorts an input of many tiles. All choices that depend on the keys are made on the device, so
//! the host only makes room for the worst case. The words here are those of sort/level.cuh.

use upsweep_spec::{Result, Scalar, Type};

use super::shape::{bind_pairs, splitter_bytes};
use super::{Job, Shape};
use crate::call::Call;
use crate::tuning::SortTuning;

const LEVELS: usize = 64;
const PROGRESS_BYTES: usize = 72;
const EXTENT_BYTES: usize = 24;
const SEGMENT_BYTES: usize = 80;
/// `LEAST_BINS` in sort/choose.cuh.
const LEAST_BINS: usize = 8;

/// The lengths into which the work is cut, in the order of `Args`.
struct Cuts {
    bucket: usize,
    tile: usize,
    span: usize,
    first_chunk: usize,
    chunk: usize,
}

impl Cuts {
    fn new(job: &Job<'_>, shape: Shape, tuning: &SortTuning, blocks: usize) -> Self {
        // A short input is cut finer, so that every block has some of it.
        let share = job.len.div_ceil(blocks);
        let full_bucket = shape.tile() * tuning.bucket_percent / 100;
        let tile = share.max(tuning.least_tile).min(shape.tile());

        // A span has a row of counts, which must be small beside its items.
        let row_bytes = size_of::<u32>() * shape.bins as usize;
        let tile_bytes = tile * (job.keys.bytes() + job.values.bytes());
        let tiles = (row_bytes * tuning.span_over_row).div_ceil(tile_bytes);
        let span = if tile < shape.tile() { tile } else { tile * tiles.min(share / tile).max(1) };

        let chunk = |items: usize| items.clamp(1, 1 << 30).next_multiple_of(span);
        Self {
            bucket: share.max(tuning.least_bucket).min(full_bucket),
            tile,
            span,
            // One block sums a segment's chunks, so the first level, with one segment, has few.
            first_chunk: chunk(share),
            chunk: chunk(share / tuning.chunks_per_block),
        }
    }
}

pub(super) unsafe fn sort(call: &mut Call<'_>, job: &Job<'_>, shape: Shape) -> Result<()> {
    let (len, tuning) = (job.len, &call.tuning().sort);
    let blocks = (call.limits().processors * shape.blocks) as usize;
    let cuts = Cuts::new(job, shape, tuning, blocks);
    let offset = if len <= tuning.narrow_len { Scalar::U32 } else { Scalar::U64 };

    // Every segment is longer than a tile, and has bins in proportion to its length: see `Goal`.
    let segments = len / shape.tile();
    let bins = LEAST_BINS * segments + len / (cuts.bucket / 4);
    let row = bins.min(shape.bins as usize);
    let (chunks, spans) = (len / cuts.chunk, len / cuts.span);

    let spare = (job.keys.spare(call, len)?, job.values.spare(call, len)?);
    let tables = [
        call.zeroed(LEVELS * PROGRESS_BYTES)?,
        call.scratch(segments * EXTENT_BYTES)?,
        call.scratch(segments * SEGMENT_BYTES)?,
        call.scratch(bins * (8 + offset.size()))?,
        call.scratch((chunks + segments) * (8 + offset.size()))?,
        call.scratch((spans + segments) * (8 + offset.size()))?,
        call.scratch(bins * splitter_bytes(job))?,
        call.scratch(bins)?,
        call.scratch(bins * offset.size())?,
        call.scratch((chunks * row + bins) * offset.size())?,
        call.scratch((spans * row + bins) * size_of::<u32>())?,
    ];

    let seed = call.gpu.next_seed();
    let mut launch = call.kernel("sort_levels");
    shape.bind(&mut launch, job);
    bind_pairs(&mut launch, "Spare", &spare.0, &spare.1);
    let lengths = [cuts.bucket, cuts.tile, cuts.span, cuts.first_chunk, cuts.chunk];
    launch
        .ty("Offset", Type::Scalar(offset))
        .constant("LEVELS", LEVELS as u32)
        .constant("PROGRESS_BYTES", PROGRESS_BYTES as u32)
        .constant("EXTENT_BYTES", EXTENT_BYTES as u32)
        .constant("SEGMENT_BYTES", SEGMENT_BYTES as u32)
        .word(len as u64)
        .word(seed)
        .bytes(bytemuck::bytes_of(&lengths.map(|length| length as u32)))
        .bytes(bytemuck::bytes_of(&tables));
    // SAFETY: the tables have room for the most that any level can list, as worked out above.
    unsafe { launch.run_with(|resident| resident.min(2 * len / cuts.bucket)) }
}
