//! The specification of upsweep: what every backend must do, as traits, and a sequential
//! [`Reference`] backend that does it in the most obvious way.
//!
//! The laws that all primitives share are in [`primitives`], and each primitive states its own.
//! [`Clause`] gives them names.
//! A port implements [`Backend`], or implements [`driver::Driver`] and gets the GPU kernels.

// Lets the macros' output name this crate from inside it.
extern crate self as upsweep_spec;

/// Calls `$each` for the tuples of one to six fields, with two type names and an index a field.
macro_rules! for_tuples {
    ($each:ident) => {
        $each!(A0 B0 0);
        $each!(A0 B0 0, A1 B1 1);
        $each!(A0 B0 0, A1 B1 1, A2 B2 2);
        $each!(A0 B0 0, A1 B1 1, A2 B2 2, A3 B3 3);
        $each!(A0 B0 0, A1 B1 1, A2 B2 2, A3 B3 3, A4 B4 4);
        $each!(A0 B0 0, A1 B1 1, A2 B2 2, A3 B3 3, A4 B4 4, A5 B5 5);
    };
}

mod sealed {
    /// Keeps a trait closed. The trait requires a constant of this type, which no other crate can
    /// name, so only this crate can write an impl.
    ///
    /// A private supertrait would not be enough for a generic trait. The orphan rule lets a user
    /// implement `Sink<Theirs>` for any of our types that has the supertrait.
    pub struct Seal;
}

mod accumulator;
mod backend;
mod buffer;
mod clause;
pub mod driver;
mod element;
mod error;
mod fault;
pub mod func;
mod host_memory;
mod item;
mod limits;
mod memory;
mod mirror;
mod number;
mod operator;
mod order;
pub mod packed;
pub mod plan;
pub mod primitives;
mod reference;
mod scratch;
pub mod sink;
mod slice;
pub mod source;
pub mod target;
mod types;
mod vec;

pub use backend::Backend;
pub use buffer::Buffer;
pub use clause::Clause;
pub use element::{Element, bytes_of};
pub use error::{Error, Result};
pub use fault::{Fault, Faults};
pub use func::Func;
/// The crate whose `f16` and `bf16` are elements.
#[cfg(feature = "half")]
pub use half;
pub use host_memory::HostMemory;
pub use item::Item;
pub use limits::{MAX_ACCUMULATOR_BYTES, MAX_ITEM_BYTES, MAX_LEN};
pub use memory::{ALIGNMENT, Address, Memory, same_memory};
pub use mirror::{HostDeviceVec, MirrorState};
pub use number::{Bits, Float, Index, Integer, Number};
pub use operator::{Add, BitAnd, BitOr, BitXor, Equal, Equality, Max, Min, Mul, Operator};
pub use order::{Ascending, ByKey, ByLess, Descending, Order, Reversed};
pub use packed::PackedVec;
pub use reference::Reference;
pub use sink::{Discard, Sink};
pub use slice::{Slice, SliceMut};
pub use source::{Constant, Counting, Source};
pub use target::Target;
pub use types::{Scalar, Type};
pub use upsweep_macros::Element;
pub use vec::DeviceVec;

/// Everything that a program needs to call the primitives on a backend.
pub mod prelude {
    pub use crate::func::macros::func;
    pub use crate::primitives::{
        ArgsortOps, CopyOps, HistogramOps, MergeOps, MinIndexOps, PackOps, PartitionOps,
        ReduceByKeyOps, ReduceOps, ScanByKeyOps, ScanOps, ScatterOps, ScatterReduceOps, SearchOps,
        SegmentedOps, SelectOps, SortOps, TopKOps, UniqueOps, VectorOps,
    };
    pub use crate::{
        Add, Ascending, Backend, BitAnd, BitOr, BitXor, ByKey, ByLess, Constant, Counting,
        Descending, DeviceVec, Discard, Element, HostDeviceVec, Max, Min, Mul, Number, PackedVec,
        Sink, Source,
    };
}
