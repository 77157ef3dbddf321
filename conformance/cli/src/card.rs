//! The suite on a real GPU.

use std::sync::{Arc, OnceLock};

use upsweep_conformance::Suite;
use upsweep_gpu::cuda::{CudaDriver, CudaOptions};
use upsweep_gpu::hip::HipDriver;
use upsweep_gpu::{Gpu, Options};
use upsweep_spec::port::Mode;
use upsweep_spec::port::driver::Driver;
use upsweep_spec::{Error, Result};

use crate::options::unpooled;
use crate::shipped::Shipped;
use crate::suite_name;

/// A GPU that is opened when it is first needed, and that all cases then share.
#[derive(Clone, Debug)]
pub struct Card {
    vendor: Vendor,
    ordinal: usize,
    pooled: bool,
    gpu: Arc<OnceLock<Result<Gpu>>>,
}

#[derive(Clone, Debug)]
enum Vendor {
    Cuda(CudaOptions),
    Hip,
}

impl Card {
    /// The NVIDIA GPU with this number. Unless `pooled`, each buffer is an allocation of its exact
    /// size.
    #[must_use]
    pub fn cuda(ordinal: usize, pooled: bool, options: CudaOptions) -> Self {
        Self { vendor: Vendor::Cuda(options), ordinal, pooled, gpu: Arc::default() }
    }

    /// The same for an AMD GPU.
    #[must_use]
    pub fn hip(ordinal: usize, pooled: bool) -> Self {
        Self { vendor: Vendor::Hip, ordinal, pooled, gpu: Arc::default() }
    }

    /// The backend, or why there is none.
    pub fn open(&self) -> Result<Gpu> {
        let open = || match &self.vendor {
            Vendor::Cuda(options) => Ok(self.on(CudaDriver::with_options(self.ordinal, options)?)),
            Vendor::Hip => Ok(self.on(HipDriver::new(self.ordinal)?)),
        };
        self.gpu.get_or_init(open).clone()
    }

    fn on(&self, driver: impl Driver) -> Gpu {
        let options =
            if self.pooled { Options::for_limits(&driver.limits()) } else { unpooled(&driver) };
        Gpu::with_options(driver, options)
    }

    /// The suite on this GPU.
    #[must_use]
    pub fn suite(self, mode: Mode) -> Suite {
        let name = if matches!(self.vendor, Vendor::Hip) { "hip" } else { "cuda" };
        let probe = self.clone();
        let absent = |error| {
            matches!(error, Error::NoDriver { .. } | Error::NoNvrtc { .. } | Error::NoHip { .. })
        };
        let open = move || Ok(Shipped::Gpu(self.open()?).in_mode(mode));
        Suite::new(&suite_name(name, mode), open).only_if(move || !probe.open().is_err_and(absent))
    }
}
