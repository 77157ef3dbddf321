//! Chooses among the sorts that move the pairs themselves.

use upsweep_spec::port::Result;

use super::counting::LoneBytes;
use super::job::Job;
use super::levels::Inputs;
use super::shape::Shape;
use super::{counting, enumeration, levels, onesweep};
use crate::call::Call;
use crate::constants::MAX_KEY_BYTES_IN_REGISTERS;
use crate::tuning::SortTuning;

/// A short input needs no tile, and so can have wider keys.
pub(super) fn suits(job: &Job<'_>, tuning: &SortTuning) -> bool {
    let key_bytes = job.order.normalized_bytes().max(job.keys.item_bytes());
    let fits_in_registers =
        key_bytes <= MAX_KEY_BYTES_IN_REGISTERS && job.values.item_bytes() <= tuning.narrow_value;
    job.is_narrow(tuning) || (fits_in_registers && enumeration::suits(job, tuning))
}

/// The sorts, with what each has to know.
pub(super) enum Sort {
    Enumeration,
    Counting(LoneBytes),
    Onesweep(Shape),
    Levels,
}

impl Sort {
    pub(super) fn of(call: &Call<'_>, job: &Job<'_>) -> Self {
        if enumeration::suits(job, &call.tuning().sort) {
            Self::Enumeration
        } else if let Some(bytes) = counting::lone_bytes(job) {
            Self::Counting(bytes)
        } else if let Some(shape) = onesweep::suitable(call, job) {
            Self::Onesweep(shape)
        } else {
            Self::Levels
        }
    }
}

pub(super) unsafe fn sort(call: &mut Call<'_>, job: &Job<'_>) -> Result<()> {
    // SAFETY: each needs only what `Job` promises, and a shape that was made for the job.
    unsafe {
        match Sort::of(call, job) {
            Sort::Enumeration => enumeration::sort(call, job),
            Sort::Counting(bytes) => counting::sort(call, job, bytes),
            Sort::Onesweep(shape) => onesweep::sort(call, job, shape),
            Sort::Levels => levels::sort(call, job, Inputs::whole(job)),
        }
    }
}
