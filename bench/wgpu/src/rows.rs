//! What is timed. Each row makes its input on the device, and returns a digest of its result.

use std::time::Duration;

use anyhow::Result;
use upsweep::prelude::*;
use upsweep::{Element, Number};

use crate::timer::median;

/// A time, and a digest that must be the same on every device.
pub(crate) type Measured = (Duration, u64);

type Row = fn(&Bench<'_>) -> Result<Measured>;

pub(crate) struct Bench<'a> {
    pub(crate) dev: &'a Device,
    pub(crate) len: usize,
}

impl Bench<'_> {
    pub(crate) fn uniform<T: Number>(&self) -> Result<DeviceVec<T>> {
        Ok(self.dev.collect(Random::<T>::new(1, self.len))?)
    }

    fn below(&self, limit: usize) -> Result<DeviceVec<u32>> {
        let limit = limit as u32;
        Ok(self.dev.transform(Random::new(2, self.len), func!(|x: u32| x % limit))?)
    }

    /// Each length in bits is as likely as any other, so small keys repeat often.
    fn skewed(&self) -> Result<DeviceVec<u32>> {
        Ok(self.dev.transform(Random::new(3, self.len), func!(|x: u64| x as u32 >> (x >> 59)))?)
    }

    /// Sorted keys, in runs of about 16.
    fn runs(&self) -> Result<DeviceVec<u32>> {
        let mut keys = self.below(self.len / 16)?;
        self.dev.sort(&mut keys, Ascending)?;
        Ok(keys)
    }

    /// The offsets of segments of 64 items.
    fn offsets(&self) -> Result<DeviceVec<u32>> {
        Ok(self.dev.transform(Counting::new(0, self.len / 64 + 1), func!(|i: u32| 64 * i))?)
    }

    pub(crate) fn digest<T: Number>(&self, numbers: &DeviceVec<T>) -> Result<u64> {
        let weighed = func!(|(i, x): (usize, T)| (2 * i as u64 + 1) * x as u64);
        Ok(self.dev.reduce(numbers.enumerate().map(weighed), 0, Add)?)
    }

    /// Times a call that makes a vector.
    fn making<T: Number>(
        &self,
        call: impl Fn(&Device) -> upsweep::Result<DeviceVec<T>>,
    ) -> Result<Measured> {
        let time = self.time(&mut (), &|()| Ok(()), &|()| call(self.dev).map(drop))?;
        Ok((time, self.digest(&call(self.dev)?)?))
    }

    /// Times a call that returns a number.
    fn finding(&self, call: impl Fn(&Device) -> upsweep::Result<u64>) -> Result<Measured> {
        Ok((self.time(&mut (), &|()| Ok(()), &|()| call(self.dev).map(drop))?, call(self.dev)?))
    }

    /// Times a call that changes a fresh copy of `input`.
    fn changing<T: Number>(
        &self,
        input: &DeviceVec<T>,
        call: impl Fn(&Device, &mut DeviceVec<T>) -> upsweep::Result<()>,
    ) -> Result<Measured> {
        let (dev, mut items) = (self.dev, self.dev.collect(input)?);
        let time = self.time(&mut items, &|items| dev.copy(input, items).map(drop), &|items| {
            call(dev, items)
        })?;
        Ok((time, self.digest(&items)?))
    }

    fn sorting<T: Number>(&self, keys: &DeviceVec<T>) -> Result<Measured> {
        self.changing(keys, |dev, keys| dev.sort(keys, Ascending))
    }

    /// Times a sort of keys with values that `value` makes from their positions.
    fn sorting_pairs<V: Element>(
        &self,
        keys: &DeviceVec<u32>,
        values: impl Source<Item = V>,
    ) -> Result<(Duration, DeviceVec<V>)> {
        let (dev, mut pairs) = (self.dev, (self.dev.zeros(self.len)?, self.dev.zeros(self.len)?));
        let time = self.time(
            &mut pairs,
            &|pairs| dev.copy((keys, values), (&mut pairs.0, &mut pairs.1)).map(drop),
            &|pairs| dev.sort_pairs(&mut pairs.0, &mut pairs.1, Ascending),
        )?;
        Ok((time, pairs.1))
    }

    fn sorting_positions(&self, keys: &DeviceVec<u32>) -> Result<Measured> {
        let (time, positions) = self.sorting_pairs(keys, Counting::new(0u32, self.len))?;
        Ok((time, self.digest(&positions)?))
    }

    fn time<S>(
        &self,
        state: &mut S,
        reset: &dyn Fn(&mut S) -> upsweep::Result<()>,
        run: &dyn Fn(&mut S) -> upsweep::Result<()>,
    ) -> Result<Duration> {
        let waited =
            |outcome: upsweep::Result<()>| Ok(outcome.and_then(|()| self.dev.synchronize())?);
        // A CUDA kernel is a draft until its optimised build is ready.
        self.dev.precompile(|_| reset(state).and_then(|()| run(state)))?;
        median(state, &|state| waited(reset(state)), &|state| waited(run(state)))
    }
}

