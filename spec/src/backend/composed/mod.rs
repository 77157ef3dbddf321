//! The provided methods of [`Backend`](crate::Backend), written from its core.
//!
//! A backend that overrides one can fall back on these. Each assumes what the method of its name
//! does.

mod argsort;
mod equal_range;
mod find;
mod histogram;
mod merge;
mod min_index;
mod pack;
mod partition;
mod positions;
mod scan_by_key;
mod scatter;
mod scatter_if;
mod scatter_reduce;
mod search;
mod segmented;
mod set_operation;
mod sorted;
mod top_k;
mod unique;

pub use super::Segments;
pub use argsort::{argsort, segmented_argsort};
pub use equal_range::equal_range;
pub(crate) use equal_range::ranges;
pub(crate) use find::set_positions;
pub use find::{find, find_from_window};
pub use histogram::{histogram_even, histogram_range};
pub use merge::merge;
pub use min_index::min_index;
pub use pack::pack;
pub use partition::partition;
pub use positions::positions;
pub use scan_by_key::scan_by_key;
pub(crate) use scatter::rewrite_collisions;
pub(crate) use scatter_if::kept_entries;
pub use scatter_if::{scatter_if, scatter_reduce_if};
pub use scatter_reduce::scatter_reduce;
pub use search::search;
pub(crate) use segmented::same_segment;
pub use segmented::{segmented_reduce, segmented_scan, segmented_sort};
pub use set_operation::set_operation;
pub(crate) use set_operation::{is_flagged, merge_with_flags};
pub use sorted::sorted;
pub use top_k::{padding, segmented_top_k, top_k, top_k_by_selecting, top_k_by_sorting};
pub use unique::unique;
