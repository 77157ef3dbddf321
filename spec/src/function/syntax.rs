//! A closure as `func!` writes it down: plain data in the shape of the user's code, with the types
//! that rustc inferred.

#![allow(missing_docs, reason = "only the macro's output names these, and they mirror Rust")]

use std::marker::PhantomData;

use super::callee::Action;
use super::ir::{AtomicOp, Function, Op};
use crate::function::plan::Value;
use crate::item::{Layout, Type};

/// An expression. Variables and captures go by the numbers that the macro gave them.
pub enum Node<'a> {
    Constant(&'a dyn ToValue),
    Variable(usize),
    Capture(usize),
    Field(&'a Node<'a>, usize),
    Index(&'a Node<'a>, &'a Node<'a>),
    Len(&'a Node<'a>),
    Apply(Op, Type, &'a [Node<'a>]),
    /// The result of arithmetic, whose bits are about to matter.
    Canonical(&'a Node<'a>),
    And(&'a Node<'a>, &'a Node<'a>),
    Or(&'a Node<'a>, &'a Node<'a>),
    /// Parts by position, in the order of evaluation, and where any others come from.
    Aggregate(Type, &'a [(usize, Node<'a>)], Option<&'a Node<'a>>),
    Repeat(Type, &'a Node<'a>),
    /// A call of a captured function.
    Call(&'a Node<'a>, &'a [Node<'a>]),
    /// An operation on a captured vector, with its index and its values.
    Atomic(AtomicOp, &'a Node<'a>, &'a [Node<'a>]),
    /// A call of a function that captures nothing.
    Invoke(&'static Function, &'a [Node<'a>]),
    Let(Pattern<'a>, &'a Node<'a>),
    /// The operator, if there is one, is followed by [`Op::Canonical`] where the flag says so.
    Assign(&'a Node<'a>, Option<(Action, bool)>, &'a Node<'a>),
    /// Its value is that of its last node, or the empty tuple.
    Block(&'a [Node<'a>]),
    If(&'a Node<'a>, &'a Node<'a>, &'a Node<'a>),
    Match(&'a Node<'a>, &'a [Arm<'a>]),
    For(&'a Loop<'a>),
    /// The number counts enclosing loops from the innermost, which is 0.
    Break(usize),
    Continue(usize),
    Return(&'a Node<'a>),
}

// A tree is built in the user's crate. If it needed a drop, each node would get code for unwinding.
const _: () = assert!(!std::mem::needs_drop::<Node<'_>>());

/// A constant of any type.
pub trait ToValue: Sync {
    fn to_value(&self) -> Value;
}

impl<T: Layout> ToValue for T {
    fn to_value(&self) -> Value {
        Value::of(self)
    }
}

impl ToValue for Value {
    fn to_value(&self) -> Value {
        self.clone()
    }
}

pub struct Arm<'a> {
    pub pattern: Pattern<'a>,
    pub guard: Option<Node<'a>>,
    pub body: Node<'a>,
}

pub struct Loop<'a> {
    pub pattern: Pattern<'a>,
    pub sequence: Sequence<'a>,
    pub body: Node<'a>,
}

/// What a `for` loops over.
pub enum Sequence<'a> {
    Range {
        start: Node<'a>,
        end: Node<'a>,
        inclusive: bool,
    },
    /// Those of an array.
    Elements(Node<'a>),
    Rev(&'a Sequence<'a>),
    StepBy(&'a Sequence<'a>, Node<'a>),
    Enumerate(&'a Sequence<'a>),
    Zip(&'a Sequence<'a>, &'a Sequence<'a>),
}

pub enum Pattern<'a> {
    /// A variable, and whether it is `mut`.
    Bind(usize, bool),
    /// Both ends are included, and either may be open. Each has the low bits of its number.
    Between(Option<i128>, Option<i128>),
    /// A pattern for some of the fields or elements, by position.
    Parts(&'a [(usize, Pattern<'a>)]),
    All(&'a [Pattern<'a>]),
    Any(&'a [Pattern<'a>]),
}

/// Carries a type from a function's native code, where rustc infers it, to its tree.
pub struct Witness<T>(PhantomData<fn(T) -> T>);

impl<T> Clone for Witness<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Witness<T> {}

impl<T> Witness<T> {
    #[inline(always)]
    #[allow(clippy::new_without_default, reason = "nothing would call it")]
    pub const fn new() -> Self {
        Self(PhantomData)
    }

    #[inline(always)]
    pub fn tag(self, value: T) -> T {
        value
    }

    #[inline(always)]
    pub fn tag_ref(self, value: &T) -> &T {
        value
    }

    #[inline(always)]
    pub fn tag_mut(self, value: &mut T) -> &mut T {
        value
    }

    pub fn ty(self) -> Type
    where
        T: Layout,
    {
        T::LAYOUT
    }

    pub fn constant(self, value: &T) -> Node<'_>
    where
        T: Layout,
    {
        Node::Constant(value)
    }

    pub fn field<const KEY: u64>(self) -> usize
    where
        T: HasField<KEY>,
    {
        T::POSITION
    }
}

/// Joins the parameters that a closure has to those that its caller expects. The first argument is
/// there to take the expected type.
#[inline(always)]
pub fn signature<Given, Written: Takes<Given>, R>(
    expected: Witness<(Given, R)>,
    _written: Witness<(Written, R)>,
) -> Witness<(Given, R)> {
    expected
}

/// Holds where two lists of parameters are the same. It is a trait only for its message.
#[diagnostic::on_unimplemented(
    message = "this function takes `{Self}`, but is called with `{Given}`",
    label = "its parameters do not fit the items",
    note = "if the input is a tuple of sources, each item is one tuple: write `|(a, b)|`, not `|a, b|`"
)]
pub trait Takes<Given> {}

#[diagnostic::do_not_recommend]
impl<P> Takes<P> for P {}

/// A tuple or a derived struct that has the field for which the macros compute `KEY`.
///
/// # Safety
///
/// `POSITION` is the place of that field among those of the item's [`Type`].
#[diagnostic::on_unimplemented(
    message = "a function cannot use this field of `{Self}`",
    note = "only tuples and structs with `#[derive(Element)]` have fields in a function"
)]
pub unsafe trait HasField<const KEY: u64> {
    const POSITION: usize;
}

macro_rules! tuple_fields {
    ($($T:ident $_other:ident $i:tt),*) => { tuple_fields!([$($T),*] $($i)*); };
    ([$($T:ident),*]) => {};
    ([$($T:ident),*] $i:tt $($rest:tt)*) => {
        // SAFETY: the key of a tuple's field is its position.
        unsafe impl<$($T),*> HasField<$i> for ($($T,)*) {
            const POSITION: usize = $i;
        }
        tuple_fields!([$($T),*] $($rest)*);
    };
}
for_tuples!(tuple_fields);
