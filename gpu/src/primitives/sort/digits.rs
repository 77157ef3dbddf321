//! Sorts keys of two bytes in two passes, the low byte first, where levels would take three.

use upsweep_spec::{Address, Result};

use super::shape::bind_pairs;
use super::{Job, Shape};
use crate::call::Call;
use crate::primitives::grid_stride::GridStride;
use crate::primitives::shape::source_register_bytes;
use crate::tuning::SortTuning;

const DIGITS: usize = 256;
/// What `COUNT_BITS` in sort_pass.cuh can count.
const LEN_LIMIT: usize = 1 << 29;

pub(super) fn suits(job: &Job<'_>, shape: Shape) -> bool {
    job.order.bytes() == 2 && shape.bins as usize >= DIGITS && job.len < LEN_LIMIT
}

pub(super) unsafe fn sort(call: &mut Call<'_>, job: &Job<'_>, shape: Shape) -> Result<()> {
    // A pass gathers nothing, so it can take the cache's room for a longer tile.
    let tuning = &job.tuning(call);
    let roomy = SortTuning { items: tuning.pass_items, shared_bytes: usize::MAX, ..*tuning };
    let roomy = Shape::of(job, &roomy, call.limits());
    let shape = if job.len > tuning.short_len && suits(job, roomy) { roomy } else { shape };

    let (len, tiles) = (job.len, job.len.div_ceil(shape.tile()));
    let spare = (job.keys.spare(call, len)?, job.values.spare(call, len)?);
    // The counts of both passes, and then their two tile counters and the posts of the tiles.
    let counts_bytes = size_of::<[[u64; DIGITS]; 2]>();
    let counts = call.zeroed(counts_bytes + (2 + tiles * DIGITS) * size_of::<u32>())?;

    // SAFETY: the tables have `len` items, and each pass has a place for each by the counts.
    unsafe {
        count(call, job, counts)?;
        for pass in 0..2 {
            let mut launch = call.kernel("sort_pass");
            shape.bind(&mut launch, job);
            bind_pairs(&mut launch, "Spare", &spare.0, &spare.1);
            launch.word(counts).word(counts + counts_bytes as Address).word(len as u64).word(pass);
            launch.run(tiles)?;
        }
    }
    Ok(())
}

/// Counts the digits of the keys, the last byte first, in 256 zeroed `u64`s for each byte.
pub(super) unsafe fn count(call: &mut Call<'_>, job: &Job<'_>, counts: Address) -> Result<()> {
    let (keys, tiling) = (job.keys.source(), call.tuning().toolbox.scatter_reduce);
    let shared = job.order.bytes() * size_of::<[u32; DIGITS]>();
    let grid = GridStride::new(call, tiling, source_register_bytes(&keys), shared, job.len);
    let mut launch = call.kernel("sort_count");
    job.order.bind(launch.sizes(grid.sizes()).source("Source", &keys));
    let blocks = grid.blocks.max(job.len.div_ceil(1 << 31));
    // SAFETY: the kernel reads the keys, and no block has more of them than 32 bits can count.
    unsafe { launch.word(counts).word(job.len as u64).run(blocks) }
}
