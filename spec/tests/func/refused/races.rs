use upsweep_spec::Reference;
use upsweep_spec::prelude::*;

fn main() {
    let dev = Reference::new();
    let mut counts = dev.zeros::<usize>(2).unwrap();
    let _ = dev.for_each(&counts, effect!(|i: usize| counts.fetch_add(i, 1)));

    let read = func!(|i: usize| counts[i]);
    let _ = effect!(|i: usize| counts.store(i, read(0)));

    let shared = &counts;
    let _ = effect!(|i: usize| shared.store(i, 1));

    let set = effect!(|i: usize| counts.store(i, 1));
    drop(counts);
    let _ = dev.for_each(Counting::new(0, 2), set);
}
