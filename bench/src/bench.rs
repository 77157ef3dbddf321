//! The state that the GPU rows share: upsweep's device, and the library of peers.

use std::path::{Path, PathBuf};
use std::time::Duration;

use upsweep::Device;
use upsweep::gpu::Gpu;
use upsweep::gpu::cuda::{CudaDriver, CudaOptions};
use upsweep::prelude::*;

use crate::column::Column;
use crate::error::Result;
use crate::peers::Peers;
use crate::timing::{median_of_runs, time};

pub(crate) struct Bench {
    pub(crate) dev: Device,
    pub(crate) peers: Peers,
    pub(crate) library: PathBuf,
    /// How long to go on repeating one side of a row.
    pub(crate) budget: Duration,
}

impl Bench {
    /// For rows that time warm calls. Nothing is compiled in the background, so no draft is timed
    /// and no compile takes a core.
    pub(crate) fn open(library: &Path, budget: Duration) -> Result<Self> {
        let options = CudaOptions { background_compile: false, ..CudaOptions::default() };
        Self::with_options(library, budget, &options)
    }

    pub(crate) fn with_options(
        library: &Path,
        budget: Duration,
        options: &CudaOptions,
    ) -> Result<Self> {
        let peers = Peers::load(library)?;
        let dev = Gpu::new(CudaDriver::with_options(0, options)?).into();
        peers.start()?;
        Ok(Self { dev, peers, library: library.into(), budget })
    }

    /// Measures the device's copy rate, in bytes read and written per millisecond. The copy is far
    /// larger than the cache.
    pub(crate) fn copy_rate(&self) -> Result<f64> {
        const BYTES: usize = 1 << 30;
        let column = || Column::new(&self.dev, u8::TYPE, BYTES, 0);
        let (to, from) = (column()?, column()?);
        // SAFETY: both columns are that long, and idle.
        let copy = || time(|| unsafe { self.peers.copy(to.address(), from.address(), BYTES) });
        Ok(2.0 * BYTES as f64 / median_of_runs(Duration::from_millis(200), None, copy)?)
    }

    /// Runs `work`, and also returns the most memory that upsweep took for it.
    pub(crate) fn with_peak<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, usize)> {
        let gpu = self.dev.gpu().ok_or("the device is no GPU")?;
        gpu.reset_peak();
        let before = gpu.memory_use().in_use;
        Ok((work()?, gpu.memory_use().peak - before))
    }
}
