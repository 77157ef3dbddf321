//! Combining items into places. `atomic` takes the operators that have atomics, and `ordered` takes
//! any other if the places are few.

use upsweep_spec::port::Result;
use upsweep_spec::port::plan::{OperatorPlan, SinkPlan, SourcePlan};

use super::scatter::Destinations;
use super::{Input, shape, spread};
use crate::call::Call;
use crate::launch::Launch;

mod atomic;
mod ordered;

/// What a scatter-reduce is asked to do.
struct Job<'a> {
    input: &'a Input,
    destinations: Destinations<'a>,
    operator: &'a OperatorPlan,
    /// The target, as a source and as a sink.
    held: &'a Input,
    target: &'a SinkPlan,
}

pub(crate) unsafe fn run(
    mut call: Call<'_>,
    input: &Input,
    destinations: Destinations<'_>,
    operator: &OperatorPlan,
    (held, target): (&Input, &SinkPlan),
) -> Result<Option<()>> {
    let job = Job { input, destinations, operator, held, target };
    let is_atomic = atomic::suits(operator, target);
    if held.len == 0 || !(is_atomic || ordered::suits(&call, &job)) {
        return Ok(None);
    }
    // SAFETY: the caller's promises are the same, and the copies have the same items.
    unsafe {
        let items = spread::stored(&mut call, input)?;
        let positions = spread::stored(&mut call, destinations.positions)?;
        let destinations = Destinations { positions: &positions, ..destinations };
        let job = Job { input: &items, destinations, ..job };
        if is_atomic { atomic::run(&mut call, &job)? } else { ordered::run(&mut call, &job)? }
    }
    call.finish().map(Some)
}

impl Job<'_> {
    fn places(&self) -> usize {
        self.held.len
    }

    /// The bytes of registers that the widest of an item, its position and its flag takes.
    fn register_bytes(&self) -> usize {
        let Destinations { positions, keep } = self.destinations;
        let loaded = [Some(&self.input.plan), Some(&positions.plan), keep].into_iter().flatten();
        let loaded = loaded.filter(|plan| !matches!(plan, SourcePlan::Constant(_)));
        loaded.map(shape::source_register_bytes).fold(1, usize::max)
    }

    /// Binds the fields `source`, `op` and `len`.
    fn bind(&self, launch: &mut Launch<'_, '_>) {
        let Destinations { positions, keep } = self.destinations;
        launch.may_fault().operator("op", self.operator).length("len", self.input);
        launch.argument("source", |launch| {
            launch.text("Zip<").spell_source(&self.input.plan).text(", ");
            launch.spell_source(&positions.plan).text(", ").spell_flags(keep).text(">")
        });
    }
}
