//! Sorts wide elements by sorting a narrow label for each, and then gathering them once.
//!
//! A label is a position, with either a narrow key or a window of a wide one. The gather needs
//! somewhere to read from, so the pass that makes the labels also copies every vector aside.

use upsweep_spec::plan::{Column, OrderPlan, SourcePlan};
use upsweep_spec::{Address, Result, Scalar, Type};

use super::order::{Labels, Order};
use super::table::{piece_bytes, scratch_column};
use super::{Job, Table};
use crate::call::Call;
use crate::launch::Launch;
use crate::print::Token;

/// The widest key that serves as its own label, and the widest value that travels with a label.
/// With them, labels and their spare copy take at most 24 bytes an element beyond the copy aside.
pub(super) const LABEL_KEY_BYTES: usize = 16;
const LABEL_VALUE_BYTES: usize = 4;

/// A vector and its copy aside, which the gather either permutes or finds sorted already.
struct Rows {
    input: Column,
    aside: Address,
    permuted: bool,
}

pub(super) unsafe fn sort(
    call: &mut Call<'_>,
    job: &Job<'_>,
    keys: &SourcePlan,
    sort_labels: unsafe fn(&mut Call<'_>, &Job<'_>) -> Result<()>,
) -> Result<()> {
    let (len, tuning) = (job.len, &call.tuning().sort);
    let wide_keys = job.keys.bytes() > LABEL_KEY_BYTES;
    let values_travel = job.values.bytes() <= LABEL_VALUE_BYTES;
    let aside = (job.keys.spare(call, len)?, job.values.spare(call, len)?);
    let vectors: Vec<_> = rows(&job.keys, &aside.0, wide_keys)
        .chain(rows(&job.values, &aside.1, !values_travel))
        .collect();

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
    let (prefix_table, position_table) = (Table::Column(prefixes), Table::Column(positions));
    let travelling = if values_travel { aside.1 } else { Table::Fields(Vec::new()) };
    let labels = if !wide_keys {
        Job { keys: aside.0, values: position_table, order: job.order, len }
    } else if (1..=8).contains(&job.order.bytes()) {
        // The prefix is the whole string, so the keys need never be looked at again.
        let order = Order { plan: &OrderPlan::Ascending, key: prefix, labels: None };
        Job {
            keys: prefix_table,
            values: Table::Fields(vec![position_table, travelling]),
            order,
            len,
        }
    } else {
        let keys_and_positions = Table::Fields(vec![prefix_table, position_table]);
        Job { keys: keys_and_positions, values: travelling, order: by_label, len }
    };

    // A block takes a fixed amount of the widest vector, or less where that leaves processors idle.
    let widest = vectors.iter().map(|rows| rows.input.ty.size()).max().unwrap_or(1);
    let share = len.div_ceil(call.limits().processors as usize);
    let block_rows = (tuning.row_bytes / widest).min(share).max(1);
    let blocks = len.div_ceil(block_rows);
    let sizes = [positions.address, len as u64, block_rows as u64];

    let mut launch = call.kernel("sort_label");
    bind_rows(&mut launch, &vectors, positions.ty, |rows| [rows.input.address, rows.aside]);
    by_label.bind(&mut launch);
    launch.constant("WIDE_KEYS", wide_keys).ty("Prefix", prefix).word(prefixes.address);
    // SAFETY: every vector here has `len` rows, and the positions are a permutation of them.
    unsafe {
        // Each block samples wide keys, so there should not be too many.
        let most = |resident| if wide_keys { tuning.label_waves * resident } else { blocks };
        launch.bytes(bytemuck::bytes_of(&sizes)).run_with(|resident| most(resident).min(blocks))?;
        sort_labels(call, &labels)?;
        let mut launch = call.kernel("sort_gather");
        bind_rows(&mut launch, &vectors, positions.ty, |rows| [rows.aside, rows.input.address]);
        launch.bytes(bytemuck::bytes_of(&sizes)).run(blocks)
    }
}

fn rows(input: &Table, aside: &Table, permuted: bool) -> impl Iterator<Item = Rows> + use<> {
    let pairs = input.columns().into_iter().zip(aside.columns());
    pairs.map(move |(input, aside)| Rows { input, aside: aside.address, permuted })
}

/// Adds the vectors as an argument, each with the two addresses that `ends` gives: from and to.
fn bind_rows(
    launch: &mut Launch<'_, '_>,
    vectors: &[Rows],
    position: Type,
    ends: fn(&Rows) -> [Address; 2],
) {
    let threads = launch.call.tuning().sort.row_threads;
    launch.constant("THREADS", threads).ty("Position", position).include("sort/rows.cuh");
    launch.alias("Vectors", |launch| {
        launch.text("Record<").spell_each(vectors, |launch, rows| {
            launch.text("Rows<").push(Token::Number(rows.input.ty.size() as u32));
            launch.text(", ").push(Token::Number(piece_bytes(&rows.input)));
            launch.text(if rows.permuted { ", true>" } else { ", false>" })
        });
        launch.text(">")
    });
    for rows in vectors {
        launch.bytes(bytemuck::bytes_of(&ends(rows)));
    }
}
