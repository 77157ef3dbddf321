//! The host logic of each primitive, in a module that has the primitive's name.
//!
//! Each `run` is `unsafe` for one reason: its arguments must keep the promises of
//! [`Backend`](upsweep_spec::Backend). One that returns an `Option` gives `None`, having done
//! nothing, for arguments that it leaves to the composed form.

pub(crate) mod copy;
pub(crate) mod find;
pub(crate) mod for_each;
pub(crate) mod merge;
pub(crate) mod min_index;
pub(crate) mod pack;
pub(crate) mod reduce;
pub(crate) mod reduce_by_key;
pub(crate) mod scan;
pub(crate) mod scan_by_key;
pub(crate) mod scatter;
pub(crate) mod scatter_reduce;
pub(crate) mod search;
pub(crate) mod segmented_reduce;
pub(crate) mod select;
pub(crate) mod set_operation;
pub(crate) mod sort;
pub(crate) mod top_k;

// The parts that they share.
pub(crate) mod cost;
mod grid_stride;
mod input;
mod look_back;
mod shape;
mod spread;
mod tiled;

pub(crate) use input::Input;
use input::grid;
pub(crate) use shape::is_wide;
