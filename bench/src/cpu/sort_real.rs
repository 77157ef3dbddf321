//! Sorts of the inputs of `crate::real`, beside rayon's stable sort.

use std::cmp::{Ordering, Reverse};
use std::sync::Arc;

use rayon::prelude::*;
use upsweep::prelude::*;
use upsweep_spec::SliceMut;
use upsweep_spec::port::bytes_of;

use super::check::check_equal;
use super::sort::{Ours, measure, overwrite, pairs};
use crate::error::Result;
use crate::group::Group;
use crate::host::Host;
use crate::input::type_name;
use crate::real::corpus::Corpus;
use crate::real::segments::Segments;
use crate::real::strings::Texts;
use crate::real::tables::Columnar;
use crate::real::{Keys, floats, integers, segments, strings, tables, text};
use crate::report::{Figures, Target};
use crate::row::Row;
use crate::timing::time;

/// A row of each kind at each of `powers` of two.
pub(super) fn rows(corpus: &Arc<Corpus>, powers: &[u32]) -> Vec<Row> {
    let mut rows = Rows { rows: Vec::new(), powers };
    rows.ascending(integers::keys32(), Ord::cmp);
    rows.ascending(integers::narrow(), Ord::cmp);
    rows.ascending(integers::keys64(), Ord::cmp);
    rows.ascending(floats::keys32(), f32::total_cmp);
    rows.ascending(floats::keys64(), f64::total_cmp);
    rows.ascending(text::keys32(corpus), Ord::cmp);
    rows.ascending(text::keys64(corpus), Ord::cmp);
    strings::all(corpus).iter().for_each(|texts| rows.strings("string", texts, measure_strings));
    rows.strings("string+i32:desc", &strings::phrases(), measure_scored_strings);
    rows.ascending(vec![tables::six_columns(), tables::hierarchy()], Ord::cmp);
    rows.ascending(vec![tables::three_narrow(), tables::events()], Ord::cmp);
    let less: Ours<_> = |dev, keys, values| dev.sort_pairs(keys, values, tables::by_first_field());
    rows.add(":less", &tables::uniform(), less, |a, b| a[0].cmp(&b[0]));
    rows.columns(&tables::six_columns());
    rows.columns(&tables::three_narrow());
    segments::all().iter().for_each(|segments| rows.segmented(segments));
    rows.rows
}

struct Rows<'a> {
    rows: Vec<Row>,
    powers: &'a [u32],
}

impl Rows<'_> {
    fn ascending<K: Element + PartialEq>(
        &mut self,
        kinds: Vec<Keys<K>>,
        compare: impl Fn(&K, &K) -> Ordering + Copy + Sync + 'static,
    ) {
        kinds.iter().for_each(|keys| self.add("", keys, pairs(), compare));
    }

    fn add<K: Element + PartialEq>(
        &mut self,
        order: &str,
        keys: &Keys<K>,
        ours: Ours<K>,
        compare: impl Fn(&K, &K) -> Ordering + Copy + Sync + 'static,
    ) {
        let label = format!("sort-real/{}+u32{order}/{}", type_name(K::TYPE), keys.name);
        let peer = move |all: &mut [(K, u32)]| all.par_sort_by(|a, b| compare(&a.0, &b.0));
        for len in self.powers.iter().map(|power| 1 << power) {
            let keys = keys.clone();
            let run = move |host: &Host| {
                measure(host, len, &keys.all(len), &ours, &[("par_sort", &peer)])
            };
            self.rows.push(Row::cpu(&label, len, Target::Ratio(1.0), run).in_group(Group::Cpu));
        }
    }

    fn columns<K: Columnar>(&mut self, keys: &Keys<K>) {
        let label = format!("sort-real/{}+u32:columns/{}", type_name(K::TYPE), keys.name);
        for len in self.powers.iter().map(|power| 1 << power) {
            let keys = keys.clone();
            let run = move |host: &Host| measure_columns(host, &keys.all(len));
            self.rows.push(Row::cpu(&label, len, Target::Ratio(1.0), run).in_group(Group::Cpu));
        }
    }

    fn strings(&mut self, keys: &str, texts: &Texts, measure: MeasureStrings) {
        let label = format!("sort-real/argsort/{keys}/{}", texts.name);
        for len in self.powers.iter().map(|power| 1 << power) {
            let texts = texts.clone();
            let run = move |host: &Host| {
                let (offsets, bytes) = texts.all(len);
                measure(host, &offsets, &bytes)
            };
            self.rows.push(Row::cpu(&label, len, Target::Ratio(1.0), run).in_group(Group::Cpu));
        }
    }

    /// The peer spreads the segments over the threads, and gives each to `par_sort`.
    fn segmented(&mut self, segments: &Segments) {
        let label = format!("sort-real/u32+u32:segmented/{}", segments.keys.name);
        for len in self.powers.iter().map(|power| 1 << power) {
            let segments = segments.clone();
            let run = move |host: &Host| {
                let offsets = segments.offsets(len);
                let uploaded = host.dev.upload(&offsets)?;
                let peer = |all: &mut [(u32, u32)]| sort_segments(all, &offsets);
                measure(
                    host,
                    len,
                    &segments.keys.all(len),
                    &|dev, keys, values| {
                        dev.segmented_sort_pairs(keys, values, &uploaded, Ascending)
                    },
                    &[("par_sort", &peer)],
                )
            };
            self.rows.push(Row::cpu(&label, len, Target::Ratio(1.0), run).in_group(Group::Cpu));
        }
    }
}

