//! The size of a block and of its tile, which every part of the table is made of.

use upsweep_spec::port::driver::Limits;

/// The tiles of one kernel, for items of any size.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    /// The threads of a block: a multiple of the warp.
    pub threads: usize,
    /// The most bytes of items that a thread holds, unless one item is larger.
    pub thread_bytes: usize,
    /// The registers that a thread needs beside those that hold its items.
    pub spare_registers: usize,
}

impl Tiling {
    /// Makes the tilings of a table from the numbers of their fields, with blocks that the device
    /// can run.
    pub(super) fn fitted(limits: &Limits) -> impl Fn(u32, usize, usize) -> Self {
        |threads, thread_bytes, spare_registers| Self {
            threads: block_threads(threads, limits) as usize,
            thread_bytes,
            spare_registers,
        }
    }

    /// The same with small tiles, whatever threads and bytes the table asks for.
    pub(super) fn small(
        limits: &Limits,
        thread_bytes: usize,
    ) -> impl Fn(u32, usize, usize) -> Self {
        let threads = small_block_threads(limits) as usize;
        move |_, _, spare_registers| Self { threads, thread_bytes, spare_registers }
    }
}

/// The largest block of whole warps that has at most `wanted` threads and that the device can run.
pub(super) fn block_threads(wanted: u32, limits: &Limits) -> u32 {
    (wanted.min(limits.threads_per_block) / limits.warp).max(1) * limits.warp
}

/// The threads of a block with small tiles. Two warps are the fewest that need a block's barriers.
pub(super) fn small_block_threads(limits: &Limits) -> u32 {
    block_threads(2 * limits.warp, limits)
}
