//! The fuzzing targets. Each reads a structured input from any bytes, and panics on a fault.
//!
//! Kernels run in the simulator, whose schedule is part of the input. With `UPSWEEP_DEVICE=cuda`
//! they run on a GPU instead, and with `UPSWEEP_DEVICE=wgpu` the WGSL shaders do.

mod cases;
mod chain;
mod device;
mod function;
mod input;
mod mirror;
mod packed;
mod sort;
mod steering;
mod under_test;

pub use cases::{others, scan};
pub use chain::chain;
pub use device::observe;
pub use function::function;
pub use mirror::mirror;
pub use packed::packed;
pub use sort::{SORTS, Sort, sort};
pub use steering::steer;
pub use under_test::UnderTest;

/// A fuzzing target.
pub type Target = fn(&[u8]);

/// Every target, by name.
pub const TARGETS: &[(&str, Target)] = &[
    ("sort", sort),
    ("scan", scan),
    ("others", others),
    ("packed", packed),
    ("mirror", mirror),
    ("function", function),
    ("chain", chain),
];

/// Runs `target` on each file in `folder`, and returns how many there are.
pub fn replay(folder: &std::path::Path, target: Target) -> std::io::Result<usize> {
    let files = std::fs::read_dir(folder)?;
    files.map(|file| std::fs::read(file?.path()).map(|data| target(&data)).and(Ok(1))).sum()
}
