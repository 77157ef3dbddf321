//! Laws that need no second implementation to state. They are what checks the reference itself.

use std::cmp::Ordering;

use quickcheck::{Gen, QuickCheck, Testable};
use upsweep_spec::port::bytes_of;
use upsweep_spec::prelude::*;
use upsweep_spec::{Order, Reference, Result};

fn holds(law: impl Testable) {
    QuickCheck::new().rng(Gen::from_size_and_seed(100, 0)).tests(300).quickcheck(law);
}

/// Whether a sort leaves every pair whole and there once, in order, and ties in their first order.
fn sorts<K: Element>(keys: &[K], order: impl Order<K>, by: fn(&K, &K) -> Ordering) -> Result<bool> {
    let dev = Reference::new();
    let (mut sorted, mut from) = (dev.upload(keys)?, dev.collect(Counting::new(0, keys.len()))?);
    dev.sort_pairs(&mut sorted, &mut from, order)?;
    let (sorted, from): (_, Vec<usize>) = (sorted.to_vec()?, from.to_vec()?);
    // Strictly rising pairs cannot name a position twice.
    let rises = |&[a, b]: &[usize; 2]| by(&keys[a], &keys[b]).then(a.cmp(&b)).is_lt();
    let whole = bytes_of(&sorted) == bytes_of(&Vec::from_iter(from.iter().map(|&i| keys[i])));
    Ok(whole && from.len() == keys.len() && from.array_windows().all(rises))
}

#[test]
fn a_sort_is_an_ordered_and_stable_permutation() {
    holds((|keys| sorts(&keys, Ascending, i8::cmp)) as fn(Vec<i8>) -> _);
    holds((|keys| sorts(&keys, Descending, |a: &u8, b| b.cmp(a))) as fn(Vec<u8>) -> _);
    holds(
        (|keys| {
            let order = ByLess(func!(|a: u32, b: u32| a % 7 < b % 7));
            sorts(&keys, order, |a, b| (a % 7).cmp(&(b % 7)))
        }) as fn(Vec<u32>) -> _,
    );
}

#[test]
fn floats_sort_by_value_with_nans_last() {
    fn law(keys: Vec<(f32, bool)>) -> Result<bool> {
        let keys =
            Vec::from_iter(keys.into_iter().map(|(key, flip)| if flip { -key } else { key }));
        sorts(&keys, Ascending, |a, b| a.partial_cmp(b).unwrap_or(a.is_nan().cmp(&b.is_nan())))
    }
    holds(law as fn(_) -> _);
}

/// Pearson's statistic for counts that should be equal, less its mean, in standard deviations.
fn unevenness(counts: &[usize]) -> f64 {
    let (mean, freedom) =
        (counts.iter().sum::<usize>() as f64 / counts.len() as f64, counts.len() as f64 - 1.0);
    let statistic: f64 = counts.iter().map(|&count| (count as f64 - mean).powi(2) / mean).sum();
    (statistic - freedom) / (2.0 * freedom).sqrt()
}

#[test]
fn every_shuffle_of_four_items_is_as_likely() -> Result<()> {
    let (dev, mut counts) = (Reference::new(), std::collections::BTreeMap::new());
    for seed in 0..720 {
        let order = dev.collect(Counting::new(0u8, 4).shuffled(seed))?.to_vec()?;
        *counts.entry(order).or_insert(0) += 1;
    }
    assert_eq!(counts.len(), 24);
    assert!(unevenness(&Vec::from_iter(counts.into_values())) < 4.0);
    Ok(())
}

#[test]
fn neighbours_in_a_long_shuffle_are_unrelated() -> Result<()> {
    const LEN: usize = 30_000;
    let order = Reference::new().collect(Counting::new(0, LEN).shuffled(1))?.to_vec()?;
    for class in [|item: usize| item % 16, |item: usize| item * 16 / LEN] {
        let mut counts = [0; 256];
        order.chunks(2).for_each(|pair| counts[16 * class(pair[0]) + class(pair[1])] += 1);
        assert!(unevenness(&counts) < 4.0);
    }
    Ok(())
}

#[test]
fn unpacking_undoes_packing() {
    fn law(numbers: Vec<u32>, greatest: u32, shift: u8) -> Result<bool> {
        let (dev, alphabet) = (Reference::new(), u64::from(greatest >> (shift % 32)) + 1);
        let symbols = Vec::from_iter(numbers.iter().map(|&n| (u64::from(n) % alphabet) as u32));
        let packed = dev.pack(&dev.upload(&symbols)?, alphabet)?;
        let bytes = packed.to_bytes()?;
        let reloaded = dev.upload_packed(&bytes, symbols.len(), alphabet)?;
        let is_tight = bytes.len() == (symbols.len() * packed.bits() as usize).div_ceil(8);
        Ok(is_tight && packed.to_vec()? == symbols && dev.collect(&reloaded)?.to_vec()? == symbols)
    }
    holds(law as fn(_, _, _) -> _);
}

#[test]
fn scans_and_reductions_differ_by_one_item() {
    fn law(items: Vec<u8>, start: u8) -> Result<bool> {
        let (dev, n) = (Reference::new(), items.len());
        let input = dev.upload(&items)?;
        let mut before = dev.exclusive_scan(&input, start, Add)?.to_vec()?;
        before.push(dev.reduce(&input, start, Add)?);
        let through = dev.inclusive_scan(&input, Add)?.to_vec()?;
        let steps = |i: usize| {
            before[i + 1] == before[i].wrapping_add(items[i])
                && before[i + 1] == start.wrapping_add(through[i])
        };
        Ok(before[0] == start && (0..n).all(steps))
    }
    holds(law as fn(_, _) -> _);
}

#[test]
fn runs_expand_to_their_input() {
    fn law(keys: Vec<bool>) -> Result<bool> {
        let (dev, ones) = (Reference::new(), Constant::new(1usize, keys.len()));
        let (firsts, sizes) = dev.reduce_by_key(&dev.upload(&keys)?, ones, Add)?;
        let (firsts, sizes) = (firsts.to_vec()?, sizes.to_vec()?);
        let expanded = firsts.iter().zip(sizes).flat_map(|(&key, size)| vec![key; size]);
        Ok(expanded.eq(keys) && firsts.array_windows().all(|[a, b]| a != b))
    }
    holds(law as fn(_) -> _);
}

#[test]
fn positions_move_and_compare_as_numbers_do() {
    fn law(start: u32, a: u32, b: u32) -> bool {
        let (start, a, b) = (Discard::at(start as usize), a as usize, b as usize);
        (start + a) + b == start + (a + b)
            && (start + a) - a == start
            && (start + a) - (start + b) == a as isize - b as isize
            && (start + a).cmp(&(start + b)) == a.cmp(&b)
    }
    holds(law as fn(_, _, _) -> _);
}
