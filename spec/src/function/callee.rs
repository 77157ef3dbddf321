//! How a call in a function finds its code: an operation on numbers, a `#[host_device]` function,
//! or a captured `func!`. The macro only names the call, and rustc chooses by its types.

#![allow(missing_docs, reason = "only the macros' output calls these methods")]

use std::convert::Infallible;
use std::marker::PhantomData;

use super::capture::{Helper, NothingKept};
use super::effect::EffectHelper;
use super::ir::{Function, Op};
use super::native::Host;
use super::syntax::Node;
use super::{Body, Faults, Func, Params};
use crate::item::{Layout, Type};
use crate::seal::Seal;

/// An operator, a method or an associated function of the type `Owner`. `Operation` is what that
/// name does to numbers, and `KEY` is the macros' hash of its text.
pub struct Name<Operation, Owner, const KEY: u64, const HAS_SELF: bool>(
    PhantomData<(Operation, Owner)>,
);

/// A name that can be called with the parameters `P`. `Marker` is a type of the crate that has the
/// impl, and rustc infers it.
///
/// # Safety
///
/// `call` and `action` mean the same, and depend on nothing but the parameters.
#[diagnostic::on_unimplemented(
    message = "a function cannot apply this operator or method to these types",
    label = "called with `{P}`",
    note = "the docs of `func!` list what numbers, bools, arrays and tuples have",
    note = "for a type of your own, put `#[host_device]` on the `impl` block"
)]
pub unsafe trait Callee<Marker, P: Params, R>: Sized {
    fn call<D: Depth>(site: Site<D, Self, Marker, P, R>, host: Host<'_>, params: P::Refs<'_>) -> R;
    fn action<D: Depth>() -> Action;
}

/// What a call does, in a function's tree.
#[derive(Clone, Copy)]
pub enum Action {
    Apply(Op),
    /// It calls this function, which captures nothing.
    Call(&'static Function),
}

impl Action {
    fn node<'a>(self, result: Type, arguments: &'a [Node<'a>]) -> Node<'a> {
        match self {
            Self::Apply(op) => Node::Apply(op, result, arguments),
            Self::Call(function) => Node::Invoke(function, arguments),
        }
    }
}

impl Action {
    pub fn of<P: Params, R: Layout>(function: &Func<P, R, impl Body<P, R>>) -> Self {
        Self::Call(function.body.plan().function)
    }
}

/// Carries the types of one call from a function's native code to its tree. The call is of the name
/// `N`, at the depth `D`.
#[allow(clippy::type_complexity, reason = "it only holds the parameters")]
pub struct Site<D, N, Marker, P, R>(PhantomData<fn(D, N, Marker, P, R) -> (D, N, Marker, P, R)>);

impl<D, N, Marker, P, R> Clone for Site<D, N, Marker, P, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D, N, Marker, P, R> Copy for Site<D, N, Marker, P, R> {}

impl<D, N, Marker, P, R> Site<D, N, Marker, P, R> {
    #[inline(always)]
    #[allow(clippy::new_without_default, reason = "nothing would call it")]
    pub const fn new() -> Self {
        Self(PhantomData)
    }

    /// The site of a call of a free function or of a `func!`.
    #[inline(always)]
    pub fn of<Kind>(_: &impl Helper<Kind, Name = N>) -> Self {
        Self(PhantomData)
    }

    /// The same in an effect, which can call other effects too.
    #[inline(always)]
    pub fn in_effect<Kind>(_: &impl EffectHelper<Kind, Name = N>) -> Self {
        Self(PhantomData)
    }
}

impl<D, Operation, T, const KEY: u64, const HAS_SELF: bool, Marker, P, R>
    Site<D, Name<Operation, T, KEY, HAS_SELF>, Marker, P, R>
{
    /// The site of a call of the form `T::name(..)`.
    #[inline(always)]
    pub fn owned_by(_: PhantomData<T>) -> Self {
        Self(PhantomData)
    }
}

/// Lets an expression name any type, with generic arguments that rustc infers.
pub trait Owner {
    #[inline(always)]
    fn __upsweep_owner() -> PhantomData<Self> {
        PhantomData
    }
}

impl<T> Owner for T {}

impl<D: Depth, N, Marker, P: Params, R> Site<D, N, Marker, P, R> {
    pub fn action(self) -> Action
    where
        N: Callee<Marker, P, R>,
    {
        N::action::<D>()
    }

