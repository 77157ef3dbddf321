//! Sorts a short input with device/sort_enumeration.cuh.

use upsweep_spec::port::Result;

use super::job::Job;
use crate::call::Call;
use crate::tile_status::COUNTER_BYTES;
use crate::tuning::SortTuning;

/// Every block reads every key, and one block copies every pair, so the limit is in bytes too.
pub(super) fn suits(job: &Job<'_>, tuning: &SortTuning) -> bool {
    let moved = job.len * (job.keys.item_bytes() + job.values.item_bytes());
    job.len <= tuning.enumerated_len
        && moved.max(job.order.bytes_behind_key_prefixes(job.len)) <= tuning.enumerated_bytes
}

pub(super) unsafe fn sort(call: &mut Call<'_>, job: &Job<'_>) -> Result<()> {
    let (tuning, limits) = (&call.tuning().sort, call.limits());
    let max_rows = tuning.enumerated_rows.min(tuning.enumeration_threads as usize);
    let even_share = job.len.div_ceil(limits.multiprocessors as usize).next_power_of_two();
    let rows = even_share.max(limits.warp as usize).min(max_rows);
    let alternate = job.alternate(call, job.len)?;
    let counters = call.counters()?;

    let mut launch = call.kernel("sort_enumeration");
    job.bind(&mut launch);
    job.bind_alternate(&mut launch, &alternate);
    launch
        .constant("THREADS", tuning.enumeration_threads)
        .sizes([
            ("MAX_ROWS", max_rows),
            ("MAX_LEN", tuning.enumerated_len),
            ("COUNTER_BYTES", COUNTER_BYTES),
        ])
        .pointer("counters", counters)
        .number("len", job.len as u32)
        .number("rows_per_block", rows as u32);
    // SAFETY: both buffers have `len` items, and a pair's rank counts only the other pairs.
    unsafe { launch.run(job.len.div_ceil(rows)) }
}
