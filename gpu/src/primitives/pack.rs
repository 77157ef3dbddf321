//! Packing symbols in bulk.

use upsweep_spec::Result;
use upsweep_spec::packed::padded_bytes;
use upsweep_spec::plan::{SinkPlan, Symbols};

use super::{Input, shape};
use crate::call::Call;

/// The symbols that make whole bytes at any width.
const GROUP: usize = 8;

pub(crate) unsafe fn pack(mut call: Call<'_>, input: &Input, output: Symbols) -> Result<()> {
    let tiling = call.tuning().streaming.pack;
    let rows = (tiling.thread_bytes / (GROUP * shape::source_register_bytes(&input.plan))).max(1);
    let bytes = padded_bytes(input.len, output.bits);
    let mut launch = call.kernel("pack");
    launch
        .constant("BITS", output.bits)
        .sizes([("THREADS", tiling.threads), ("ROWS", rows)])
        .source("Source", &input.plan)
        .sink("Sink", &SinkPlan::Packed(output))
        .word(input.len as u64)
        .word(bytes as u64);
    // SAFETY: the kernel reads only symbols below the length, and writes only the padded bytes.
    unsafe { launch.run(bytes.div_ceil(tiling.threads * rows * output.bits as usize))? };
    call.finish()
}
