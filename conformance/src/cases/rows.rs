//! Elements whose width is no power of two, which a backend may move in pieces that span them.

use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("gather/item=u8x33", Clause::WideItems, gathers::<B, [u8; 33]>)
        .ordinary(lens(&[1, 301]).offsets(&[0, 1]))
        .medium(lens(&[100_003]).offsets(&[0, 1, 2, 3]));
    registry
        .family("gather/item=u16x5", Clause::WideItems, gathers::<B, [u16; 5]>)
        .medium(lens(&[1, 301, 100_003]).offsets(&[0, 1]));
    registry
        .family("gather/item=u8x4099", Clause::WideItems, gathers::<B, [u8; 4099]>)
        .medium(lens(&[1, 301]).offsets(&[0, 1]));
    registry
        .family("gather/item=u32x25", Clause::WideItems, gathers::<B, [u32; 25]>)
        .medium(lens(&[1, 301, 100_003]).offsets(&[0, 1]));
    // There are this many places for every ten items.
    registry
        .family("scatter/item=u8x33", Clause::WideItems, scatters::<B, [u8; 33]>)
        .ordinary(lens(&[301]).numbers("places", &[15, 50]).offsets(&[1]))
        .medium(lens(&[100_003]).numbers("places", &[10, 15, 50]).offsets(&[0, 1]));
    registry
        .family("scatter/item=u32x9", Clause::WideItems, scatters::<B, [u32; 9]>)
        .medium(lens(&[1, 100_003]).numbers("places", &[10, 15, 50]).offsets(&[0, 1]));
    registry
        .family("select/item=u8x33", Clause::WideItems, |dev, cx| {
            let rows = cx.items::<[u8; 33]>();
            let kept = Vec::from_iter(rows.iter().copied().filter(|row| row[0] < row[32]));
            let (input, keep) = (cx.guarded(&rows)?, func!(|row: [u8; 33]| row[0] < row[32]));
            let mut output = cx.output(kept.len())?;
            dev.select_into(input.slice(), keep, output.slice_mut())?;
            output.holds("the output", &kept)
        })
        .ordinary(lens(&[601]).offsets(&[1]))
        .medium(lens(&[1, 100_003]).offsets(&[0, 1]));
    registry
        .family("transform/item=byte_and_row", Clause::WideItems, from_odd_bytes)
        .ordinary(lens(&[101]))
        .medium(lens(&[100_003]));
    registry
        .family("gather/index_out_of_range/item=u8x33", Clause::AfterError, out_of_range)
        .ordinary(lens(&[101]));
}

fn gathers<B: Backend, T: Element>(dev: &B, cx: &Context) -> Check {
    let (rows, picks) = (cx.items::<T>(), cx.below(cx.len as u64));
    let expected = Vec::from_iter(picks.iter().map(|&pick| rows[pick as usize]));
    let (input, mut output) = (cx.guarded(&rows)?, cx.output(cx.len)?);
    dev.copy(input.slice().gather(&dev.upload(&picks)?), output.slice_mut())?;
    output.holds("the output", &expected)
}

/// The places that are not named keep what they held.
fn scatters<B: Backend, T: Element>(dev: &B, cx: &Context) -> Check {
    let len = cx.len * cx.number as usize / 10;
    let (rows, places, mut target) = (cx.items::<T>(), cx.distinct(len), cx.output(len)?);
    let mut expected = target.read("the target")?;
    for (&row, &place) in rows.iter().zip(&places) {
        expected[place as usize] = row;
    }
    dev.scatter(cx.guarded(&rows)?.slice(), &dev.upload(&places)?, target.slice_mut())?;
    target.holds("the target", &expected)
}

/// The rows that are read are less aligned than those that are written.
fn from_odd_bytes<B: Backend>(dev: &B, cx: &Context) -> Check {
    let rows = cx.items::<[u8; 32]>();
    let numbered = (Counting::new(0u8, cx.len), &dev.upload(&rows)?);
    // A tuple is computed whole, so its second field starts one byte in.
    let (_, found) = dev.transform(numbered, func!(|pair: (u8, [u8; 32])| pair))?;
    same("the rows", &found.to_vec()?, &rows)
}

/// Nothing is written outside the output.
fn out_of_range<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (rows, mut picks) = (cx.items::<[u8; 33]>(), cx.below(cx.len as u64));
    picks[cx.len / 2] = cx.len as u32;
    let (input, mut output) = (cx.guarded(&rows)?, cx.output(cx.len)?);
    let outcome = dev.copy(input.slice().gather(&dev.upload(&picks)?), output.slice_mut());
    output.read("the output")?;
    let (index, len) = (cx.len as u64, cx.len as u64);
    refused("a row past the end", outcome, Error::IndexOutOfRange { index, len })
}
