//! The items that a function accepts.

use std::ops::Range;

use upsweep_spec::Result;
use upsweep_spec::func::Body;
use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;

use crate::chunks::Chunks;
use crate::sweep::{Pass, sweep};
use crate::watching;

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run<R: Reader>(
    input: R,
    keep: &impl Body<(R::Output,), bool>,
    output: impl Writer<R::Output>,
    capacity: usize,
) -> Result<usize> {
    watching(|faults| {
        let walk = |range: Range<usize>, before: Option<usize>, pass| {
            let room = if pass == Pass::Emit { capacity } else { 0 };
            let mut kept = before.unwrap_or(0);
            for i in range {
                // SAFETY: all are checked. Functions are pure, so both walks keep the same items,
                // and the places from `before` on are this chunk's.
                unsafe {
                    let item = input.read(i, faults);
                    if keep.call((&item,), faults) {
                        if kept < room {
                            output.write(kept, &item, faults);
                        }
                        kept += 1;
                    }
                }
            }
            kept
        };
        sweep(Chunks::of::<R::Output>(input.length()), None, &walk, &|left, right| left + right)
    })
}
