//! A backend that makes each call in a scope, so that a test of plain calls tests deferred ones
//! too.

mod in_scope;
mod places;

use std::sync::Arc;

use in_scope::InScope;

#[cfg(doc)]
use super::Scope;
use crate::argument::sink::Writer;
use crate::argument::source::Reader;
use crate::argument::target::Slots;
use crate::argument::{Equality, Item, Operator, Order};
use crate::backend::{Backend, Deferral, EvenBins, ScopeKind, Segments, SetOperation};
use crate::error::Result;
use crate::function::plan::Symbols;
use crate::function::{Body, Func};
use crate::item::{Index, Number};
use crate::memory::Memory;

/// How a [`Scoped`] backend makes its calls.
///
/// ```
/// # use upsweep_spec::port::Mode;
/// assert_eq!(Mode::ALL.map(Mode::name), ["plain", "deferred", "replayed"]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// As they are.
    #[default]
    Plain,
    /// Each in a deferred scope of its own.
    Deferred,
    /// Each in a recording of its own, which is then replayed once.
    Replayed,
}

impl Mode {
    /// All of them.
    pub const ALL: [Self; 3] = [Self::Plain, Self::Deferred, Self::Replayed];

    /// Its name.
    #[must_use]
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Deferred => "deferred",
            Self::Replayed => "replayed",
        }
    }
}

/// A backend that turns each plain call into the [`Scope`]'s call of that name on another backend.
/// Results and errors are those of a plain call, so the conformance suite runs on it unchanged.
///
/// The mode is a value, so a program is compiled only once for all three.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// use upsweep_spec::port::{Mode, Scoped};
///
/// let dev = Scoped::new(Reference::new(), Mode::Replayed);
/// assert_eq!(dev.reduce(Counting::new(1u32, 4), 0, Add)?, 10);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scoped<B> {
    backend: B,
    mode: Mode,
}

impl<B: Backend> Scoped<B> {
    /// `backend`, with its calls made in this way.
    pub fn new(backend: B, mode: Mode) -> Self {
        Self { backend, mode }
    }
}

/// The body of a `run_` method: the method of [`InScope`] that has its name, or else the plain one.
macro_rules! route {
    ($this:ident.$method:ident $arguments:tt) => {
        match $this.mode {
            Mode::Plain => $this.backend.$method $arguments,
            mode => InScope { backend: &$this.backend, mode }.$method $arguments,
        }
    };
}

// SAFETY: every method has the backend inside write the same result, with the caller's promises
// unchanged. A recording has been replayed before its method returns.
unsafe impl<B: Backend> Backend for Scoped<B> {
    fn memory(&self) -> &Arc<dyn Memory> {
        self.backend.memory()
    }

    fn has_exact_floats(&self) -> bool {
        self.backend.has_exact_floats()
    }

    /// The calls on a handle are in a scope already.
    fn open_scope(&self, kind: ScopeKind) -> Result<Option<Self>> {
        let handle = self.backend.open_scope(kind)?;
        Ok(Option::map(handle, |handle| Self::new(handle, Mode::Plain)))
    }

    fn deferral(&self) -> Option<&dyn Deferral> {
        self.backend.deferral()
    }

    crate::backend::forward_backend!(route);
}
