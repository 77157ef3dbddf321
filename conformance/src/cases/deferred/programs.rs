//! Chains of deferred calls, each beside the plain Rust that it means.

use upsweep_spec::{Scope, Slice, SliceMut};

use super::super::prelude::*;

pub(super) const OUTPUTS: usize = 6;
/// What an output holds past its result.
pub(super) const UNWRITTEN: u32 = 0xdead_beef;

pub(super) struct Operands<'a> {
    /// Numbers below 2^24.
    pub(super) items: Slice<'a, u32>,
    /// How many of them count, as one element.
    pub(super) count: Slice<'a, u32>,
    pub(super) outputs: [SliceMut<'a, u32>; OUTPUTS],
}

impl<'a> Operands<'a> {
    pub(super) fn new(
        items: Slice<'a, u32>,
        count: Slice<'a, u32>,
        all: SliceMut<'a, u32>,
    ) -> Self {
        let (room, mut rest) = (all.len() / OUTPUTS, Some(all));
        let outputs = std::array::from_fn(|_| {
            let (output, others) = rest.take().expect("it is put back").split_at(room);
            rest = Some(others);
            output
        });
        Self { items, count, outputs }
    }
}

pub(super) trait Program: 'static {
    fn body<B: Backend>(dev: &Scope<'_, B>, operands: Operands<'_>) -> Result<()>;

    /// The start of each output, if the first `len` items count.
    fn model(items: &[u32], len: usize) -> Vec<Vec<u32>>;
}

fn sum(items: &[u32]) -> u32 {
    items.iter().copied().fold(0, u32::wrapping_add)
}

fn exclusive_sums(items: &[u32], init: u32) -> Vec<u32> {
    let step =
        |total: &mut u32, &item: &u32| Some(std::mem::replace(total, total.wrapping_add(item)));
    items.iter().scan(init, step).collect()
}

fn mapped<T>(items: impl IntoIterator<Item = T>, function: impl FnMut(T) -> u32) -> Vec<u32> {
    items.into_iter().map(function).collect()
}

/// The positions of the stable sort by `key`.
fn ranking(len: usize, key: impl Fn(usize) -> u32) -> Vec<u32> {
    let mut positions = Vec::from_iter(0..len as u32);
    positions.sort_by_key(|&i| key(i as usize));
    positions
}

/// A length passes through maps, zips and gathers, and is that of a captured source.
pub(super) struct Copies;

impl Program for Copies {
    fn body<B: Backend>(dev: &Scope<'_, B>, operands: Operands<'_>) -> Result<()> {
        let Operands { items, count, outputs: [mut plain, mixed, ..] } = operands;
        let taken = dev.take(items, count)?;
        let halves = dev.transform(taken, func!(|x: u32| x / 2))?;
        dev.copy(taken, &mut plain)?;
        dev.transform_in_place(dev.take_mut(plain, halves.count())?, func!(|x: u32| x + 1))?;
        let picked = halves.gather(taken.map(func!(|x: u32| x % halves.len() as u32)));
        dev.transform_into((taken, picked), func!(|(a, b): (u32, u32)| a ^ b), mixed)
    }

    fn model(items: &[u32], len: usize) -> Vec<Vec<u32>> {
        let items = &items[..len];
        vec![mapped(items, |x| x + 1), mapped(items, |x| x ^ (items[*x as usize % len] / 2))]
    }
}

/// A total is the start of a scan, as it lies and as it is computed.
pub(super) struct Scans;

impl Program for Scans {
    fn body<B: Backend>(dev: &Scope<'_, B>, operands: Operands<'_>) -> Result<()> {
        let Operands { items, count, outputs: [mut total, sums, shifted, by_key, ..] } = operands;
        let taken = dev.take(items, count)?;
        dev.reduce_into(taken, 7, Add, &mut total)?;
        dev.exclusive_scan_into(taken, total.slice(..1), Add, sums)?;
        let doubled = total.slice(..).map(func!(|x: u32| x * 2)).slice(..1);
        dev.exclusive_scan_into(taken, doubled, Add, shifted)?;
        let same_run = func!(|_: u32, next: u32| next % 50 > 0);
        dev.exclusive_scan_by_key_with_into(taken, taken, 3, Add, same_run, by_key)
    }

