use super::{Vecs, collected};
use crate::argument::sink::{Room, until_it_fits};
use crate::argument::source::{Reader, checked};
use crate::argument::{Sink, Source};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::{Body, Func};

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
