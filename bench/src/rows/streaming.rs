//! The rows that make one pass over their input. `peers/streaming.cuh` has the same functions in
//! C++.

use upsweep::prelude::*;
use upsweep_spec::port::Body;
use upsweep_spec::{Func, Operator};

use crate::input::Distribution::{self, Runs, Steps, Uniform};
use crate::input::{Input, type_name};
use crate::job::{HostResult, Job};
use crate::measure::short_calls::{self, CALLS};
use crate::report::Target::{Ratio, Share};
use crate::row::{FLOOR, Row, Work};

const LARGE: usize = 1 << 28;

/// An item, with the functions that the rows apply to it.
trait Streamed: Element {
    /// Items whose sum does not depend on the grouping.
    const SUMMABLE: Distribution;

    fn add_five() -> Func<(Self,), Self, impl Body<(Self,), Self>>;
    fn keep_half() -> Func<(Self,), bool, impl Body<(Self,), bool>>;
    fn combine() -> impl Operator<Self>;
    /// The same as `combine`, written as a closure.
    fn closure() -> impl Operator<Self>;
}

macro_rules! numbers {
    ($($T:ident),*; $summable:ident, |$x:ident| $add_five:expr, $keep_half:expr) => {$(
        impl Streamed for $T {
            const SUMMABLE: Distribution = $summable;

            fn add_five() -> Func<(Self,), Self, impl Body<(Self,), Self>> {
                func!(|$x: $T| $add_five)
            }
            fn keep_half() -> Func<(Self,), bool, impl Body<(Self,), bool>> {
                func!(|$x: $T| $keep_half)
            }
            fn combine() -> impl Operator<Self> {
                Add
            }
            fn closure() -> impl Operator<Self> {
                func!(|a: $T, b: $T| a + b)
            }
        }
    )*};
}
numbers!(u8, u16, u32, u64; Uniform, |x| x + 5, x & 1 == 0);
numbers!(f32, f64; Steps, |x| x + 5.0, x < 0.0);

type Pair = [u64; 2];

impl Streamed for Pair {
    const SUMMABLE: Distribution = Uniform;

    fn add_five() -> Func<(Self,), Self, impl Body<(Self,), Self>> {
        func!(|x: Pair| [x[0] + 5, x[1]])
    }
    fn keep_half() -> Func<(Self,), bool, impl Body<(Self,), bool>> {
        func!(|x: Pair| x[0] & 1 == 0)
    }
    fn combine() -> impl Operator<Self> {
        Self::closure()
    }
    fn closure() -> impl Operator<Self> {
        func!(|a: Pair, b: Pair| [a[0] + b[0], a[1] ^ b[1]])
    }
}

fn peer<T: Element>(primitive: &str) -> String {
    format!("{primitive}/{}", type_name(T::TYPE))
}

fn transform<T: Streamed>() -> Job {
    Job::new(
        peer::<T>("transform"),
        &[Input::of::<T>()],
        &[T::TYPE],
        |dev, [from, ..], [to, ..]| {
            dev.transform_into(from.read::<T>(), T::add_five(), to.write::<T>())
                .map(HostResult::nothing)
        },
    )
}

fn select<T: Streamed>() -> Job {
    Job::new(peer::<T>("select"), &[Input::of::<T>()], &[T::TYPE], |dev, [from, ..], [to, ..]| {
        dev.select_into(from.read::<T>(), T::keep_half(), to.write::<T>()).map(HostResult::Count)
    })
}

fn reduce<T: Streamed>() -> Job {
    let job = Job::new(peer::<T>("reduce"), &[Input::of::<T>()], &[], |dev, [from, ..], _| {
        dev.reduce(from.read::<T>(), zero(), T::combine()).map(HostResult::total)
    });
    job.over(T::SUMMABLE)
}

fn reduce_closure<T: Streamed>() -> Job {
    reduce::<T>().variant("func", |dev, [from, ..], _| {
        dev.reduce(from.read::<T>(), zero(), T::closure()).map(HostResult::total)
    })
}

fn zero<T: Element>() -> T {
    upsweep_spec::Item::zeroed()
}

fn scan<T: Streamed>() -> Job {
    let (inputs, outputs) = ([Input::of::<T>()], [T::TYPE]);
    let job = Job::new(peer::<T>("scan"), &inputs, &outputs, |dev, [from, ..], [to, ..]| {
        dev.inclusive_scan_into(from.read::<T>(), T::combine(), to.write()).map(HostResult::nothing)
    });
    job.over(T::SUMMABLE)
}

