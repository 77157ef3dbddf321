//! The state that all threads using one device share.
//!
//! Its file takes its `Mutex` from this module and uses nothing else of this crate, so a test can
//! include it over loom's `Mutex` and explore every interleaving of the shipped code.

use std::sync::Mutex;

pub(crate) use upsweep_spec::port::lock;

pub(crate) mod once_map;
