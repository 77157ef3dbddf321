//! Items of odd widths, costly functions, fused sources and scattered writes. Their peers are in
//! `peers/shapes.cu`.

use upsweep::prelude::*;
use upsweep_spec::Func;
use upsweep_spec::port::Body;

use crate::input::Distribution::{Offsets, Runs, Steps, Uniform};
use crate::input::{Input, type_name};
use crate::job::{HostResult, Job};
use crate::report::Target::{Parity, Share};
use crate::row::Row;

/// Runs of one are the places of a rotation, which is a permutation that keeps neighbours together.
fn rotation(bits: u32) -> Input {
    let mut places = Input::fixed::<u32>(Runs(1));
    places.bits = bits;
    places
}

fn rows<T: Element>(bits: u32) -> [Job; 2] {
    let (name, inputs) = (type_name(T::TYPE), [rotation(bits), Input::of::<T>()]);
    [
        Job::new(
            format!("gather/{name}"),
            &inputs,
            &[T::TYPE],
            |dev, [places, from, ..], [to, ..]| {
                let gathered = from.read::<T>().gather(places.read::<u32>());
                dev.copy(gathered, to.write()).map(HostResult::nothing)
            },
        ),
        Job::new(
            format!("scatter/{name}"),
            &inputs,
            &[T::TYPE],
            |dev, [places, from, ..], [to, ..]| {
                dev.scatter(from.read::<T>(), places.read::<u32>(), to.write())
                    .map(HostResult::nothing)
            },
        ),
    ]
    .map(|job| job.sized(1 << bits))
}

/// Keeps half of the rows of a type.
macro_rules! select {
    ($ty:ty, $bits:literal) => {{
        let (name, ty) = (format!("select/{}", type_name(<$ty>::TYPE)), <$ty>::TYPE);
        Job::new(name, &[Input::of::<$ty>()], &[ty], |dev, [from, ..], [to, ..]| {
            let is_even = func!(|row: $ty| row[0] & 1 == 0);
            dev.select_into(from.read::<$ty>(), is_even, to.write()).map(HostResult::Count)
        })
        .sized(1 << $bits)
    }};
}

fn scan_of_rows() -> Job {
    type Counts = [u32; 9];
    let name = format!("scan/{}", type_name(Counts::TYPE));
    Job::new(name, &[Input::of::<Counts>()], &[Counts::TYPE], |dev, [from, ..], [to, ..]| {
        dev.inclusive_scan_into(from.read::<Counts>(), Add, to.write()).map(HostResult::nothing)
    })
    .sized(1 << 24)
}

fn stir() -> Func<(u32,), u32, impl Body<(u32,), u32>> {
    func!(|x: u32| {
        let mut x = x;
        for _ in 0..20_000 {
            x = (x ^ (x >> 7)) * 0x9e37_79b1 + 1;
        }
        x
    })
}

fn costly() -> [Job; 2] {
    let input = [Input::of::<u32>()];
    [
        Job::new(
            "transform/u32:costly".into(),
            &input,
            &[u32::TYPE],
            |dev, [from, ..], [to, ..]| {
                dev.transform_into(from.read::<u32>(), stir(), to.write()).map(HostResult::nothing)
            },
        ),
        Job::new("reduce/u32:costly".into(), &input, &[], |dev, [from, ..], _| {
            dev.reduce(from.read::<u32>().map(stir()), 0, Add).map(HostResult::total)
        }),
    ]
}

/// A sparse matrix of ones, with 32 to a row, times a vector.
fn sparse_product() -> Job {
    let inputs = [
        Input::symbols(21, false),
        Input::fixed::<f32>(Steps).of_len(|_| 1 << 21),
        Input::fixed::<u32>(Offsets(32)).of_len(|len| len / 32 + 1),
    ];
    let name = "segmented_reduce/f32:gathered".into();
    Job::new(name, &inputs, &[f32::TYPE], |dev, [columns, vector, offsets, ..], [to, ..]| {
        let terms = vector.read::<f32>().gather(columns.read::<u32>());
        dev.segmented_reduce_into(terms, offsets.read::<u32>(), 0.0, Add, to.write())
            .map(HostResult::Count)
    })
}

/// Each writes only where its value is even. The places of the sums are uniform.
fn conditional_writes() -> [Job; 3] {
    let (values, output) = (Input::fixed::<u32>(Uniform), [u32::TYPE]);
    let (in_order, at_random) = ([rotation(26), values], [Input::symbols(16, false), values]);
    [
        Job::new(
            "scatter_if/u32".into(),
            &in_order,
            &output,
            |dev, [places, from, ..], [to, ..]| {
                let (values, places) = (from.read::<u32>(), places.read::<u32>());
                dev.scatter_if(values, places, values.map(func!(|x: u32| x & 1 == 0)), to.write())
                    .map(HostResult::nothing)
            },
        ),
        Job::new(
            "scatter_reduce_if/u32".into(),
            &at_random,
            &output,
            |dev, [places, from, ..], [to, ..]| {
                let (values, count, mut sums) = (from.read::<u32>(), 1 << places.bits, to.write());
                let is_even = values.map(func!(|x: u32| x & 1 == 0));
                dev.fill(sums.slice_mut(..count), 0)?;
                dev.scatter_reduce_if(
                    values,
                    places.read::<u32>(),
                    is_even,
                    Add,
                    sums.slice_mut(..count),
                )?;
                Ok(HostResult::Count(count))
            },
        ),
        Job::new(
            "for_each/u32".into(),
            &at_random,
            &output,
            |dev, [places, from, ..], [to, ..]| {
                let (count, mut sums) = (1 << places.bits, to.write::<u32>());
                dev.fill(sums.slice_mut(..count), 0)?;
                let add_even = effect!(|(place, x): (u32, u32)| {
                    if x & 1 == 0 {
                        sums.fetch_add(place as usize, x);
                    }
                });
                dev.for_each((places.read::<u32>(), from.read::<u32>()), add_even)?;
                Ok(HostResult::Count(count))
            },
        ),
    ]
}

pub(super) fn table() -> Vec<Row> {
    let mut moves = [rows::<[u8; 33]>(24), rows::<[u32; 25]>(22)].concat();
    moves.extend([select!([u8; 33], 24), select!([u32; 25], 22), scan_of_rows()]);
    let mut others =
        Vec::from_iter(costly().iter().flat_map(|job| [4, 1 << 14].map(|len| job.sized(len))));
    others.push(sparse_product().sized(1 << 26));
    others.extend(conditional_writes().map(|job| job.sized(1 << 26)));
    let moves = moves.into_iter().map(|job| Row::new(job, Share(0.6)));
    moves.chain(others.into_iter().map(|job| Row::new(job, Parity))).collect()
}
