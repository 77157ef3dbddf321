//! The rows of the greatest keys, of a whole input and of its segments. Their peers are in
//! `peers/top_k.cu`.
//!
//! CUB breaks ties freely, so the positions go to a second input and are not compared.

use std::sync::Arc;

use upsweep::half::f16;
use upsweep::prelude::*;

use crate::column::Column;
use crate::error::Result;
use crate::input::Distribution::{Offsets, Sorted};
use crate::input::{Input, type_name};
use crate::job::{HostResult, Job};
use crate::report::Target::Ratio;
use crate::row::Row;

/// The logits in a row, as a language model has them.
const VOCABULARY: usize = 151_936;

fn top_k<const K: usize>(len: usize) -> Job {
    let inputs = [Input::of::<u32>(), Input::of::<u32>().of_len(|_| K)];
    // For the top key alone, CUB has one more way.
    let peer = if K == 1 { "top_k/u32:1" } else { "top_k/u32" };
    let job = Job::new(peer.into(), &inputs, &[u32::TYPE], |dev, [keys, at, ..], [to, ..]| {
        dev.top_k_into(keys.read::<u32>(), at.len(), Descending, to.write(), at.write::<u32>())
            .map(HostResult::Count)
    });
    Job { label: format!("top_k/u32:{K}"), ..job.sized(len) }
}

fn deferred(job: Job) -> Job {
    job.variant("deferred", |dev, [keys, at, ..], [to, ..]| {
        let (keys, k) = (keys.read::<u32>(), at.len());
        dev.defer(|dev| dev.top_k_into(keys, k, Descending, to.write(), at.write::<u32>()))?;
        Ok(HostResult::Count(k))
    })
}

/// Both sides are told that the rows have one width.
fn rows_of<T: Element, const K: usize, const WIDTH: usize>(len: usize) -> Job {
    let peer = format!("segmented_top_k/{}:{K}of{WIDTH}", type_name(T::TYPE));
    let inputs = [Input::of::<T>(), Input::of::<u32>().of_len(|len| len / WIDTH * K)];
    let job = Job::new(peer, &inputs, &[T::TYPE], |dev, [keys, at, ..], [to, ..]| {
        let (keys, width) = (keys.read::<T>(), WIDTH);
        let offsets = Counting::new(0, keys.len() / width + 1).map(func!(|row: usize| row * width));
        dev.segmented_top_k_into(keys, offsets, K, Descending, to.write(), at.write::<u32>())
            .map(HostResult::Count)
    });
    job.sized(len)
}

/// Normal numbers with a deviation of 3, by the Box-Muller transform.
fn logits(dev: &Device, len: usize) -> Result<Column> {
    let mut column = Column::new(dev, f16::TYPE, len, 0)?;
    let normal = func!(|(radius, turn): (f32, f32)| {
        f16::from_f32(
            3.0 * (-2.0 * (1.0 - radius).ln()).sqrt() * (std::f32::consts::TAU * turn).cos(),
        )
    });
    dev.transform_into((Random::new(1, len), Random::new(2, len)), normal, column.write())?;
    dev.synchronize()?;
    Ok(column)
}

fn rows_of_logits(rows: usize) -> Job {
    let job = rows_of::<f16, 50, VOCABULARY>(rows * VOCABULARY);
    Job { uploads: vec![Arc::new(logits)], input_name: Some("logits"), ..job }
}

fn segmented_max_index<const MEAN: usize>() -> Job {
    let offsets = Input::fixed::<u32>(Offsets(MEAN as u32)).of_len(|len| len / MEAN + 1);
    let (peer, inputs) = ("segmented_max_index/f32".into(), [Input::of::<f32>(), offsets]);
    let job = Job::new(peer, &inputs, &[u32::TYPE], |dev, [keys, offsets, ..], [to, ..]| {
        dev.segmented_max_index_into(keys.read::<f32>(), offsets.read::<u32>(), to.write::<u32>())
            .map(HostResult::Count)
    });
    job.labelled(MEAN).sized(1 << 28)
}

pub(super) fn rows() -> Vec<Row> {
    let others = [
        top_k::<1>(1 << 20),
        top_k::<100>(1 << 20),
        top_k::<1000>(1 << 20),
        top_k::<100>(1 << 28),
        top_k::<100>(1 << 28).over(Sorted),
        top_k::<100_000>(1 << 28),
        deferred(top_k::<100_000>(1 << 28)),
        top_k::<{ 1 << 25 }>(1 << 27),
        segmented_max_index::<16>(),
        segmented_max_index::<256>(),
        segmented_max_index::<2048>(),
        segmented_max_index::<131_072>(),
    ];
    let segmented = [
        rows_of_logits(1),
        rows_of_logits(64),
        rows_of::<u32, 4, 32>(1 << 28),
        rows_of::<u32, 8, 256>(1 << 28),
        rows_of::<u32, 50, 2048>(1 << 28),
    ];
    let others = others.map(|job| Row::new(job, Ratio(1.0)));
    others.into_iter().chain(segmented.map(|job| Row::new(job, Ratio(2.0)))).collect()
}
