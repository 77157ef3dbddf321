//! The host's side of device/sort_histogram.cuh, which counts the digits of short keys.

use upsweep_spec::port::{Address, Result};

use super::job::Job;
use crate::call::Call;
use crate::constants::BYTE_RADIX;
use crate::primitives::grid_stride::{GridStride, MAX_ITEMS_PER_BLOCK};
use crate::primitives::shape::source_register_bytes;
use crate::tuning::Tiling;

/// The size of the histogram of one byte of the keys.
pub(super) const BYTES_PER_DIGIT: usize = size_of::<[u64; BYTE_RADIX]>();

/// The kernel is a histogram in shared memory, as `scatter_reduce` is, and takes the same tiles.
pub(super) fn tiling(call: &Call<'_>) -> Tiling {
    call.tuning().toolbox.scatter_reduce
}

/// Makes a histogram of each byte of the radix keys, the least significant first.
///
/// # Safety
///
/// `counts` has [`BYTES_PER_DIGIT`] zeroed bytes for each byte of a radix key.
pub(super) unsafe fn count(call: &mut Call<'_>, job: &Job<'_>, counts: Address) -> Result<()> {
    let keys = job.keys.source();
    let shared_bytes = job.order.normalized_bytes() * size_of::<[u32; BYTE_RADIX]>();
    let grid =
        GridStride::new(call, tiling(call), source_register_bytes(&keys), shared_bytes, job.len);

    let mut launch = call.kernel("sort_histogram");
    launch.sizes(grid.sizes()).source("keys", &keys);
    job.order.bind(&mut launch);
    launch.pointer("counts", counts).number("len", job.len);
    // SAFETY: the kernel reads the keys, and writes only the counts.
    unsafe { launch.run(grid.blocks.max(job.len.div_ceil(MAX_ITEMS_PER_BLOCK))) }
}
