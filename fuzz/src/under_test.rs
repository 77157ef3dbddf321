//! The backends that a target can run on, as one type, so that the targets are compiled only once.

use std::sync::Arc;

use upsweep_gpu::Gpu;
use upsweep_spec::port::*;

/// The backend that an input runs on.
pub enum UnderTest {
    /// The C++ kernels, in the simulator or on a card.
    Gpu(Gpu),
    /// The WGSL shaders.
    #[cfg(feature = "wgpu")]
    Wgpu(upsweep_wgpu::Wgpu),
}

macro_rules! forward {
    ($backend:ident.$($call:tt)*) => {
        match $backend {
            UnderTest::Gpu(gpu) => gpu.$($call)*,
            #[cfg(feature = "wgpu")]
            UnderTest::Wgpu(wgpu) => wgpu.$($call)*,
        }
    };
}

// SAFETY: every method goes to the one backend inside, with the caller's promises unchanged.
unsafe impl Backend for UnderTest {
    fn memory(&self) -> &Arc<dyn Memory> {
        forward!(self.memory())
    }

    fn has_exact_floats(&self) -> bool {
        forward!(self.has_exact_floats())
    }

    fn open_scope(&self, kind: ScopeKind) -> Result<Option<Self>> {
        Ok(match self {
            Self::Gpu(gpu) => gpu.open_scope(kind)?.map(Self::Gpu),
            #[cfg(feature = "wgpu")]
            Self::Wgpu(wgpu) => wgpu.open_scope(kind)?.map(Self::Wgpu),
        })
    }

    fn deferral(&self) -> Option<&dyn Deferral> {
        forward!(self.deferral())
    }

    forward_backend!(forward);
}
