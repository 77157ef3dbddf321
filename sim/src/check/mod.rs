//! Shadow memory: which bytes are initialised, who touched them last, and what is ordered.

mod history;
mod order;
mod region;

pub(crate) use history::{Access, Stamp};
pub(crate) use order::{BlockOrder, Order};
pub(crate) use region::{POISON, Region, Space, State};
