use crate::argument::Source;
use crate::argument::source::{NonNegative, Reader, Zip, checked};
use crate::argument::target::Overwrite;
use crate::backend::{Backend, composed};
use crate::error::Result;
use crate::function::macros::func;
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

    /// As [`scatter`](Self::scatter), but item `i` is skipped unless `keep[i]` is true. The index
    /// of a skipped item may be anything. The item and its index may still be computed.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (mut letters, places) = (dev.upload(b"....")?, dev.upload(&[3, -1, 1])?);
    /// let has_place = places.map(func!(|place: i32| place >= 0));
    /// dev.scatter_if(&dev.upload(b"abc")?, &places, has_place, &mut letters)?;
    /// assert_eq!(letters.to_vec()?, b".c.a");
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn scatter_if<S: Source>(
        &self,
        input: S,
        indices: impl Source<Item: Index>,
        keep: impl Source<Item = bool>,
        target: impl Overwrite<S::Item>,
    ) -> Result<()> {
        let (input, indices) = (checked(input, self.memory())?, checked(indices, self.memory())?);
        let keep = checked(keep, self.memory())?;
        check_same_len(input.length(), indices.length())?;
        check_same_len(input.length(), keep.length())?;
        // SAFETY: all three were checked above.
        unsafe { scatter_if_checked(self, input, kept_indices(indices, keep), keep, target) }
    }
}

impl<B: Backend> ScatterOps for B {}

/// The indices as a backend takes them. A negative one is a fault only if its item is kept.
pub(crate) fn kept_indices<I: Index>(
    indices: impl Reader<Output = I>,
    keep: impl Reader<Output = bool>,
) -> impl Reader<Output = I::Position> {
    let or_zero = func!(|(index, is_kept): (I, bool)| if is_kept { index } else { 0 as I });
    NonNegative(indices.zip(keep).map(or_zero))
}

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

/// # Safety
///
/// As for [`scatter_checked`], and the same goes for the flags.
pub(crate) unsafe fn scatter_if_checked<R: Reader, T: Overwrite<R::Output>>(
    backend: &impl Backend,
    input: R,
    indices: impl Reader<Output: Index>,
    keep: impl Reader<Output = bool>,
    target: T,
) -> Result<()> {
    // SAFETY: the target is checked before it is used, and the caller vouches for the rest.
    unsafe {
        if const { T::CAN_TEAR } && !input.is_empty() {
            let kept = composed::kept_entries(backend, input, indices, keep)?;
            let Zip((items, indices)) = kept.reader();
            return scatter_checked(backend, items, indices, target);
        }
        let target = target.places(backend.memory())?;
        if input.is_empty() {
            return Ok(());
        }
        backend.run_scatter_if(input, indices, keep, target.writer, target.reader.length())
    }
}
