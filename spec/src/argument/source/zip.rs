use std::sync::Arc;

use super::{Reader, Source};
use crate::error::Result;
use crate::function::Faults;
use crate::function::plan::{Length, SourcePlan};
use crate::item::limits::check_items;
use crate::memory::Memory;
use crate::seal::Seal;

/// A tuple of sources, read side by side.
#[derive(Clone, Copy, Debug)]
#[must_use = "a source does nothing until a primitive reads it"]
pub struct Zip<T>(pub(crate) T);

/// The length of the sources that have these lengths, of which there is at least one.
fn side_by_side(lengths: &[Length]) -> Length {
    lengths.iter().cloned().reduce(Length::beside).expect("a zip has a source")
}

/// Refuses known lengths that differ. The others are compared on the device.
fn check_lengths(lengths: &[Length]) -> Result<()> {
    let mut known = lengths.iter().filter(|length| length.known().is_some());
    known.next().map_or(Ok(()), |first| known.try_for_each(|other| first.check_same(other)))
}

macro_rules! tuple_source {
    ($($S:ident $_other:ident $i:tt),*) => {
        impl<$($S: Source),*> Source for ($($S,)*) {
            const SEAL: Seal = Seal;

            type Item = ($($S::Item,)*);
            type Reader = Zip<($($S::Reader,)*)>;

            #[inline]
            fn reader(self) -> Self::Reader {
                Zip(($(self.$i.reader(),)*))
            }
        }

        impl<$($S: Reader),*> Reader for Zip<($($S,)*)> {
            const SEAL: Seal = Seal;

            type Output = ($($S::Output,)*);

            #[inline]
            fn length(&self) -> usize {
                self.0.0.length()
            }

            #[inline]
            fn length_plan(&self) -> Length {
                side_by_side(&[$(self.0.$i.length_plan()),*])
            }

            #[inline]
            fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
                $(self.0.$i.check(memory)?;)*
                check_lengths(&[$(self.0.$i.length_plan()),*])?;
                check_items::<Self::Output>(0)
            }

            #[inline]
            unsafe fn read(&self, index: usize, faults: &Faults) -> Self::Output {
                // SAFETY: `check` covers each part, and found their lengths the same.
                unsafe { ($(self.0.$i.read(index, faults),)*) }
            }

            fn plan(&self) -> SourcePlan {
                SourcePlan::Zip(vec![$(self.0.$i.plan()),*])
            }
        }
    };
}
for_tuples!(tuple_source);
