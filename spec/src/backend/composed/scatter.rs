//! Whole items in a target whose colliding writes can tear.

use crate::argument::sink::Writer;
use crate::argument::source::{Reader, Zip};
use crate::argument::target::Slots;
use crate::argument::{Ascending, BitOr, Equal, Item, Source, same_of};
use crate::backend::{Backend, Scratch};
use crate::error::Result;
use crate::function::macros::func;
use crate::item::Index;

/// Follows a scatter. If some item is not in its place, then a place was named twice and may be
/// torn, so the first item for each place is scattered again.
///
/// # Safety
///
/// The arguments are those of a [`Backend::run_scatter`] that has succeeded.
pub(crate) unsafe fn rewrite_collisions<T: Item, I: Index>(
    backend: &impl Backend,
    input: impl Reader<Output = T>,
    indices: impl Reader<Output = I>,
    target: Slots<impl Reader<Output = T>, impl Writer<T>>,
) -> Result<()> {
    let same = same_of::<T>(Equal);
    let is_lost = func!(|pair: (T, T)| !same(pair.0, pair.1));
    let same_place = func!(|a: (I, T), b: (I, T)| a.0 == b.0);
    // SAFETY: the arguments are checked and not empty, and all scratch is the backend's.
    unsafe {
        let lost = (input, target.reader.gather(indices)).map(is_lost);
        if !backend.run_reduce(lost, false, BitOr)? {
            return Ok(());
        }
        let (mut places, mut items) =
            (Scratch::of(backend, indices)?, Scratch::of(backend, input)?);
        places.sort_pairs(backend, items.slots(), Ascending)?;
        let firsts = Scratch::<(I, T)>::counted(backend, items.len(), |output, capacity| {
            backend.run_unique(places.reader().zip(items.reader()), same_place, output, capacity)
        })?;
        let Zip((places, items)) = firsts.reader();
        backend.run_scatter(items, places, target.writer, target.reader.length())
    }
}
