//! The calls that the programs leave out. Each is written once, and made both in a scope and
//! plainly on the reference.

use upsweep_spec::half::f16;
use upsweep_spec::{Equality, Reference, Scope};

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

/// An equality that joins more neighbours than `==` does.
fn same_half() -> impl Equality<u32> {
    func!(|a: u32, b: u32| a / 2 == b / 2)
}

/// The vector of `$len` zeros in which `$call` fills the slice `$output`, as far as it needs.
macro_rules! filled {
    ($dev:ident, $len:expr, |$output:ident| $call:expr) => {{
        let mut vector = $dev.zeros::<u32>($len)?;
        let $output = vector.slice_mut(..);
        $call?;
        vector
    }};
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
    scatter_if: filled!(dev, all.len(), |output| {
        let places = dev.exclusive_scan(some.map(func!(|_: u32| 1u32)), 0, Add)?;
        dev.scatter_if(some, &places, some.map(func!(|x: u32| x % 3 == 0)), output)
    });
    scatter_reduce_if: filled!(dev, 4, |output| {
        let keep = some.map(func!(|x: u32| x % 3 == 0));
        dev.scatter_reduce_if(some, low_bits(some), keep, BitXor, output)
    });
    sort_pairs: {
        let (mut keys, mut values) = dev.collect((low_bits(some), some))?;
        dev.sort_pairs(&mut keys, &mut values, Descending)?;
        values
    };
    sorted: dev.sorted(some, Descending)?;
    sorted_pairs: dev.sorted_pairs(low_bits(some), some, Ascending)?.1;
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

    // The other forms of those calls. They have the same types, and so mostly share their kernels.
    unique_with: dev.unique_with(low_bits(some), same_half())?;
    unique_into: filled!(dev, all.len(), |output| dev.unique_into(low_bits(some), output));
    unique_with_into: filled!(dev, all.len(), |output| {
        dev.unique_with_into(low_bits(some), same_half(), output)
    });
    unique_by_key_with: dev.unique_by_key_with(low_bits(some), some, same_half())?.1;
    unique_by_key_with_into: filled!(dev, all.len(), |output| {
        let mut keys = dev.zeros::<u32>(all.len())?;
        dev.unique_by_key_with_into(low_bits(some), some, same_half(), keys.slice_mut(..), output)
    });
    reduce_by_key_with: dev.reduce_by_key_with(low_bits(some), some, Add, same_half())?.1;
    reduce_by_key_into: filled!(dev, all.len(), |output| {
        dev.reduce_by_key_into(low_bits(some), some, Add, Discard::new(), output)
    });
    reduce_by_key_with_into: filled!(dev, all.len(), |output| {
        let (mut keys, same) = (dev.zeros::<u32>(all.len())?, same_half());
        dev.reduce_by_key_with_into(low_bits(some), some, Add, same, keys.slice_mut(..), output)
    });
    inclusive_scan_into: filled!(dev, all.len(), |output| dev.inclusive_scan_into(some, Add, output));
    inclusive_scan_by_key_into: filled!(dev, all.len(), |output| {
        dev.inclusive_scan_by_key_into(low_bits(some), some, Add, output)
    });
    inclusive_scan_by_key_with: {
        dev.inclusive_scan_by_key_with(low_bits(some), some, Add, same_half())?
    };
    inclusive_scan_by_key_with_into: filled!(dev, all.len(), |output| {
        dev.inclusive_scan_by_key_with_into(low_bits(some), some, Add, same_half(), output)
    });
    exclusive_scan_by_key_into: filled!(dev, all.len(), |output| {
        dev.exclusive_scan_by_key_into(low_bits(some), some, 5, Add, output)
    });
    exclusive_scan_by_key_with: {
        dev.exclusive_scan_by_key_with(low_bits(some), some, 5, Add, same_half())?
    };
    segmented_inclusive_scan_into: filled!(dev, all.len(), |output| {
        dev.segmented_inclusive_scan_into(all, thirds(all.len()), Add, output)
    });
    gather_into: filled!(dev, all.len(), |output| {
        dev.gather_into(Counting::new(7u32, 4), low_bits(some), output)
    });
    lower_bound_into: filled!(dev, all.len(), |output| {
        dev.lower_bound_into(Counting::new(0u32, 3), low_bits(some), Ascending, output)
    });
    merge: dev.merge(Counting::new(5u32, all.len() / 2), Counting::new(0u32, 9), Ascending)?;
    merge_pairs_into: filled!(dev, all.len(), |output| {
        let (half, keys) = (all.len() / 2, Counting::new(0u32, all.len()));
        let first = (keys.slice(..half), all.slice(..half));
        let second = (keys.slice(..half), all.slice(half..2 * half));
        dev.merge_pairs_into(first, second, Ascending, Discard::new(), output)
    });
    top_k_into: filled!(dev, all.len(), |output| {
        dev.top_k_into(all, all.len() / 9, Descending, Discard::new(), output)
    });
    argsort: dev.argsort(low_bits(some), Descending)?;
    histogram_even: dev.histogram_even(all, 0..1 << 23, 5)?;
    histogram_range: dev.histogram_range(low_bits(all), Counting::new(1u32, 3))?;
    pack_into: {
        let mut packed = dev.packed_zeros(0, 4)?;
        dev.pack_into(low_bits(all), &mut packed)?;
        dev.collect(&packed)?
    };
}
