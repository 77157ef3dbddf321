//! Sorts, beside the standard library's, rayon's and rdst's.

use rayon::prelude::*;
use rdst::RadixSort;
use upsweep::Device;
use upsweep::prelude::*;

use super::check::check_equal;
use super::data::{self, float, prefixed, uniform, word, zipf};
use crate::error::Result;
use crate::host::{Host, SMALL, calls};
use crate::report::{Figures, Target};
use crate::row::Row;
use crate::timing::time;

/// upsweep's sort. With keys alone, the values are empty.
pub(super) type Ours<K> =
    fn(&Device, &mut DeviceVec<K>, &mut DeviceVec<u32>) -> upsweep_spec::Result<()>;

/// The same, as a closure that can borrow its other arguments.
type OurClosure<'a, K> =
    &'a dyn Fn(&Device, &mut DeviceVec<K>, &mut DeviceVec<u32>) -> upsweep_spec::Result<()>;

/// A named sort of the peers' items, which are keys or pairs.
type Peer<T> = (&'static str, fn(&mut [T]));

/// The same, as a closure that can borrow its other arguments.
type PeerClosure<'a, T> = (&'static str, &'a dyn Fn(&mut [T]));

/// A peer's item: a key alone, or one with its first position as the value.
pub(super) trait Entry<K>: Copy + PartialEq + Send + Sync + 'static {
    const HAS_VALUE: bool;

    fn new(key: K, value: u32) -> Self;
}

impl<K: Element + PartialEq> Entry<K> for K {
    const HAS_VALUE: bool = false;

    fn new(key: K, _: u32) -> Self {
        key
    }
}

impl<K: Element + PartialEq> Entry<K> for (K, u32) {
    const HAS_VALUE: bool = true;

    fn new(key: K, value: u32) -> Self {
        (key, value)
    }
}

/// The stable sorts of the standard library and of rayon, in one order.
macro_rules! stable {
    ($compare:expr) => {
        &[("sort", |all| all.sort_by($compare)), ("par_sort", |all| all.par_sort_by($compare))]
    };
}

fn keys<K: Element>() -> Ours<K> {
    |dev, keys, _| dev.sort(keys, Ascending)
}

pub(super) fn pairs<K: Element>() -> Ours<K> {
    |dev, keys, values| dev.sort_pairs(keys, values, Ascending)
}

pub(super) fn rows() -> Vec<Row> {
    let (all, most, few) = (&[10, 14, 18, 22, 26], &[10, 14, 18, 22], &[10, 22]);
    let (narrow, single) = (|i| uniform(i) as u32, |i| float(i) as f32);
    let u32s: &[Peer<u32>] = stable!(Ord::cmp);
    let u64s: &[Peer<u64>] = stable!(Ord::cmp);
    let u32_pairs: &[Peer<(u32, u32)>] = stable!(|a, b| a.0.cmp(&b.0));
    let u64_pairs: &[Peer<(u64, u32)>] = stable!(|a, b| a.0.cmp(&b.0));
    let tens: &[Peer<(u32, u32)>] = stable!(|a, b| (b.0 / 10).cmp(&(a.0 / 10)));
    let less: Ours<u32> = |dev, keys, _| dev.sort(keys, ByLess(func!(|a: u32, b: u32| a < b)));
    let tens_less: Ours<u32> = |dev, keys, values| {
        dev.sort_pairs(keys, values, ByLess(func!(|a: u32, b: u32| a / 10 > b / 10)))
    };
    let tens_key: Ours<u32> = |dev, keys, values| {
        dev.sort_pairs(keys, values, ByKey(func!(|key: u32| key / 10)).descending())
    };

    let mut rows = Rows { rows: Vec::new(), ratio: 2.0 };
    rows.add("u32/uniform", all, narrow, keys(), u32s);
    rows.add("u64/uniform", all, uniform, keys(), u64s);
    rows.add::<_, f32>("f32/uniform", all, single, keys(), stable!(f32::total_cmp));
    rows.add::<_, f64>("f64/uniform", few, float, keys(), stable!(f64::total_cmp));
    rows.add("u32+u32/uniform", most, narrow, pairs(), u32_pairs);
    rows.add("u64+u32/uniform", all, uniform, pairs(), u64_pairs);
    rows.add("u64+u32/zipf", few, zipf, pairs(), u64_pairs);
    rows.add("u64/few", few, |i| uniform(uniform(i) % 16), keys(), u64s);
    rows.add("u32+u32:tens-key/uniform", few, narrow, tens_key, tens);
    rows.add::<_, [u8; 32]>("u8x32/words", few, word, keys(), stable!(Ord::cmp));
    let wide: &[Peer<([u64; 8], u32)>] = stable!(|a, b| a.0.cmp(&b.0));
    rows.add("u64x8+u32/prefix", few, prefixed, pairs(), wide);

    rows.ratio = 1.0;
    rows.add("u64/sorted", few, |i| i, keys(), u64s);
    rows.add("u32:less/uniform", &[10, 14, 18, 24], narrow, less, u32s);
    rows.add("u32+u32:tens-less/uniform", most, narrow, tens_less, tens);
    let wide_less: Ours<[u64; 8]> = |dev, keys, values| {
        dev.sort_pairs(keys, values, ByLess(func!(|a: [u64; 8], b: [u64; 8]| a[7] < b[7])))
    };
    let by_last: &[Peer<([u64; 8], u32)>] = stable!(|a, b| a.0[7].cmp(&b.0[7]));
    rows.add("u64x8+u32:less/prefix", few, prefixed, wide_less, by_last);
    // rdst is not stable, so it can be checked only on keys alone.
    let large = &[22, 26];
    rows.add::<_, u32>("u32:rdst/uniform", large, narrow, keys(), &[("rdst", rdst)]);
    rows.add::<_, u64>("u64:rdst/uniform", large, uniform, keys(), &[("rdst", rdst)]);
    rows.add::<_, f32>("f32:rdst/uniform", large, single, keys(), &[("rdst", rdst)]);
    rows.rows
}

