//! What the items of a call cost a thread, which decides how many it can take.

use upsweep_spec::port::Type;
use upsweep_spec::port::plan::{SinkPlan, SourcePlan};

use super::Input;
use crate::call::Call;
use crate::constants::{WIDE_BYTES, WIDEST_ACCESS_BYTES};

/// The size of an item in a kernel, where even an empty record has a byte.
pub(super) fn size(ty: &Type) -> usize {
    ty.size().max(1)
}

pub(super) fn is_wide(ty: &Type) -> bool {
    size(ty) >= WIDE_BYTES
}

/// The bytes of registers that an item of this size takes. A wide one is handled piece by piece.
fn held(bytes: usize) -> usize {
    if bytes >= WIDE_BYTES { WIDEST_ACCESS_BYTES } else { bytes.max(1) }
}

/// The most bytes that a thread holds for one item of a source, at any stage of loading it.
pub(super) fn source_register_bytes(plan: &SourcePlan) -> usize {
    held(match plan {
        SourcePlan::Column(column) => column.ty.size(),
        SourcePlan::Constant(value) | SourcePlan::Counting(value) => value.ty.size(),
        SourcePlan::Packed(_) => size_of::<u32>(),
        SourcePlan::Map(source, map) => {
            source_register_bytes(source).max(map.function.result.size())
        }
        SourcePlan::Zip(sources) => sources.iter().map(source_register_bytes).sum(),
        SourcePlan::Rev(source, _)
        | SourcePlan::Window(source, _)
        | SourcePlan::Bounded(source, _) => source_register_bytes(source),
        SourcePlan::Gather { source, indices, .. } => {
            source_register_bytes(source).max(source_register_bytes(indices)).max(size_of::<u64>())
        }
    })
}

/// As [`source_register_bytes`], for what a sink makes of an item.
pub(super) fn sink_register_bytes(plan: &SinkPlan) -> usize {
    held(match plan {
        SinkPlan::Column(column) => column.ty.size(),
        SinkPlan::Discard | SinkPlan::Packed(_) => 0,
        SinkPlan::Map(_, sink) => sink_register_bytes(sink),
        SinkPlan::Unzip(sinks) => sinks.iter().map(sink_register_bytes).sum(),
    })
}

/// How many items make one vector access, if each takes this many bytes of registers.
pub(super) fn access_items(item_bytes: usize) -> usize {
    1 << (WIDEST_ACCESS_BYTES / item_bytes).max(1).ilog2()
}

/// How many threads move one item together. An item that a function computes is in the registers of
/// a single thread, which must move it alone.
pub(super) fn team(call: &Call<'_>, input: &Input) -> usize {
    fn lies_in_memory(plan: &SourcePlan) -> bool {
        match plan {
            SourcePlan::Map(_, map) => !is_wide(&map.function.result),
            SourcePlan::Zip(sources) => sources.iter().all(lies_in_memory),
            SourcePlan::Rev(source, _)
            | SourcePlan::Window(source, _)
            | SourcePlan::Bounded(source, _)
            | SourcePlan::Gather { source, .. } => lies_in_memory(source),
            _ => true,
        }
    }
    if !is_wide(&input.ty) || !lies_in_memory(&input.plan) {
        return 1;
    }
    let members = size(&input.ty) / call.tuning().streaming.member_bytes;
    members.next_power_of_two().min(call.limits().warp as usize)
}