    fn model(items: &[u32], len: usize) -> Vec<Vec<u32>> {
        let (items, total) = (&items[..len], sum(&items[..len]).wrapping_add(7));
        let runs = items.chunk_by(|_, next| next % 50 > 0);
        vec![
            vec![total],
            exclusive_sums(items, total),
            exclusive_sums(items, total.wrapping_mul(2)),
            runs.flat_map(|run| exclusive_sums(run, 3)).collect(),
        ]
    }
}

pub(super) struct Selections;

impl Program for Selections {
    fn body<B: Backend>(dev: &Scope<'_, B>, operands: Operands<'_>) -> Result<()> {
        let Operands { items, count, outputs: [kept, rest, counted, least, greatest, by_key] } =
            operands;
        let taken = dev.take(items, count)?;
        let few = dev.partition_into(taken, func!(|x: u32| x % 16 == 0), kept, rest)?;
        let narrow = func!(|count: usize| count as u32);
        dev.transform_into(&few, narrow, counted)?;
        dev.transform_into(&dev.min_index(taken)?, narrow, least)?;
        dev.transform_into(&dev.max_index(items)?, narrow, greatest)?;
        dev.transform_into(&dev.min_index_by(taken, Descending)?, narrow, by_key)
    }

    fn model(items: &[u32], len: usize) -> Vec<Vec<u32>> {
        let (kept, rest): (Vec<_>, _) = items[..len].iter().partition(|&x| x % 16 == 0);
        let (count, least) = (kept.len() as u32, (0..len).min_by_key(|&i| items[i]));
        let greatest = |len| (0..len).min_by_key(|&i| !items[i]);
        let positions = [least, greatest(items.len()), greatest(len)];
        let positions = positions.map(|position| mapped(position, |i| i as u32));
        [kept, rest, vec![count]].into_iter().chain(positions).collect()
    }
}

/// A select, a sort, a reduction by key and a scan, each on the length of the one before.
pub(super) struct Groups;

impl Program for Groups {
    fn body<B: Backend>(dev: &Scope<'_, B>, operands: Operands<'_>) -> Result<()> {
        let Operands { items, outputs: [keys, starts, ..], count } = operands;
        let mut kept = dev.select(dev.take(items, count)?, func!(|x: u32| x % 4 > 0))?;
        dev.sort(&mut kept, Ascending)?;
        let (groups, sums) = dev.reduce_by_key(kept.map(func!(|x: u32| x >> 16)), &kept, Add)?;
        dev.copy(&groups, keys)?;
        dev.exclusive_scan_into(&sums, 0, Add, starts)
    }

    fn model(items: &[u32], len: usize) -> Vec<Vec<u32>> {
        let mut kept = Vec::from_iter(items[..len].iter().copied().filter(|x| x % 4 > 0));
        kept.sort_unstable();
        let groups = || kept.chunk_by(|a, b| a >> 16 == b >> 16);
        vec![mapped(groups(), |group| group[0] >> 16), exclusive_sums(&mapped(groups(), sum), 0)]
    }
}

pub(super) struct Scatters;

impl Program for Scatters {
    fn body<B: Backend>(dev: &Scope<'_, B>, operands: Operands<'_>) -> Result<()> {
        let Operands { items, count, outputs: [first, second, mut counts, ..] } = operands;
        let taken = dev.take(items, count)?;
        let backwards = Counting::new(0u32, items.len()).map(func!(|i: u32| count[0] - 1 - i));
        let backwards = dev.take(backwards, count)?;
        dev.scatter((taken, backwards), backwards, (first, second))?;
        dev.histogram_into(taken.map(func!(|x: u32| x % 8)), counts.slice_mut(..8))
    }

