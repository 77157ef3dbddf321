use std::sync::Arc;

use super::{Keys, OrderOf, collected};
use crate::argument::sink::write_all;
use crate::argument::source::{Reader, checked};
use crate::argument::{Order, Sink};
use crate::backend::Backend;
use crate::error::Result;
use crate::item::Index;
use crate::item::limits::check_positions;
use crate::memory::{DeviceVec, Memory};

/// The order that a sort would put keys in, with the keys left as they are.
pub trait ArgsortOps: Backend {
    /// The position in `keys` of each key of their stable [`sort`](super::SortOps::sort), whose
    /// laws hold here too. Gathering at these positions sorts any other column alike.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let ranking = dev.argsort(&dev.upload(&[0.5f32, 2.0, 0.5, 1.0])?, Descending)?;
    /// assert_eq!(ranking.to_vec()?, [1, 3, 0, 2]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    ///
    /// # Strings
    ///
    /// A column of [`Strings`](crate::Strings) can be the keys, or any of the columns in a tuple of
    /// keys. Its order is `Ascending`, `Descending` or a [`Direction`](crate::Direction).
    ///
    /// - Strings compare byte by byte, as unsigned numbers, and a string goes before a longer one
    ///   that it begins. That is the order of `[u8]` and of `str`. A byte may be zero.
    /// - `n + 1` offsets make `n` strings, and no offsets make none. The first offset need not be
    ///   zero, and the last need not be the length of the bytes.
    /// - An offset that is less than the one before it, or past the end of the bytes, is a
    ///   [`BadStringOffset`](crate::Error::BadStringOffset). Every offset is checked, even where
    ///   an earlier column leaves no tie, so the call waits for the device. The error names the
    ///   first bad offset of the first column that has one.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Error, Reference};
    /// # let dev = Reference::new();
    /// let names = dev.upload_strings(["bo", "al", "bo", "b", "bo"])?;
    /// assert_eq!(dev.argsort(&names, Ascending)?.to_vec()?, [1, 3, 0, 2, 4]);
    ///
    /// // ORDER BY name, score DESC NULLS LAST, where a null score is stored as zero.
    /// let is_valid = dev.upload(&[false, true, true, true, true])?;
    /// let scores = dev.upload(&[0, 9, -4, 1, 7])?;
    /// let rows = dev.argsort((&names, (&is_valid, &scores)), (Ascending, Direction::Descending))?;
    /// assert_eq!(rows.to_vec()?, [1, 3, 4, 2, 0]);
    ///
    /// let falling = Strings::new(dev.upload(&[0u32, 3, 2])?, dev.upload(b"abc")?);
    /// let error = dev.argsort(&falling, Ascending).unwrap_err();
    /// assert_eq!(error, Error::BadStringOffset { index: 2, offset: 2, least: 3, len: 3 });
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias = "sort_indices", alias = "sorted_order")]
    fn argsort<K: Keys>(&self, keys: K, order: impl OrderOf<K>) -> Result<DeviceVec<usize>> {
        collected::<usize, _>(self.memory(), |output| self.argsort_into(keys, order, output))
    }

    /// [`argsort`](Self::argsort) into a sink. Returns how many keys there are. It is faster with a
    /// narrower type of position.
    fn argsort_into<K: Keys, I: Index>(
        &self,
        keys: K,
        order: impl OrderOf<K>,
        output: impl Sink<I>,
    ) -> Result<usize> {
        let reader = checked(keys.key_reader(), self.memory())?;
        // SAFETY: the order compares only these keys.
        let order = unsafe { checked_order::<K, I>(self.memory(), keys, reader.length(), order)? };
        // SAFETY: the arguments are checked, and there is a position for each key.
        let sorted = unsafe {
            write_all(output, self.memory(), reader.length(), |output| {
                self.run_argsort(reader, order, output)
            })
        };
        // Reading a key with bad offsets is a fault, so they need a pass of their own only to name
        // the error, or where no key has to be read.
        if sorted.is_err() || reader.length() < 2 {
            keys.check_offsets(self)?;
        }
        sorted?;
        Ok(reader.length())
    }
}

impl<B: Backend> ArgsortOps for B {}

/// The order that a backend gets, for an argsort of up to `len` keys whose positions are `I`s.
///
/// # Safety
///
/// As for [`OrderOf::key_order`].
pub(crate) unsafe fn checked_order<K: Keys, I: Index>(
    memory: &Arc<dyn Memory>,
    keys: K,
    len: usize,
    order: impl OrderOf<K>,
) -> Result<impl Order<K::Key>> {
    // SAFETY: the caller's promise is the same.
    let order = unsafe { order.key_order(keys) };
    order.check(memory)?;
    check_positions::<I>(len)?;
    Ok(order)
}
