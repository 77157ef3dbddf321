//! Histograms and sums by place, at every number of places and every skew. Their peers are in
//! `peers/toolbox.cu` and `peers/shapes.cu`.

use upsweep::prelude::*;

use crate::input::Distribution::{Equal, Few, Runs, Steps, Uniform, Zipf};
use crate::input::{Input, type_name};
use crate::job::{HostResult, Job};
use crate::report::Target::Parity;
use crate::row::Row;

const LEN: usize = 1 << 26;

/// The job with its 2^`bits` places in each distribution. The runs are those of sorted places.
fn skews(job: &Job, bits: u32) -> [Job; 5] {
    [Uniform, Equal, Few, Zipf, Runs((LEN >> bits) as u32)].map(|skew| job.over(skew).sized(LEN))
}

fn histogram<T: upsweep_spec::Index>(bits: u32) -> Job {
    let (peer, mut input) = (format!("histogram/{}", type_name(T::TYPE)), Input::of::<T>());
    input.bits = bits;
    let job = Job::new(peer, &[input], &[u32::TYPE], |dev, [indices, ..], [to, ..]| {
        let bins = 1 << indices.bits;
        dev.histogram_into(indices.read::<T>(), to.write::<u32>().slice_mut(..bins))?;
        Ok(HostResult::Count(bins))
    });
    job.labelled(1 << bits)
}

/// The items are -1, 0 and 1, whose sums are exact in floats too.
fn scatter_reduce<T: Number>(bits: u32) -> Job {
    let inputs = [Input::symbols(bits, false), Input::fixed::<T>(Steps)];
    let peer = format!("scatter_reduce/{}", type_name(T::TYPE));
    let job = Job::new(peer, &inputs, &[T::TYPE], |dev, [indices, from, ..], [to, ..]| {
        let (mut sums, places) = (to.write::<T>(), 1 << indices.bits);
        dev.fill(sums.slice_mut(..places), upsweep_spec::Item::zeroed())?;
        dev.scatter_reduce(from.read::<T>(), indices.read::<u32>(), Add, sums.slice_mut(..places))?;
        Ok(HostResult::Count(places))
    });
    job.labelled(1 << bits).sized(LEN)
}

pub(super) fn table() -> Vec<Row> {
    let mut jobs =
        Vec::from([Uniform, Equal].map(|skew| histogram::<u8>(8).over(skew).sized(4 * LEN)));
    jobs.extend([8, 12, 16, 20].into_iter().flat_map(|bits| skews(&histogram::<u32>(bits), bits)));
    jobs.extend([8, 16, 22].into_iter().flat_map(|bits| skews(&scatter_reduce::<u32>(bits), bits)));
    jobs.extend(
        [3, 9]
            .into_iter()
            .flat_map(|bits| [scatter_reduce::<i64>(bits), scatter_reduce::<f64>(bits)]),
    );
    jobs.into_iter().map(|job| Row::new(job, Parity)).collect()
}
