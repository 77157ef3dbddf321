use super::{Vecs, collected};
use crate::argument::source::{Reader, checked};
use crate::argument::target::{Overwrite, Slots};
use crate::argument::{Constant, Item, Sink, Source};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::{Body, Func};
use crate::item::Index;

/// Primitives that make item `i` of their result from item `i` of their input.
pub trait CopyOps: Backend {
    /// Writes the items of `input` to `output`, and returns how many there are.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let mut numbers = dev.zeros::<u32>(4)?;
    /// dev.copy(Counting::new(7u32, 2), numbers.slice_mut(1..))?;
    /// assert_eq!(numbers.to_vec()?, [0, 7, 8, 0]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn copy<S: Source>(&self, input: S, output: impl Sink<S::Item>) -> Result<usize> {
        let input = checked(input, self.memory())?;
        // SAFETY: the input was checked just above.
        unsafe { output.receive(self, input)? };
        Ok(input.length())
    }

    /// The items of `input`, in new vectors.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (up, down) = dev.collect((Counting::new(0u8, 3), Counting::new(0u8, 3).rev()))?;
    /// assert_eq!((up.to_vec()?, down.to_vec()?), (vec![0, 1, 2], vec![2, 1, 0]));
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn collect<S: Source>(&self, input: S) -> Result<Vecs<S>> {
        collected::<S::Item, _>(self.memory(), |output| self.copy(input, output))
    }

    /// The item of `input` at each of `indices`. An index out of range is an error. To gather
    /// inside another primitive, use [`Source::gather`].
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let picked = dev.gather(&dev.upload(b"abcd")?, &dev.upload(&[3u32, 0, 0])?)?;
    /// assert_eq!(picked.to_vec()?, b"daa");
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "take")]
    fn gather<S: Source>(&self, input: S, indices: impl Source<Item: Index>) -> Result<Vecs<S>> {
        self.collect(input.gather(indices))
    }

    /// [`gather`](Self::gather) into a sink. Returns how many items there are.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let mut picked = dev.upload(b"....")?;
    /// dev.gather_into(&dev.upload(b"abcd")?, &dev.upload(&[3u32, 0])?, picked.slice_mut(1..))?;
    /// assert_eq!(picked.to_vec()?, b".da.");
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn gather_into<S: Source>(
        &self,
        input: S,
        indices: impl Source<Item: Index>,
        output: impl Sink<S::Item>,
    ) -> Result<usize> {
        self.copy(input.gather(indices), output)
    }

    /// The function of each item of `input`. For two inputs, pass a tuple of sources.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let twelves = dev.transform(Constant::new(7i32, 3), func!(|x: i32| 5 + x))?;
    /// assert_eq!(twelves.to_vec()?, [12, 12, 12]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn transform<S: Source, R: Item>(
        &self,
        input: S,
        function: Func<(S::Item,), R, impl Body<(S::Item,), R>>,
    ) -> Result<R::Vecs> {
        self.collect(input.map(function))
    }

    /// [`transform`](Self::transform) into a sink. Returns how many items there are.
    fn transform_into<S: Source, R: Item>(
        &self,
        input: S,
        function: Func<(S::Item,), R, impl Body<(S::Item,), R>>,
        output: impl Sink<R>,
    ) -> Result<usize> {
        self.copy(input.map(function), output)
    }

    /// Replaces each item of `target` with the function of it.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let mut numbers = dev.upload(&[1u32, 2])?;
    /// dev.transform_in_place(&mut numbers, func!(|x: u32| x * 10))?;
    /// assert_eq!(numbers.to_vec()?, [10, 20]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn transform_in_place<T: crate::argument::Target>(
        &self,
        target: T,
        function: Func<(T::Item,), T::Item, impl Body<(T::Item,), T::Item>>,
    ) -> Result<()> {
        let slots = target.slots();
        match checked(slots.reader.map(function), self.memory())? {
            input if input.is_empty() => Ok(()),
            // SAFETY: the check covers both, and item `i` reads only place `i`.
            input => unsafe { self.run_copy(input, slots.writer) },
        }
    }

    /// Sets every item of `target` to `value`.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let mut numbers = dev.zeros::<i8>(3)?;
    /// dev.fill(numbers.slice_mut(..2), -1)?;
    /// assert_eq!(numbers.to_vec()?, [-1, -1, 0]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn fill<T: Item>(&self, target: impl Overwrite<T>, value: T) -> Result<()> {
        let Slots { reader, writer } = target.places(self.memory())?;
        if reader.is_empty() {
            return Ok(());
        }
        // SAFETY: the target is checked, and a constant of its items has nothing more to check.
        unsafe { self.run_copy(Constant::new(value, reader.length()), writer) }
    }
}

impl<B: Backend> CopyOps for B {}
