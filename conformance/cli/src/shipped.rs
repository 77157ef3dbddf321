//! All the backends that upsweep ships as one type, so that the cases are compiled only once.

use std::sync::Arc;

use upsweep_cpu::Cpu;
use upsweep_gpu::Gpu;
use upsweep_spec::Reference;
use upsweep_spec::port::*;
use upsweep_wgpu::Wgpu;

pub(crate) enum Shipped {
    Reference(Reference),
    Cpu(Cpu),
    Gpu(Gpu),
    Wgpu(Wgpu),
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
            Shipped::Wgpu(wgpu) => wgpu.$($call)*,
        }
    };
}

// SAFETY: every method goes to the one backend inside, with the caller's promises unchanged.
unsafe impl Backend for Shipped {
    fn memory(&self) -> &Arc<dyn Memory> {
        forward!(self.memory())
    }

    fn has_exact_floats(&self) -> bool {
        forward!(self.has_exact_floats())
    }

    fn open_scope(&self, kind: ScopeKind) -> Result<Option<Self>> {
        Ok(match self {
            Self::Reference(reference) => reference.open_scope(kind)?.map(Self::Reference),
            Self::Cpu(cpu) => cpu.open_scope(kind)?.map(Self::Cpu),
            Self::Gpu(gpu) => gpu.open_scope(kind)?.map(Self::Gpu),
            Self::Wgpu(wgpu) => wgpu.open_scope(kind)?.map(Self::Wgpu),
        })
    }

    fn deferral(&self) -> Option<&dyn Deferral> {
        forward!(self.deferral())
    }

    forward_backend!(forward);
}
