//! Deferred scopes and recordings.

mod calls;
mod faults;
mod programs;
mod queries;
mod rounds;

use super::prelude::*;
use programs::Program;
use rounds::{Mode, run};

/// Bounds from none to several tiles of a real device.
const BOUNDS: &[usize] = &[0, 1, 33, 3001];
/// Several tiles of a real device, and more than it runs at once, so that each block takes several.
const LONG: &[usize] = &[131_073, 9_000_011];

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    use programs::*;
    family::<B, Copies>(registry, "deferred/copy").ordinary(lens(BOUNDS)).medium(lens(LONG));
    family::<B, Scans>(registry, "deferred/scan")
        .ordinary(lens(BOUNDS))
        .ordinary(lens(&[20_011]))
        .medium(lens(LONG));
    family::<B, Selections>(registry, "deferred/select")
        .ordinary(lens(BOUNDS))
        .ordinary(lens(&[20_011]))
        .medium(lens(LONG));
    family::<B, Groups>(registry, "deferred/group_by").ordinary(lens(BOUNDS)).medium(lens(LONG));
    family::<B, Scatters>(registry, "deferred/scatter").ordinary(lens(BOUNDS)).medium(lens(LONG));
    family::<B, Effects>(registry, "deferred/for_each").ordinary(lens(BOUNDS)).medium(lens(LONG));
    family::<B, Searches>(registry, "deferred/search").ordinary(lens(BOUNDS));
    family::<B, Segments>(registry, "deferred/segments").ordinary(lens(BOUNDS));
    family::<B, WideRows>(registry, "deferred/wide_rows").ordinary(lens(&[301]));
    family::<B, Composed>(registry, "deferred/composed").ordinary(lens(BOUNDS));
    family::<B, HostLengths>(registry, "deferred/host_lengths").ordinary(lens(BOUNDS));
    calls::register(registry);
    queries::register(registry);

    let clause = Clause::DeferredFaults;
    registry.family("deferred/first_fault", clause, faults::first_fault).ordinary(once());
    registry.family("deferred/bad_offsets", clause, faults::bad_offsets).ordinary(once());
    registry.family("deferred/bad_strings", clause, faults::bad_strings).ordinary(once());
    registry.family("deferred/bad_edges", clause, faults::bad_edges).ordinary(once());
    let clause = Clause::DeviceLengths;
    registry.family("deferred/bad_lengths", clause, faults::bad_lengths).ordinary(once());
    registry.family("deferred/needs_the_host", clause, faults::needs_the_host).ordinary(once());
    registry
        .family("deferred/float_bits", clause, float_bits)
        .ordinary(lens(SOME))
        .medium(lens(MANY));
    let clause = Clause::Replays;
    registry.family("deferred/replay_after_fault", clause, faults::replay_after).ordinary(once());
}

/// Registers a program under its name, once deferred and once replayed. The two share their
/// kernels, and so are one family.
fn family<'a, B: Backend, P: Program>(registry: &'a mut Registry<B>, name: &'a str) -> Family<'a> {
    let mut family = registry.family(name, Clause::Deferred, |dev, cx| {
        run::<B, P>(dev, cx, Mode::Deferred).map_err(|why| why.after("deferred, "))?;
        run::<B, P>(dev, cx, Mode::Replayed).map_err(|why| why.after("replayed, "))
    });
    family.medium(lens(&[300_007]));
    family
}

/// The bound of a length on the device has no effect on how floats are grouped.
fn float_bits<B: Backend>(dev: &B, cx: &Context) -> Check {
    let floats = Vec::from_iter(cx.below(1 << 20).into_iter().map(|x| 1.0 / (x + 1) as f32));
    let (floats, len) = (dev.upload(&floats)?, cx.len / 3);
    let count = dev.upload(&[len])?;
    let (total, sums) = dev.defer(|dev| {
        let floats = dev.take(&floats, &count)?;
        Ok((dev.reduce(floats, 0.5, Add)?, dev.inclusive_scan(floats, Add)?))
    })?;
    same("the total", &total.to_vec()?, &[dev.reduce(floats.slice(..len), 0.5, Add)?])?;
    same("the sums", &sums.to_vec()?, &dev.inclusive_scan(floats.slice(..len), Add)?.to_vec()?)
}
