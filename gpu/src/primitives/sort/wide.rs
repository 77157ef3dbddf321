//! Sorts wide elements indirectly, so that they do not move at every level.
//!
//! 1. device/sort_prefixes.cuh copies the rows to scratch, and writes an index for each.
//! 2. A narrow sort orders the indices, by the keys if those are narrow and by key prefixes if not.
//! 3. device/sort_gather.cuh moves each row to its sorted place.

use upsweep_spec::port::plan::{OrderPlan, SourcePlan};
use upsweep_spec::port::{Result, Scalar, Type};

use super::job::Job;
use super::order::{ByKeyPrefix, Order};
use super::rows::Rows;
use super::table::{Table, scratch_column};
use super::{narrow, tile};
use crate::call::Call;

/// The widest key, and the widest value, that the narrow sort moves with the indices. These keep
/// its scratch to at most 24 bytes for each element, beyond the copy of the rows.
pub(super) const MAX_MOVED_KEY_BYTES: usize = 16;
const MAX_MOVED_VALUE_BYTES: usize = 4;

/// `keys` is the source that reads the job's keys.
pub(super) unsafe fn sort(call: &mut Call<'_>, job: &Job<'_>, keys: &SourcePlan) -> Result<()> {
    let (len, tuning) = (job.len, &call.tuning().sort);
    let wide_keys = job.keys.item_bytes() > MAX_MOVED_KEY_BYTES;
    let indices = scratch_column(call, Type::Scalar(job.index_type(tuning)), len)?;
    let prefix_type = Type::Scalar(match job.order.normalized_bytes() {
        0 | 1 => Scalar::U8,
        2..=4 => Scalar::U32,
        _ => Scalar::U64,
    });
    let prefixes = scratch_column(call, prefix_type, if wide_keys { len } else { 0 })?;
    let skipped_bytes = call.scratch(size_of::<u32>())?;
    let by_prefix = Order { by_key_prefix: Some(ByKeyPrefix { keys, skipped_bytes }), ..job.order };

    // Decide how each vector moves, and what the narrow sort gets.
    let mut rows = Rows::new(call, indices, len);
    let moved_values = if job.values.item_bytes() <= MAX_MOVED_VALUE_BYTES {
        rows.add_sorted(call, &job.values)?
    } else {
        rows.add_permuted(call, &job.values)?;
        Table::EMPTY
    };
    let (prefix_table, index_table) = (Table::Column(prefixes), Table::Column(indices));
    let narrow_job = if !wide_keys {
        Job { keys: rows.add_sorted(call, &job.keys)?, values: index_table, order: job.order, len }
    } else if (1..=size_of::<u64>()).contains(&job.order.normalized_bytes()) {
        // The key prefix is the whole normalized key, so no tie needs the keys to break it.
        rows.add_permuted(call, &job.keys)?;
        let order = Order::new(&OrderPlan::Ascending, prefix_type);
        Job { keys: prefix_table, values: Table::Zip(vec![index_table, moved_values]), order, len }
    } else {
        rows.add_permuted(call, &job.keys)?;
        let keys = Table::Zip(vec![prefix_table, index_table]);
        Job { keys, values: moved_values, order: by_prefix, len }
    };

    let (mut launch, tiles) = rows.moving_kernel(call, "sort_prefixes");
    by_prefix.bind(&mut launch);
    launch
        .constant("WIDE_KEYS", wide_keys)
        .ty("KeyPrefix", prefix_type)
        .pointer("key_prefixes", prefixes.address);
    // With wide keys every block reads the same sample first, so the blocks should not be too many.
    let blocks =
        |resident| if wide_keys { tiles.min(tuning.prefix_waves * resident) } else { tiles };
    // SAFETY: every vector here has `len` rows, and a sort leaves the indices a permutation.
    unsafe {
        launch.run_with(blocks)?;
        narrow::sort(call, &narrow_job, tile::fitting(call, &narrow_job))?;
        rows.permute(call)
    }
}
