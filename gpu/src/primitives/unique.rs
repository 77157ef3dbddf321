//! The first item of each run, in one launch.

use upsweep_spec::Result;
use upsweep_spec::plan::{FuncPlan, SinkPlan};

use super::Input;
use super::shape::{self, Load};
use crate::call::Call;

pub(crate) unsafe fn unique(
    mut call: Call<'_>,
    input: &Input,
    equality: Option<&FuncPlan>,
    output: &SinkPlan,
    capacity: usize,
) -> Result<usize> {
    let (tiling, load) = (call.tuning().streaming.select, Load::sieved(input));
    let (team, answer) = (shape::team(&call, input), call.answer()?);
    let (mut launch, tiles) =
        shape::tiled(&mut call, "unique", tiling, load, size_of::<u64>(), input.len)?;
    launch
        .sizes([("TEAM", team)])
        .source("Source", &input.plan)
        .equality("Equality", equality)
        .sink("Sink", output)
        .word(capacity as u64)
        .word(answer);
    // SAFETY: the tiles cover the input exactly, and nothing is written past the capacity.
    unsafe { launch.run(tiles)? };
    call.finish_with_count()
}
