//! Combining items into many places with a pass for each field, where each field has either atomics
//! or an exact sum. A lone float is an item of one field.

use upsweep_spec::port::plan::{OperatorPlan, SinkPlan, SourcePlan};
use upsweep_spec::port::{Result, Type};

use super::{Input, Job, atomic, exact};
use crate::call::Call;

pub(super) fn suits(call: &Call<'_>, job: &Job<'_>) -> bool {
    let mut all_suit = true;
    let visited = for_each_field(job, &mut |field| {
        all_suit &= is_atomic(field) || exact::suits(call, field);
        Ok(())
    });
    visited.is_ok() && all_suit
}

pub(super) unsafe fn run(call: &mut Call<'_>, job: &Job<'_>) -> Result<()> {
    // The floats take turns with one piece of scratch.
    let mut bytes = 0;
    for_each_field(job, &mut |field| {
        bytes = bytes.max(if is_atomic(field) { 0 } else { exact::scratch_bytes(field) });
        Ok(())
    })?;
    let scratch = call.scratch(bytes)?;
    // SAFETY: the caller's promises hold for each field, and the scratch is enough for any.
    for_each_field(job, &mut |field| unsafe {
        if is_atomic(field) { atomic::run(call, field) } else { exact::run(call, field, scratch) }
    })
}

fn is_atomic(job: &Job<'_>) -> bool {
    atomic::suits(job.operator, job.target)
}

/// Splits a job until each part has atomics or is no tuple.
fn for_each_field(job: &Job<'_>, visit: &mut dyn FnMut(&Job<'_>) -> Result<()>) -> Result<()> {
    let (OperatorPlan::Fields(operators), Type::Record(types)) = (job.operator, job.input.ty)
    else {
        return visit(job);
    };
    let (SourcePlan::Zip(held), SinkPlan::Unzip(targets), false) =
        (&job.held.plan, job.target, is_atomic(job))
    else {
        return visit(job);
    };
    for (index, &ty) in types.iter().enumerate() {
        // A zip has a source for each field. From any other source, the kernel picks the field.
        let (plan, path) = match &job.input.plan {
            SourcePlan::Zip(sources) if job.path.is_empty() => (&sources[index], Vec::new()),
            plan => (plan, [job.path, &[index as u32]].concat()),
        };
        let field = Job {
            input: &Input { plan: plan.clone(), ty, ..job.input.clone() },
            path: &path,
            operator: &operators[index],
            held: &Input { plan: held[index].clone(), ty, ..job.held.clone() },
            target: &targets[index],
            ..*job
        };
        for_each_field(&field, visit)?;
    }
    Ok(())
}
