//! All that a port to another accelerator needs. Programs need none of it.
//!
//! A port implements [`Memory`], and then either [`Backend`] or [`driver::Driver`]. The methods
//! that only ports call are hidden from users' docs and editors. To see them, turn on the `port`
//! feature:
//!
//! ```text
//! cargo doc -p upsweep-spec --features port --open
//! ```

pub use crate::argument::KeyFields;
pub use crate::argument::packed::{PackedReader, PackedWriter};
pub use crate::argument::sink::{ColumnWriter, Writer};
pub use crate::argument::source::Reader;
pub use crate::argument::source::with_length::WithLength;
pub use crate::argument::target::Slots;
#[doc(no_inline)]
pub use crate::argument::{Equality, Item, Operator, Order, less_of};
#[doc(no_inline)]
pub use crate::backend::Backend;
#[doc(hidden)]
pub use crate::backend::typed_method;
pub use crate::backend::{
    CountedSinks, Deferral, Failure, FaultKind, Input, Replay, Report, ScopeKind,
};
pub use crate::backend::{
    EvenBins, SegmentLengths, Segments, SetOperation, composed, forward_backend,
};
pub use crate::deferred::scoped::{Mode, Scoped};
#[doc(no_inline)]
pub use crate::error::{Error, Result};
pub use crate::function::plan::Symbols;
#[doc(no_inline)]
pub use crate::function::{Body, Func};
pub use crate::function::{Fault, Faults, ir, plan};
#[doc(no_inline)]
pub use crate::item::{Index, Number};
pub use crate::item::{Layout, Scalar, Type, bytes_of};
pub use crate::memory::packed::padded_bytes;
pub use crate::memory::{
    ALIGNMENT, Address, Allocator, Buffer, HasMemory, HostMemory, Memory, MemoryUse, Pool, driver,
    lock, same_memory,
};
pub use crate::primitives::clause::Clause;
pub use upsweep_macros::backend_impl;