fn rdst<T: rdst::RadixKey + Copy + Send + Sync>(items: &mut [T]) {
    items.radix_sort_unstable();
}

struct Rows {
    rows: Vec<Row>,
    /// The target of the large rows that are added next.
    ratio: f64,
}

impl Rows {
    /// A row for each of `powers` of two. A large one has only the last of `peers`.
    fn add<K: Element, T: Entry<K>>(
        &mut self,
        label: &str,
        powers: &[u32],
        key: fn(u64) -> K,
        ours: Ours<K>,
        peers: &[Peer<T>],
    ) {
        for len in powers.iter().map(|power| 1 << power) {
            let (ratio, first) = if len > SMALL { (self.ratio, peers.len() - 1) } else { (1.0, 0) };
            let peers = peers[first..].to_vec();
            let measure = move |host: &Host| {
                let peers: Vec<PeerClosure<T>> =
                    peers.iter().map(|(name, sort)| (*name, sort as _)).collect();
                measure(host, len, &data::items(calls(len) * len, key), &ours, &peers)
            };
            self.rows.push(Row::cpu(&format!("sort/{label}"), len, Target::Ratio(ratio), measure));
        }
    }
}

/// Copies `items` into a vector of their length. A long one is filled on all threads, as the peer's
/// is, since one thread would take longer than the sort.
pub(super) fn overwrite<T: Element>(vector: &mut DeviceVec<T>, items: &[T]) -> Result<()> {
    let (mut rest, mut pieces) = (vector.slice_mut(..), Vec::new());
    for items in items.chunks(SMALL) {
        let piece;
        (piece, rest) = rest.split_at(items.len());
        pieces.push((piece, items));
    }
    Ok(pieces.into_par_iter().try_for_each(|(mut piece, items)| piece.copy_from_slice(items))?)
}

/// Times both sides on each `len` of `keys` in turn, and checks that they agree on the last.
pub(super) fn measure<K: Element, T: Entry<K>>(
    host: &Host,
    len: usize,
    keys: &[K],
    ours: OurClosure<K>,
    peers: &[PeerClosure<T>],
) -> Result<Figures> {
    let values = Vec::from_iter(0..if T::HAS_VALUE { len.try_into()? } else { 0 });
    let entries = |keys: &[K], values: &[u32], to: &mut Vec<T>| {
        let value = |i| values.get(i).copied().unwrap_or(0);
        let entry = |(i, &key): (usize, &K)| T::new(key, value(i));
        to.clear();
        if len > SMALL {
            to.par_extend(keys.par_iter().enumerate().map(entry));
        } else {
            to.extend(keys.iter().enumerate().map(entry));
        }
    };
    let mean = |sort: &mut dyn FnMut(&[K]) -> Result<f64>| {
        let run = host.median(&mut || keys.chunks(len).map(&mut *sort).sum());
        run.map(|millis| millis / (keys.len() / len) as f64)
    };

    let (mut our_keys, mut our_values) = (host.dev.zeros(len)?, host.dev.zeros(values.len())?);
    let ours_ms = mean(&mut |keys| {
        overwrite(&mut our_keys, keys)?;
        overwrite(&mut our_values, &values)?;
        time(|| Ok(ours(&host.dev, &mut our_keys, &mut our_values)?))
    })?;
    let (mut sorted, mut theirs) = (Vec::new(), Vec::new());
    entries(&our_keys.to_vec()?, &our_values.to_vec()?, &mut sorted);

    let mut best = ("", f64::INFINITY);
    for &(name, sort) in peers {
        let millis = mean(&mut |keys| {
            entries(keys, &values, &mut theirs);
            time(|| {
                sort(&mut theirs);
                Ok(())
            })
        })?;
        check_equal(&sorted, &theirs)?;
        if millis < best.1 {
            best = (name, millis);
        }
    }
    Ok(host.figures(len, 2 * (size_of_val(&keys[..len]) + size_of_val(&*values)), ours_ms, best))
}
