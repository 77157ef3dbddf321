//! Sorts with device/sort_merge.cuh, while the kernel of the levels is being compiled. A stable
//! sort has only one result, so a program cannot tell which of the two it got.

use upsweep_spec::port::Result;

use super::job::Job;
use super::table::Table;
use crate::call::Call;
use crate::print::Kind;

/// The most items that a thread merges. Each thread also makes two binary searches.
const MOST_SHARE: usize = 8;

/// # Safety
///
/// As for any sort of a job, and `alternate` has room for all of its pairs.
pub(super) unsafe fn sort(
    call: &mut Call<'_>,
    job: &Job<'_>,
    alternate: &[Table; 2],
) -> Result<()> {
    let threads = call.tuning().sort.row_threads as usize;
    let has_failed = call.zeroed(size_of::<u32>())?;

    let mut launch = call.kernel("sort_merge");
    job.bind(&mut launch);
    job.bind_alternate(&mut launch, alternate);
    launch
        .sizes([("THREADS", threads)])
        .pointer("has_failed", has_failed)
        .number("len", job.len)
        .later("run_len", Kind::U64)
        .later("share", Kind::U32)
        .later("copies_back", Kind::U32)
        .will_repeat();
    for run_len in (0..job.len.next_power_of_two().ilog2()).map(|pass| 1usize << pass) {
        let share = MOST_SHARE.min(2 * run_len);
        launch.set("run_len", run_len).set("share", share as u32);
        for copies_back in [0u32, 1] {
            // SAFETY: the kernel stays within the first `len` pairs of both buffers.
            unsafe {
                launch.set("copies_back", copies_back).run(job.len.div_ceil(threads * share))?
            };
        }
    }
    Ok(())
}
