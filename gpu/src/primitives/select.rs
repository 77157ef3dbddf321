//! Selection, in one launch.

use upsweep_spec::plan::{FuncPlan, SinkPlan};
use upsweep_spec::{Element, Result};

use super::Input;
use super::shape::{self, Load};
use crate::call::Call;

/// Which items are kept.
#[derive(Clone, Copy)]
pub(crate) enum Test<'a> {
    Accepted(&'a FuncPlan),
    /// The first of each run, under an equality of the user's or else the plain one.
    Heads(Option<&'a FuncPlan>),
}

pub(crate) unsafe fn select(
    mut call: Call<'_>,
    input: &Input,
    test: Test<'_>,
    output: &SinkPlan,
    capacity: usize,
) -> Result<usize> {
    let (tiling, load) = (call.tuning().streaming.select, Load::sieved(input).stashing());
    let team = shape::team(&call, input);
    let (mut launch, tiles) =
        shape::tiled(&mut call, "select", tiling, load, size_of::<u64>(), input.len)?;
    launch.sizes([("TEAM", team)]).source("Source", &input.plan);
    match test {
        Test::Accepted(keep) => launch.constant("HEADS", false).function("Test", keep),
        Test::Heads(equality) => launch.constant("HEADS", true).equality("Test", equality),
    };
    launch.sink("Sink", output).word(capacity as u64).result(u64::TYPE)?;
    // SAFETY: the tiles cover the input exactly, and nothing is written past the capacity.
    unsafe { launch.run_with(|resident| resident.min(tiles))? };
    call.finish_with_count()
}
