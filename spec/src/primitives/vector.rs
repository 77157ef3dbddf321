use crate::backend::Backend;
use crate::error::Result;
use crate::item::Element;
use crate::memory::DeviceVec;

/// Making vectors on a device, and waiting for it.
pub trait VectorOps: Backend {
    /// A vector with the elements of `host`.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// assert_eq!(dev.upload(&[1u8, 2])?.to_vec()?, [1, 2]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn upload<T: Element>(&self, host: &[T]) -> Result<DeviceVec<T>> {
        DeviceVec::upload_to(self.memory(), host)
    }

    /// A vector of `len` zeros.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// assert_eq!(dev.zeros::<f32>(2)?.to_vec()?, [0.0, 0.0]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn zeros<T: Element>(&self, len: usize) -> Result<DeviceVec<T>> {
        DeviceVec::zeros_in(self.memory(), len)
    }

    /// Waits for all work on the device. Only timing needs this: reading a result waits by itself.
    fn synchronize(&self) -> Result<()> {
        self.memory().wait()
    }
}

impl<B: Backend> VectorOps for B {}