fn scan_closure<T: Streamed>() -> Job {
    scan::<T>().variant("func", |dev, [from, ..], [to, ..]| {
        dev.inclusive_scan_into(from.read::<T>(), T::closure(), to.write()).map(HostResult::nothing)
    })
}

fn reduce_by_key<K: Element, V: Streamed>() -> Job {
    let peer = format!("{}+{}", peer::<K>("reduce_by_key"), type_name(V::TYPE));
    let inputs = [Input::of::<K>(), Input::fixed::<V>(V::SUMMABLE)];
    Job::new(peer, &inputs, &[K::TYPE, V::TYPE], |dev, [keys, values, ..], [runs, sums, ..]| {
        let (keys, values) = (keys.read::<K>(), values.read::<V>());
        dev.reduce_by_key_into(keys, values, V::combine(), runs.write(), sums.write())
            .map(HostResult::Count)
    })
}

fn reduce_by_key_closure<K: Element, V: Streamed>() -> Job {
    reduce_by_key::<K, V>().variant("func", |dev, [keys, values, ..], [runs, sums, ..]| {
        let (keys, values) = (keys.read::<K>(), values.read::<V>());
        dev.reduce_by_key_into(keys, values, V::closure(), runs.write(), sums.write())
            .map(HostResult::Count)
    })
}

fn reduce_by_packed_key() -> Job {
    let peer = "reduce_by_key/packed+u32".into();
    let inputs = [Input::symbols(8, true), Input::fixed::<u32>(Uniform)];
    Job::new(peer, &inputs, &[u32::TYPE; 2], |dev, [keys, values, ..], [runs, sums, ..]| {
        dev.reduce_by_key_into(
            keys.symbols(),
            values.read::<u32>(),
            Add,
            runs.write(),
            sums.write(),
        )
        .map(HostResult::Count)
    })
}

fn run_lengths<K: Element>() -> Job {
    let (inputs, outputs) = ([Input::of::<K>()], [u32::TYPE]);
    Job::new(peer::<K>("run_lengths"), &inputs, &outputs, |dev, [keys, ..], [lengths, ..]| {
        let keys = keys.read::<K>();
        let ones = Constant::new(1u32, keys.len());
        dev.reduce_by_key_into(keys, ones, Add, Discard::new(), lengths.write())
            .map(HostResult::Count)
    })
}

fn pack(bits: u32) -> Job {
    let inputs = [Input::symbols(bits, false)];
    let job = Job::new("pack".into(), &inputs, &[u32::TYPE], |dev, [from, ..], [to, ..]| {
        // The last result goes back to the pool first, as it would in a program's loop.
        to.packed = None;
        to.packed = Some(dev.pack(from.read::<u32>(), 1 << from.bits)?);
        Ok(HostResult::Nothing)
    });
    job.labelled(bits)
}

fn unpack(bits: u32) -> Job {
    let inputs = [Input::symbols(bits, true)];
    let job = Job::new("unpack".into(), &inputs, &[u32::TYPE], |dev, [from, ..], [to, ..]| {
        dev.copy(from.symbols(), to.write::<u32>()).map(HostResult::nothing)
    });
    job.labelled(bits)
}

pub(super) fn table() -> Vec<Row> {
    let by_key = reduce_by_key::<u32, u32>();
    let mut jobs = vec![
        (transform::<u32>(), Ratio(0.98)),
        (reduce::<u32>(), Ratio(0.98)),
        (scan::<u32>(), Ratio(1.15)),
        (select::<u32>(), Ratio(1.15)),
        (by_key.over(Runs(1)), Ratio(1.2)),
        (by_key.over(Runs(16)), Ratio(1.35)),
        (by_key.over(Runs(4096)), Ratio(1.4)),
        (run_lengths::<u32>().over(Runs(16)), Ratio(2.0)),
        (reduce_by_packed_key().over(Runs(16)), Ratio(2.0)),
    ];
    jobs.extend([2, 9, 31].map(|bits| (pack(bits), Ratio(4.0))));
    jobs.extend([2, 9, 31].map(|bits| (unpack(bits), Share(0.9))));
    jobs.into_iter().map(|(job, target)| Row::new(job.sized(LARGE), target)).collect()
}

