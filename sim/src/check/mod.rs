//! Shadow memory: which bytes are initialised, who touched them last, and what is ordered.

mod history;
mod order;
mod region;
mod stamp;

pub(crate) use history::Access;
pub(crate) use order::{BlockOrder, HappensBefore};
pub(crate) use region::{POISON, Region, Space, State};
pub(crate) use stamp::Stamp;
