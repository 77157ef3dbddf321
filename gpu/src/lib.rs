//! The primitives of upsweep as GPU kernels, with the host logic that launches them on any
//! [`Driver`](upsweep_spec::port::driver::Driver).
//!
//! A call turns its typed sources, sinks and functions into plans and goes on in plain code, in
//! `primitives`. That code binds the plans to a kernel template, which gives a short C++ preamble
//! and a block of arguments. The preamble is printed and compiled only the first time.
//!
//! Imports go one way. From the top, the layers are:
//!
//! | Modules | Job |
//! |---|---|
//! | `backend`, `deferral` | Implements the traits, and erases the types of arguments |
//! | `primitives` | Chooses the kernels of a call, and their shapes |
//! | `bind`, `launch` | Builds one launch |
//! | `call` | Owns the memory of one call |
//! | `gpu`, `scope` | Holds what a device, and a deferred scope, keeps between calls |
//! | `compile` | Decides when each kernel is compiled |
//! | `host_result`, `tile_status`, `memory`, `recorder` | Its memory, and its work |
//! | `templates`, `print`, `tuning` | Its kernels, and their shapes |

mod backend;
mod bind;
mod call;
mod compile;
mod constants;
#[cfg(feature = "cuda")]
pub mod cuda;
mod deferral;
mod divisor;
#[cfg(any(feature = "cuda", feature = "hip"))]
#[cfg_attr(not(feature = "cuda"), allow(unreachable_pub, reason = "only `cuda` exports from it"))]
mod driver;
mod gpu;
#[cfg(feature = "hip")]
pub mod hip;
mod host_result;
mod launch;
mod memory;
mod primitives;
mod print;
mod recorder;
mod scope;
mod shared;
mod templates;
mod tile_status;
mod tuning;

pub use gpu::{CustomTuning, Gpu, Options};
pub use tuning::{SortTuning, Streaming, Tiling, Toolbox, TopKTuning, Tuning};
pub use upsweep_spec::port::MemoryUse;
