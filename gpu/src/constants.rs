//! The constants of kernels/constants.cuh, which documents them. The build script copies them here.

include!(concat!(env!("OUT_DIR"), "/constants.rs"));
