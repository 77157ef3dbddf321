//! Sorts segments that each fit in a tile, in one launch of device/segmented_sort.cuh.

use upsweep_spec::port::plan::{Column, OrderPlan};
use upsweep_spec::port::{Result, Type};
use upsweep_spec::{Element, PackedVec};

use super::job::Job;
use super::order::Order;
use super::shape::Shape;
use super::table::Table;
use crate::call::Call;
use crate::primitives::input::Input;

/// Returns `None`, having done nothing, if the elements are wide or some segment is too long.
///
/// `numbered_key` is the type of a pair of a `u16` and a key. `longest` is the length of the
/// longest segment, and `heads` makes a head flag for each item.
pub(crate) unsafe fn segmented_sort(
    mut call: Call<'_>,
    (keys, numbered_key): (&Input, Type),
    values: &[Column],
    order: OrderPlan,
    (offsets, longest): (&Input, usize),
    heads: &dyn Fn() -> Result<PackedVec>,
) -> Result<Option<()>> {
    let (limits, tuning) = (call.limits(), call.tuning());
    let values = Table::of_columns(values);
    if keys.ty.size() > tuning.sort.narrow_key || values.item_bytes() > tuning.sort.narrow_value {
        return Ok(None);
    }

    // The kernel keeps the numbers of segments in shared memory, so their column has no address.
    let numbers = Table::Column(Column { ty: u16::TYPE, address: 0 });
    let plan = OrderPlan::Fields(vec![OrderPlan::Ascending, order]);
    let job_with = |values| Job {
        keys: Table::Zip(vec![numbers.clone(), Table::of(&keys.plan)]),
        values,
        order: Order::new(&plan, numbered_key),
        len: keys.len,
    };
    // The kernel's `discarded_numbers` take as much room as one more column of values would.
    let with_room = job_with(Table::Zip(vec![numbers.clone(), values.clone()]));
    let shape = Shape::of(&with_room, &tuning.sort, limits);
    if longest > shape.tile_len() {
        return Ok(None);
    }

    let heads = heads()?;
    let even_share = keys.len.div_ceil((limits.multiprocessors * shape.blocks) as usize);
    let max_share = tuning.toolbox.tiles_per_block * shape.tile_len();
    let share_len = even_share.max(tuning.sort.least_tile).min(max_share);
    let mut launch = call.kernel("segmented_sort");
    shape.define(&mut launch);
    job_with(values).bind(&mut launch);
    launch
        .constant("BLOCKS", shape.blocks)
        .source("offsets", &offsets.plan)
        .pointer("heads.words", heads.as_bytes().address())
        .number("heads.alphabet", heads.alphabet())
        .number("segments", offsets.len - 1)
        .number("len", keys.len)
        .number("share_len", share_len);
    // SAFETY: the offsets divide the keys into segments that fit, and there is a flag for each key.
    unsafe { launch.run(keys.len.div_ceil(share_len))? };
    call.finish().map(Some)
}
