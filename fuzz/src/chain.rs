//! Random chains of calls: recorded once and replayed on several inputs, against plain calls.

use std::mem::discriminant;

use upsweep_conformance::Check;
use upsweep_spec::prelude::*;
use upsweep_spec::{BoundedVec, Error, Reference, Result, Scope};

use crate::UnderTest;
use crate::device::{describe, on_device};
use crate::input::{read_input, reading};

const MOST_STEPS: usize = 8;
const MOST_ITEMS: usize = 3000;

/// A step from one vector of numbers to the next.
#[derive(Clone, Copy, Debug)]
enum Step {
    Select {
        one_in: u32,
    },
    Transform {
        mask: u32,
    },
    /// It faults on a zero.
    Divide,
    /// It faults on a number that is no position.
    Gather,
    Scan,
    ScanFromTotal,
    Unique,
    SumRuns,
    Sort,
    /// Replaces each number by how many share its low byte. It faults on a byte past the bins.
    Count {
        bins: usize,
    },
}

impl Step {
    fn of([kind, number]: [u8; 2]) -> Self {
        match kind % 10 {
            0 => Self::Select { one_in: u32::from(number) + 1 },
            1 => Self::Transform { mask: u32::MAX >> (number % 32) },
            2 => Self::Divide,
            3 => Self::Gather,
            4 => Self::Scan,
            5 => Self::ScanFromTotal,
            6 => Self::Unique,
            7 => Self::SumRuns,
            8 => Self::Sort,
            _ => Self::Count { bins: 256 - usize::from(number) % 8 },
        }
    }
}

/// The calls of a step, which read the same in a scope and outside one. `$start` makes a start
/// value of a total.
macro_rules! take_step {
    ($dev:ident, $step:ident, $items:ident, |$total:ident| $start:expr) => {
        match $step {
            Step::Select { one_in } => $dev.select(&$items, func!(|x: u32| x % one_in == 0)),
            Step::Transform { mask } => $dev.transform(&$items, func!(|x: u32| x * 77 & mask)),
            Step::Divide => $dev.transform(&$items, func!(|x: u32| u32::MAX / x)),
            Step::Gather => $dev.gather(&$items, &$items),
            Step::Scan => $dev.inclusive_scan(&$items, Add),
            Step::ScanFromTotal => {
                let $total = $dev.reduce(&$items, 1, Add)?;
                $dev.exclusive_scan(&$items, $start, Add)
            }
            Step::Unique => $dev.unique(&$items),
            Step::SumRuns => Ok($dev.reduce_by_key(&$items, &$items, Add)?.1),
            Step::Sort => $dev.sort(&mut $items, Ascending).map(|()| $items),
            Step::Count { bins } => {
                let mut counts = $dev.zeros::<u32>(bins)?;
                $dev.for_each(&$items, effect!(|x: u32| counts.fetch_add(x as u8 as usize, 1)))?;
                $dev.transform(&$items, func!(|x: u32| counts[x as u8 as usize]))
            }
        }
    };
}

fn plain(dev: &Reference, step: Step, mut items: DeviceVec<u32>) -> Result<DeviceVec<u32>> {
    take_step!(dev, step, items, |total| total)
}

fn deferred(
    dev: &Scope<'_, UnderTest>,
    step: Step,
    mut items: BoundedVec<u32>,
) -> Result<BoundedVec<u32>> {
    take_step!(dev, step, items, |total| &total)
}

/// A chain of steps, the lengths of its replays, and the numbers that those take.
pub fn chain(data: &[u8]) {
    reading(data, |bytes| {
        let count = bytes.int_in_range(1..=MOST_STEPS)?;
        let mut steps = [None; MOST_STEPS];
        for step in &mut steps[..count] {
            *step = Some(Step::of(bytes.arbitrary()?));
        }
        let (shares, input) = (bytes.arbitrary()?, read_input(bytes)?);
        let numbers = Vec::from_iter(input.numbers(MOST_ITEMS).into_iter().map(|x| x as u32));
        on_device(input.seed, &|gpu| compare(gpu, steps, &numbers, shares))
            .unwrap_or_else(|why| panic!("{steps:?} with {}: {why}", describe(input.seed)));
        Ok(())
    });
}

/// Each replay takes its share, in 255ths, of the numbers, from a new place on.
fn compare(
    gpu: &UnderTest,
    steps: [Option<Step>; MOST_STEPS],
    numbers: &[u32],
    shares: [u8; 3],
) -> Check {
    let vectors = (gpu.zeros::<u32>(numbers.len())?, gpu.zeros::<usize>(1)?);
    let mut recording = gpu.record(vectors, move |dev, (items, len)| {
        let first = dev.collect(dev.take(&items, &len)?)?;
        let last =
            steps.into_iter().flatten().try_fold(first, |it, step| deferred(dev, step, it))?;
        dev.copy(&last, items)?;
        dev.copy(last.count(), len)
    })?;

    let (reference, mut numbers) = (Reference::new(), numbers.to_vec());
    for share in shares {
        let len = numbers.len() * usize::from(share) / 255;
        numbers.rotate_left(len / 2);
        let (first, mut chain) = (reference.upload(&numbers[..len])?, steps.into_iter().flatten());
        let expected = chain.try_fold(first, |items, step| plain(&reference, step, items));

        recording.vectors().0.copy_from_slice(&numbers)?;
        recording.vectors().1.copy_from_slice(&[len])?;
        let outcome = recording.replay().map_err(Error::without_call);
        let (items, len) = recording.vectors();
        let found = items.slice(..len.get(0)?).to_vec()?;
        match (outcome, expected) {
            (Ok(()), Ok(expected)) => assert_eq!(found, expected.to_vec()?),
            // Where several items are bad, either may be named.
            (Err(error), Err(expected)) if discriminant(&error) == discriminant(&expected) => {}
            (outcome, expected) => {
                panic!("the replay gave {outcome:?}, and plain calls {expected:?}")
            }
        }
    }
    Ok(())
}
