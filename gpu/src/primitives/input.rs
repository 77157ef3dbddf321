//! A source with its Rust type erased.

use upsweep_spec::port::plan::SourcePlan;
use upsweep_spec::port::{Item, Reader, Type};

/// The plan of a source, with the type of its items and its length.
pub(crate) struct Input {
    pub(crate) plan: SourcePlan,
    pub(crate) ty: Type,
    pub(crate) len: usize,
}

impl Input {
    pub(crate) fn of<R: Reader>(reader: R) -> Self {
        Self { plan: reader.plan(), ty: R::Output::ITEM_TYPE, len: reader.length() }
    }
}
