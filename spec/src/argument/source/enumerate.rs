use super::{Counting, Reader, Source};
use crate::function::plan::Length;

/// What [`Source::enumerate`] makes.
#[derive(Clone, Copy, Debug)]
#[must_use = "a source does nothing until a primitive reads it"]
pub struct Enumerate<S>(pub(super) S);

impl<S: Reader> Enumerate<S> {
    #[inline(always)]
    fn composed(&self) -> impl Reader<Output = (usize, S::Output)> {
        Counting::new(0usize, self.0.length()).zip(self.0)
    }
}

impl<S: Reader> Reader for Enumerate<S> {
    type Output = (usize, S::Output);

    read_as_composed!();

    #[inline]
    fn length(&self) -> usize {
        self.0.length()
    }

    #[inline]
    fn length_plan(&self) -> Length {
        self.0.length_plan()
    }
}
