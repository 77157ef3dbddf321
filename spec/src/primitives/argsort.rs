use super::collected;
use crate::argument::sink::write_all;
use crate::argument::source::{Reader, checked};
use crate::argument::{Order, Sink, Source};
use crate::backend::Backend;
use crate::error::Result;
use crate::item::Index;
use crate::item::limits::check_positions;
use crate::memory::DeviceVec;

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
    #[doc(alias = "sort_indices")]
    fn argsort<S: Source>(&self, keys: S, order: impl Order<S::Item>) -> Result<DeviceVec<usize>> {
        collected::<usize, _>(self.memory(), |output| self.argsort_into(keys, order, output))
    }

    /// [`argsort`](Self::argsort) into a sink. Returns how many keys there are. It is faster with a
    /// narrower type of position.
    fn argsort_into<S: Source, I: Index>(
        &self,
        keys: S,
        order: impl Order<S::Item>,
        output: impl Sink<I>,
    ) -> Result<usize> {
        let keys = checked(keys, self.memory())?;
        order.check(self.memory())?;
        check_positions::<I>(keys.length())?;
        // SAFETY: the arguments are checked, and there is a position for each key.
        unsafe {
            write_all(output, self.memory(), keys.length(), |output| {
                self.run_argsort(keys, order, output)
            })?;
        }
        Ok(keys.length())
    }
}

impl<B: Backend> ArgsortOps for B {}
