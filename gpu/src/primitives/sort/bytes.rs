//! Sorts single bytes that have no values by counting them, since equal ones cannot be told apart.

use upsweep_spec::plan::{Column, OrderPlan};
use upsweep_spec::{Element, Result};

use super::{Job, Table, digits};
use crate::call::Call;

/// The keys, and the bits in which each differs from its rank, if the job is one for this strategy.
pub(super) fn suits(job: &Job<'_>) -> Option<(Column, u8)> {
    fn flip(order: &OrderPlan) -> Option<u8> {
        match order {
            OrderPlan::Ascending => Some(0),
            OrderPlan::Reversed(order) => Some(!flip(order)?),
            _ => None,
        }
    }
    let (&Table::Column(keys), 0) = (&job.keys, job.values.bytes()) else { return None };
    let sign = [(u8::TYPE, 0), (i8::TYPE, 0x80)].into_iter().find(|sign| sign.0 == keys.ty)?.1;
    Some((keys, sign ^ flip(job.order.plan)?))
}

pub(super) unsafe fn sort(
    call: &mut Call<'_>,
    job: &Job<'_>,
    keys: Column,
    flip: u8,
) -> Result<()> {
    let (len, tiling) = (job.len, call.tuning().toolbox.scatter_reduce);
    let counts = call.zeroed(size_of::<[u64; 256]>())?;
    // SAFETY: there are counts for one byte.
    unsafe { digits::count(call, job, counts)? };

    let mut launch = call.kernel("sort_fill");
    launch.sizes([("THREADS", tiling.threads)]).word(keys.address).word(counts).word(len as u64);
    let blocks = len.div_ceil(tiling.threads * tiling.thread_bytes);
    // SAFETY: the kernel writes only the keys, and the counts add up to their length.
    unsafe { launch.word(flip.into()).run_with(|resident| resident.min(blocks)) }
}
