//! Hands each call on a `Device` to the backend inside it.
#![cfg_attr(not(any(feature = "cpu", feature = "gpu", feature = "wgpu")), allow(unused))]

use std::sync::Arc;

use upsweep_spec::port::*;

use crate::device::{Device, Kind};

macro_rules! forward {
    ($device:ident.$($call:tt)*) => {
        match $device.kind {
            #[cfg(feature = "cpu")]
            Kind::Cpu(ref cpu) => cpu.$($call)*,
            #[cfg(feature = "gpu")]
            Kind::Gpu(ref gpu) => gpu.$($call)*,
            #[cfg(feature = "wgpu")]
            Kind::Wgpu(ref wgpu) => wgpu.$($call)*,
        }
    };
}

// SAFETY: every method goes to the one backend inside, with the caller's promises unchanged.
unsafe impl Backend for Device {
    #[inline]
    fn memory(&self) -> &Arc<dyn Memory> {
        forward!(self.memory())
    }

    fn has_exact_floats(&self) -> bool {
        forward!(self.has_exact_floats())
    }

    fn open_scope(&self, kind: ScopeKind) -> Result<Option<Self>> {
        let handle = match self.kind {
            #[cfg(feature = "cpu")]
            Kind::Cpu(ref cpu) => cpu.open_scope(kind)?.map(Kind::Cpu),
            #[cfg(feature = "gpu")]
            Kind::Gpu(ref gpu) => gpu.open_scope(kind)?.map(Kind::Gpu),
            #[cfg(feature = "wgpu")]
            Kind::Wgpu(ref wgpu) => wgpu.open_scope(kind)?.map(Kind::Wgpu),
        };
        Ok(Option::map(handle, |kind| self.with_kind(kind)))
    }

    #[inline]
    fn deferral(&self) -> Option<&dyn Deferral> {
        forward!(self.deferral())
    }

    forward_backend!(forward);
}