    fn model(items: &[u32], len: usize) -> Vec<Vec<u32>> {
        let items = &items[..len];
        let counts = mapped(0..8, |bin| items.iter().filter(|&x| x % 8 == bin).count() as u32);
        vec![mapped(items.iter().rev(), |&x| x), Vec::from_iter(0..len as u32), counts]
    }
}

/// An effect appends each new number to a queue, whose length is then that of a second effect.
pub(super) struct Effects;

impl Program for Effects {
    fn body<B: Backend>(dev: &Scope<'_, B>, operands: Operands<'_>) -> Result<()> {
        let Operands { items, count, outputs: [mut queue, mut totals, ..] } = operands;
        let (mut visited, mut queued) = (dev.zeros::<u32>(1000)?, dev.zeros::<usize>(1)?);
        let visit = effect!(|x: u32| if visited.compare_and_swap(x as usize % 1000, 0, 1) == 0 {
            queue.store(queued.fetch_add(0, 1), x % 1000);
        });
        dev.for_each(dev.take(items, count)?, visit)?;
        dev.for_each(dev.take(&queue, &queued)?, effect!(|x: u32| totals.fetch_add(0, x)))?;
        dev.sort(dev.take_mut(queue, &queued)?, Ascending)
    }

    fn model(items: &[u32], len: usize) -> Vec<Vec<u32>> {
        let mut queue = mapped(&items[..len], |x| x % 1000);
        queue.sort_unstable();
        queue.dedup();
        let total = sum(&queue).wrapping_add(UNWRITTEN);
        vec![queue, vec![total]]
    }
}

pub(super) struct Searches;

impl Program for Searches {
    fn body<B: Backend>(dev: &Scope<'_, B>, operands: Operands<'_>) -> Result<()> {
        let Operands { items, count, outputs: [bounds, ..] } = operands;
        let sorted = Counting::new(0u32, items.len()).map(func!(|i: u32| i * 7000));
        dev.upper_bound_into(dev.take(sorted, count)?, dev.take(items, count)?, Ascending, bounds)
    }

    fn model(items: &[u32], len: usize) -> Vec<Vec<u32>> {
        vec![mapped(&items[..len], |x| (x / 7000 + 1).min(len as u32))]
    }
}

/// Two segments, which meet where the count says.
pub(super) struct Segments;

impl Program for Segments {
    fn body<B: Backend>(dev: &Scope<'_, B>, operands: Operands<'_>) -> Result<()> {
        let Operands { items, count, outputs: [totals, ..] } = operands;
        let end = items.len() as u32;
        let offsets = Counting::new(0u32, 3).map(func!(|i: u32| [0, count[0], end][i as usize]));
        dev.segmented_reduce_into(items, &dev.collect(offsets)?.into_vec()?, 5, Add, totals)
    }

    fn model(items: &[u32], len: usize) -> Vec<Vec<u32>> {
        vec![mapped([&items[..len], &items[len..]], |part| sum(part).wrapping_add(5))]
    }
}

/// Items that a team of threads moves.
pub(super) struct WideRows;

impl Program for WideRows {
    fn body<B: Backend>(dev: &Scope<'_, B>, operands: Operands<'_>) -> Result<()> {
        let Operands { items, count, outputs: [ends, ..] } = operands;
        let rows = dev.transform(dev.take(items, count)?, func!(|x: u32| [x; 32]))?;
        dev.transform_into(&rows, func!(|row: [u32; 32]| row[0] + row[31]), ends)
    }

    fn model(items: &[u32], len: usize) -> Vec<Vec<u32>> {
        vec![mapped(&items[..len], |x| 2 * x)]
    }
}

/// Calls that a GPU composes from a sort, on a length on the device.
pub(super) struct Composed;

