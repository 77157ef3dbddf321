//! Functions with effects, in one launch.

use upsweep_spec::port::Result;
use upsweep_spec::port::plan::FuncPlan;

use super::Input;
use crate::call::Call;

pub(crate) unsafe fn run(mut call: Call<'_>, input: &Input, effect: &FuncPlan) -> Result<()> {
    let threads = call.tuning().toolbox.for_each.threads;
    let warps = input.len.div_ceil(call.limits().warp as usize);
    let mut launch = call.kernel("for_each");
    launch
        .include("lent.cuh")
        .sizes([("THREADS", threads)])
        .source("source", &input.plan)
        .function("effect", effect)
        .length("len", input);
    // No block gets a second warp of items until as many blocks as run at once have one each.
    // SAFETY: the kernel reads only items below the length, and checks each index of the effect.
    unsafe { launch.run_with(|resident| warps.clamp(1, resident))? };
    call.finish()
}
