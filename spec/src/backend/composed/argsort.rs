//! The positions of a sort, from a sort of pairs.

use crate::argument::sink::{ColumnWriter, Writer};
use crate::argument::source::Reader;
use crate::argument::target::Slots;
use crate::argument::{Counting, Item, Order, Sink, Target};
use crate::backend::{Backend, Scratch, Segments};
use crate::error::Result;
use crate::function::plan::SinkPlan;
use crate::item::Index;
use crate::memory::{DeviceVec, Slice, SliceMut};

/// Sorts a copy of the keys with their positions.
///
/// # Safety
///
/// As for [`Backend::run_argsort`].
pub unsafe fn argsort<K: Item, I: Index>(
    backend: &impl Backend,
    keys: impl Reader<Output = K>,
    order: impl Order<K>,
    output: impl Writer<I>,
) -> Result<()> {
    // SAFETY: the caller's promises are the same, and there is a position for each key.
    unsafe {
        permutation(backend, keys, output, |keys, positions| {
            keys.sort_pairs(backend, positions, order)
        })
    }
}

/// Sorts a copy of the keys with their positions, within each segment.
///
/// # Safety
///
/// As for [`Backend::run_segmented_argsort`].
pub unsafe fn segmented_argsort<K: Item, I: Index>(
    backend: &impl Backend,
    keys: impl Reader<Output = K>,
    segments: Segments<impl Reader<Output: Index>>,
    order: impl Order<K>,
    output: impl Writer<I>,
) -> Result<()> {
    // SAFETY: the caller's promises are the same, and there is a position for each key.
    unsafe {
        permutation(backend, keys, output, |keys, positions| match segments.longest() {
            ..2 => Ok(()),
            _ => backend.run_segmented_sort(keys.slots(), positions, segments, order),
        })
    }
}

/// Has `sort` move a copy of `keys` and their positions, and writes the positions to `output`.
///
/// # Safety
///
/// `keys` is checked and not empty, and `output` has a place for each.
unsafe fn permutation<K: Item, I: Index>(
    backend: &impl Backend,
    keys: impl Reader<Output = K>,
    output: impl Writer<I>,
    sort: impl FnOnce(&mut Scratch<K>, Slots<Slice<'_, I>, ColumnWriter<I>>) -> Result<()>,
) -> Result<()> {
    let (memory, len) = (backend.memory(), keys.length());
    // Positions are sorted where they end up, if that is a plain vector.
    let mut scratch = DeviceVec::<I>::new_in(memory);
    let address = match output.plan() {
        SinkPlan::Column(column) => column.address,
        _ => (&mut scratch).open(len).map(drop).map(|()| scratch.address())?,
    };
    // SAFETY: the keys are checked, and each position is written before it is read.
    unsafe {
        let positions = SliceMut::<I>::from_raw_parts(memory, address, len).slots();
        backend.run_copy(Counting::new(I::from_u64(0), len), positions.writer)?;
        sort(&mut Scratch::of(backend, keys)?, positions)?;
        match output.plan() {
            SinkPlan::Column(_) => Ok(()),
            _ => backend.run_copy(positions.reader, output),
        }
    }
}
