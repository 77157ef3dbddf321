//! Programs of the calls that find, expand, join and rank, each beside the plain Rust that it
//! means.

use upsweep_spec::{Reference, Scope};

use super::super::prelude::*;
use super::family;
use super::faults::over_the_bound;
use super::programs::{Operands, Program};

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    family::<B, Finds>(registry, "deferred/find").ordinary(lens(&[0, 3001]));
    family::<B, Expansions>(registry, "deferred/expand").ordinary(lens(&[0, 601]));
    // The ordinary cases of these calls run deferred too, so their other forms are left to the
    // medium tier.
    family::<B, Joins>(registry, "deferred/join");
    family::<B, Sets>(registry, "deferred/set_operations");
    family::<B, Tops>(registry, "deferred/segmented_top_k");
    let clause = Clause::DeviceLengths;
    registry.family("deferred/over_the_bound", clause, over_the_bound).medium(once());
}

fn narrow(numbers: impl Source<Item: Number>) -> impl Source<Item = u32> {
    numbers.map(func!(|number| number as u32))
}

struct Finds;

impl Program for Finds {
    fn body<B: Backend>(dev: &Scope<'_, B>, operands: Operands<'_>) -> Result<()> {
        let Operands { items, count, outputs: [position, answers, ..] } = operands;
        let (some, is_rare) = (dev.take(items, count)?, func!(|x: u32| x % 1024 == 7));
        dev.copy(narrow(&dev.find(some, is_rare)?), position)?;
        let (any, all) = (dev.any(some, is_rare)?, dev.all(some, is_rare)?);
        let is_sorted = dev.is_sorted(some, Ascending)?;
        let answer = func!(|i: usize| [any[0], all[0], is_sorted[0]][i] as u32);
        dev.transform_into(Counting::new(0, 3), answer, answers)
    }

    fn model(items: &[u32], len: usize) -> Vec<Vec<u32>> {
        let (some, is_rare) = (&items[..len], |x: &u32| x % 1024 == 7);
        let answers = [some.iter().any(is_rare), some.iter().all(is_rare), some.is_sorted()];
        let position = some.iter().position(is_rare).map(|at| at as u32);
        vec![Vec::from_iter(position), answers.map(u32::from).to_vec()]
    }
}

/// The number of the counts is on the device, and so is that of the items that are shuffled.
struct Expansions;

impl Program for Expansions {
    fn body<B: Backend>(dev: &Scope<'_, B>, operands: Operands<'_>) -> Result<()> {
        let Operands { items, count, outputs: [expanded, shuffled, ..] } = operands;
        let some = dev.take(items, count)?;
        let counts = some.map(func!(|x: u32| (x % 64).saturating_sub(56)));
        let packed = func!(|(segment, rank): (usize, usize)| (8 * segment + rank) as u32);
        dev.transform_into(&dev.expand(counts, 7 * items.len())?, packed, expanded)?;
        dev.copy(some.shuffled(9), shuffled)
    }

    fn model(items: &[u32], len: usize) -> Vec<Vec<u32>> {
        let ranks = |(segment, x): (u32, &u32)| {
            (0..(x % 64).saturating_sub(56)).map(move |rank| 8 * segment + rank)
        };
        let order = Reference::new().collect(Counting::new(0usize, len).shuffled(9));
        let order = order.and_then(|order| order.to_vec()).expect("the source is valid");
        vec![
            (0..).zip(&items[..len]).flat_map(ranks).collect(),
            order.into_iter().map(|at| items[at]).collect(),
        ]
    }
}

/// The right side has each number twice, as far as the count goes, and few left keys are among
/// them.
struct Joins;

impl Program for Joins {
    fn body<B: Backend>(dev: &Scope<'_, B>, operands: Operands<'_>) -> Result<()> {
        let Operands { items, count, outputs: [starts, ends, widths, in_left, in_right, sums] } =
            operands;
        let left = dev.take(items, count)?;
        let right = dev.take(Counting::new(0u32, items.len()).map(func!(|i: u32| i / 2)), count)?;
        dev.equal_range_into(right, left, Ascending, starts, ends)?;
        let (starts, ends) = dev.equal_range(right, left, Ascending)?;
        dev.transform_into(
            (&starts, &ends),
            func!(|(a, b): (usize, usize)| (b - a) as u32),
            widths,
        )?;

        let most = 2 * items.len();
        let count = dev.inner_join_into(left, right, Ascending, most, in_left, in_right)?;
        let (in_left, in_right) = dev.inner_join(left, right, Ascending, most)?;
        let sum = func!(|(a, b): (usize, usize)| (a + b + count[0]) as u32);
        dev.transform_into((&in_left, &in_right), sum, sums)
    }

