//! A counting sort of single bytes that have no values. Equal bytes cannot be told apart, so they
//! need not be moved: it is enough to write each as often as it occurs.

use upsweep_spec::port::{Address, Result};
use upsweep_spec::{Direction, Element};

use super::histogram;
use super::job::Job;
use super::order::plain_direction;
use super::table::Table;
use crate::call::Call;

/// Keys that can be rebuilt from their radix keys.
#[derive(Clone, Copy)]
pub(super) struct LoneBytes {
    address: Address,
    /// The bits in which each differs from its radix key.
    flipped_bits: u8,
}

/// The job's keys, if it is one for this strategy.
pub(super) fn lone_bytes(job: &Job<'_>) -> Option<LoneBytes> {
    let (Table::Column(keys), 0) = (&job.keys, job.values.item_bytes()) else { return None };
    let sign_bit = match keys.ty {
        ty if ty == u8::TYPE => 0,
        ty if ty == i8::TYPE => i8::MIN.cast_unsigned(),
        _ => return None,
    };
    let flipped_bits = match plain_direction(job.order.plan)? {
        Direction::Ascending => sign_bit,
        Direction::Descending => !sign_bit,
    };
    Some(LoneBytes { address: keys.address, flipped_bits })
}

pub(super) unsafe fn sort(call: &mut Call<'_>, job: &Job<'_>, bytes: LoneBytes) -> Result<()> {
    let counts = call.zeroed(histogram::BYTES_PER_DIGIT)?;
    // SAFETY: the keys have one byte, and there are counts for one.
    unsafe { histogram::count(call, job, counts)? };

    let tiling = histogram::tiling(call);
    let blocks = job.len.div_ceil(tiling.threads * tiling.thread_bytes);
    let mut launch = call.kernel("sort_fill");
    launch
        .sizes([("THREADS", tiling.threads)])
        .pointer("bytes", bytes.address)
        .pointer("counts", counts)
        .number("len", job.len)
        .number("flipped_bits", u64::from(bytes.flipped_bits));
    // SAFETY: the kernel writes only the keys, and the counts add up to their length.
    unsafe { launch.run_with(|resident| resident.min(blocks)) }
}
