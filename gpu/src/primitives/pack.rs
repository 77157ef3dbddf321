//! Packing symbols in bulk.

use upsweep_spec::port::Result;
use upsweep_spec::port::padded_bytes;
use upsweep_spec::port::plan::{SinkPlan, Symbols};

use super::{Input, shape, spread};
use crate::call::Call;
use crate::constants::PACKED_GROUP;

pub(crate) unsafe fn run(mut call: Call<'_>, input: &Input, output: Symbols) -> Result<()> {
    // SAFETY: the caller has checked the input.
    let input = &*unsafe { spread::stored(&mut call, input)? };
    let tiling = call.tuning().streaming.pack;
    let rows =
        (tiling.thread_bytes / (PACKED_GROUP * shape::source_register_bytes(&input.plan))).max(1);
    let bytes = padded_bytes(input.len, output.bits);
    let mut launch = call.kernel("pack");
    launch
        .constant("BITS", output.bits)
        .sizes([("THREADS", tiling.threads), ("ROWS", rows)])
        .source("source", &input.plan)
        .sink("sink", &SinkPlan::Packed(output))
        .number("len", input.len)
        .number("padded_bytes", bytes);
    let [tile_bytes] = launch.query(["TILE_BYTES"])?;
    // SAFETY: the kernel reads only symbols below the length, and writes only the padded bytes.
    unsafe { launch.run(bytes.div_ceil(tile_bytes))? };
    call.finish()
}
