//! Loops over arrays, under `rev`, `step_by`, `enumerate` and `zip`, and with many rounds.

use super::function::agrees;
use super::methods::as_in_rust;
use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    let distributions = &[Distribution::Uniform, Distribution::Special];
    let mut family = |name, body| {
        registry.family(name, Clause::Control, body).ordinary(lens(&[301]).data(distributions));
    };
    family("function/loops/ranges", ranges);
    family("function/loops/arrays", arrays);
    registry
        .family("function/loops/long", Clause::Control, long)
        .ordinary(lens(&[301]))
        .medium(lens(&[100_003, 9_000_011]));
    registry.family("function/loops/reads", Clause::Errors, reads).ordinary(once());
    registry.family("function/loops/faults", Clause::Errors, faults).ordinary(once());
}

/// A hash that depends on every number that it is given, and on their order.
#[host_device]
fn mixed(hash: u64, number: i64) -> u64 {
    (hash * 31 + 1) ^ number as u64
}

/// The ranges may be empty, may span their whole type, and may be shorter than one step.
fn ranges<B: Backend>(dev: &B, cx: &Context) -> Check {
    as_in_rust!(dev, cx, |[start, end, step]: [i8; 3]| {
        let (step, mut hashes) = ((step as usize & 0x10f).max(1), [0; 6]);
        for i in (start..end).step_by(step) {
            hashes[0] = mixed(hashes[0], i as i64);
        }
        for i in (start..=end).rev().step_by(step) {
            hashes[1] = mixed(hashes[1], i as i64);
        }
        for i in (start..=end).step_by(step).rev() {
            hashes[2] = mixed(hashes[2], i as i64);
        }
        for (round, i) in (start as u8..end as u8).step_by(3).enumerate().step_by(step) {
            hashes[3] = mixed(hashes[3], round as i64 * 1000 + i as i64);
        }
        for i in (i64::MIN..=i64::MAX).rev().step_by(step) {
            if i < i64::MAX - 40 {
                break;
            }
            hashes[4] = mixed(hashes[4], i);
        }
        for (wide, i) in (i128::MIN..end as i128).step_by(usize::MAX).zip(start..end) {
            hashes[5] = mixed(hashes[5], (wide >> 60) as i64 + i as i64);
        }
        hashes
    })
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Edge {
    from: i16,
    to: i16,
}

fn arrays<B: Backend>(dev: &B, cx: &Context) -> Check {
    let weights = [3, 1, 4];
    as_in_rust!(dev, cx, |edges: [Edge; 5]| {
        let (mut hashes, mut ends) = ([0; 4], [0; 5]);
        for Edge { from, to } in edges {
            if from < to {
                continue;
            }
            hashes[0] = mixed(hashes[0], to as i64);
        }
        for (i, edge) in edges.iter().rev().enumerate() {
            ends[i] = edge.to as i64;
        }
        for (&end, weight) in ends.iter().zip(&weights).rev() {
            hashes[1] = mixed(hashes[1], end * *weight);
        }
        // The loop has a copy of the array, which the assignment does not change.
        for pair in ends.into_iter().enumerate().rev().step_by(2) {
            ends[0] += pair.1;
            hashes[2] = mixed(hashes[2], pair.0 as i64 + pair.1);
        }
        for byte in ends[0].to_be_bytes() {
            hashes[3] = mixed(hashes[3], byte as i64);
        }
        hashes
    })
}

/// A backend may call such a function where it would inline a short one. This one has a parameter
/// that fits in registers, a captured value and vector, and a fault.
fn long<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (salts, step) = (dev.upload(&[3u32, 5])?, cx.tag);
    let churn = func!(|(mut x, salt): (u32, usize)| {
        x ^= salts[salt];
        for _ in 0..64 {
            x = (x ^ x >> 7) * 0x9e37_79b1 + step;
        }
        x
    });
    let round = |x: u32, _| (x ^ x >> 7).wrapping_mul(0x9e37_79b1).wrapping_add(step);
    let items = cx.items::<u32>();
    let expected = items.iter().map(|&x| (0..64).fold(x ^ 5, round)).fold(0, u32::wrapping_add);

    let stored = cx.guarded(&items)?;
    let sum = |salt| dev.reduce((stored.slice(), Constant::new(salt, cx.len)).map(churn), 0, Add);
    equal("the sum", sum(1)?, expected)?;
    if cx.len == 0 {
        return Ok(());
    }
    refused("an index past the vector", sum(2), Error::IndexOutOfRange { index: 2, len: 2 })
}

/// A backend may check the whole range of such a loop at once. An index is still a fault only if
/// the loop gets as far as to read it.
fn reads<B: Backend>(dev: &B, _: &Context) -> Check {
    let (narrow, wide) = (dev.upload(&[1u32, 20, 300])?, dev.upload(&[[4000u32; 20]; 4])?);
    let sum = func!(|[start, end, stop]: [i8; 3]| {
        let mut sum = 0;
        for i in start..end {
            if i == stop {
                break;
            }
            sum += narrow[i as usize] + wide[i as usize][19];
        }
        sum
    });
    let run = |ranges: &[[i8; 3]]| dev.transform(&dev.upload(ranges)?, sum)?.to_vec();
    let sound = [[0, 3, 9], [1, 2, 9], [9, -9, 0], [1, 100, 3], [-1, 2, -1]];
    same("the sums", &run(&sound)?, &[12_321, 4020, 0, 8320, 0])?;
    let sums = dev.defer(|dev| {
        let large = dev.select(&narrow, func!(|x: u32| x > 1))?;
        let sum_to = func!(|end: usize| {
            let mut sum = 0;
            for i in 0..end {
                sum += large[i];
            }
            sum
        });
        dev.transform(Counting::new(0, 3), sum_to)?.into_vec()
    })?;
    same("the sums of a vector whose length is on the device", &sums.to_vec()?, &[0, 20, 320])?;

    let past = |index| Error::IndexOutOfRange { index, len: 3 };
    refused("a range past the shorter vector", run(&[[0, 4, 9]]), past(3))?;
    let first = func!(|start: i8| {
        let mut sum = 0;
        for i in start..1 {
            sum += narrow[i as usize];
        }
        sum
    });
    refused("a negative start", dev.transform(&dev.upload(&[-1])?, first), past(u64::MAX))
}

fn faults<B: Backend>(dev: &B, _: &Context) -> Check {
    let function = func!(|[step, number]: [usize; 2]| {
        let mut last = 0;
        for i in (0..number.ilog2()).step_by(step) {
            last = i;
        }
        last
    });
    let run = |item: [usize; 2]| dev.transform(&dev.upload(&[item])?, function)?.to_vec();
    refused("a step of zero", run([0, 1]), Error::DivisionByZero)?;
    refused("the logarithm of zero", run([1, 0]), Error::DivisionByZero)?;
    same("the output for a sound item", &run([4, 1024])?, &[8])
}
