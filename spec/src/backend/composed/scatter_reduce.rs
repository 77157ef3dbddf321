//! Combining items into places, from a sort and a reduction by key.

use crate::argument::sink::Writer;
use crate::argument::source::{Reader, Zip};
use crate::argument::target::Slots;
use crate::argument::{Ascending, Equal, Item, Operator, Source, combine_of};
use crate::backend::{Backend, Scratch};
use crate::error::Result;
use crate::function::macros::func;
use crate::item::Index;

/// Sorts the items by index and reduces each run, so that each place is written once.
///
/// # Safety
///
/// As for [`Backend::run_scatter_reduce`].
pub unsafe fn scatter_reduce<T: Item, I: Index>(
    backend: &impl Backend,
    input: impl Reader<Output = T>,
    indices: impl Reader<Output = I>,
    operator: impl Operator<T>,
    target: Slots<impl Reader<Output = T>, impl Writer<T>>,
) -> Result<()> {
    // SAFETY: the caller has checked the arguments, and all scratch is the backend's. There is at
    // least one item, and so at least one place and one total.
    unsafe {
        let (mut indices, mut items) =
            (Scratch::of(backend, indices)?, Scratch::of(backend, input)?);
        indices.sort_pairs(backend, items.slots(), Ascending)?;
        let runs = Scratch::<(I, T)>::counted(backend, items.len(), |output, capacity| {
            let (indices, items) = (indices.reader(), items.reader());
            backend.run_reduce_by_key(indices, items, Equal, operator, output, capacity)
        })?;
        drop((indices, items));

        let Zip((places, totals)) = runs.reader();
        let combine = combine_of(operator);
        let held_and_sent = (target.reader.gather(places), totals);
        let result = func!(|pair: (T, T)| combine(pair.0, pair.1));
        let results = Scratch::of(backend, held_and_sent.map(result))?;
        backend.run_scatter(results.reader(), places, target.writer, target.reader.length())
    }
}
