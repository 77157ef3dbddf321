//! The [`Driver`](upsweep_spec::driver::Driver) for NVIDIA GPUs.
//!
//! Building needs no CUDA toolkit. Running needs a GPU of compute capability 7.5 or later, a driver
//! for CUDA 12 or later, and the NVRTC library. A missing one is an error that says what to
//! install.

mod background;
mod builds;
mod compiler;
mod context;
mod driver;
mod event;
mod graph;
mod interop;
mod loans;
mod module;
mod nvrtc;
mod nvrtc_files;
mod overlap;
mod queue;
mod status;
mod stream;

pub use compiler::Compiler;
pub use cudarc;
pub use driver::{CudaDriver, CudaOptions};
pub use interop::{CudaBuffer, CudarcOps, Exported, ExportedMut, Imported, ImportedMut};

pub use crate::driver::compiled::{Compiled, Shape};
