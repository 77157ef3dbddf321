use super::{Vecs, collected};
use crate::argument::sink::write_counted;
use crate::argument::source::{Reader, checked};
use crate::argument::{Sink, Source};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::{Body, Func};

/// Keeping some items and dropping the rest.
pub trait SelectOps: Backend {
    /// The items that `keep` accepts, in order.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let odd = dev.select(Counting::new(0u32, 6), func!(|x: u32| x % 2 == 1))?;
    /// assert_eq!(odd.to_vec()?, [1, 3, 5]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "copy_if", alias = "filter")]
    fn select<S: Source>(
        &self,
        input: S,
        keep: Func<(S::Item,), bool, impl Body<(S::Item,), bool>>,
    ) -> Result<Vecs<S>> {
        collected::<S::Item, _>(self.memory(), |output| self.select_into(input, keep, output))
    }

    /// [`select`](Self::select) into a sink. Returns how many items were kept.
    fn select_into<S: Source>(
        &self,
        input: S,
        keep: Func<(S::Item,), bool, impl Body<(S::Item,), bool>>,
        output: impl Sink<S::Item>,
    ) -> Result<usize> {
        let input = checked(input, self.memory())?;
        keep.body().check(self.memory())?;
        // SAFETY: the inputs are checked, and the backend writes every item that fits.
        unsafe {
            write_counted(output, self.memory(), input.length(), |output, capacity| {
                self.run_select(input, keep, output, capacity)
            })
        }
    }
}

impl<B: Backend> SelectOps for B {}
