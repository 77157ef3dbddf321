//! The suite on an adapter of wgpu's.

use std::sync::{Arc, OnceLock};

use upsweep_conformance::Suite;
use upsweep_spec::port::Mode;
use upsweep_spec::{Error, Result};
use upsweep_wgpu::{Wgpu, wgpu};

use crate::shipped::Shipped;
use crate::suite_name;

/// An adapter that is opened when it is first needed, and that all cases then share.
#[derive(Clone, Debug)]
pub struct Adapter {
    ordinal: usize,
    without: wgpu::Features,
    device: Arc<OnceLock<Result<Wgpu>>>,
}

impl Adapter {
    /// The adapter with this number, opened without these features.
    #[must_use]
    pub fn new(ordinal: usize, without: wgpu::Features) -> Self {
        Self { ordinal, without, device: Arc::default() }
    }

    /// The backend, or why there is none.
    pub fn open(&self) -> Result<Wgpu> {
        self.device.get_or_init(|| Wgpu::without_features(self.ordinal, self.without)).clone()
    }

    /// The suite on this adapter.
    #[must_use]
    pub fn suite(self, mode: Mode) -> Suite {
        let probe = self.clone();
        let open = move || Ok(Shipped::Wgpu(self.open()?).in_mode(mode));
        Suite::new(&suite_name("wgpu", mode), open)
            .only_if(move || !matches!(probe.open(), Err(Error::NoAdapter { .. })))
    }
}
