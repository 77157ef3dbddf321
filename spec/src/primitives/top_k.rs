use super::{Vecs, collected};
use crate::argument::sink::write_all;
use crate::argument::source::{Reader, checked};
use crate::argument::{Order, Sink, Source};
use crate::backend::Backend;
use crate::error::{Error, Result};
use crate::item::Index;
use crate::item::limits::check_positions;
use crate::memory::DeviceVec;

/// The start of a sort, for less than the whole.
pub trait TopKOps: Backend {
    /// The `k` keys that a stable [sort](super::SortOps) in `order` would put first, in that order,
    /// and their positions. A `k` over the length is an error.
    ///
    /// `Descending` gives the greatest, after any NaNs, as it does in a sort. To have the greatest
    /// numbers first and NaNs last, use `ByKey(func!(|x: f32| -x))`.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (scores, positions) = dev.top_k(&dev.upload(&[3, 9, 1, 9, 4])?, 3, Descending)?;
    /// assert_eq!((scores.to_vec()?, positions.to_vec()?), (vec![9, 9, 4], vec![1, 3, 4]));
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "DeviceTopK", alias = "partial_sort_copy", alias = "topk")]
    fn top_k<K: Source>(
        &self,
        keys: K,
        k: usize,
        order: impl Order<K::Item>,
    ) -> Result<(Vecs<K>, DeviceVec<usize>)> {
        collected::<(K::Item, usize), _>(self.memory(), |(key_output, position_output)| {
            self.top_k_into(keys, k, order, key_output, position_output)
        })
    }

    /// [`top_k`](Self::top_k) into sinks. Returns `k`.
    fn top_k_into<K: Source, I>(
        &self,
        keys: K,
        k: usize,
        order: impl Order<K::Item>,
        key_output: impl Sink<K::Item>,
        position_output: impl Sink<I>,
    ) -> Result<usize>
    where
        I: Index, // `Discard::new()` leaves this type open, so pass `Discard::indices()`.
    {
        let keys = checked(keys, self.memory())?;
        order.check(self.memory())?;
        if k > keys.length() {
            return Err(Error::TooFewKeys { k, len: keys.length() });
        }
        check_positions::<I>(keys.length())?;
        // SAFETY: the inputs are checked, and the backend writes `k` keys and positions.
        unsafe {
            write_all((key_output, position_output), self.memory(), k, |output| {
                self.run_top_k(keys, k, order, output)
            })?;
        }
        Ok(k)
    }
}

impl<B: Backend> TopKOps for B {}
