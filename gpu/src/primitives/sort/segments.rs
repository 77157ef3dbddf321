//! Sorts segments that each fit in a tile, in one launch.

use upsweep_spec::plan::{Column, OrderPlan};
use upsweep_spec::{Element, PackedVec, Result, Type};

use super::{Job, Order, Shape, Table};
use crate::call::Call;
use crate::primitives::Input;

/// `numbered_key` is the type of a `u16` and a key, and `heads` marks where segments start.
pub(crate) unsafe fn segmented_sort(
    mut call: Call<'_>,
    (keys, numbered_key): (&Input, Type),
    values: &[Column],
    order: OrderPlan,
    (offsets, longest): (&Input, usize),
    heads: &dyn Fn() -> Result<PackedVec>,
) -> Result<Option<()>> {
    // The kernel keeps the numbers of segments in shared memory, so their table has no address.
    let numbers = Table::Column(Column { ty: u16::TYPE, address: 0 });
    let plan = OrderPlan::Fields(vec![OrderPlan::Ascending, order]);
    let values = Table::Fields(values.iter().copied().map(Table::Column).collect());
    let job = |values| Job {
        keys: Table::Fields(vec![numbers.clone(), Table::of(&keys.plan)]),
        values,
        order: Order { plan: &plan, key: numbered_key, labels: None },
        len: keys.len,
    };
    let (limits, tuning) = (call.limits(), call.tuning());
    if keys.ty.size() > tuning.sort.narrow_key || values.bytes() > tuning.sort.narrow_value {
        return Ok(None);
    }
    // It needs room for them twice.
    let shape =
        Shape::of(&job(Table::Fields(vec![numbers.clone(), values.clone()])), &tuning.sort, limits);
    if longest > shape.tile() {
        return Ok(None);
    }

    let heads = heads()?;
    let share = keys.len.div_ceil((limits.multiprocessors * shape.blocks) as usize);
    let stretch =
        share.max(tuning.sort.least_tile).min(tuning.toolbox.tiles_per_block * shape.tile());
    let mut launch = call.kernel("segmented_sort");
    shape.bind(&mut launch, &job(values));
    launch
        .source("Offsets", &offsets.plan)
        .word(heads.as_bytes().address())
        .word(heads.alphabet())
        .bytes(bytemuck::bytes_of(&[offsets.len - 1, keys.len, stretch]));
    // SAFETY: the offsets divide the keys into segments that fit, and there is a bit for each key.
    unsafe { launch.run(keys.len.div_ceil(stretch))? };
    call.finish().map(Some)
}
