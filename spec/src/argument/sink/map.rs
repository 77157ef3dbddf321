use std::sync::Arc;

use super::{Copier, Sink, Writer};
use crate::argument::source::{Reader, checked};
use crate::argument::{Item, Source};
use crate::error::Result;
use crate::function::plan::SinkPlan;
use crate::function::{Body, Faults, Func};
use crate::item::limits::check_items;
use crate::memory::Memory;
use crate::seal::Seal;

/// What [`Sink::after`] makes.
#[derive(Clone, Copy, Debug)]
#[must_use = "a sink does nothing until a primitive writes it"]
pub struct Mapped<F, K> {
    pub(super) function: F,
    pub(super) sink: K,
}

impl<T: Item, R: Item, B: Body<(T,), R>, K: Sink<R>> Sink<T> for Mapped<Func<(T,), R, B>, K> {
    const SEAL: Seal = Seal;

    type Writer = Mapped<Func<(T,), R, B>, K::Writer>;
    const GROWTH: usize = K::GROWTH;

    fn room(&self, memory: &Arc<dyn Memory>) -> Result<usize> {
        check_items::<R>(0)?;
        self.function.body().check(memory)?;
        self.sink.room(memory)
    }

    fn open(&mut self, len: usize) -> Result<Self::Writer> {
        Ok(Mapped { function: self.function, sink: self.sink.open(len)? })
    }

    unsafe fn close(&mut self, len: usize) {
        // SAFETY: what was written to this sink was written to the inner one.
        unsafe { self.sink.close(len) }
    }

    unsafe fn receive<D: Copier>(self, backend: &D, input: impl Reader<Output = T>) -> Result<()> {
        let mapped = checked(input.map(self.function), backend.vector_memory())?;
        // SAFETY: it was checked just above.
        unsafe { self.sink.receive(backend, mapped) }
    }
}

impl<T: Item, R: Item, B: Body<(T,), R>, W: Writer<R>> Writer<T> for Mapped<Func<(T,), R, B>, W> {
    const SEAL: Seal = Seal;

    #[inline]
    unsafe fn write(&self, index: usize, item: &T, faults: &Faults) {
        // SAFETY: `room` checked the function, and the caller's promises hold for the inner sink.
        unsafe { self.sink.write(index, &self.function.body().call((item,), faults), faults) }
    }

    fn plan(&self) -> SinkPlan {
        SinkPlan::Map(self.function.body().plan(), Box::new(self.sink.plan()))
    }
}
