//! Layer 4: what a primitive is given. Sources are its inputs, sinks and targets its outputs, and
//! operators and orders say how to combine and compare.
//!
//! Each has two forms: native code for a backend on the host, and a plan for any other.

mod accumulator;
mod bounded;
mod columns;
mod derived;
mod direction;
pub(crate) mod expansion;
mod greater;
mod item;
mod operator;
mod order;
pub(crate) mod packed;
pub mod sink;
pub mod source;
mod strings;
pub mod target;
mod vecs;

pub(crate) use accumulator::Accumulation;
pub(crate) use bounded::ResultLength;
pub use bounded::{BoundedVec, Count};
pub(crate) use columns::Columns;
pub use derived::less_of;
pub(crate) use derived::{cast_plan, combine_of, same_of};
pub use direction::{Directed, Direction};
pub use expansion::Expansion;
pub(crate) use greater::greater;
pub use item::Item;
pub use operator::{Add, BitAnd, BitOr, BitXor, Equal, Equality, Max, Min, Mul, Operator};
pub use order::{Ascending, ByKey, ByLess, Descending, KeyFields, Order, Reversed};
pub use sink::{Discard, Sink};
pub use source::{Constant, Counting, Random, Source};
pub(crate) use strings::Span;
pub use strings::{AsSlice, Strings};
pub use target::Target;
pub use vecs::VecsOps;
