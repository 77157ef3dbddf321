//! Sorts wide elements indirectly, so that they do not move at every level.
//!
//! 1. device/sort_prefixes.cuh copies the rows to scratch, and writes an index for each. Unless the
//!    keys are narrow, it also writes something narrow to sort in their place.
//! 2. A narrow sort orders the indices.
//! 3. device/sort_gather.cuh moves each row to its sorted place. An argsort leaves this out.
//!
//! Keys that are costly to compute take this way too, since it computes each once.

use upsweep_spec::port::plan::{Column, OrderPlan, SinkPlan, SourcePlan};
use upsweep_spec::port::{Result, Scalar, Type};

use super::job::{Job, index_type};
use super::narrow;
use super::order::{Order, Sorted};
use super::rows::Rows;
use super::table::{Table, scratch_column};
use crate::call::Call;
use crate::primitives::input::Input;

/// The widest value that the narrow sort moves with the indices, which costs less than to gather
/// it.
const MAX_MOVED_VALUE_BYTES: usize = 4;

pub(super) unsafe fn sort(call: &mut Call<'_>, job: &Job<'_>) -> Result<()> {
    let (len, order, tuning) = (job.len, job.order, &call.tuning().sort);
    let keys = job.keys.source();

    // Pairs that are narrow but for their key function move as the values of their radix keys.
    let pairs = Table::Zip(vec![job.keys.clone(), job.values.clone()]);
    if radix_key_type(order).is_some() && pairs.item_bytes() <= tuning.narrow_value {
        let rows = Rows::new(call, None, len);
        // SAFETY: the tables have `len` items, and `rows` has no vectors.
        return unsafe { sort_stand_ins(call, &rows, order, [&keys, &keys], pairs) };
    }

    let indices = scratch_column(call, Type::Scalar(index_type(len, tuning)), len)?;
    let mut rows = Rows::new(call, Some(indices), len);
    let moved_values = if job.values.item_bytes() <= MAX_MOVED_VALUE_BYTES {
        rows.add_sorted(call, &job.values)?
    } else {
        rows.add_permuted(call, &job.values)?;
        Table::EMPTY
    };
    // SAFETY: every vector here has `len` rows, and a sort leaves the indices a permutation.
    unsafe {
        if order.has_narrow_keys(tuning) {
            let keys = rows.add_sorted(call, &job.keys)?;
            write_stand_ins(call, &rows, order, &keys.source(), None)?;
            narrow::sort(call, &Job { keys, values: Table::Column(indices), order, len })?;
        } else {
            let joined = rows.add_permuted(call, &job.keys)?;
            let reread =
                joined.map(|address| SourcePlan::Column(Column { ty: order.key, address }));
            let sources = [&keys, reread.as_ref().unwrap_or(&keys)];
            sort_stand_ins(call, &rows, order, sources, moved_values)?;
        }
        rows.permute(call)
    }
}

/// An argsort that leaves wide keys where they are, and sorts the positions in their output.
/// Returns `None`, having done nothing, if the keys are narrow or the output is no plain vector.
pub(crate) unsafe fn argsort(
    mut call: Call<'_>,
    keys: &Input,
    order: &OrderPlan,
    output: &SinkPlan,
) -> Result<Option<()>> {
    let order = Order::new(order, keys.ty);
    let &SinkPlan::Column(indices) = output else { return Ok(None) };
    let rereads_keys = radix_key_type(order).is_none();
    let copies_keys = rereads_keys && !matches!(keys.plan, SourcePlan::Column(_));
    if order.has_narrow_keys(&call.tuning().sort) || (copies_keys && !Rows::can_join(keys.ty)) {
        return Ok(None);
    }

    let mut rows = Rows::new(&call, Some(indices), keys.len);
    let copy =
        copies_keys.then(|| rows.add_joined(&mut call, &keys.plan, keys.ty.size())).transpose()?;
    let reread = copy.map(|address| SourcePlan::Column(Column { ty: keys.ty, address }));
    let sources = [&keys.plan, reread.as_ref().unwrap_or(&keys.plan)];
    // SAFETY: the output has a place for each key, and its type holds every position.
    unsafe { sort_stand_ins(&mut call, &rows, order, sources, Table::EMPTY)? };
    call.finish().map(Some)
}

/// The type of a radix key, if that is the whole normalized key.
fn radix_key_type(order: Order<'_>) -> Option<Scalar> {
    match order.normalized_bytes() {
        1 => Some(Scalar::U8),
        2 => Some(Scalar::U16),
        3..=4 => Some(Scalar::U32),
        5..=8 => Some(Scalar::U64),
        _ => None,
    }
}

/// Sorts the row indices and `values`, by what stands in for the keys: their radix keys if those
/// are exact, or else their key prefixes, or else the indices themselves.
///
/// The keys are read in order from `keys`, and at random from `reread`, which has the same ones
/// once the rows are saved.
unsafe fn sort_stand_ins(
    call: &mut Call<'_>,
    rows: &Rows,
    order: Order<'_>,
    [keys, reread]: [&SourcePlan; 2],
    values: Table,
) -> Result<()> {
    let (len, indices) = (rows.len(), rows.indices().map_or(Table::EMPTY, Table::Column));
    let (job, stand_ins) = if order.normalized_bytes() == 0 {
        let order = Order { sorts: Sorted::RowIndices(reread), ..order };
        (Job { keys: indices, values, order, len }, None)
    } else {
        let radix_key = radix_key_type(order).map(Type::Scalar);
        let column = scratch_column(call, radix_key.unwrap_or(Type::Scalar(Scalar::U64)), len)?;
        let order = match radix_key {
            Some(ty) => Order::new(&OrderPlan::Ascending, ty),
            None => Order { sorts: Sorted::KeyPrefixes(reread), ..order },
        };
        let values = Table::Zip(vec![indices, values]);
        (Job { keys: Table::Column(column), values, order, len }, Some(column))
    };
    // SAFETY: the caller vouches for the rows and the values, and the rest was made for them.
    unsafe {
        write_stand_ins(call, rows, order, keys, stand_ins)?;
        narrow::sort(call, &job)
    }
}

/// Saves the rows and writes their indices. If there is a column for them, it also writes the radix
/// keys or the key prefixes of `keys`.
unsafe fn write_stand_ins(
    call: &mut Call<'_>,
    rows: &Rows,
    order: Order<'_>,
    keys: &SourcePlan,
    stand_ins: Option<Column>,
) -> Result<()> {
    let waves = call.tuning().sort.prefix_waves;
    let takes_sample = stand_ins.is_some() && radix_key_type(order).is_none();
    let sink = |column: Option<Column>| column.map_or(SinkPlan::Discard, SinkPlan::Column);

    let (mut launch, tiles) = rows.moving_kernel(call, "sort_prefixes");
    order.bind(&mut launch);
    launch
        .source("keys", keys)
        .sink("index_sink", &sink(rows.indices()))
        .sink("stand_in_sink", &sink(stand_ins))
        .constant("HAS_STAND_INS", stand_ins.is_some());
    // Every block reads the same sample first, so the blocks should not be too many.
    let blocks = |resident| if takes_sample { tiles.min(waves * resident) } else { tiles };
    // SAFETY: the kernel touches only rows below the length.
    unsafe { launch.run_with(blocks) }
}
