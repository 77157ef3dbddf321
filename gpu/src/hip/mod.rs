//! The [`Driver`](upsweep_spec::driver::Driver) for AMD GPUs, through HIP on Linux.
//!
//! Building needs no ROCm. Running needs the HIP runtime and hipRTC of ROCm 6 or 7, and a missing
//! one is an error that says what to install.
//!
//! **This driver has never run on an AMD GPU.** Its kernels are compiled by hipRTC and run on the
//! simulator, and its calls are made on a stand-in library. `upsweep-conformance --backend hip`
//! checks a card.

mod compiler;
mod context;
mod driver;
mod libraries;
mod module;
mod stream;
mod sys;

pub use driver::HipDriver;
