//! What generic code can do with the vectors that a primitive returns.

use super::target::TakeMut;
use super::{Columns, Item, Source, Target};
use crate::error::Result;

/// The vectors in which a primitive returns items of type `T`: a vector, or a tuple of them. With
/// this, code that is generic over `T` can use them.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference, Result};
/// # let dev = Reference::new();
/// fn distinct<S: Source>(dev: &impl Backend, items: S) -> Result<Vec<S::Item>> {
///     let mut copy = dev.collect(items)?;
///     dev.sort(copy.as_target(), Ascending)?;
///     dev.unique(copy.as_source())?.to_vec()
/// }
/// let (teams, flags) = (dev.upload(&[2u8, 1, 2])?, dev.upload(&[true, false, true])?);
/// assert_eq!(distinct(&dev, &teams)?, [1, 2]);
/// assert_eq!(distinct(&dev, (&teams, &flags))?, [(1, false), (2, true)]);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
pub trait VecsOps<T: Item>: Columns<T> {
    /// The items, as the input of a primitive.
    fn as_source(&self) -> impl Source<Item = T> {
        self.slots(self.rows()).reader
    }

    /// The items, for a primitive to change in place.
    fn as_target(&mut self) -> impl Target<Item = T> {
        TakeMut(self.slots(self.rows()))
    }

    /// Copies the items to the host. It is an error if the vectors differ in length.
    fn to_vec(&self) -> Result<Vec<T>> {
        self.download(self.rows())
    }
}

impl<T: Item, C: Columns<T>> VecsOps<T> for C {}
