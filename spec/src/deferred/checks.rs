//! The checks of offsets and edges, made on the device.
//!
//! Outside a scope, the host waits for such a check, and its failure stops the call. Here the call
//! goes on. So kernels that trust offsets get stand-ins, which are harmless if the check has
//! failed.

use super::Scope;
use super::composed::Queued;
use super::log::{Explain, Log};
use crate::argument::source::{Reader, checked};
use crate::argument::{Counting, Source};
use crate::backend::{Backend, Input, SegmentLengths, Segments};
use crate::error::Result;
use crate::function::macros::func;
use crate::function::plan::{FuncPlan, Length};
use crate::function::{Body, Func};
use crate::item::Index;
use crate::memory::{DeviceVec, Slice};
use crate::primitives::CopyOps;
use crate::primitives::offsets::{
    StringCheck, are_checked_on_host, bad_offset, bad_offsets, bad_string_offset,
    bad_string_offsets, checked_offsets, checked_segments,
};
use crate::primitives::segmented::Division;

/// The position of the first item that failed a check, or `usize::MAX`, as one element.
pub(super) type Verdict = DeviceVec<usize>;

impl Queued<'_> {
    /// Makes it a fault if any of `failures` is not `usize::MAX`. `describe` finds three numbers
    /// for the least, and `explain` makes the error of those.
    ///
    /// # Safety
    ///
    /// `failures` and `describe` are checked, and there is at least one item.
    pub(super) unsafe fn check(
        self,
        log: &Log,
        failures: impl Reader<Output = usize>,
        describe: Func<(usize,), (u64, u64, u64), impl Body<(usize,), (u64, u64, u64)>>,
        explain: Explain,
    ) -> Result<Verdict> {
        let (verdict, describe): (_, FuncPlan) = (self.room::<usize>(1)?, describe.body().plan());
        log.begin_check(explain, self.deferral);
        // SAFETY: the caller's promises are the same, and the check writes the verdict.
        unsafe { self.deferral.queue_check(&Input::of(failures), &describe, verdict.address())? };
        Ok(verdict)
    }
}

/// A copy of some offsets, which divides their items even if they do not.
pub(super) struct SafeOffsets {
    offsets: DeviceVec<usize>,
    lengths: SegmentLengths,
}

impl Division for SafeOffsets {
    fn segments(&self) -> Segments<impl Reader<Output: Index>> {
        // SAFETY: `safe_offsets` has made both so.
        unsafe { Segments::new(self.offsets.reader(), self.lengths) }
    }
}

impl<B: Backend> Scope<'_, B> {
    /// A copy of `offsets`. If they prove wrong, the copy puts all the items in the first segment.
    pub(super) fn safe_offsets<I: Index>(
        &self,
        offsets: impl Source<Item = I>,
        items: usize,
    ) -> Result<SafeOffsets> {
        let offsets = checked_offsets(offsets, items, self.memory())?;
        let needs_device = |_: &_| !offsets.is_empty() && !are_checked_on_host(offsets);
        let Some(queued) = self.queued().filter(needs_device) else {
            let lengths = checked_segments(self.backend, offsets, items)?.lengths();
            let offsets = self.backend.transform(offsets, func!(|offset: I| offset as usize))?;
            return Ok(SafeOffsets { offsets, lengths });
        };
        let failures = bad_offsets(offsets, items);
        let describe = func!(|i: usize| (i as u64, offsets[i] as u64, 0u64));
        let explain =
            move |[index, offset, _]: [u64; 3]| bad_offset::<I>(index as usize, offset, items);
        // SAFETY: the functions capture only the offsets, which are checked.
        let verdict = unsafe { queued.check(self.log, failures, describe, Box::new(explain))? };

        let safe = func!(|i: usize| match i {
            0 => 0,
            _ if verdict[0] == usize::MAX => offsets[i] as usize,
            _ => items,
        });
        // A lone offset is wrong if there are items, which then still need a segment.
        let len = offsets.length().max(1 + usize::from(items > 0));
        // SAFETY: the function captures only what is checked.
        let offsets = unsafe { queued.store(Counting::new(0, len).map(safe), &Length::Host(len))? };
        Ok(SafeOffsets { offsets, lengths: SegmentLengths::unknown(items) })
    }
}

/// Queues the check of each column of strings. It comes before the sort, and so its error does too.
pub(super) struct QueuedStringCheck<'a> {
    pub(super) queued: Queued<'a>,
    pub(super) log: &'a Log,
}

impl StringCheck for QueuedStringCheck<'_> {
    fn check_strings<I: Index>(&self, offsets: Slice<'_, I>, len: usize) -> Result<()> {
        let (queued, offsets) = (self.queued, checked(offsets, self.queued.memory)?);
        if offsets.is_empty() {
            return Ok(());
        }
        let describe = func!(|i: usize| {
            (i as u64, offsets[i] as u64, if i == 0 { 0 } else { offsets[i - 1] as u64 })
        });
        let explain = Box::new(move |[index, offset, least]: [u64; 3]| {
            bad_string_offset::<I>(index as usize, offset, least, len)
        });
        let failures = bad_string_offsets(offsets, len);
        // SAFETY: the functions capture only the offsets, which are checked.
        unsafe { queued.check(self.log, failures, describe, explain).map(drop) }
    }
}
