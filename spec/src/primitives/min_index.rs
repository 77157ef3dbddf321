use crate::argument::source::checked;
use crate::argument::{Ascending, ByLess, Order, Source, greater};
use crate::backend::Backend;
use crate::error::Result;

/// Finding where an extreme key is. Of keys that tie, the first wins, and no keys give `None`.
///
/// The least and the greatest keys equal what [`Min`](crate::Min) and [`Max`](crate::Max) give, so
/// a NaN loses to any number. Arrays, tuples and structs compare field by field. With a comparator
/// that is no strict weak order, the answer is still the position of some key.
pub trait MinIndexOps: Backend {
    /// The position of the least key.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// assert_eq!(dev.min_index(&dev.upload(&[4, -1, 9, -1])?)?, Some(1));
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "min_element", alias = "ArgMin", alias = "argmin")]
    fn min_index(&self, keys: impl Source) -> Result<Option<usize>> {
        self.min_index_by(keys, Ascending)
    }

    /// The position of the greatest key.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// assert_eq!(dev.max_index(&dev.upload(&[4, 9, 9, -1])?)?, Some(1));
    /// assert_eq!(dev.max_index(&dev.upload(&[2.0, f32::NAN, 7.0, -4.0])?)?, Some(2));
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "max_element", alias = "ArgMax", alias = "argmax")]
    fn max_index(&self, keys: impl Source) -> Result<Option<usize>> {
        self.min_index_by(keys, ByLess(greater()))
    }

    /// The position of the key that a stable sort in `order` would put first.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let nearest_to_five = ByKey(func!(|x: i32| x.abs_diff(5)));
    /// assert_eq!(dev.min_index_by(&dev.upload(&[1, 9, 6])?, nearest_to_five)?, Some(2));
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn min_index_by<S: Source>(
        &self,
        keys: S,
        order: impl Order<S::Item>,
    ) -> Result<Option<usize>> {
        let keys = checked(keys, self.memory())?;
        order.check(self.memory())?;
        if keys.is_empty() {
            return Ok(None);
        }
        // SAFETY: both were checked above.
        unsafe { self.run_min_index(keys, order) }.map(Some)
    }
}

impl<B: Backend> MinIndexOps for B {}
