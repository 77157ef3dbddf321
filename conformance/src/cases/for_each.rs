//! The items run in any order, so each case checks something that holds for every order.

use std::collections::BTreeMap;

use upsweep_spec::half::f16;
use upsweep_spec::{Atomic, AtomicInteger, Reference};

use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("for_each/once", Clause::Effects, once_each)
        .ordinary(lens(LENS))
        .ordinary(tiles(32, 320))
        .ordinary(lens(SOME).offsets(&[1]))
        .medium(lens(MANY))
        .medium(lens(MOST));
    registry
        .family("for_each/item=u32x256", Clause::WideItems, wide_items)
        .ordinary(lens(&[101]))
        .medium(lens(&[20_011]));
    registry
        .family("for_each/source=faulty", Clause::AfterError, |dev, cx| {
            CompositeSource::with_each_fault(cx, &|composite| from_composite(dev, cx, composite))
        })
        .ordinary(lens(SOME))
        .medium(lens(&[300_007]));

    let mut updates = |name, body| {
        registry
            .family(name, Clause::Atomics, body)
            .ordinary(lens(&[601]).numbers("places", &[1, 200]))
            .medium(lens(MANY).numbers("places", &[33, 100_000]));
    };
    updates("for_each/updates/element=u32", each_update::<B, u32>);
    updates("for_each/updates/element=i32", each_update::<B, i32>);
    updates("for_each/updates/element=u64", each_update::<B, u64>);
    updates("for_each/updates/element=i64", each_update::<B, i64>);
    updates("for_each/contended", contended);
    updates("for_each/hash_table", hash_table);
    registry
        .family("for_each/union_find", Clause::Atomics, union_find)
        .ordinary(lens(&[601]).numbers("vertices", &[50, 1000]))
        .medium(lens(MANY).numbers("vertices", &[100_000, 4_000_000]));

    let mut moves = |name, body| {
        registry
            .family(name, Clause::Atomics, body)
            .ordinary(lens(&[601]).offsets(&[0, 1]))
            .medium(lens(MANY));
    };
    moves("for_each/load_and_store/element=bool", reversal::<B, bool>);
    moves("for_each/load_and_store/element=f16", reversal::<B, f16>);
    moves("for_each/load_and_store/element=f64", reversal::<B, f64>);

    registry.family("for_each/index_out_of_range", Clause::Errors, out_of_range).ordinary(once());
    registry.family("for_each/bad_vector", Clause::Errors, bad_vector).ordinary(once());
}

/// The effect's parameter has no type written, so this also checks that the call gives it one.
fn once_each<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (items, tagged) = (cx.tagged(), require_tag(cx.tag));
    let (input, mut totals) = (cx.guarded(&items)?, cx.guarded(&vec![0u32; cx.len])?);
    let mut lent = totals.slice_mut();
    let add = effect!(|(i, item)| lent.fetch_add(i, tagged(item)));
    dev.for_each((Counting::new(0, cx.len), input.slice()), add)?;
    totals.holds("the totals", &items)
}

fn wide_items<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (rows, mut total) = (cx.items::<[u32; 256]>(), dev.zeros::<u32>(1)?);
    dev.for_each(&dev.upload(&rows)?, effect!(|row| total.fetch_xor(0, row[0] ^ row[255])))?;
    equal("the total", total.get(0)?, rows.iter().fold(0, |total, row| total ^ row[0] ^ row[255]))
}

fn from_composite<B: Backend>(dev: &B, cx: &Context, composite: &CompositeSource) -> Check {
    let mut copy = cx.output::<u32>(cx.len)?;
    let mut lent = copy.slice_mut();
    let input = (Counting::new(0usize, cx.len), composite.source());
    let outcome = dev.for_each(input, effect!(|(i, item): (usize, u32)| lent.store(i, item)));
    copy.read("the copy")?;
    outcome?;
    copy.holds("the copy", &composite.items)
}

