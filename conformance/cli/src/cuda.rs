//! The suite on a real GPU.

use std::sync::{Arc, OnceLock};

use upsweep_conformance::Suite;
use upsweep_gpu::cuda::{CudaDriver, CudaOptions};
use upsweep_gpu::{Gpu, Options};
use upsweep_spec::port::Mode;
use upsweep_spec::port::driver::Driver;
use upsweep_spec::{Error, Result};

use crate::options::unpooled;
use crate::shipped::Shipped;
use crate::suite_name;

/// A GPU that is opened when it is first needed, and that all cases then share.
#[derive(Clone, Debug)]
pub struct Cuda {
    ordinal: usize,
    pooled: bool,
    options: CudaOptions,
    gpu: Arc<OnceLock<Result<Gpu>>>,
}

impl Cuda {
    /// The GPU with this number. Unless `pooled`, each buffer is an allocation of its exact size.
    #[must_use]
    pub fn new(ordinal: usize, pooled: bool, options: CudaOptions) -> Self {
        Self { ordinal, pooled, options, gpu: Arc::default() }
    }

    /// The backend, or why there is none.
    pub fn open(&self) -> Result<Gpu> {
        let open = || {
            let driver = CudaDriver::with_options(self.ordinal, &self.options)?;
            let options =
                if self.pooled { Options::for_limits(&driver.limits()) } else { unpooled(&driver) };
            Ok(Gpu::with_options(driver, options))
        };
        self.gpu.get_or_init(open).clone()
    }

    /// The suite on this GPU.
    #[must_use]
    pub fn suite(self, mode: Mode) -> Suite {
        let probe = self.clone();
        let absent = |error| matches!(error, Error::NoDriver { .. } | Error::NoNvrtc { .. });
        let open = move || Ok(Shipped::Gpu(self.open()?).in_mode(mode));
        Suite::new(&suite_name("cuda", mode), open)
            .only_if(move || !probe.open().is_err_and(absent))
    }
}
