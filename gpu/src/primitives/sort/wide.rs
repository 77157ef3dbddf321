//! Sorts wide elements by sorting a narrow label for each, and then moving them to their places.
//!
//! A label is a position, with either a narrow key or a window of a wide one.

use upsweep_spec::plan::{OrderPlan, SourcePlan};
use upsweep_spec::{Result, Scalar, Type};

use super::order::{Labels, Order};
use super::rows::Rows;
use super::table::scratch_column;
use super::{Job, Table};
use crate::call::Call;

/// The widest key that serves as its own label, and the widest value that travels with a label.
/// With them, labels and their spare copy take at most 24 bytes an element beyond the copy aside.
pub(super) const LABEL_KEY_BYTES: usize = 16;
const LABEL_VALUE_BYTES: usize = 4;

pub(super) unsafe fn sort(
    call: &mut Call<'_>,
    job: &Job<'_>,
    keys: &SourcePlan,
    sort_labels: unsafe fn(&mut Call<'_>, &Job<'_>) -> Result<()>,
) -> Result<()> {
    let (len, tuning) = (job.len, &call.tuning().sort);
    let wide_keys = job.keys.bytes() > LABEL_KEY_BYTES;
    let position = if len <= tuning.narrow_len { Scalar::U32 } else { Scalar::U64 };
    let positions = scratch_column(call, Type::Scalar(position), len)?;
    let prefix = Type::Scalar(match job.order.bytes() {
        0 | 1 => Scalar::U8,
        2..=4 => Scalar::U32,
        _ => Scalar::U64,
    });
    let prefixes = scratch_column(call, prefix, if wide_keys { len } else { 0 })?;
    let skipped = call.scratch(size_of::<u32>())?;
    let by_label = Order { labels: Some(Labels { keys, skipped }), ..job.order };

    let mut rows = Rows::new(call, positions, len);
    let travelling = if job.values.bytes() <= LABEL_VALUE_BYTES {
        rows.sorted(call, &job.values)?
    } else {
        rows.permuted(call, &job.values)?;
        Table::Fields(Vec::new())
    };
    let (prefix_table, position_table) = (Table::Column(prefixes), Table::Column(positions));
    let labels = if !wide_keys {
        Job { keys: rows.sorted(call, &job.keys)?, values: position_table, order: job.order, len }
    } else if (1..=8).contains(&job.order.bytes()) {
        // The prefix is the whole string, so the keys need never be looked at again.
        rows.permuted(call, &job.keys)?;
        let order = Order { plan: &OrderPlan::Ascending, key: prefix, labels: None };
        let values = Table::Fields(vec![position_table, travelling]);
        Job { keys: prefix_table, values, order, len }
    } else {
        rows.permuted(call, &job.keys)?;
        let keys = Table::Fields(vec![prefix_table, position_table]);
        Job { keys, values: travelling, order: by_label, len }
    };

    let (mut launch, runs) = rows.kernel(call, "sort_label");
    by_label.bind(&mut launch);
    launch.constant("WIDE_KEYS", wide_keys).ty("Prefix", prefix).word(prefixes.address);
    // Each block samples wide keys, so there should not be too many.
    let most = |resident| if wide_keys { tuning.label_waves * resident } else { runs };
    // SAFETY: every vector here has `len` rows, and a sort leaves the positions a permutation.
    unsafe {
        launch.run_with(|resident| most(resident).min(runs))?;
        sort_labels(call, &labels)?;
        rows.gather(call)
    }
}