/// How many operations of [`each_update`] give the same result in any order.
const COMMUTING: usize = 7;

/// Each item makes each commuting operation on elements that it shares, and then on one of its own,
/// where the old values are known too.
fn each_update<B: Backend, T: AtomicInteger>(dev: &B, cx: &Context) -> Check {
    let (places, values) = (cx.below(cx.number), cx.items::<T>());
    let start = T::from_u64(0x7000_00ff_7000_00ff);
    let mut shared = dev.upload(&vec![start; COMMUTING * cx.number as usize])?;
    let (mut own, mut seen) = (dev.upload(&vec![start; cx.len])?, dev.zeros::<T>(cx.len)?);
    let effect = effect!(|(i, place, x): (usize, u32, T)| {
        let at = COMMUTING * place as usize;
        shared.fetch_add(at, x);
        shared.fetch_sub(at + 1, x);
        shared.fetch_min(at + 2, x);
        shared.fetch_max(at + 3, x);
        shared.fetch_and(at + 4, x | !(1 as T));
        shared.fetch_or(at + 5, x & 0x1100 as T);
        shared.fetch_xor(at + 6, x);

        let olds = [
            own.fetch_add(i, x),
            own.fetch_min(i, x),
            own.fetch_sub(i, start),
            own.fetch_max(i, x),
            own.fetch_xor(i, start),
            own.fetch_or(i, x),
            own.fetch_and(i, !start),
            own.swap(i, x),
            own.compare_and_swap(i, !x, start),
            own.compare_and_swap(i, x, !x),
        ];
        for step in 0..olds.len() {
            seen.store(i, seen[i] * 31 as T + olds[step]);
        }
    });
    let (numbers, sent) = (Counting::new(0usize, cx.len), dev.upload(&places)?);
    dev.for_each((numbers, &sent, &dev.upload(&values)?), effect)?;

    let minus = |a: T, b: T| T::sum(a, T::sum(!b, T::from_u64(1)));
    let mut expected = vec![start; shared.len()];
    for (&place, &x) in places.iter().zip(&values) {
        let old = &mut expected[COMMUTING * place as usize..][..COMMUTING];
        old.copy_from_slice(&[
            T::sum(old[0], x),
            minus(old[1], x),
            old[2].min(x),
            old[3].max(x),
            old[4] & (x | !T::from_u64(1)),
            old[5] | (x & T::from_u64(0x1100)),
            old[6] ^ x,
        ]);
    }
    same("the shared elements", &shared.to_vec()?, &expected)?;

    let hash_of_olds = |&x: &T| {
        let least = T::sum(start, x).min(x);
        let greatest = minus(least, start).max(x);
        let either = (greatest ^ start) | x;
        let olds = [start, T::sum(start, x), least, minus(least, start), greatest];
        let olds = olds.into_iter().chain([greatest ^ start, either, either & !start, x, x]);
        olds.fold(T::from_u64(0), |hash, old| T::sum(T::product(hash, T::from_u64(31)), old))
    };
    same("the old values", &seen.to_vec()?, &Vec::from_iter(values.iter().map(hash_of_olds)))?;
    same("the items' own elements", &own.to_vec()?, &Vec::from_iter(values.iter().map(|&x| !x)))
}

