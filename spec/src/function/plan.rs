//! Plain descriptions of sources, sinks, operators and orders, for backends that print kernels.
//!
//! A plan holds addresses but borrows nothing. It is good for the call that it was made in.

use crate::error::{Error, Result};
use crate::function::ir::Function;
use crate::item::limits::check_same_len;
use crate::item::{Layout, Type};
use crate::memory::Address;
pub use crate::memory::packed::Symbols;

/// An item's bytes, in the layout of its type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    /// The type of the item.
    pub ty: Type,
    /// `ty.size()` bytes, with any padding zero.
    pub bytes: Vec<u8>,
}

impl Value {
    /// Describes `item`.
    pub fn of<T: Layout>(item: &T) -> Self {
        let mut bytes = vec![0; const { T::LAYOUT.size() }];
        item.lay_out(&mut bytes);
        Self { ty: T::LAYOUT, bytes }
    }
}

/// Elements that lie side by side, aligned only as their type needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column {
    /// The type of an element.
    pub ty: Type,
    /// Where the first one is.
    pub address: Address,
}

/// A function and what it captured.
#[derive(Clone, Debug)]
pub struct FuncPlan {
    /// The code, which is built once and kept.
    pub function: &'static Function,
    /// The captures, in the order that the code numbers them.
    pub captures: Vec<Capture>,
    /// Whether a call can raise a fault, given these captures.
    pub can_fault: bool,
}

/// Something from outside that a function uses.
#[derive(Clone, Debug)]
pub enum Capture {
    /// A copy of an item.
    Value(Value),
    /// A source that the function indexes, and its length.
    Source(SourcePlan, u64),
    /// A vector that the function of a `for_each` changes with atomic operations, and its length.
    Lent(Column, u64),
}

/// How to find item `i` of a source.
#[derive(Clone, Debug)]
pub enum SourcePlan {
    /// Element `i` of the column.
    Column(Column),
    /// This value, whatever `i` is.
    Constant(Value),
    /// This integer plus `i`, wrapping.
    Counting(Value),
    /// Symbol `i`, as a `u32`.
    Packed(Symbols),
    /// The function of item `i`.
    Map(Box<SourcePlan>, FuncPlan),
    /// The tuple of item `i` of each.
    Zip(Vec<SourcePlan>),
    /// Item `len - 1 - i` of a source of this length.
    Rev(Box<SourcePlan>, u64),
    /// Item `start + i`, for this start.
    Window(Box<SourcePlan>, u64),
    /// Item `indices[i]` of `source`. The indices are unsigned, and one of `len` or more is a
    /// fault.
    #[allow(missing_docs)]
    Gather { source: Box<SourcePlan>, len: u64, indices: Box<SourcePlan> },
    /// A source whose length is on the device. It occurs only as a captured source or as the
    /// `source` of a gather, where this length takes the place of the one given there, and only on
    /// a backend that has a [`Deferral`](crate::port::Deferral).
    Bounded(Box<SourcePlan>, Length),
}

impl SourcePlan {
    /// Whether reading an item can raise a fault.
    #[must_use]
    pub fn can_fault(&self) -> bool {
        match self {
            Self::Column(_) | Self::Constant(_) | Self::Counting(_) | Self::Packed(_) => false,
            Self::Map(source, function) => function.can_fault || source.can_fault(),
            Self::Zip(sources) => sources.iter().any(Self::can_fault),
            Self::Rev(source, _) | Self::Window(source, _) => source.can_fault(),
            Self::Gather { .. } | Self::Bounded(..) => true,
        }
    }

