//! Functions whose trees are built at run time, which is how a fuzzer reaches the printer.

use std::marker::PhantomData;
use std::sync::Arc;

use super::closure::intern;
use super::ir::Function;
use super::lower::Lowering;
use super::syntax::{Node, Pattern};
use super::{Body, Func};
use crate::error::Result;
use crate::function::Faults;
use crate::function::plan::FuncPlan;
use crate::item::Layout;
use crate::memory::Memory;
use crate::seal::Seal;

type Native<'a, P, R> = &'a (dyn Fn(&P, &Faults) -> R + Sync);

#[derive(Clone, Copy)]
struct Generated<'a, P, R> {
    function: &'static Function,
    native: Native<'a, P, R>,
}

/// The function with this parameter and this body, which is `native` on the host. Its code is
/// kept until the process ends.
///
/// # Safety
///
/// The tree is well typed for this signature, and captures nothing.
pub unsafe fn generated<'a, P: Layout, R: Layout>(
    param: Pattern,
    body: &Node,
    native: Native<'a, P, R>,
) -> Func<(P,), R, impl Body<(P,), R> + use<'a, P, R>> {
    let function = intern(Lowering::new(&[P::LAYOUT], R::LAYOUT).run(&[param], body));
    Func { body: Generated { function, native }, signature: PhantomData }
}

impl<P: Layout, R: Layout> Body<(P,), R> for Generated<'_, P, R> {
    const SEAL: Seal = Seal;

    fn check(&self, _: &Arc<dyn Memory>) -> Result<()> {
        Ok(())
    }

    unsafe fn call(&self, (param,): (&P,), faults: &Faults) -> R {
        (self.native)(param, faults)
    }

    fn plan(&self) -> FuncPlan {
        let can_fault = self.function.hazards.can_fault(&[]);
        FuncPlan { function: self.function, captures: Vec::new(), can_fault }
    }
}
