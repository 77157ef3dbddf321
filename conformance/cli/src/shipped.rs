//! All the backends that upsweep ships as one type, so that the cases are compiled only once.

use std::sync::Arc;

use upsweep_cpu::Cpu;
use upsweep_gpu::Gpu;
use upsweep_spec::Reference;
use upsweep_spec::port::*;

pub(crate) enum Shipped {
    Reference(Reference),
    Cpu(Cpu),
    Gpu(Gpu),
}

impl Shipped {
    /// The backend that the cases get.
    pub(crate) fn in_mode(self, mode: Mode) -> Scoped<Self> {
        Scoped::new(self, mode)
    }
}

macro_rules! forward {
    ($shipped:ident.$($call:tt)*) => {
        match $shipped {
            Shipped::Reference(reference) => reference.$($call)*,
            Shipped::Cpu(cpu) => cpu.$($call)*,
            Shipped::Gpu(gpu) => gpu.$($call)*,
        }
    };
}

// SAFETY: every method goes to the one backend inside, with the caller's promises unchanged.
unsafe impl Backend for Shipped {
    fn memory(&self) -> &Arc<dyn Memory> {
        forward!(self.memory())
    }

    fn open_scope(&self, kind: ScopeKind) -> Result<Option<Self>> {
        Ok(match self {
            Self::Reference(reference) => reference.open_scope(kind)?.map(Self::Reference),
            Self::Cpu(cpu) => cpu.open_scope(kind)?.map(Self::Cpu),
            Self::Gpu(gpu) => gpu.open_scope(kind)?.map(Self::Gpu),
        })
    }

    fn deferral(&self) -> Option<&dyn Deferral> {
        forward!(self.deferral())
    }

    forward_backend!(forward);
}
