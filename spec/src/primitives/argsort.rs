use super::collected;
use super::sort::sort_slots;
use crate::limits::check_positions;
use crate::plan::SinkPlan;
use crate::scratch::Scratch;
use crate::sink::{ColumnWriter, Writer, write_all};
use crate::source::{Reader, checked};
use crate::target::Slots;
use crate::{
    Backend, Counting, DeviceVec, Index, Item, Order, Result, Sink, Slice, SliceMut, Source, Target,
};

/// The order that a sort would put keys in, with the keys left as they are.
pub trait ArgsortOps: Backend {
    /// The position in `keys` of each key of their stable [`sort`](super::SortOps::sort), whose
    /// laws hold here too. Gathering at these positions sorts any other column alike.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let ranking = dev.argsort(&dev.upload(&[0.5f32, 2.0, 0.5, 1.0])?, Descending)?;
    /// assert_eq!(ranking.to_vec()?, [1, 3, 0, 2]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "sort_indices")]
    fn argsort<S: Source>(&self, keys: S, order: impl Order<S::Item>) -> Result<DeviceVec<usize>> {
        collected::<usize, _>(self.memory(), |output| self.argsort_into(keys, order, output))
    }

    /// [`argsort`](Self::argsort) into a sink. Returns how many keys there are. It is faster with a
    /// narrower type of position.
    fn argsort_into<S: Source, I: Index>(
        &self,
        keys: S,
        order: impl Order<S::Item>,
        output: impl Sink<I>,
    ) -> Result<usize> {
        let keys = checked(keys, self.memory())?;
        order.check(self.memory())?;
        // SAFETY: the keys are checked.
        unsafe {
            permutation(self, keys, output, |keys, positions| {
                sort_slots(self, keys.slots(), positions, order)
            })
        }
    }
}

impl<B: Backend> ArgsortOps for B {}

/// Has `sort` move a copy of `keys` and their positions, and writes the positions to `output`.
///
/// # Safety
///
/// `keys` has passed its check for the backend's memory.
pub(super) unsafe fn permutation<K: Item, I: Index>(
    backend: &impl Backend,
    keys: impl Reader<Output = K>,
    output: impl Sink<I>,
    sort: impl FnOnce(&mut Scratch<K>, Slots<Slice<'_, I>, ColumnWriter<I>>) -> Result<()>,
) -> Result<usize> {
    let (memory, len) = (backend.memory(), keys.length());
    check_positions::<I>(len)?;
    // SAFETY: the keys are checked, and each position is written before it is read.
    unsafe {
        write_all(output, memory, len, |output| {
            // Positions are sorted where they end up, if that is a plain vector.
            let mut spare = DeviceVec::<I>::new_in(memory);
            let address = match output.plan() {
                SinkPlan::Column(column) => column.address,
                _ => (&mut spare).open(len).map(drop).map(|()| spare.address())?,
            };
            let positions = SliceMut::<I>::from_raw_parts(memory, address, len).slots();
            backend.run_copy(Counting::new(I::zeroed(), len), positions.writer)?;
            sort(&mut Scratch::of(backend, keys)?, positions)?;
            match output.plan() {
                SinkPlan::Column(_) => Ok(()),
                _ => backend.run_copy(positions.reader, output),
            }
        })?;
    }
    Ok(len)
}
