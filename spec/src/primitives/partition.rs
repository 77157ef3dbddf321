use super::{Vecs, collected};
use crate::func::Body;
use crate::func::macros::func;
use crate::sink::{Room, Writer, until_it_fits};
use crate::source::{Reader, checked};
use crate::{Backend, Func, Result, Sink, Source};

/// Dividing items between two outputs.
pub trait PartitionOps: Backend {
    /// The items that `keep` accepts, and the rest. Both keep their order.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let (odd, even) = dev.partition(Counting::new(0u32, 5), func!(|x: u32| x % 2 == 1))?;
    /// assert_eq!((odd.to_vec()?, even.to_vec()?), (vec![1, 3], vec![0, 2, 4]));
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "stable_partition_copy", alias = "partition_copy", alias = "DevicePartition")]
    fn partition<S: Source>(
        &self,
        input: S,
        keep: Func<(S::Item,), bool, impl Body<(S::Item,), bool>>,
    ) -> Result<(Vecs<S>, Vecs<S>)> {
        collected::<(S::Item, S::Item), _>(self.memory(), |(kept, rest)| {
            self.partition_into(input, keep, kept, rest)
        })
    }

    /// [`partition`](Self::partition) into sinks. Returns how many items went to `kept`.
    fn partition_into<S: Source>(
        &self,
        input: S,
        keep: Func<(S::Item,), bool, impl Body<(S::Item,), bool>>,
        mut kept: impl Sink<S::Item>,
        mut rest: impl Sink<S::Item>,
    ) -> Result<usize> {
        let memory = self.memory();
        let input = checked(input, memory)?;
        keep.body().check(memory)?;
        let (rooms, len) = ([Room::of(&kept, memory)?, Room::of(&rest, memory)?], input.length());
        let counts = until_it_fits(rooms, len, &mut |capacities| {
            let output = (kept.open(capacities[0])?, rest.open(capacities[1])?);
            if len == 0 {
                return Ok([0, 0]);
            }
            // SAFETY: the inputs are checked, and the sinks have these capacities.
            let count = unsafe { self.run_partition(input, keep, output, capacities)? };
            Ok([count, len - count])
        })?;
        // SAFETY: the last attempt had room for all the items.
        unsafe {
            kept.close(counts[0]);
            rest.close(counts[1]);
        }
        Ok(counts[0])
    }
}

impl<B: Backend> PartitionOps for B {}

/// Selects twice.
///
/// # Safety
///
/// As for [`Backend::run_partition`].
pub unsafe fn partition<R: Reader>(
    backend: &impl Backend,
    input: R,
    keep: Func<(R::Output,), bool, impl Body<(R::Output,), bool>>,
    output: (impl Writer<R::Output>, impl Writer<R::Output>),
    capacities: [usize; 2],
) -> Result<usize> {
    // One function serves both sides, so that they share their code.
    let side = |wanted: bool| func!(|item: R::Output| keep(item) == wanted);
    // SAFETY: the caller's promises cover each selection.
    unsafe {
        let rest = backend.run_select(input, side(false), output.1, capacities[1])?;
        let kept = backend.run_select(input, side(true), output.0, capacities[0])?;
        if kept + rest == input.length() { Ok(kept) } else { Err(crate::Error::Inconsistent) }
    }
}
