//! Chooses how to sort.
//!
//! Keys that are a few numbers go to the radix sort, and any others to the merge sort. Narrow rows
//! are moved by the sort itself. For wide ones it sorts positions, and they are gathered once.

mod key;
pub(crate) mod merge;
mod merge_path;
mod radix;
pub(crate) mod segmented;
mod widened;

use upsweep_spec::port::plan::{Column, OrderPlan, SourcePlan, Value};
use upsweep_spec::port::{Input, Result, Scalar, Type};

use self::key::Key;
use super::{beside, each};
use crate::call::Call;

const POSITION: Type = Type::Scalar(Scalar::U32);

/// A position must fit in a `u32`, even when it is rounded up to a whole merge.
const MOST_ROWS: usize = 1 << 30;

/// With fewer rows than this, the merge sort is quicker, as it makes fewer dispatches.
const LEAST_RADIX_LEN: usize = 1 << 18;

/// A software adapter pays for work, and next to nothing for a dispatch.
const LEAST_SOFTWARE_RADIX_LEN: usize = 1 << 12;

/// Sorts the columns of `keys`, and `values` with them.
pub(crate) fn sort(
    call: &mut Call<'_>,
    keys: &Input,
    values: &[Column],
    order: &OrderPlan,
) -> Result<()> {
    call.context.check_limit("rows in a sort", keys.len, MOST_ROWS)?;
    let columns = [&keys.plan.columns(), values].concat();
    let sorted = match radix_key(call, keys, order) {
        Some(key) => radix::sort_rows(call, keys, &columns, &key)?,
        None => merge::sort_rows(call, keys, values, order)?,
    };
    if sorted.is_some() {
        return Ok(());
    }
    let positions = positions(call, keys, order)?;
    permute(call, &beside(keys, positions), &columns)
}

/// Scratch that holds the position of each key of the stable sort, as a `u32`.
pub(crate) fn positions(call: &mut Call<'_>, keys: &Input, order: &OrderPlan) -> Result<Column> {
    call.context.check_limit("rows in a sort", keys.len, MOST_ROWS)?;
    match radix_key(call, keys, order) {
        Some(key) => radix::positions(call, keys, &key),
        None => merge::positions(call, keys, order),
    }
}

/// The key, if the radix sort is the one to use.
fn radix_key<'a>(call: &Call<'_>, keys: &Input, order: &'a OrderPlan) -> Option<Key<'a>> {
    let limits = &call.context.limits;
    let least_len = if limits.is_software { LEAST_SOFTWARE_RADIX_LEN } else { LEAST_RADIX_LEN };
    let key = (keys.len >= least_len).then(|| Key::of(keys.ty, order))??;
    radix::fits(limits, key.words() + 1).then_some(key)
}

fn permute(call: &mut Call<'_>, positions: &Input, columns: &[Column]) -> Result<()> {
    let widest = columns.iter().map(|column| column.ty.size()).max().unwrap_or(0);
    let address = call.scratch(widest * positions.len)?;
    let in_order = Input { plan: counting(), ..positions.clone() };
    for &column in columns.iter().filter(|column| column.ty.size() > 0) {
        let scratch = Column { address, ..column };
        each::gather_rows(call, positions, column, scratch)?;
        each::gather_rows(call, &in_order, scratch, column)?;
    }
    Ok(())
}

fn counting() -> SourcePlan {
    SourcePlan::Counting(Value::of(&0u32))
}
