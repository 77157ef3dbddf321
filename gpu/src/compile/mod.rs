//! Decides when each kernel is compiled, so that calls seldom wait for one.
//!
//! | Module | Job |
//! |---|---|
//! | `kernels` | Holds a device's kernels, and compiles one when a launch needs it |
//! | `draft` | Says which kernels may run once as a quick, unoptimised build |
//! | `dry_run` | Makes a call at other lengths on a device that does nothing, to find its kernels |
//! | `look_ahead` | Chooses those lengths, and has the kernels compiled before they are needed |

mod draft;
pub(crate) mod dry_run;
pub(crate) mod kernels;
pub(crate) mod look_ahead;
