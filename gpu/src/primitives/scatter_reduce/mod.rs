//! Combining items into places. `atomic` takes the operators that have atomics, and `ordered` takes
//! any other if the places are few. Into more places, `by_field` takes sums of floats, alone or
//! beside fields that have atomics.

use upsweep_spec::port::Result;
use upsweep_spec::port::plan::{OperatorPlan, SinkPlan, SourcePlan};

use super::scatter::Destinations;
use super::{Input, shape, spread};
use crate::call::Call;
use crate::launch::Launch;
use crate::print::Token;

mod atomic;
mod by_field;
mod cache;
mod exact;
mod ordered;

/// What a scatter-reduce is asked to do.
struct Job<'a> {
    input: &'a Input,
    /// The fields that lead from an item of the input's plan to the item of the input's type.
    path: &'a [u32],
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
    let job = Job { input, path: &[], destinations, operator, held, target };
    let combine = match () {
        () if held.len == 0 => return Ok(None),
        () if atomic::suits(operator, target) => atomic::run,
        () if ordered::suits(&call, &job) => ordered::run,
        () if by_field::suits(&call, &job) => by_field::run,
        () => return Ok(None),
    };
    // SAFETY: the caller's promises are the same, and the copies have the same items.
    unsafe {
        let items = spread::stored(&mut call, input)?;
        let positions = spread::stored(&mut call, destinations.positions)?;
        let destinations = Destinations { positions: &positions, ..destinations };
        let job = Job { input: &items, destinations, ..job };
        combine(&mut call, &job)?;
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

    /// Binds the fields `source`, `len` and `op`.
    fn bind(&self, launch: &mut Launch<'_, '_>) {
        self.bind_entries(launch);
        launch.operator("op", self.operator);
    }

    /// Binds the fields `source` and `len`.
    fn bind_entries(&self, launch: &mut Launch<'_, '_>) {
        let Destinations { positions, keep } = self.destinations;
        launch.may_fault().length("len", self.input);
        launch.argument("source", |launch| {
            launch.text("Zip<");
            for &field in self.path.iter().rev() {
                launch.text("FieldOf<").push(Token::Number(field)).text(", ");
            }
            launch.spell_source(&self.input.plan);
            for _ in self.path {
                launch.text(">");
            }
            launch.text(", ").spell_source(&positions.plan).text(", ").spell_flags(keep).text(">")
        });
    }
}