    pub fn node<'a>(self, arguments: &'a [Node<'a>]) -> Node<'a>
    where
        N: Callee<Marker, P, R>,
        R: Layout,
    {
        N::action::<D>().node(R::LAYOUT, arguments)
    }

    #[inline(always)]
    pub fn call_helper(self, kept: &N::Kept, host: Host<'_>, params: P::Refs<'_>) -> R
    where
        N: HelperName<Marker, P, R>,
    {
        N::call::<D>(kept, host, params)
    }

    pub fn helper_node<'a>(self, capture: &'a Node<'a>, arguments: &'a [Node<'a>]) -> Node<'a>
    where
        N: HelperName<Marker, P, R>,
    {
        N::node::<D>(capture, arguments)
    }
}

/// The [`Helper::Name`] of something that can be called with the parameters `P`.
#[diagnostic::on_unimplemented(message = "this function does not take the arguments `{P}`")]
pub trait HelperName<Marker, P: Params, R> {
    #[doc(hidden)]
    const SEAL: Seal;

    type Kept;

    fn call<D: Depth>(kept: &Self::Kept, host: Host<'_>, params: P::Refs<'_>) -> R;
    fn node<'a, D: Depth>(capture: &'a Node<'a>, arguments: &'a [Node<'a>]) -> Node<'a>;
}

impl<P: Params, R: Layout, B: Body<P, R>> HelperName<(), P, R> for Func<P, R, B> {
    const SEAL: Seal = Seal;

    type Kept = Self;

    #[inline(always)]
    fn call<D: Depth>(kept: &Self, host: Host<'_>, params: P::Refs<'_>) -> R {
        host.call(kept, params)
    }

    fn node<'a, D: Depth>(capture: &'a Node<'a>, arguments: &'a [Node<'a>]) -> Node<'a> {
        Node::Call(capture, arguments)
    }
}

/// The free `#[host_device]` function that has the name `N`. No value has this type. To infer `N`,
/// rustc is asked whether the function could take one as its first argument.
/// [`NameOf`](super::capture::NameOf) asks again, with `IS_SECOND` set.
pub struct Free<N, const IS_SECOND: bool = false>(Infallible, PhantomData<N>);

#[diagnostic::do_not_recommend]
impl<N: Callee<Marker, P, R>, Marker, P: Params, R: Layout> HelperName<Marker, P, R> for Free<N> {
    const SEAL: Seal = Seal;

    type Kept = NothingKept;

    #[inline(always)]
    fn call<D: Depth>(_: &NothingKept, host: Host<'_>, params: P::Refs<'_>) -> R {
        N::call::<D>(Site::new(), host, params)
    }

    fn node<'a, D: Depth>(_: &'a Node<'a>, arguments: &'a [Node<'a>]) -> Node<'a> {
        Site::<D, N, Marker, P, R>::new().node(arguments)
    }
}

/// The first argument of the free `#[host_device]` function that has the name `N`. On the host it
/// is a `T`, or a `&T` if `IS_BORROWED`.
#[diagnostic::on_unimplemented(message = "this function takes a `{T}`, not a `{Self}`")]
pub trait Argument<T, N, const IS_BORROWED: bool> {
    fn get(&self) -> &T;
}

#[diagnostic::do_not_recommend]
impl<T: Layout, N> Argument<T, N, false> for T {
    #[inline(always)]
    fn get(&self) -> &T {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T, N> Argument<T, N, true> for &T {
    #[inline(always)]
    fn get(&self) -> &T {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T, N, const IS_BORROWED: bool, const IS_SECOND: bool> Argument<T, N, IS_BORROWED>
    for Free<N, IS_SECOND>
{
    fn get(&self) -> &T {
        match self.0 {}
    }
}

/// Runs a `#[host_device]` function for a caller that is plain Rust.
///
/// # Panics
///
/// If it divides by zero or indexes out of range.
///
/// # Safety
///
/// The function captures nothing.
#[inline(always)]
pub unsafe fn on_host<P: Params, R: Layout>(
    function: &Func<P, R, impl Body<P, R>>,
    params: P::Refs<'_>,
) -> R {
    let faults = Faults::new();
    // SAFETY: there is no capture to check.
    let result = unsafe { function.body.call(params, &faults) };
    faults.check().map_or_else(|error| panic!("{error}"), |()| result)
}

/// How many calls of `#[host_device]` functions a call is within. It stops growing once it is too
/// deep, so that a recursion is reported once.
pub trait Depth {
    const IS_TOO_DEEP: bool;
    type Deeper: Depth;
}

pub struct Level<const CALLS: usize>;
pub type Outermost = Level<0>;

macro_rules! levels {
    ($last:literal) => {
        impl Depth for Level<$last> {
            const IS_TOO_DEEP: bool = true;
            type Deeper = Self;
        }
    };
    ($level:literal $($deeper:literal)+) => {
        impl Depth for Level<$level> {
            const IS_TOO_DEEP: bool = false;
            type Deeper = Level<{ $level + 1 }>;
        }
        levels!($($deeper)+);
    };
}
levels!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32);
