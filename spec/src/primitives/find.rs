use crate::argument::source::{Descents, checked};
use crate::argument::{Order, Source};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::macros::func;
use crate::function::{Body, Func};

/// Questions about an input that stop reading it once they have their answer.
///
/// The work is in proportion to the position of the item that settles the answer. Some later items
/// may be read too, so a fault among those may or may not be an error. One among the earlier items
/// always is.
pub trait FindOps: Backend {
    /// The position of the first item that `test` accepts.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let numbers = Counting::new(1u64, 1 << 40);
    /// assert_eq!(dev.find(numbers, func!(|x: u64| x * x > 50))?, Some(7));
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "find_if", alias = "FindIf", alias = "position", alias = "mismatch")]
    fn find<S: Source>(
        &self,
        input: S,
        test: Func<(S::Item,), bool, impl Body<(S::Item,), bool>>,
    ) -> Result<Option<usize>> {
        checked(input, self.memory())?;
        first_set(self, input.map(test))
    }

    /// Whether `test` accepts some item. With no items, it does not.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// assert!(dev.any(&dev.upload(&[0.5, f32::NAN])?, func!(|x: f32| x.is_nan()))?);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "any_of", alias = "none_of")]
    fn any<S: Source>(
        &self,
        input: S,
        test: Func<(S::Item,), bool, impl Body<(S::Item,), bool>>,
    ) -> Result<bool> {
        Ok(self.find(input, test)?.is_some())
    }

    /// Whether `test` accepts every item. With no items, it does.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (found, expected) = (dev.upload(&[4u32, 5, 6])?, Counting::new(4u32, 3));
    /// assert!(dev.all((&found, expected), func!(|(a, b): (u32, u32)| a == b))?);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "all_of", alias = "equal")]
    fn all<S: Source>(
        &self,
        input: S,
        test: Func<(S::Item,), bool, impl Body<(S::Item,), bool>>,
    ) -> Result<bool> {
        Ok(self.find(input, func!(|item: S::Item| !test(item)))?.is_none())
    }

    /// Whether a [sort](super::SortOps) in `order` would leave the keys as they are. With a
    /// comparator that is no strict weak order, the answer may be either.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let keys = dev.upload(&[9, 4, 4, 1])?;
    /// assert!(dev.is_sorted(&keys, Descending)? && !dev.is_sorted(&keys, Ascending)?);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn is_sorted<K: Source>(&self, keys: K, order: impl Order<K::Item>) -> Result<bool> {
        Ok(first_set(self, Descents { keys: keys.reader(), order })?.is_none())
    }
}

impl<B: Backend> FindOps for B {}

fn first_set(backend: &impl Backend, flags: impl Source<Item = bool>) -> Result<Option<usize>> {
    let flags = checked(flags, backend.memory())?;
    if flags.is_empty() {
        return Ok(None);
    }
    // SAFETY: the flags are checked.
    unsafe { backend.run_find(flags) }
}