pub(super) fn sweep() -> Vec<Row> {
    fn plain<T: Streamed>() -> Vec<Job> {
        vec![transform::<T>(), reduce::<T>(), scan::<T>(), select::<T>()]
    }
    fn both<T: Streamed>() -> Vec<Job> {
        [plain::<T>(), vec![reduce_closure::<T>(), scan_closure::<T>()]].concat()
    }
    let long = |job: &Job| job.sized((LARGE.min((1 << 30) / job.item_bytes()) - 1000) | 1);

    let mut jobs = Vec::new();
    let integers = [both::<u8>(), both::<u16>(), both::<u32>(), both::<u64>()];
    let others = [both::<f32>(), both::<f64>(), plain::<Pair>()];
    for job in integers.iter().chain(&others).flatten() {
        jobs.extend([long(job), long(job).offset(1), job.sized(5_000_011).offset(3)]);
    }
    let by_key = [
        reduce_by_key::<u8, u8>(),
        reduce_by_key::<u16, u32>(),
        reduce_by_key::<u32, u32>(),
        reduce_by_key_closure::<u32, u32>(),
        reduce_by_key::<u32, f32>(),
        reduce_by_key::<u64, f64>(),
        reduce_by_key::<u32, Pair>(),
        reduce_by_packed_key(),
        run_lengths::<u8>(),
        run_lengths::<u32>(),
        run_lengths::<u64>(),
    ];
    for job in by_key {
        jobs.extend([1, 3, 16, 300, 4096, 1_000_000].map(|length| long(&job.over(Runs(length)))));
        let job = job.over(Runs(16));
        jobs.extend([long(&job).offset(1), job.sized(5_000_011).offset(3)]);
    }
    for bits in 1..=32 {
        let offset = bits as usize % 3;
        jobs.extend([pack(bits), unpack(bits)].map(|job| job.sized(100_000_007).offset(offset)));
    }
    jobs.into_iter().map(|job| Row::new(job, FLOOR)).collect()
}

pub(super) fn small_calls() -> Vec<Row> {
    let by_key = reduce_by_key::<u32, u32>().over(Runs(16));
    let returning = [reduce::<u32>(), select::<u32>(), by_key.clone()];
    let against_cub = [transform::<u32>(), scan::<u32>(), by_key].map(|job| (job, Ratio(1.0)));
    let also_cub = [reduce::<u32>(), select::<u32>()].map(|job| (job, FLOOR));
    let against_thrust = returning.map(|job| (job.against_thrust(), Ratio(3.0)));

    let mut rows = Vec::new();
    for (job, target) in against_cub.into_iter().chain(also_cub).chain(against_thrust) {
        rows.extend([12, 14, 16, 18, 20].map(|log| Row::new(job.sized(1 << log), target)));
    }
    rows
}

pub(super) fn first_calls() -> [Job; 6] {
    let by_key = reduce_by_key::<u32, u32>().over(Runs(16));
    [transform::<u32>(), reduce::<u32>(), scan::<u32>(), select::<u32>(), by_key, pack(9)]
        .map(|job| job.sized(1 << 24))
}

/// A hundred calls of 2^14 items: queued beside CUB's, and recorded beside a graph of CUB's.
pub(super) fn short_calls() -> Vec<Row> {
    let scans: short_calls::Body = |dev, (from, mut to, _)| {
        (0..CALLS).try_for_each(|_| dev.inclusive_scan_into(from, Add, &mut to))
    };
    let selects: short_calls::Body = |dev, (from, mut to, value)| {
        let mut select = || dev.select_into(from, u32::keep_half(), &mut to);
        (1..CALLS).try_for_each(|_| select().map(drop))?;
        dev.transform_into(&select()?, func!(|count: usize| count as u64), value)
    };
    let reduces: short_calls::Body = |dev, (from, _, mut value)| {
        let widen = func!(|total: u32| total as u64);
        (0..CALLS).try_for_each(|_| dev.reduce_into(from, 0, Add, (&mut value).after(widen)))
    };
    let mut rows = Vec::new();
    for (call, body) in
        [(scan::<u32>(), scans), (select::<u32>(), selects), (reduce::<u32>(), reduces)]
    {
        for (form, recorded, ratio) in [("queued", false, 1.5), ("recorded", true, 1.2)] {
            let peer = format!("{}:{form}", call.peer);
            let job = Job { peer, ..call.sized(1 << 14).labelled(format!("{CALLS}-{form}")) };
            let (name, len) = (job.name(), job.len);
            let work = Work::ShortCalls { job, body, recorded };
            rows.push(Row { name, len, target: Ratio(ratio), group: None, work });
        }
    }
    rows
}
