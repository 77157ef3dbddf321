//! The primitives of upsweep as GPU kernels, with the host logic that launches them on any
//! [`Driver`](upsweep_spec::driver::Driver).
//!
//! A call turns its typed sources, sinks and functions into plans and goes on in plain code, in
//! `primitives`. That code binds the plans to a kernel template, which gives a short C++ preamble
//! and a block of arguments. The preamble is printed and compiled only the first time.

mod backend;
mod bind;
mod board;
mod call;
#[cfg(feature = "cuda")]
pub mod cuda;
mod gpu;
mod launch;
mod mailbox;
mod memory;
mod primitives;
mod print;
mod shared;
mod templates;
mod tuning;

pub use gpu::{CustomTuning, Gpu, Options};
pub use shared::pool::MemoryUse;
pub use tuning::{SortTuning, Streaming, Tiling, Toolbox, Tuning};
