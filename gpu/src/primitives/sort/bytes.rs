//! Sorts single bytes that have no values by counting them, since equal ones cannot be told apart.

use upsweep_spec::plan::{Column, OrderPlan, SourcePlan};
use upsweep_spec::{Element, Result};

use super::{Job, Table};
use crate::call::Call;
use crate::primitives::sweep::Sweep;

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
    Some((Column { ty: u8::TYPE, ..keys }, sign ^ flip(job.order.plan)?))
}

pub(super) unsafe fn sort(call: &mut Call<'_>, keys: Column, flip: u8, len: usize) -> Result<()> {
    let tiling = call.tuning().toolbox.scatter_reduce;
    let sweep = Sweep::new(call, tiling, 1, size_of::<[u32; 256]>(), len);
    let counts = call.zeroed(size_of::<[u64; 256]>())?;

    let mut launch = call.kernel("sort_count");
    launch.sizes(sweep.sizes()).source("Source", &SourcePlan::Column(keys));
    // SAFETY: the kernel reads the keys, and no block has more of them than 32 bits can count.
    unsafe { launch.word(counts).word(len as u64).run(sweep.blocks.max(len.div_ceil(1 << 31)))? };

    let mut launch = call.kernel("sort_fill");
    launch.sizes([("THREADS", tiling.threads)]).word(keys.address).word(counts).word(len as u64);
    let blocks = len.div_ceil(tiling.threads * tiling.thread_bytes);
    // SAFETY: the kernel writes only the keys, and the counts add up to their length.
    unsafe { launch.word(flip.into()).run_with(|resident| resident.min(blocks)) }
}