pub(crate) const SCAN: &str = "scan";
pub(crate) const SORT_KEYS: &str = "sort u32";
pub(crate) const SORT_PAIRS: &str = "sort u32 pairs";

pub(crate) const ROWS: &[(&str, Row)] = &[
    (SCAN, |b| {
        let items = b.uniform::<u32>()?;
        b.making(|dev| dev.exclusive_scan(&items, 0, Add))
    }),
    (SORT_KEYS, |b| b.sorting(&b.uniform::<u32>()?)),
    (SORT_PAIRS, |b| b.sorting_positions(&b.uniform()?)),
    ("sort skewed pairs", |b| b.sorting_positions(&b.skewed()?)),
    ("sort 10-bit pairs", |b| b.sorting_positions(&b.below(1000)?)),
    ("sort u16", |b| b.sorting(&b.uniform::<u16>()?)),
    ("sort u64", |b| b.sorting(&b.uniform::<u64>()?)),
    ("sort f64", |b| {
        b.sorting(&b.dev.transform(&b.uniform::<u32>()?, func!(|x: u32| x as f64 / 3.0))?)
    }),
    ("sort by comparator", |b| {
        b.changing(&b.uniform::<u32>()?, |dev, keys| {
            dev.sort(keys, ByLess(func!(|a: u32, b: u32| a < b)))
        })
    }),
    ("sort 28-byte values", |b| {
        let values = Counting::new(0u32, b.len).map(func!(|i: u32| [i; 7]));
        let (time, values) = b.sorting_pairs(&b.uniform()?, values)?;
        Ok((time, b.digest(&b.dev.transform(&values, func!(|row: [u32; 7]| row[6]))?)?))
    }),
    ("argsort", |b| {
        let keys = b.uniform::<u32>()?;
        b.making(|dev| dev.argsort(&keys, Ascending))
    }),
    ("segmented_sort", |b| {
        let offsets = b.offsets()?;
        b.changing(&b.uniform::<u32>()?, |dev, keys| dev.segmented_sort(keys, &offsets, Ascending))
    }),
    ("segmented_sort skewed", |b| {
        // Each segment has about a hundredth of the items that are left.
        let ends = std::iter::successors(Some(b.len), |&end| (end > 0).then(|| end * 99 / 100));
        let offsets = b.dev.upload(&Vec::from_iter(ends.map(|end| (b.len - end) as u32)))?;
        b.changing(&b.uniform::<u32>()?, |dev, keys| dev.segmented_sort(keys, &offsets, Ascending))
    }),
    ("top_k", |b| {
        let keys = b.uniform::<u32>()?;
        b.making(|dev| Ok(dev.top_k(&keys, 100, Descending)?.0))
    }),
    ("transform", |b| {
        let items = b.uniform::<u32>()?;
        b.making(|dev| dev.transform(&items, func!(|x: u32| 3 * x + 1)))
    }),
    ("transform u8", |b| {
        let items = b.uniform::<u8>()?;
        b.making(|dev| dev.transform(&items, func!(|x: u8| x ^ 32)))
    }),
    ("reduce", |b| {
        let items = b.uniform::<u32>()?;
        b.finding(|dev| dev.reduce(&items, 0, Add).map(u64::from))
    }),
    ("min_index", |b| {
        let items = b.uniform::<u32>()?;
        b.finding(|dev| Ok(dev.min_index(&items)?.unwrap_or(0) as u64))
    }),
    ("find", |b| {
        let items = b.below(1000)?;
        b.finding(|dev| dev.any(&items, func!(|x: u32| x == 1000)).map(u64::from))
    }),
    ("select", |b| {
        let items = b.uniform::<u32>()?;
        b.making(|dev| dev.select(&items, func!(|x: u32| x % 2 == 0)))
    }),
    ("select u8", |b| {
        let items = b.uniform::<u8>()?;
        b.making(|dev| dev.select(&items, func!(|x: u8| x % 2 == 0)))
    }),
    ("partition", |b| {
        let items = b.uniform::<u32>()?;
        b.making(|dev| Ok(dev.partition(&items, func!(|x: u32| x % 2 == 0))?.1))
    }),
    ("unique", |b| {
        let keys = b.runs()?;
        b.making(|dev| dev.unique(&keys))
    }),
    ("reduce_by_key", |b| {
        let (keys, values) = (b.runs()?, b.uniform::<u32>()?);
        b.making(|dev| Ok(dev.reduce_by_key(&keys, &values, Add)?.1))
    }),
    ("scan_by_key", |b| {
        let (keys, values) = (b.runs()?, b.uniform::<u32>()?);
        b.making(|dev| dev.inclusive_scan_by_key(&keys, &values, Add))
    }),
    ("segmented_reduce", |b| {
        let (items, offsets) = (b.uniform::<u32>()?, b.offsets()?);
        b.making(|dev| dev.segmented_reduce(&items, &offsets, 0, Add))
    }),
    ("segmented_scan", |b| {
        let (items, offsets) = (b.uniform::<u32>()?, b.offsets()?);
        b.making(|dev| dev.segmented_inclusive_scan(&items, &offsets, Add))
    }),
    ("gather", |b| {
        let (items, indices) = (b.uniform::<u32>()?, b.below(b.len)?);
        b.making(|dev| dev.gather(&items, &indices))
    }),
    ("scatter", |b| {
        let (items, indices) =
            (b.uniform::<u32>()?, b.dev.collect(Counting::new(0u32, b.len).shuffled(1))?);
        b.changing(&items, |dev, target| dev.scatter(&items, &indices, target))
    }),
    ("scatter_reduce", |b| {
        let (items, indices) = (b.uniform::<u32>()?, b.below(b.len / 16)?);
        b.changing(&b.dev.zeros(b.len / 16)?, |dev, sums| {
            dev.scatter_reduce(&items, &indices, Add, sums)
        })
    }),
    ("histogram", |b| {
        let samples = b.skewed()?;
        b.making(|dev| dev.histogram_even(&samples, 0..=u32::MAX, 256))
    }),
    ("lower_bound", |b| {
        let (sorted, keys) = (b.runs()?, b.below(b.len / 16)?);
        b.making(|dev| dev.lower_bound(&sorted, &keys, Ascending))
    }),
    ("merge", |b| {
        let keys = b.runs()?;
        b.making(|dev| dev.merge(&keys, keys.slice(b.len / 2..), Ascending))
    }),
    ("set_intersection", |b| {
        let keys = b.runs()?;
        b.making(|dev| dev.set_intersection(&keys, keys.slice(b.len / 2..), Ascending))
    }),
    ("pack", |b| {
        let symbols = b.below(21)?;
        b.finding(|dev| Ok(dev.pack(&symbols, 21)?.len() as u64))
    }),
    ("ten calls in a scope", |b| {
        let step = func!(|x: u32| 3 * x + 1);
        b.changing(&b.uniform::<u32>()?, |dev, items| {
            dev.defer(|dev| (0..10).try_for_each(|_| dev.transform_in_place(&mut *items, step)))
        })
    }),
    ("upload", |b| {
        let host = b.uniform::<u32>()?.to_vec()?;
        b.making(|dev| dev.upload(&host))
    }),
    ("download", |b| {
        let (items, mut host) = (b.uniform::<u32>()?, vec![0; b.len]);
        let time = b.time(&mut host, &|_| Ok(()), &|host| items.slice(..).copy_to_slice(host))?;
        Ok((time, host.iter().copied().map(u64::from).sum()))
    }),
];
