//! An LSD radix sort of two-byte keys, with device/sort_onesweep.cuh. It moves the pairs twice,
//! where `levels` would move them three times.

use upsweep_spec::port::{Address, Result};

use super::histogram::{self, BYTES_PER_DIGIT};
use super::job::Job;
use super::shape::Shape;
use crate::call::Call;
use crate::constants::{BYTE_RADIX, ONESWEEP_COUNT_BITS};
use crate::tuning::SortTuning;

const PASSES: usize = 2;

/// The shape of a pass's tiles, if this sort suits the job. It takes a thread for each digit.
pub(super) fn suitable(call: &Call<'_>, job: &Job<'_>) -> Option<Shape> {
    if job.order.normalized_bytes() != PASSES || job.len >= 1 << ONESWEEP_COUNT_BITS {
        return None;
    }
    // A pass gathers no fragments, so it needs no room for the cache, and can have a longer tile.
    let usual = &call.tuning().sort;
    let is_short = job.len <= usual.short_len;
    let items = if is_short { usual.pass_items.min(usual.items) } else { usual.pass_items };
    let threads = usual.pass_threads;
    let tuning = SortTuning { threads, items, shared_bytes: usize::MAX, ..*usual };
    Some(Shape::of(job, &tuning, call.limits())).filter(|it| it.threads as usize >= BYTE_RADIX)
}

pub(super) unsafe fn sort(call: &mut Call<'_>, job: &Job<'_>, shape: Shape) -> Result<()> {
    let tiles = job.len.div_ceil(shape.tile_len());

    let alternate = job.alternate(call, job.len)?;
    // One memset zeroes a histogram and a tile counter for each pass, and the tile statuses.
    let histogram_bytes = PASSES * BYTES_PER_DIGIT;
    let counter_bytes = PASSES * size_of::<u32>();
    let status_bytes = tiles * size_of::<[u32; BYTE_RADIX]>();
    let histograms = call.zeroed(histogram_bytes + counter_bytes + status_bytes)?;
    let counters = histograms + histogram_bytes as Address;

    // SAFETY: there is a zeroed histogram for each byte of a key.
    unsafe { histogram::count(call, job, histograms)? };
    for pass in 0..PASSES {
        let mut launch = call.kernel("sort_onesweep");
        shape.define(&mut launch);
        job.bind(&mut launch);
        job.bind_alternate(&mut launch, &alternate);
        launch
            .constant("BLOCKS", shape.blocks)
            .pointer("histograms", histograms)
            .pointer("counters", counters)
            .number("len", job.len)
            .number("pass", pass);
        // SAFETY: both buffers have `len` items, and the histogram gives each pair its own place.
        unsafe { launch.run(tiles)? };
    }
    Ok(())
}
