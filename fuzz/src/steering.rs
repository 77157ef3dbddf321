//! Shows libFuzzer the branches that kernels take, which its own instrumentation cannot see.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use upsweep_sim::Coverage;

const SLOTS: usize = 1 << 20;

/// libFuzzer clears this section before each input, and reads it afterwards.
#[used]
#[unsafe(link_section = "__libfuzzer_extra_counters")]
static COUNTERS: [AtomicU8; SLOTS] = [const { AtomicU8::new(0) }; SLOTS];

/// Has libFuzzer keep the inputs that reach new parts of a kernel.
pub fn steer() {
    crate::observe(count);
    crate::device::assert_present();
}

/// Only whether a branch was taken is shown. How often grows with the length of the input, so
/// libFuzzer would keep the long inputs, which are slow.
fn count(coverage: Coverage) {
    let first = coverage.kernel() as usize % SLOTS;
    for (slot, _) in (first..).zip(coverage.counts()).filter(|(_, count)| **count > 0) {
        COUNTERS[slot % SLOTS].store(1, Relaxed);
    }
}
