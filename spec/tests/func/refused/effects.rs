use upsweep_spec::func::Body;
use upsweep_spec::prelude::*;
use upsweep_spec::{Atomics, Effect, Reference};

fn counter(counts: Atomics<u32>) -> Effect<(usize,), u32, impl Body<(usize,), u32>> {
    effect!(|i: usize| counts.fetch_add(i, 1))
}

fn main() {
    let dev = Reference::new();
    let (input, mut counts) = (dev.zeros::<usize>(2).unwrap(), dev.zeros::<u32>(2).unwrap());
    let _ = func!(|i: usize| counts.fetch_add(i, 1));
    let _ = effect!(|i: usize| counts.compare_and_swap(i, 1));

    let lent = counts.atomics();
    let _ = func!(|i: usize| lent[i]);
    let count = counter(lent);
    let _ = dev.transform(&input, count);
    let _ = func!(|i: usize| count(i));

    let mut floats = dev.zeros::<f32>(2).unwrap();
    let _ = effect!(|i: usize| floats.fetch_add(i, 1.0));
    let _ = effect!(|i: usize| match i {
        0..2 | 1..3 if lent.fetch_add(0, 1) > 9 => 1,
        _ => 0,
    });
}