/// Of the items that meet at one place, each gets a ticket of its own, each but one is swapped out
/// by exactly one other, and exactly one wins a compare-and-swap.
fn contended<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (places, count) = (cx.below(cx.number), cx.number as usize);
    let zeros = |len| dev.zeros::<u32>(len);
    let (mut next_ticket, mut latest, mut owner) = (zeros(count)?, zeros(count)?, zeros(count)?);
    let (mut tickets, mut displaced, mut owners) = (zeros(cx.len)?, zeros(cx.len)?, zeros(cx.len)?);
    let effect = effect!(|(i, place): (usize, u32)| {
        let (place, name) = (place as usize, i as u32 + 1);
        tickets.store(i, next_ticket.fetch_add(place, 1));
        displaced.store(i, latest.swap(place, name));
        owners.store(i, owner.compare_and_swap(place, 0, name));
    });
    dev.for_each((Counting::new(0usize, cx.len), &dev.upload(&places)?), effect)?;

    let (tickets, displaced, owners) = (tickets.to_vec()?, displaced.to_vec()?, owners.to_vec()?);
    let (latest, owner) = (latest.to_vec()?, owner.to_vec()?);
    let mut by_place = Vec::from_iter(0..cx.len);
    by_place.sort_by_key(|&i| places[i]);
    for rivals in by_place.chunk_by(|&a, &b| places[a] == places[b]) {
        let place = places[rivals[0]] as usize;
        let sorted = |column: &[u32], more: Option<u32>| {
            let mut found = Vec::from_iter(rivals.iter().map(|&i| column[i]).chain(more));
            found.sort_unstable();
            found
        };
        let names = Vec::from_iter([0].into_iter().chain(rivals.iter().map(|&i| i as u32 + 1)));
        same("the tickets", &sorted(&tickets, None), &Vec::from_iter(0..rivals.len() as u32))?;
        same("the swapped names", &sorted(&displaced, Some(latest[place])), &names)?;
        equal("whether a rival won", names[1..].contains(&owner[place]), true)?;
        for &i in rivals {
            let expected = if i as u32 + 1 == owner[place] { 0 } else { owner[place] };
            equal("the owner that an item saw", owners[i], expected)?;
        }
    }
    Ok(())
}

/// Counts keys in a table with linear probing that can become half full.
fn hash_table<B: Backend>(dev: &B, cx: &Context) -> Check {
    let items = Vec::from_iter(cx.below(cx.number).into_iter().map(|x| u64::from(x + 1) << 20));
    let slots = 2 * cx.number as usize;
    let (mut keys, mut counts) = (dev.zeros::<u64>(slots)?, dev.zeros::<u32>(slots)?);
    let insert = effect!(|key: u64| for probe in 0..keys.len() {
        let slot = (((key * 0x9e37_79b9_7f4a_7c15) >> 32) as usize + probe) % keys.len();
        let held = keys.compare_and_swap(slot, 0, key);
        if held == 0 || held == key {
            counts.fetch_add(slot, 1);
            break;
        }
    });
    dev.for_each(&dev.upload(&items)?, insert)?;

    let mut found = Vec::from_iter(keys.to_vec()?.into_iter().zip(counts.to_vec()?));
    found.retain(|&entry| entry != (0, 0));
    found.sort_unstable();
    let mut expected = BTreeMap::new();
    items.into_iter().for_each(|key| *expected.entry(key).or_insert(0) += 1);
    let rows = |(key, count): (u64, u32)| [key, count.into()];
    let found = Vec::from_iter(found.into_iter().map(rows));
    same("the keys and counts", &found, &Vec::from_iter(expected.into_iter().map(rows)))
}

