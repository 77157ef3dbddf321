//! The host side of each primitive: which kernels run, on what tiles, with what scratch.
//!
//! These work on plans, so they are compiled once for all types, and serve both ordinary calls and
//! those of a scope. Each only adds dispatches to its call.

pub(crate) mod bytes;
pub(crate) mod each;
pub(crate) mod scan;
pub(crate) mod scatter;
pub(crate) mod sort;
mod tiles;

use upsweep_spec::port::Input;
use upsweep_spec::port::plan::{Column, SourcePlan};

const WORD_BYTES: usize = size_of::<u32>();

/// Threads that each take an odd number of neighbours in workgroup memory use different banks.
fn odd_at_most(items: usize) -> usize {
    (items - 1) | 1
}

/// The first `len` elements of a column.
pub(crate) fn whole(column: Column, len: usize) -> Input {
    Input { plan: SourcePlan::Column(column), ty: column.ty, len, device_len: None }
}

/// As many elements of a column as `input` has items.
pub(crate) fn beside(input: &Input, column: Column) -> Input {
    Input { device_len: input.device_len.clone(), ..whole(column, input.len) }
}
