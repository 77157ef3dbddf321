use super::CopyOps;
use crate::argument::Source;
use crate::backend::Backend;
use crate::error::Result;
use crate::memory::PackedVec;

/// Making a [`PackedVec`]. To unpack one, use it as a source.
pub trait PackOps: Backend {
    /// Packs `symbols`. One that is not below `alphabet` is an error.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let packed = dev.pack(Counting::new(0u32, 4), 4)?;
    /// assert_eq!(packed.to_bytes()?, [0b00_01_10_11]);
    /// assert_eq!(dev.collect(packed.rev())?.to_vec()?, [3, 2, 1, 0]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn pack(&self, symbols: impl Source<Item = u32>, alphabet: u64) -> Result<PackedVec> {
        let mut packed = self.packed_zeros(0, alphabet)?;
        self.pack_into(symbols, &mut packed)?;
        Ok(packed)
    }

    /// [`pack`](Self::pack) into a vector, which keeps its alphabet and is resized to fit. Returns
    /// how many symbols there are.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let mut packed = dev.packed_zeros(0, 4)?;
    /// assert_eq!(dev.pack_into(Counting::new(1u32, 3), &mut packed)?, 3);
    /// assert_eq!(packed.to_bytes()?, [0b01_10_11_00]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn pack_into(&self, symbols: impl Source<Item = u32>, output: &mut PackedVec) -> Result<usize> {
        self.copy(symbols, output)
    }

    /// A packed vector of `len` zeros.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let mut packed = dev.packed_zeros(3, 8)?;
    /// dev.scatter(Constant::new(5u32, 1), Constant::new(1u32, 1), &mut packed)?;
    /// assert_eq!(packed.to_vec()?, [0, 5, 0]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn packed_zeros(&self, len: usize, alphabet: u64) -> Result<PackedVec> {
        PackedVec::zeros_in(self.memory(), len, alphabet)
    }

    /// The packed vector whose bytes are `bytes`. It is an error if they are not exactly `len`
    /// symbols of `alphabet`.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// assert_eq!(dev.upload_packed(&[0xa0, 0xe8], 3, 21)?.to_vec()?, [20, 3, 20]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "from_bytes")]
    fn upload_packed(&self, bytes: &[u8], len: usize, alphabet: u64) -> Result<PackedVec> {
        PackedVec::upload_to(self.memory(), bytes, len, alphabet)
    }
}

impl<B: Backend> PackOps for B {}