/// upsweep sorts the table as separate columns, and the peer as one slice of rows.
fn measure_columns<K: Columnar>(host: &Host, rows: &[K]) -> Result<Figures> {
    let (fields, values) = (K::transposed(rows), Vec::from_iter(0..rows.len().try_into()?));
    let (mut our_fields, mut our_values) = (host.dev.upload(&fields)?, host.dev.upload(&values)?);
    let ours_ms = host.median(&mut || {
        overwrite(&mut our_fields, &fields)?;
        overwrite(&mut our_values, &values)?;
        let (our_fields, our_values) = (our_fields.slice_mut(..), our_values.slice_mut(..));
        time(|| Ok(K::sort_columns(&host.dev, our_fields, our_values)?))
    })?;

    let mut pairs = Vec::new();
    let peer_ms = host.median(&mut || {
        rows.par_iter().copied().zip(values.par_iter().copied()).collect_into_vec(&mut pairs);
        time(|| {
            pairs.par_sort_by(|a, b| a.0.cmp(&b.0));
            Ok(())
        })
    })?;
    let moved = 2 * size_of_val(&*pairs);
    let (sorted_rows, sorted_values): (Vec<K>, Vec<u32>) = pairs.into_iter().unzip();
    check_equal(bytes_of(&our_fields.to_vec()?), bytes_of(&K::transposed(&sorted_rows)))?;
    check_equal(&our_values.to_vec()?, &sorted_values)?;
    Ok(host.figures(rows.len(), moved, ours_ms, ("par_sort", peer_ms)))
}

/// Measures an argsort of the strings that have these offsets and bytes.
type MeasureStrings = fn(&Host, &[u32], &[u8]) -> Result<Figures>;

fn string<'a>(offsets: &[u32], bytes: &'a [u8], row: usize) -> &'a [u8] {
    &bytes[offsets[row] as usize..offsets[row + 1] as usize]
}

fn measure_strings(host: &Host, offsets: &[u32], bytes: &[u8]) -> Result<Figures> {
    let names = Strings::new(host.dev.upload(offsets)?, host.dev.upload(bytes)?);
    measure_argsort(
        host,
        names.len(),
        size_of_val(offsets) + bytes.len(),
        &|output| host.dev.argsort_into(&names, Ascending, output),
        |row| string(offsets, bytes, row),
    )
}

fn measure_scored_strings(host: &Host, offsets: &[u32], bytes: &[u8]) -> Result<Figures> {
    let (dev, len, (is_valid, scores)) = (&host.dev, offsets.len() - 1, strings::nullable_scores());
    let (is_valid, scores) = (is_valid.all(len), scores.all(len));
    let names = Strings::new(dev.upload(offsets)?, dev.upload(bytes)?);
    let columns = (dev.upload(&is_valid)?, dev.upload(&scores)?);
    measure_argsort(
        host,
        len,
        size_of_val(offsets) + bytes.len() + is_valid.len() + size_of_val(&*scores),
        &|output| {
            let names = Strings::new(names.offsets(), names.bytes());
            let columns = (columns.0.slice(..), columns.1.slice(..));
            strings::argsort_with_scores(dev, names, columns, output)
        },
        |row| (string(offsets, bytes, row), Reverse((is_valid[row], scores[row]))),
    )
}

/// The peer sorts the `len` row numbers by their `key`. All the keys take `key_bytes`.
fn measure_argsort<K: Ord>(
    host: &Host,
    len: usize,
    key_bytes: usize,
    ours: &dyn Fn(SliceMut<u32>) -> upsweep_spec::Result<usize>,
    key: impl Fn(usize) -> K + Sync,
) -> Result<Figures> {
    let mut our_rows = host.dev.zeros(len)?;
    let ours_ms = host.median(&mut || time(|| Ok(ours(our_rows.slice_mut(..)).map(drop)?)))?;
    let (mut rows, end) = (Vec::new(), u32::try_from(len)?);
    let peer_ms = host.median(&mut || {
        (0..end).into_par_iter().collect_into_vec(&mut rows);
        time(|| {
            rows.par_sort_by_key(|&row| key(row as usize));
            Ok(())
        })
    })?;
    check_equal(&our_rows.to_vec()?, &rows)?;
    Ok(host.figures(len, key_bytes + size_of_val(&*rows), ours_ms, ("par_sort", peer_ms)))
}

/// Sorts each segment of `pairs`, which start at the first of `offsets`.
fn sort_segments(pairs: &mut [(u32, u32)], offsets: &[u32]) {
    const TASK_ITEMS: usize = 1 << 13;
    let position = |offset: u32| (offset - offsets[0]) as usize;
    if offsets.len() > 2 && pairs.len() > TASK_ITEMS {
        let middle = offsets.len() / 2;
        let (left, right) = pairs.split_at_mut(position(offsets[middle]));
        rayon::join(
            || sort_segments(left, &offsets[..=middle]),
            || sort_segments(right, &offsets[middle..]),
        );
    } else {
        for ends in offsets.windows(2) {
            pairs[position(ends[0])..position(ends[1])].par_sort_by_key(|pair| pair.0);
        }
    }
}