    fn model(items: &[u32], len: usize) -> Vec<Vec<u32>> {
        let range = |x: &u32| (2 * x).min(len as u32)..(2 * x + 2).min(len as u32);
        let ranges = || items[..len].iter().map(range);
        let pairs = (0..).zip(ranges()).flat_map(|(left, range)| range.map(move |at| (left, at)));
        let pairs: Vec<(u32, u32)> = pairs.collect();
        vec![
            ranges().map(|range| range.start).collect(),
            ranges().map(|range| range.end).collect(),
            ranges().map(|range| range.len() as u32).collect(),
            pairs.iter().map(|pair| pair.0).collect(),
            pairs.iter().map(|pair| pair.1).collect(),
            pairs.iter().map(|pair| pair.0 + pair.1 + pairs.len() as u32).collect(),
        ]
    }
}

/// Two ranges of numbers, of which the second starts at a quarter of the count.
struct Sets;

impl Program for Sets {
    fn body<B: Backend>(dev: &Scope<'_, B>, operands: Operands<'_>) -> Result<()> {
        let Operands { items, count, outputs: [a, b, c, d, mut sums, ..] } = operands;
        let first = Counting::new(0u32, items.len() / 2);
        let second = first.map(func!(|i: u32| i + count[0] / 4));
        let counts = [
            dev.set_union_into(first, second, Ascending, a)?,
            dev.set_intersection_into(first, second, Ascending, b)?,
            dev.set_difference_into(first, second, Ascending, c)?,
            dev.set_symmetric_difference_into(first, second, Ascending, d)?,
        ];
        let results = [
            dev.set_union(first, second, Ascending)?,
            dev.set_intersection(first, second, Ascending)?,
            dev.set_difference(first, second, Ascending)?,
            dev.set_symmetric_difference(first, second, Ascending)?,
        ];
        for (place, (result, count)) in results.iter().zip(&counts).enumerate() {
            let start = dev.collect(narrow(count))?.into_vec()?;
            dev.reduce_into(result, &start, Add, sums.slice_mut(place..=place))?;
        }
        Ok(())
    }

    fn model(items: &[u32], len: usize) -> Vec<Vec<u32>> {
        let (half, shift) = (items.len() as u32 / 2, len as u32 / 4);
        let (first, second) = (0..half, shift..shift + half);
        let keep = |test: fn(bool, bool) -> bool| {
            Vec::from_iter((0..2 * half).filter(|x| test(first.contains(x), second.contains(x))))
        };
        let mut outputs =
            vec![keep(|a, b| a | b), keep(|a, b| a & b), keep(|a, b| a & !b), keep(|a, b| a ^ b)];
        let sum = |keys: &Vec<u32>| keys.iter().fold(keys.len() as u32, |a, &b| a.wrapping_add(b));
        outputs.push(outputs.iter().map(sum).collect());
        outputs
    }
}

/// Two segments, which meet where the count says.
struct Tops;

impl Program for Tops {
    fn body<B: Backend>(dev: &Scope<'_, B>, operands: Operands<'_>) -> Result<()> {
        let Operands { items, count, outputs: [keys, positions, least, greatest, again, ..] } =
            operands;
        let end = items.len() as u32;
        let offsets = Counting::new(0usize, 3).map(func!(|i: usize| [0, count[0], end][i]));
        dev.segmented_top_k_into(items, offsets, 3, Descending, keys, positions)?;
        dev.segmented_min_index_into(items, offsets, least)?;
        dev.segmented_max_index_into(items, offsets, greatest)?;

        let (_, top) = dev.segmented_top_k(items, offsets, 1, Descending)?;
        let least = dev.segmented_min_index(items, offsets)?;
        let greatest = dev.segmented_max_index(items, offsets)?;
        let sum = func!(|(a, b, c): (usize, usize, usize)| (a + b + c) as u32);
        dev.transform_into((&top, &least, &greatest), sum, again)
    }

    fn model(items: &[u32], len: usize) -> Vec<Vec<u32>> {
        let tops = |k: usize, flip: u32| {
            let top = |range: std::ops::Range<usize>| {
                let mut sorted = Vec::from_iter(range.map(|at| at as u32));
                sorted.sort_by_key(|&at| items[at as usize] ^ flip);
                sorted.resize(k, u32::MAX);
                sorted
            };
            [top(0..len), top(len..items.len())].concat()
        };
        let (positions, least, greatest) = (tops(3, !0), tops(1, 0), tops(1, !0));
        let keys = positions.iter().map(|&at| items.get(at as usize).copied().unwrap_or(0));
        let sum = |(a, b): (&u32, &u32)| a.wrapping_add(b.wrapping_mul(2));
        let sums = least.iter().zip(&greatest).map(sum).collect();
        vec![keys.collect(), positions, least, greatest, sums]
    }
}