    /// The vectors that hold the items of a target, in the order of their fields.
    #[must_use]
    pub fn columns(&self) -> Vec<Column> {
        match self {
            Self::Column(column) => vec![*column],
            Self::Zip(fields) => fields.iter().flat_map(Self::columns).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether the host can find the items, and is sure to get those that any device would. They
    /// must then depend neither on the device's memory nor on how it rounds floats.
    pub(crate) fn is_same_on_host(&self) -> bool {
        let captured = |capture: &Capture| matches!(capture, Capture::Source(..));
        match self {
            Self::Constant(_) | Self::Counting(_) => true,
            Self::Map(source, map) => {
                source.is_same_on_host()
                    && !map.captures.iter().any(captured)
                    && !map.function.computes_floats()
            }
            _ => false,
        }
    }
}

/// How many items a source has. Where one of these faults, the lesser of its two numbers counts.
#[derive(Clone, Debug)]
pub enum Length {
    /// A number that the host knows.
    Host(usize),
    /// A number that the host has read from the device, for a backend that defers nothing.
    Fetched(usize),
    /// The one item of this source, an unsigned integer. It is a fault if that is over the length.
    Prefix(Box<SourcePlan>, Box<Length>),
    /// The one item of this source, which is known to be within this bound.
    Stored(Box<SourcePlan>, usize),
    /// Either of two lengths. It is a fault if they differ.
    Same(Box<Length>, Box<Length>),
    /// This length. It is a fault if that is over this capacity of a sink.
    Fitting(Box<Length>, usize),
    /// This length, which is also to be stored as a `usize` at this address.
    Saved(Box<Length>, Address),
}

impl Length {
    /// The most that it can be.
    #[must_use]
    pub fn bound(&self) -> usize {
        match self {
            Self::Host(len) | Self::Fetched(len) | Self::Stored(_, len) => *len,
            Self::Prefix(_, whole) | Self::Saved(whole, _) => whole.bound(),
            Self::Same(left, right) => left.bound().min(right.bound()),
            Self::Fitting(needed, capacity) => needed.bound().min(*capacity),
        }
    }

    /// The length itself, unless only the device has it.
    #[inline]
    #[must_use]
    pub fn known(&self) -> Option<usize> {
        match *self {
            Self::Host(len) | Self::Fetched(len) => Some(len),
            _ => None,
        }
    }

    /// The length of two inputs that are read side by side. If both are known, it is the first.
    pub(crate) fn beside(self, other: Self) -> Self {
        match (self.known(), other.known()) {
            (Some(_), Some(_)) if matches!(other, Self::Host(_)) => self,
            (Some(len), Some(_)) => Self::Fetched(len),
            _ => Self::Same(Box::new(self), Box::new(other)),
        }
    }

    /// Refuses two lengths that the host knows to differ.
    pub(crate) fn check_same(&self, other: &Self) -> Result<()> {
        self.known().zip(other.known()).map_or(Ok(()), |(left, right)| check_same_len(left, right))
    }

    /// Refuses any length but the host's own. A fetched one is refused too, so that a program fails
    /// alike on every backend.
    pub(crate) fn check_on_host(&self, needed_by: &'static str) -> Result<()> {
        match self {
            Self::Host(_) => Ok(()),
            _ => Err(Error::LengthOnDevice { needed_by }),
        }
    }

    /// The plan by which to index a source of this length.
    pub(crate) fn indexed(self, source: SourcePlan) -> SourcePlan {
        if self.known().is_some() { source } else { SourcePlan::Bounded(Box::new(source), self) }
    }
}

/// What to do with item `i` of a result.
#[derive(Clone, Debug)]
pub enum SinkPlan {
    /// Store it as element `i` of the column.
    Column(Column),
    /// Drop it.
    Discard,
    /// Overwrite symbol `i` and no other. A symbol outside the alphabet is a fault.
    Packed(Symbols),
    /// Pass on the function of it.
    Map(FuncPlan, Box<SinkPlan>),
    /// Pass each field to a sink of its own.
    Unzip(Vec<SinkPlan>),
}

impl SinkPlan {
    /// Whether writing an item can raise a fault.
    #[must_use]
    pub fn can_fault(&self) -> bool {
        match self {
            Self::Column(_) | Self::Discard => false,
            Self::Packed(symbols) => symbols.alphabet <= u64::from(u32::MAX),
            Self::Map(function, sink) => function.can_fault || sink.can_fault(),
            Self::Unzip(sinks) => sinks.iter().any(Self::can_fault),
        }
    }
}

/// An operator on two items of one type. The plain ones are applied only to scalars.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the plain variants are the operators of the same name")]
pub enum OperatorPlan {
    Add,
    Mul,
    Min,
    Max,
    BitAnd,
    BitOr,
    BitXor,
    /// The user's function.
    Func(FuncPlan),
    /// One operator for each field of a tuple.
    Fields(Vec<OperatorPlan>),
}

impl OperatorPlan {
    /// Whether combining two items can raise a fault.
    #[must_use]
    pub fn can_fault(&self) -> bool {
        match self {
            Self::Func(function) => function.can_fault,
            Self::Fields(operators) => operators.iter().any(Self::can_fault),
            _ => false,
        }
    }
}

/// An order on keys.
#[derive(Clone, Debug)]
pub enum OrderPlan {
    /// The order of [`Element::compare`](crate::Element::compare).
    Ascending,
    /// Ascending in this function of the key.
    ByKey(FuncPlan),
    /// This function says whether its first parameter goes before its second.
    ByLess(FuncPlan),
    /// The opposite order, with the same ties.
    Reversed(Box<OrderPlan>),
    /// This order, reversed if the flag is true. The flag is a kernel's argument, and so must not
    /// change which kernel is compiled.
    Directed(Box<OrderPlan>, bool),
    /// One order for each field of a tuple, where later fields break ties.
    Fields(Vec<OrderPlan>),
    /// The key is a record `(start, end)` of two `u32`s or two `u64`s, and the order is ascending
    /// in the string `bytes[start..end]`. Bytes compare as unsigned numbers, and a string goes
    /// before a longer one that it begins.
    ///
    /// The source of the keys checks their offsets, so every real key has
    /// `start <= end <= len`, and a backend need not clamp it. No byte outside `0..len` may be
    /// read, and `bytes` may have any alignment, or no address at all if `len` is zero.
    Strings {
        /// The `u8`s that the keys refer to.
        bytes: Column,
        /// How many of them there are.
        len: u64,
    },
}

impl OrderPlan {
    /// Whether comparing two keys can raise a fault.
    #[must_use]
    pub fn can_fault(&self) -> bool {
        match self {
            Self::Ascending | Self::Strings { .. } => false,
            Self::ByKey(function) | Self::ByLess(function) => function.can_fault,
            Self::Reversed(order) | Self::Directed(order, _) => order.can_fault(),
            Self::Fields(orders) => orders.iter().any(Self::can_fault),
        }
    }
}
