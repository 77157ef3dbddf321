//! Combinations of sources and sinks for which a backend may have special paths: long inputs, and
//! wide items.

use super::prelude::*;

type Row = [u32; 80];

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("inclusive_scan/source=every_kind", Clause::Sources, every_kind)
        .ordinary(lens(&[33, 20_011]))
        .medium(lens(MANY));
    let mut family = |name, clause, body| {
        registry.family(name, clause, body).ordinary(lens(&[301])).medium(lens(&[20_011]));
    };
    family("copy/source=reversed_window/item=u32x80", Clause::Sources, reversed_window);
    family("transform/from_wide", Clause::Sources, from_wide);
    family("transform/to_wide_fields", Clause::Sinks, to_wide_fields);
    family("inclusive_scan/sink=widened", Clause::Sinks, widened);
    family("select/sink=narrowed", Clause::Sinks, narrowed);
}

/// The input is long enough for a backend to prefetch from each kind of source.
fn every_kind<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (words, symbols) = (cx.items::<u64>(), cx.below(1000));
    let (on_device, packed) = (dev.upload(&words)?, dev.pack(&dev.upload(&symbols)?, 1000)?);
    let parts = (on_device.rev(), &packed, Counting::new(0u64, cx.len));
    let mixed = parts.map(func!(|(word, symbol, i): (u64, u32, u64)| word ^ (symbol as u64 * i)));
    let term = |i: usize| words[cx.len - 1 - i] ^ (u64::from(symbols[i]) * i as u64);
    let expected = running_totals((1..cx.len).map(term));
    same("the output", &dev.inclusive_scan(mixed.slice(1..), Add)?.to_vec()?, &expected)
}

fn running_totals(terms: impl Iterator<Item = u64>) -> Vec<u64> {
    let add = |total: &mut u64, term| {
        *total = total.wrapping_add(term);
        Some(*total)
    };
    terms.scan(0, add).collect()
}

fn reversed_window<B: Backend>(dev: &B, cx: &Context) -> Check {
    let rows = cx.items::<Row>();
    let found = dev.collect(dev.upload(&rows)?.rev().slice(1..))?;
    same("the output", &found.to_vec()?, &Vec::from_iter(rows.into_iter().rev().skip(1)))
}

fn ends(row: &Row) -> u32 {
    row[0] ^ row[79]
}

fn from_wide<B: Backend>(dev: &B, cx: &Context) -> Check {
    let rows = cx.items::<Row>();
    let found = dev.transform(&dev.upload(&rows)?, func!(|row: Row| row[0] ^ row[79]))?;
    same("the output", &found.to_vec()?, &Vec::from_iter(rows.iter().map(ends)))
}

fn narrowed<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (rows, mut output) = (cx.items::<Row>(), cx.output(cx.len)?);
    let sink = output.slice_mut().after(func!(|row: Row| row[0] ^ row[79]));
    dev.select_into(&dev.upload(&rows)?, func!(|_row: Row| true), sink)?;
    output.holds("the output", &Vec::from_iter(rows.iter().map(ends)))
}

fn widened<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (items, mut output) = (cx.items::<u64>(), cx.output::<Row>(cx.len)?);
    let sink = output.slice_mut().after(func!(|total: u64| [total as u32; 80]));
    dev.inclusive_scan_into(&dev.upload(&items)?, Add, sink)?;
    let totals = running_totals(items.into_iter());
    output.holds("the output", &Vec::from_iter(totals.iter().map(|&total| [total as u32; 80])))
}

/// The word between the rows leaves at least one of them poorly aligned within the tuple.
fn to_wide_fields<B: Backend>(dev: &B, cx: &Context) -> Check {
    let items = cx.items::<u32>();
    let spread = func!(|x: u32| ([x; 80], x, [!x; 80]));
    let (first, middle, last) = dev.transform(&dev.upload(&items)?, spread)?;
    same("the first field", &first.to_vec()?, &Vec::from_iter(items.iter().map(|&x| [x; 80])))?;
    same("the middle field", &middle.to_vec()?, &items)?;
    same("the last field", &last.to_vec()?, &Vec::from_iter(items.iter().map(|&x| [!x; 80])))
}
