//! The output of a backend's method, as the sink that a scope's call takes.

use std::sync::Arc;

use crate::argument::sink::Writer;
use crate::argument::{Item, Sink};
use crate::error::Result;
use crate::memory::Memory;
use crate::seal::Seal;

/// A writer that is checked and has this many places, as a sink.
#[derive(Clone, Copy)]
pub(super) struct Places<W>(pub(super) W, pub(super) usize);

impl<T: Item, W: Writer<T>> Sink<T> for Places<W> {
    const SEAL: Seal = Seal;

    type Writer = W;
    const GROWTH: usize = 0;

    fn room(&self, _: &Arc<dyn Memory>) -> Result<usize> {
        Ok(self.1)
    }

    fn open(&mut self, _: usize) -> Result<W> {
        Ok(self.0)
    }
}
