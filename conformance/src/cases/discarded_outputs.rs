//! Discards each output of each composed primitive in turn. The core primitives have such cases in
//! their own files.

use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let mut family = |primitive: &str, body| {
        let name = format!("{primitive}/sink=discard");
        registry.family(&name, Clause::Discard, body).ordinary(lens(&[1202]));
    };
    family("partition", partition);
    family("unique_by_key", unique_by_key);
    family("run_lengths", run_lengths);
    family("merge_pairs", merge_pairs);
    family("top_k", top_k);
    family("argsort", |dev, cx| {
        let count = dev.argsort_into::<_, u32>(halves(cx), Ascending, Discard::new())?;
        equal("the count", count, cx.len)
    });
    family("bounds", |dev, cx| {
        let count = dev.lower_bound_into::<_, u32>(halves(cx), ramp(cx), Ascending, Discard::new());
        equal("the count", count?, cx.len)
    });
    family("scan_by_key", |dev, cx| {
        let count = dev.inclusive_scan_by_key_into(halves(cx), ramp(cx), Add, Discard::new())?;
        equal("the count", count, cx.len)
    });
    family("exclusive_scan_by_key", |dev, cx| {
        let count = dev.exclusive_scan_by_key_into(halves(cx), ramp(cx), 0, Add, Discard::new())?;
        equal("the count", count, cx.len)
    });
    family("segmented_scans", |dev, cx| {
        let (offsets, nowhere) = (dev.upload(&[0, 0, cx.len as u32])?, Discard::new());
        let inclusive = dev.segmented_inclusive_scan_into(ramp(cx), &offsets, Add, nowhere)?;
        let exclusive = dev.segmented_exclusive_scan_into(ramp(cx), &offsets, 0, Add, nowhere)?;
        equal("the counts", [inclusive, exclusive], [cx.len; 2])
    });
    family("segmented_argsort", |dev, cx| {
        let (offsets, nowhere) = (dev.upload(&[0, 0, cx.len as u32])?, Discard::new());
        let count = dev.segmented_argsort_into::<_, u32>(halves(cx), &offsets, Ascending, nowhere);
        equal("the count", count?, cx.len)
    });
    family("segmented_reduce", |dev, cx| {
        let offsets = dev.upload(&[0, 0, cx.len as u32])?;
        equal(
            "the count",
            dev.segmented_reduce_into(ramp(cx), &offsets, 0, Add, Discard::new())?,
            2,
        )
    });
}

fn ramp(cx: &Context) -> Counting<u32> {
    Counting::new(0, cx.len)
}

/// 0, 0, 1, 1, 2, and so on.
fn halves(cx: &Context) -> impl Source<Item = u32> {
    ramp(cx).map(func!(|i: u32| i / 2))
}

/// The numbers from `first` that are below the case's length, two apart.
fn every_other(cx: &Context, first: u32) -> Vec<u32> {
    (first..cx.len as u32).step_by(2).collect()
}

/// One of each of the [`halves`].
fn distinct(cx: &Context) -> Vec<u32> {
    (0..cx.len.div_ceil(2) as u32).collect()
}

fn partition<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (input, odd, nowhere) = (ramp(cx), func!(|i: u32| i % 2 == 1), Discard::new());
    cx.fills(&every_other(cx, 1), &|kept| dev.partition_into(input, odd, kept, nowhere))?;
    cx.fills(&every_other(cx, 0), &|rest| {
        dev.partition_into(input, odd, nowhere, rest).map(|kept| cx.len - kept)
    })
}

fn unique_by_key<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (keys, values, nowhere) = (halves(cx), ramp(cx), Discard::new());
    cx.fills(&distinct(cx), &|output| dev.unique_by_key_into(keys, values, output, nowhere))?;
    cx.fills(&every_other(cx, 0), &|output| dev.unique_by_key_into(keys, values, nowhere, output))
}

fn run_lengths<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (keys, nowhere) = (halves(cx), Discard::new());
    cx.fills(&distinct(cx), &|output| dev.run_lengths_into::<_, u32>(keys, output, nowhere))?;
    let lengths = Vec::from_iter(every_other(cx, 0).iter().map(|i| (cx.len as u32 - i).min(2)));
    cx.fills(&lengths, &|output| dev.run_lengths_into(keys, nowhere, output))
}

fn merge_pairs<B: Backend>(dev: &B, cx: &Context) -> Check {
    let side = |value| (ramp(cx), Constant::new(value, cx.len));
    let (first, second, nowhere) = (side(0u32), side(1), Discard::new());
    let places = 0..2 * cx.len as u32;
    cx.fills(&Vec::from_iter(places.clone().map(|i| i / 2)), &|output| {
        dev.merge_pairs_into(first, second, Ascending, output, nowhere)
    })?;
    cx.fills(&Vec::from_iter(places.map(|i| i % 2)), &|output| {
        dev.merge_pairs_into(first, second, Ascending, nowhere, output)
    })
}

fn top_k<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (keys, k, nowhere) = (halves(cx), cx.len.min(3), Discard::new());
    cx.fills(&[0, 0, 1][..k], &|out| dev.top_k_into::<_, u32>(keys, k, Ascending, out, nowhere))?;
    cx.fills(&[0, 1, 2][..k], &|out| dev.top_k_into(keys, k, Ascending, nowhere, out))
}
