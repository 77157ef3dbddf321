//! The host logic of each core primitive, named as in `upsweep_spec::primitives`.
//!
//! Each is `unsafe` for one reason: its arguments must keep the promises of
//! [`Backend`](upsweep_spec::Backend).

use upsweep_spec::plan::{Column, OrderPlan, SourcePlan};
use upsweep_spec::{Error, Result, Type};

use crate::call::Call;

mod copy;
mod pack;
mod reduce;
mod reduce_by_key;
mod scan;
mod scatter;
mod select;
mod shape;

pub(crate) use copy::copy;
pub(crate) use pack::pack;
pub(crate) use reduce::reduce;
pub(crate) use reduce_by_key::reduce_by_key;
pub(crate) use scan::scan;
pub(crate) use scatter::scatter;
pub(crate) use select::select;

/// A source, with what its plan does not say.
pub(crate) struct Input {
    pub(crate) plan: SourcePlan,
    pub(crate) ty: Type,
    pub(crate) len: usize,
}

fn missing<T>(what: &str) -> Result<T> {
    Err(Error::Unsupported { what: what.into() })
}

pub(crate) unsafe fn sort(_: Call<'_>, _: &Input, _: &[Column], _: &OrderPlan) -> Result<()> {
    missing("sort")
}
