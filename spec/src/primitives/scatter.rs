use crate::argument::Source;
use crate::argument::source::{NonNegative, Reader, checked};
use crate::argument::target::Overwrite;
use crate::backend::{Backend, composed};
use crate::error::Result;
use crate::item::Index;
use crate::item::limits::check_same_len;

/// Writing items to the places that indices name.
pub trait ScatterOps: Backend {
    /// Writes item `i` of `input` to place `indices[i]` of `target`, and leaves its other places
    /// alone. An index out of range is an error.
    ///
    /// Where a place is named twice, one of the items lands there, whole. In a packed vector that
    /// can cost a sort.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let mut letters = dev.upload(b"....")?;
    /// dev.scatter(&dev.upload(b"ab")?, &dev.upload(&[3u32, 1])?, &mut letters)?;
    /// assert_eq!(letters.to_vec()?, b".b.a");
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn scatter<S: Source>(
        &self,
        input: S,
        indices: impl Source<Item: Index>,
        target: impl Overwrite<S::Item>,
    ) -> Result<()> {
        let (input, indices) = (checked(input, self.memory())?, checked(indices, self.memory())?);
        check_same_len(input.length(), indices.length())?;
        // SAFETY: both were checked above.
        unsafe { scatter_checked(self, input, NonNegative(indices), target) }
    }
}

impl<B: Backend> ScatterOps for B {}

/// # Safety
///
/// The input and the indices are checked, and have one length, which the host knows. The indices
/// are unsigned.
pub(crate) unsafe fn scatter_checked<R: Reader, T: Overwrite<R::Output>>(
    backend: &impl Backend,
    input: R,
    indices: impl Reader<Output: Index>,
    target: T,
) -> Result<()> {
    let target = target.places(backend.memory())?;
    if input.is_empty() {
        return Ok(());
    }
    // SAFETY: the target is checked, and the caller vouches for the rest.
    unsafe {
        backend.run_scatter(input, indices, target.writer, target.reader.length())?;
        if const { T::CAN_TEAR } {
            composed::rewrite_collisions(backend, input, indices, target)?;
        }
    }
    Ok(())
}
