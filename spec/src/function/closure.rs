//! The one kind of [`Body`]: what `func!` makes of a closure.

use std::any::TypeId;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use super::capture::Captures;
use super::ir::Function;
use super::lower::Lowering;
use super::native::Host;
use super::syntax::Witness;
use super::{Body, Func, Params};
use crate::error::Result;
use crate::function::Faults;
use crate::function::plan::{Capture, FuncPlan};
use crate::item::{Layout, Type};
use crate::memory::Memory;
use crate::seal::Seal;

/// What the native code of a function is called with.
#[allow(missing_docs, reason = "only the macro's output names the fields")]
pub struct Frame<'a, P: Params, C> {
    pub params: P::Refs<'a>,
    pub captures: &'a C,
    pub host: Host<'a>,
}

/// The captures of a function, and two closures of no size. One runs it, and the other describes
/// it.
#[derive(Clone, Copy)]
pub struct Closure<C, N, D> {
    captures: C,
    native: N,
    describe: D,
}

/// The promise that the native code and the tree of a function agree.
///
/// It is an argument of [`func`], which could not itself be `unsafe`: the block around the call
/// would take in the user's code too.
pub struct FromMacro(());

impl FromMacro {
    /// # Safety
    ///
    /// The function that gets this has native code and a tree that mean the same, and that depend
    /// on nothing but its parameters and its captures.
    #[inline(always)]
    #[must_use]
    pub const unsafe fn new() -> Self {
        Self(())
    }
}

/// Makes a function. The signature comes first, so that it takes the type that the caller expects
/// before rustc looks inside `native`.
#[inline]
pub fn func<P, R, C, N, D>(
    _promise: FromMacro,
    _signature: Witness<(P, R)>,
    captures: C,
    native: N,
    describe: D,
) -> Func<P, R, Closure<C, N, D>>
where
    P: Params,
    N: Fn(Frame<'_, P, C>) -> R,
    D: Fn(Lowering) -> Function,
{
    Func { body: Closure { captures, native, describe }, signature: PhantomData }
}

impl<P: Params, R: Layout, C: Captures, N, D> Body<P, R> for Closure<C, N, D>
where
    N: Fn(Frame<'_, P, C>) -> R + Copy + Send + Sync,
    D: Fn(Lowering) -> Function + Copy + Send + Sync,
{
    const SEAL: Seal = Seal;

    #[inline]
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.captures.check(memory)
    }

    #[inline(always)]
    unsafe fn call(&self, params: P::Refs<'_>, faults: &Faults) -> R {
        // SAFETY: the caller has checked the captures.
        let host = unsafe { Host::new(faults) };
        (self.native)(Frame { params: P::shorten(params), captures: &self.captures, host })
    }

    fn plan(&self) -> FuncPlan {
        plan_of(typeid::of::<Self>(), P::TYPES, R::LAYOUT, &self.captures, &self.describe)
    }
}

/// What a plan needs of some [`Captures`], with no type.
trait AnyCaptures {
    fn declare(&self, lowering: &mut Lowering);
    fn plan(&self, captures: &mut Vec<Capture>);
}

impl<C: Captures> AnyCaptures for C {
    fn declare(&self, lowering: &mut Lowering) {
        Captures::declare(self, lowering);
    }

    fn plan(&self, captures: &mut Vec<Capture>) {
        Captures::plan(self, captures);
    }
}

/// This is not generic, so that a program compiles it once and not once for each closure.
fn plan_of(
    closure: TypeId,
    params: &'static [Type],
    result: Type,
    captured: &dyn AnyCaptures,
    describe: &dyn Fn(Lowering) -> Function,
) -> FuncPlan {
    let function = function_of(closure, &|| {
        let mut lowering = Lowering::new(params, result);
        captured.declare(&mut lowering);
        describe(lowering)
    });
    let mut captures = Vec::with_capacity(function.captures.len());
    captured.plan(&mut captures);
    FuncPlan { function, can_fault: function.hazards.can_fault(&captures), captures }
}

#[derive(Default)]
struct Known {
    by_closure: HashMap<TypeId, &'static Function>,
    /// The keys have no id. Closures with the same code share a function, and so a kernel.
    by_code: HashMap<Function, &'static Function>,
}

static KNOWN: LazyLock<RwLock<Known>> = LazyLock::new(RwLock::default);

/// The function of a closure type. It is built once and leaked, which the size of the program
/// bounds.
pub(crate) fn function_of(closure: TypeId, build: &dyn Fn() -> Function) -> &'static Function {
    let read = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    if let Some(function) = read.by_closure.get(&closure) {
        return function;
    }
    // Building comes back here for each function that this one calls.
    drop(read);
    let function = intern(build());
    KNOWN.write().unwrap_or_else(PoisonError::into_inner).by_closure.insert(closure, function);
    function
}

/// The one function with this code.
pub(super) fn intern(code: Function) -> &'static Function {
    let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
    let id = known.by_code.len() as u64;
    let leak = |code: &Function| &*Box::leak(Box::new(Function { id, ..code.clone() }));
    known.by_code.entry(code).or_insert_with_key(leak)
}
