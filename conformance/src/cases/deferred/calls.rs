//! The calls that the programs leave out. Each is written once, and made both in a scope and
//! plainly on the reference.

use upsweep_spec::half::f16;
use upsweep_spec::{Reference, Scope};

use super::super::prelude::*;
use super::family;
use super::programs::{Operands, Program};

/// Each expression gives one vector. In a scope, the length of `$some` is on the device, and that
/// of `$all` on the host.
macro_rules! calls {
    (|$dev:ident, $some:ident, $all:ident| $($name:ident: $call:expr;)*) => {
        pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {$(
            #[allow(non_camel_case_types, reason = "it has the name of its call")]
            struct $name;

            #[allow(unused_variables, reason = "most calls take only one of the inputs")]
            impl Program for $name {
                fn body<B: Backend>($dev: &Scope<'_, B>, operands: Operands<'_>) -> Result<()> {
                    let Operands { items: $all, count, outputs: [output, ..] } = operands;
                    let $some = $dev.take($all, count)?;
                    $dev.transform_into(&$call, func!(|x| x as u32), output)
                }

                fn model(items: &[u32], len: usize) -> Vec<Vec<u32>> {
                    let plain = |$dev: Reference| -> Result<Vec<u32>> {
                        let items = $dev.upload(items)?;
                        let ($some, $all) = (items.slice(..len), items.slice(..));
                        $dev.transform(&$call, func!(|x| x as u32))?.to_vec()
                    };
                    vec![plain(Reference::new()).expect("the arguments are valid")]
                }
            }

            let name = concat!("deferred/call=", stringify!($name));
            family::<B, $name>(registry, name).ordinary(lens(&[601]));
        )*}
    };
}

fn thirds(len: usize) -> impl Source<Item = usize> {
    Counting::new(0usize, 4).map(func!(|i: usize| i * len / 3))
}

fn low_bits(items: impl Source<Item = u32>) -> impl Source<Item = u32> {
    items.map(func!(|x: u32| x % 4))
}

calls! {
    |dev, some, all|
    fill: {
        let mut vector = dev.zeros::<u32>(all.len())?;
        dev.fill(&mut vector, 9)?;
        vector
    };
    inclusive_scan_in_place: {
        let mut vector = dev.collect(some)?;
        dev.inclusive_scan_in_place(&mut vector, Add)?;
        vector
    };
    // A total that is kept as a half would stall at this start.
    exclusive_scan_of_halves: {
        let ones = some.map(func!(|_: u32| f16::from_f32(1.0)));
        dev.exclusive_scan(ones, f16::from_f32(2048.0), Add)?
    };
    inclusive_scan_by_key: dev.inclusive_scan_by_key(low_bits(some), some, Add)?;
    select_of_wide_items: {
        let (rows, items) = (some.map(func!(|x: u32| [x; 32])), some);
        let rows = dev.collect((rows, items))?;
        dev.select((&rows.0, &rows.1), func!(|(row, _): ([u32; 32], u32)| row[31] % 3 == 0))?.1
    };
    partition: dev.partition(all, func!(|x: u32| x % 16 == 0))?.1;
    unique: dev.unique(low_bits(some))?;
    run_lengths: dev.run_lengths(low_bits(all))?.1;
    lower_bound: dev.lower_bound(Counting::new(0u32, 3), low_bits(some), Ascending)?;
    histogram: dev.histogram(low_bits(some), 4)?;
    histogram_even_into: {
        let mut counts = dev.zeros::<u32>(5)?;
        dev.histogram_even_into(all, 0..1 << 23, &mut counts)?;
        counts
    };
    sort_pairs: {
        let (mut keys, mut values) = dev.collect((low_bits(some), some))?;
        dev.sort_pairs(&mut keys, &mut values, Descending)?;
        values
    };
    segmented_sort: {
        let mut keys = dev.collect(all)?;
        dev.segmented_sort(&mut keys, thirds(all.len()), Ascending)?;
        keys
    };
    segmented_sort_pairs: {
        let (mut keys, mut values) = (dev.collect(low_bits(all))?, dev.collect(all)?);
        dev.segmented_sort_pairs(&mut keys, &mut values, thirds(all.len()), Descending)?;
        values
    };
    segmented_argsort: dev.segmented_argsort(all, thirds(all.len()), Ascending)?;
    segmented_reduce: dev.segmented_reduce(all, thirds(all.len()), 5, Add)?;
    segmented_inclusive_scan: dev.segmented_inclusive_scan(all, thirds(all.len()), Add)?;
    segmented_exclusive_scan: dev.segmented_exclusive_scan(all, thirds(all.len()), 5, Add)?;
    exclusive_scan_in_place: {
        let mut vector = dev.collect(some)?;
        dev.exclusive_scan_in_place(&mut vector, 5, Add)?;
        vector
    };
    exclusive_scan_by_key: dev.exclusive_scan_by_key(low_bits(some), some, 5, Add)?;
    unique_by_key: dev.unique_by_key(low_bits(some), some)?.1;
    upper_bound: dev.upper_bound(Counting::new(0u32, 3), low_bits(some), Ascending)?;
    merge_pairs: {
        let (half, keys) = (all.len() / 2, Counting::new(0u32, all.len()));
        let first = (keys.slice(..half), all.slice(..half));
        dev.merge_pairs(first, (keys.slice(..half), all.slice(half..2 * half)), Ascending)?.1
    };
    top_k: dev.top_k(all, all.len() / 9, Descending)?.1;
}
