//! The specification of upsweep: what every backend must do, as traits, and a sequential
//! [`Reference`] backend that does it in the most obvious way.
//!
//! The laws that all primitives share are in [`primitives`], and each primitive states its own.
//! [`Clause`] gives them names. All that a port needs is in [`port`].
//!
//! The source is in layers, and each imports only from those above it in this table.
//!
//! | Folder | Holds |
//! |---|---|
//! | `item` | Elements, numbers and their arithmetic |
//! | `memory` | `Memory` and `Driver`, and the vectors |
//! | `function` | `func!` and `#[host_device]`, their IR, and plans |
//! | `argument` | Sources, sinks, targets, operators and orders |
//! | `backend` | `Backend`, the composed algorithms, and the reference |
//! | `primitives` | The calls that programs make, with their laws and the checks of their arguments |
//! | `deferred` | Scopes and recordings, in which those calls do not wait |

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

mod argument;
mod backend;
pub mod deferred;
mod error;
mod function;
mod item;
mod memory;
pub mod port;
pub mod primitives;
mod seal;

pub use argument::{
    Add, AsSlice, Ascending, BitAnd, BitOr, BitXor, BoundedVec, ByKey, ByLess, Constant, Counting,
    Descending, Directed, Direction, Discard, Equal, Equality, Expansion, Item, Max, Min, Mul,
    Operator, Order, Random, Reversed, Sink, Source, Strings, Target, sink, source, target,
};
pub use backend::{Backend, Reference};
pub use deferred::{Recording, Scope};
pub use error::{Error, Result};
pub use function::{Effect, Fault, Faults, Func, plan};
/// The crate whose `f16` and `bf16` are elements.
#[cfg(feature = "half")]
pub use half;
pub use item::{
    Atomic, AtomicInteger, Bits, Element, Float, Index, Integer, MAX_ACCUMULATOR_BYTES,
    MAX_ITEM_BYTES, MAX_LEN, Number, Numeric, Scalar, Type, bytes_of,
};
pub use memory::{
    ALIGNMENT, Address, Atomics, Buffer, DeviceVec, HasMemory, HostDeviceVec, HostMemory, Memory,
    MirrorState, PackedVec, Slice, SliceMut, driver, same_memory,
};
pub use primitives::clause::Clause;
pub use upsweep_macros::{Element, host_device};

/// Rust closures that run on any backend.
pub mod func {
    pub use crate::argument::less_of;
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    pub use crate::function::ir;
    #[doc(hidden)]
    pub use crate::function::runtime;
    pub use crate::function::{Body, Func, Params};
}

/// Symbols stored in as few bits as their alphabet needs.
pub mod packed {
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    pub use crate::argument::packed::{PackedReader, PackedWriter};
    pub use crate::memory::packed::{PackedVec, padded_bytes, symbol_bits};
}

/// Everything that a program needs to call the primitives on a backend.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::deferred::DeferOps;
    pub use crate::function::effect::effect;
    pub use crate::function::macros::func;
    #[doc(no_inline)]
    pub use crate::primitives::traits::*;
    #[doc(no_inline)]
    pub use crate::{
        Add, Ascending, Backend, BitAnd, BitOr, BitXor, ByKey, ByLess, Constant, Counting,
        Descending, DeviceVec, Direction, Discard, Element, HostDeviceVec, Max, Min, Mul, Number,
        Order, PackedVec, Random, Sink, Source, Strings, host_device,
    };
}
