//! The host logic of each primitive, named as in `upsweep_spec::primitives`.
//!
//! Each is `unsafe` for one reason: its arguments must keep the promises of
//! [`Backend`](upsweep_spec::Backend). One that returns an `Option` gives `None`, having done
//! nothing, for arguments that it leaves to the composed form.

mod copy;
mod grid_stride;
mod input;
mod merge;
mod min_index;
mod pack;
mod partition;
mod positions;
mod reduce;
mod reduce_by_key;
mod scan;
mod scan_by_key;
mod scatter;
mod scatter_reduce;
mod search;
mod segmented_reduce;
mod select;
mod shape;
mod sort;

pub(crate) use copy::copy;
pub(crate) use input::Input;
pub(crate) use merge::merge;
pub(crate) use min_index::min_index;
pub(crate) use pack::pack;
pub(crate) use partition::partition;
pub(crate) use positions::positions;
pub(crate) use reduce::reduce;
pub(crate) use reduce_by_key::reduce_by_key;
pub(crate) use scan::scan;
pub(crate) use scan_by_key::scan_by_key;
pub(crate) use scatter::scatter;
pub(crate) use scatter_reduce::scatter_reduce;
pub(crate) use search::search;
pub(crate) use segmented_reduce::segmented_reduce;
pub(crate) use select::{Test, select};
pub(crate) use sort::{segmented_sort, sort};
