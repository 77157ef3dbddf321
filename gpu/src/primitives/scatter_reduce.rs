//! Combining items into places with atomics, in one launch.

use upsweep_spec::port::plan::{OperatorPlan, SinkPlan, SourcePlan};
use upsweep_spec::port::{Result, Scalar, Type};

use super::Input;
use super::grid_stride::{GridStride, MAX_ITEMS_PER_BLOCK};
use super::shape;
use crate::call::Call;

pub(crate) unsafe fn run(
    mut call: Call<'_>,
    input: &Input,
    positions: &SourcePlan,
    operator: &OperatorPlan,
    target: &SinkPlan,
    places: usize,
) -> Result<Option<()>> {
    if !is_atomic(operator, target) || places == 0 {
        return Ok(None);
    }
    let (limits, tuning) = (call.limits(), &call.tuning().toolbox);
    let is_constant = matches!(input.plan, SourcePlan::Constant(_));
    let counts = is_constant && matches!(operator, OperatorPlan::Add);
    let slot = if counts { size_of::<u32>() } else { input.ty.size() };

    // Slots in shared memory are used only if the places fit there, and each has enough items.
    let (tiling, slots) = match places * slot {
        _ if input.len < places * tuning.items_per_place => (tuning.scatter_reduce, 0),
        bytes if bytes <= tuning.slot_bytes => (tuning.scatter_reduce, tuning.slot_bytes / slot),
        bytes if bytes <= limits.shared_per_block => {
            (tuning.scatter_reduce_alone, limits.shared_per_block / slot)
        }
        _ => (tuning.scatter_reduce, 0),
    };
    let copies = (slots / places).clamp(1, limits.warp as usize);

    let value_bytes = if is_constant { 0 } else { shape::source_register_bytes(&input.plan) };
    let item_bytes = shape::source_register_bytes(positions).max(value_bytes);
    let grid = GridStride::new(&call, tiling, item_bytes, slots * slot, input.len);
    // A block has to clear and add up all of its slots, so it needs enough items to repay that. It
    // must not have so many that a 32-bit count could overflow.
    let most_blocks =
        if slots > 0 { input.len / (places * tuning.items_per_place) } else { usize::MAX };
    let blocks = grid.blocks.min(most_blocks).max(input.len.div_ceil(MAX_ITEMS_PER_BLOCK));

    let mut launch = call.kernel("scatter_reduce");
    launch
        .may_fault()
        .sizes(grid.sizes())
        .sizes([("SLOTS", slots)])
        .constant("COUNTS", counts)
        .source("source", &SourcePlan::Zip(vec![input.plan.clone(), positions.clone()]))
        .operator("op", operator)
        .sink("target", target)
        .length("len", input)
        .number("places", places)
        .number("copy_bits", u64::from(copies.ilog2()));
    // SAFETY: the kernel skips positions past the places, and their copies fit in the slots.
    unsafe { launch.run(blocks.max(1))? };
    call.finish().map(Some)
}

/// Whether atomic.cuh has this operator for the items of this target.
fn is_atomic(operator: &OperatorPlan, target: &SinkPlan) -> bool {
    use OperatorPlan::{Add, BitAnd, BitOr, Fields, Max, Min};
    match (operator, target) {
        (Add | Min | Max | BitAnd | BitOr, SinkPlan::Column(column)) => {
            matches!(column.ty, Type::Scalar(Scalar::U32 | Scalar::I32 | Scalar::U64 | Scalar::I64))
        }
        (Fields(operators), SinkPlan::Unzip(targets)) => {
            operators.iter().zip(targets).all(|(operator, target)| is_atomic(operator, target))
        }
        _ => false,
    }
}
