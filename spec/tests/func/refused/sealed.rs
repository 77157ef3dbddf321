//! Backends trust these traits, so a user's own element must not open the way to implementing one.

use std::sync::Arc;

use upsweep_spec::func::runtime::{Cast, Compare, EffectHelper, FromMacro, HasField, Helper, Lookup};
use upsweep_spec::func::{Body, Params};
use upsweep_spec::plan::{FuncPlan, OperatorPlan, OrderPlan, SinkPlan};
use upsweep_spec::sink::{ColumnWriter, Writer};
use upsweep_spec::target::Overwrite;
use upsweep_spec::{Element, Equality, Faults, Memory, Number, Operator, Order, Result, Sink};

#[derive(Clone, Copy, PartialEq, PartialOrd, Element)]
#[repr(C)]
struct Mine(u64);

impl Sink<Mine> for u64 {
    type Writer = ColumnWriter<Mine>;
    const GROWTH: usize = 0;
    fn room(&self, _: &Arc<dyn Memory>) -> Result<usize> { Ok(1) }
    fn open(&mut self, _: usize) -> Result<Self::Writer> { Ok(ColumnWriter::at(*self)) }
}

impl Writer<Mine> for u64 {
    unsafe fn write(&self, _: usize, _: &Mine, _: &Faults) {}
    fn plan(&self) -> SinkPlan { SinkPlan::Discard }
}

impl Overwrite<Mine> for u64 {
    type Writer = ColumnWriter<Mine>;
    fn places(self, _: &Arc<dyn Memory>) -> Result<(ColumnWriter<Mine>, usize)> { todo!() }
}

impl Operator<Mine> for u64 {
    unsafe fn apply(&self, left: &Mine, _: &Mine, _: &Faults) -> Mine { *left }
    fn plan(&self) -> OperatorPlan { OperatorPlan::Add }
}

impl Order<Mine> for u64 {
    const KEY_BYTES: Option<usize> = None;
    unsafe fn less(&self, _: &Mine, _: &Mine, _: &Faults) -> bool { true }
    unsafe fn write_key(&self, _: &Mine, _: &mut [u8], _: &Faults) {}
    fn plan(&self) -> OrderPlan { OrderPlan::Ascending }
}

impl Equality<Mine> for u64 {
    unsafe fn same(&self, _: &Mine, _: &Mine, _: &Faults) -> bool { true }
    fn plan(&self) -> Option<FuncPlan> { None }
}

impl Body<(u8,), Mine> for u64 {
    fn check(&self, _: &Arc<dyn Memory>) -> Result<()> { Ok(()) }
    unsafe fn call(&self, _: <(u8,) as Params>::Refs<'_>, _: &Faults) -> Mine { Mine(0) }
    fn plan(&self) -> FuncPlan { todo!() }
}

// Each of these would let the native code of a function differ from its description.
impl Cast for Mine {
    fn cast<U: Number>(_: Self) -> U { todo!() }
}

impl Compare for Mine {}

impl HasField<7> for Mine {
    const POSITION: usize = 7;
}

impl Helper<Mine> for u64 {
    type Kept = ();
    type Name = Mine;
    fn capture(&self) {}
}

impl EffectHelper<Mine> for u64 {
    type Kept = ();
    type Name = Mine;
    fn capture(&self, _: FromMacro) {}
}

impl Lookup<'_, Mine> for u64 {
    type Kept = ();
    fn capture(&self) {}
}

fn main() {}
