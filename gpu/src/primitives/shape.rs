//! What the items of a call cost a thread, which decides how many it can take.

use upsweep_spec::port::Type;
use upsweep_spec::port::plan::{Capture, SinkPlan, SourcePlan};

use crate::constants::{WIDE_BYTES, WIDE_UNALIGNED_BYTES, WIDEST_ACCESS_BYTES};

/// The size of an item in a kernel, where even an empty record has a byte.
pub(super) const fn size(ty: &Type) -> usize {
    if ty.size() == 0 { 1 } else { ty.size() }
}

pub(crate) const fn is_wide(ty: &Type) -> bool {
    is_wide_size(size(ty))
}

/// `IS_WIDE` in source.cuh.
const fn is_wide_size(bytes: usize) -> bool {
    bytes >= WIDE_BYTES
        || (bytes >= WIDE_UNALIGNED_BYTES && !bytes.is_multiple_of(size_of::<u32>()))
}

/// The bytes of registers that an item of this size takes. A wide one is handled piece by piece.
fn held(bytes: usize) -> usize {
    if is_wide_size(bytes) { WIDEST_ACCESS_BYTES } else { bytes.max(1) }
}

/// The bytes of the fields of a tuple. Each column is moved by itself, so an odd sum does not make
/// the tuple wide.
fn together(fields: impl Iterator<Item = usize>) -> usize {
    match fields.sum() {
        bytes @ WIDE_UNALIGNED_BYTES.. => bytes.next_multiple_of(size_of::<u32>()),
        bytes => bytes,
    }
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
        SourcePlan::Zip(sources) => together(sources.iter().map(source_register_bytes)),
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
        SinkPlan::Unzip(sinks) => together(sinks.iter().map(sink_register_bytes)),
    })
}

/// How many items make one vector access, if each takes this many bytes of registers.
pub(super) fn access_items(item_bytes: usize) -> usize {
    1 << (WIDEST_ACCESS_BYTES / item_bytes).max(1).ilog2()
}

/// Whether a source reads memory at random.
pub(super) fn gathers(plan: &SourcePlan) -> bool {
    match plan {
        SourcePlan::Gather { .. } => true,
        SourcePlan::Map(source, map) => {
            gathers(source) || map.captures.iter().any(|it| matches!(it, Capture::Source(..)))
        }
        SourcePlan::Zip(sources) => sources.iter().any(gathers),
        SourcePlan::Rev(source, _)
        | SourcePlan::Window(source, _)
        | SourcePlan::Bounded(source, _) => gathers(source),
        _ => false,
    }
}

/// `TAKES_ROWS` in warp/rows.cuh.
pub(super) fn takes_rows(plan: &SinkPlan) -> bool {
    match plan {
        SinkPlan::Column(column) => is_wide(&column.ty) || column.ty.size() > WIDEST_ACCESS_BYTES,
        SinkPlan::Unzip(sinks) => sinks.iter().any(takes_rows),
        SinkPlan::Discard | SinkPlan::Packed(_) | SinkPlan::Map(..) => false,
    }
}

/// Whether some row that `source` gives to `sink` is computed, and so lies nowhere in memory.
pub(super) fn computes_rows(source: &SourcePlan, sink: &SinkPlan) -> bool {
    match (source, sink) {
        (SourcePlan::Zip(sources), SinkPlan::Unzip(sinks)) => {
            sources.iter().zip(sinks).any(|(source, sink)| computes_rows(source, sink))
        }
        (
            SourcePlan::Rev(source, _)
            | SourcePlan::Window(source, _)
            | SourcePlan::Bounded(source, _)
            | SourcePlan::Gather { source, .. },
            _,
        ) => computes_rows(source, sink),
        (SourcePlan::Column(_) | SourcePlan::Constant(_), _) => false,
        _ => takes_rows(sink),
    }
}