/// Links the greater root under the lesser, so the root of a component is its least vertex. One
/// effect calls another, and both halve the paths of one vector.
fn union_find<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (starts, ends) = (cx.below(cx.number), cx.below(cx.number));
    let mut expected = Vec::from_iter(0..cx.number as u32);
    let mut forest = dev.upload(&expected)?;
    let parents = forest.atomics();
    let root = effect!(|mut vertex: u32| {
        for _ in 0..parents.len() {
            let parent = parents.load(vertex as usize);
            if parent == vertex {
                break;
            }
            let grandparent = parents[parent as usize];
            parents.fetch_min(vertex as usize, grandparent);
            vertex = grandparent;
        }
        vertex
    });
    let link = effect!(|(start, end): (u32, u32)| for _ in 0..parents.len() {
        let (a, b) = (root(start), root(end));
        let (low, high) = (a.min(b), a.max(b));
        if low == high || parents.compare_and_swap(high as usize, high, low) == high {
            break;
        }
    });
    dev.for_each((&dev.upload(&starts)?, &dev.upload(&ends)?), link)?;

    fn root_in(parents: &mut [u32], mut vertex: u32) -> u32 {
        while parents[vertex as usize] != vertex {
            parents[vertex as usize] = parents[parents[vertex as usize] as usize];
            vertex = parents[vertex as usize];
        }
        vertex
    }
    for (start, end) in starts.into_iter().zip(ends) {
        let (a, b) = (root_in(&mut expected, start), root_in(&mut expected, end));
        expected[a.max(b) as usize] = a.min(b);
    }
    let mut found = forest.to_vec()?;
    // This also keeps a wrong forest from sending the search below round a cycle.
    let all_lower = found.iter().zip(0..).all(|(&parent, vertex)| parent <= vertex);
    equal("whether no parent is above its child", all_lower, true)?;
    let roots = |parents: &mut [u32]| {
        Vec::from_iter((0..cx.number as u32).map(|vertex| root_in(parents, vertex)))
    };
    same("the roots", &roots(&mut found), &roots(&mut expected))
}

/// Reverses a vector in place. Each element keeps its bits, and its neighbours keep theirs.
fn reversal<B: Backend, T: Atomic>(dev: &B, cx: &Context) -> Check {
    let mut items = cx.items::<T>();
    let mut vector = cx.guarded(&items)?;
    let mut lent = vector.slice_mut();
    let exchange = effect!(|i: usize| {
        let (first, last) = (lent.load(i), lent[lent.len() - 1 - i]);
        lent.store(i, last);
        lent.store(lent.len() - 1 - i, first);
    });
    dev.for_each(Counting::new(0usize, cx.len / 2), exchange)?;
    items.reverse();
    vector.holds("the reversed vector", &items)
}

/// One of the bad indices would be in range if it were truncated to 32 bits.
fn out_of_range<B: Backend>(dev: &B, _: &Context) -> Check {
    let mut whole = dev.upload(&[5u32; 5])?;
    for operation in 0..11u32 {
        for (len, index) in [(3, 3), (3, 1 << 32), (3, usize::MAX), (0, 0)] {
            let mut lent = whole.slice_mut(1..1 + len);
            let effect = effect!(|index: usize| match operation {
                0 => lent.load(index),
                1 => lent.swap(index, 9),
                2 => lent.compare_and_swap(index, 5, 9),
                3 => lent.fetch_add(index, 9),
                4 => lent.fetch_sub(index, 9),
                5 => lent.fetch_min(index, 2),
                6 => lent.fetch_max(index, 9),
                7 => lent.fetch_and(index, 9),
                8 => lent.fetch_or(index, 9),
                9 => lent.fetch_xor(index, 9),
                _ => {
                    lent.store(index, 9);
                    0
                }
            });
            let error = Error::IndexOutOfRange { index: index as u64, len: len as u64 };
            let outcome = dev.for_each(Constant::new(index, 40), effect);
            refused(&format!("operation {operation}"), outcome, error)?;
        }
    }
    same("the vector", &whole.to_vec()?, &[5; 5])
}

fn bad_vector<B: Backend>(dev: &B, cx: &Context) -> Check {
    let set = |mut lent: upsweep_spec::SliceMut<u32>| {
        dev.for_each(Counting::new(0usize, 1), effect!(|i: usize| lent.store(i, 1)))
    };
    let (other, mut here) = (Reference::new(), dev.zeros::<u32>(2)?);
    let (expected, found) = (cx.memory.name().into(), other.memory().name().into());
    let outcome = set(other.zeros(2)?.slice_mut(..));
    refused("another device's vector", outcome, Error::WrongDevice { expected, found })?;
    let error = Error::BadRange { start: 0, end: 3, len: 2 };
    refused("a range that does not fit", set(here.slice_mut(..3)), error)
}
