//! The host logic of each core primitive, named as in `upsweep_spec::primitives`.
//!
//! Each is `unsafe` for one reason: its arguments must keep the promises of
//! [`Backend`](upsweep_spec::Backend).

use upsweep_spec::plan::{
    Column, FuncPlan, OperatorPlan, OrderPlan, SinkPlan, SourcePlan, Symbols, Value,
};
use upsweep_spec::{Error, Result, Type};

use crate::call::Call;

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

pub(crate) unsafe fn copy(_: Call<'_>, _: &Input, _: &SinkPlan) -> Result<()> {
    missing("copy")
}
pub(crate) unsafe fn scatter(
    _: Call<'_>,
    _: &Input,
    _: &SourcePlan,
    _: &SinkPlan,
    _: usize,
) -> Result<()> {
    missing("scatter")
}
pub(crate) unsafe fn reduce(
    _: &mut Call<'_>,
    _: &Input,
    _: &Value,
    _: &OperatorPlan,
) -> Result<()> {
    missing("reduce")
}
pub(crate) unsafe fn scan(
    _: Call<'_>,
    _: &Input,
    _: Option<&Value>,
    _: &OperatorPlan,
    _: &SinkPlan,
) -> Result<()> {
    missing("scan")
}
pub(crate) unsafe fn reduce_by_key(
    _: Call<'_>,
    _: [&Input; 2],
    _: Option<&FuncPlan>,
    _: &OperatorPlan,
    _: [&SinkPlan; 2],
    _: usize,
) -> Result<usize> {
    missing("reduce_by_key")
}
pub(crate) unsafe fn select(
    _: Call<'_>,
    _: &Input,
    _: &FuncPlan,
    _: &SinkPlan,
    _: usize,
) -> Result<usize> {
    missing("select")
}
pub(crate) unsafe fn pack(_: Call<'_>, _: &Input, _: Symbols) -> Result<()> {
    missing("pack")
}
