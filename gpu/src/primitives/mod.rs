//! The host logic of each core primitive, named as in `upsweep_spec::primitives`.
//!
//! Each is `unsafe` for one reason: its arguments must keep the promises of
//! [`Backend`](upsweep_spec::Backend).

use upsweep_spec::Type;
use upsweep_spec::plan::SourcePlan;

mod copy;
mod pack;
mod reduce;
mod reduce_by_key;
mod scan;
mod scatter;
mod select;
mod shape;
mod sort;

pub(crate) use copy::copy;
pub(crate) use pack::pack;
pub(crate) use reduce::reduce;
pub(crate) use reduce_by_key::reduce_by_key;
pub(crate) use scan::scan;
pub(crate) use scatter::scatter;
pub(crate) use select::select;
pub(crate) use sort::sort;

/// A source, with what its plan does not say.
pub(crate) struct Input {
    pub(crate) plan: SourcePlan,
    pub(crate) ty: Type,
    pub(crate) len: usize,
}
