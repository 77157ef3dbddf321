use crate::argument::Strings;
use crate::backend::Backend;
use crate::error::Result;
use crate::item::Element;
use crate::item::limits::check_counts;
use crate::memory::{DeviceVec, extend_host};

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

    /// A column with the strings of `host`, which may be text or bytes.
    ///
    /// Its offsets are `u32`s, so 4 GiB or more is [`TooLong`](crate::Error::TooLong). For that
    /// much, upload `u64` offsets and the bytes, and pass them to [`Strings::new`].
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let words = dev.upload_strings("to be or".split(' '))?;
    /// assert_eq!(words.offsets().to_vec()?, [0, 2, 4, 6]);
    /// assert_eq!(words.bytes().to_vec()?, b"tobeor");
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn upload_strings(&self, host: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<Strings> {
        let (mut offsets, mut bytes) = (vec![0], Vec::new());
        for string in host {
            let string = string.as_ref();
            check_counts::<u32>(bytes.len() + string.len())?;
            extend_host(&mut bytes, string)?;
            extend_host(&mut offsets, &[bytes.len() as u32])?;
        }
        Ok(Strings::new(self.upload(&offsets)?, self.upload(&bytes)?))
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