impl Program for Composed {
    fn body<B: Backend>(dev: &Scope<'_, B>, operands: Operands<'_>) -> Result<()> {
        let Operands { items, count, outputs: [ranked, moved, mut latest, symbols, sizes, heads] } =
            operands;
        let taken = dev.take(items, count)?;
        let small = taken.map(func!(|x: u32| x % 8));
        dev.argsort_into(small, Ascending, ranked)?;

        let (mut keys, mut values) = dev.collect((small.map(func!(|x: u32| [x; 20])), taken))?;
        dev.sort_pairs(&mut keys, &mut values, Ascending)?;
        dev.copy(&values, moved)?;
        dev.run_lengths_into(&keys, Discard::new(), sizes)?;
        dev.unique_by_key_into(&keys, &values, Discard::new(), heads)?;

        dev.scatter_reduce(taken, small, func!(|_: u32, later: u32| later), latest.slice_mut(..8))?;
        let mut packed = dev.packed_zeros(8, 100)?;
        dev.scatter(small.map(func!(|x: u32| 90 + x)), small, &mut packed)?;
        dev.copy(&packed, symbols)
    }

    fn model(items: &[u32], len: usize) -> Vec<Vec<u32>> {
        let ranked = ranking(len, |i| items[i] % 8);
        let moved = mapped(&ranked, |&i| items[i as usize]);
        let latest = |bin| items[..len].iter().copied().rfind(|x| x % 8 == bin);
        let runs = || moved.chunk_by(|a, b| a % 8 == b % 8);
        vec![
            ranked,
            moved.clone(),
            mapped(0..8, |bin| latest(bin).unwrap_or(UNWRITTEN)),
            mapped(0..8, |bin| latest(bin).map_or(0, |_| 90 + bin)),
            mapped(runs(), |run| run.len() as u32),
            mapped(runs(), |run| run[0]),
        ]
    }
}

/// Calls that need their lengths on the host, and still do not wait.
pub(super) struct HostLengths;

impl Program for HostLengths {
    fn body<B: Backend>(dev: &Scope<'_, B>, operands: Operands<'_>) -> Result<()> {
        let Operands { items, count, outputs: [ranked, sums, wide, top, mut counts, merged] } =
            operands;
        let end = items.len() as u32;
        let offsets = Counting::new(0u32, 3).map(func!(|i: u32| [0, count[0], end][i as usize]));
        dev.segmented_argsort_into(items, offsets, Ascending, ranked)?;
        dev.segmented_exclusive_scan_into(items, offsets, 1, Add, sums)?;
        let rows = items.map(func!(|x: u32| [x; 16]));
        let add = func!(|a: [u32; 16], b: [u32; 16]| [a[0] + b[15]; 16]);
        let first = wide.after(func!(|row: [u32; 16]| row[0]));
        dev.segmented_reduce_into(rows, offsets, [2; 16], add, first)?;

        let (least, _) = dev.top_k(items, items.len() / 2, Ascending)?;
        dev.copy(&least, top)?;
        let edges = Counting::new(0u32, 5).map(func!(|i: u32| i << 22));
        dev.histogram_range_into(items, edges, counts.slice_mut(..4))?;
        dev.merge_into(&least, &dev.pack(&least, 1 << 24)?, Ascending, merged)
    }

    fn model(items: &[u32], len: usize) -> Vec<Vec<u32>> {
        let parts = [&items[..len], &items[len..]];
        let mut least = items.to_vec();
        least.sort_unstable();
        least.truncate(items.len() / 2);
        vec![
            ranking(items.len(), |i| u32::from(i >= len) << 24 | items[i]),
            parts.into_iter().flat_map(|part| exclusive_sums(part, 1)).collect(),
            mapped(parts, |part| sum(part).wrapping_add(2)),
            least.clone(),
            mapped(0..4, |bin| items.iter().filter(|&x| x >> 22 == bin).count() as u32),
            least.iter().flat_map(|&x| [x, x]).collect(),
        ]
    }
}
