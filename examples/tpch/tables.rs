//! The columns that the queries read, made on the device with about the distributions of TPC-H.
//!
//! A date counts days from the start of 1992. Prices are in cents, and rates in percent.

use std::ops::Range;

use upsweep::Result;
use upsweep::prelude::*;

/// 17 June 1995, when the snapshot is taken.
const TODAY: i32 = 1263;

pub(crate) struct Customers {
    pub(crate) key: DeviceVec<u32>,
    pub(crate) segment: DeviceVec<u8>,
}

pub(crate) struct Orders {
    pub(crate) key: DeviceVec<u32>,
    pub(crate) customer: DeviceVec<u32>,
    pub(crate) date: DeviceVec<i32>,
}

/// The line items of the orders.
pub(crate) struct Lines {
    pub(crate) order: DeviceVec<u32>,
    pub(crate) quantity: DeviceVec<i64>,
    pub(crate) price: DeviceVec<i64>,
    pub(crate) discount: DeviceVec<i64>,
    pub(crate) tax: DeviceVec<i64>,
    pub(crate) shipped: DeviceVec<i32>,
    /// 0 if it was accepted, 1 if it has not arrived, and 2 if it was returned.
    pub(crate) flag: DeviceVec<u8>,
    /// 1 if it is yet to be shipped, and otherwise 0.
    pub(crate) status: DeviceVec<u8>,
}

pub(crate) struct Tables {
    pub(crate) customers: Customers,
    pub(crate) orders: Orders,
    pub(crate) lines: Lines,
}

fn uniform<T: Number>(seed: u64, len: usize, range: Range<u32>) -> impl Source<Item = T> {
    let Range { start, end } = range;
    Random::new(seed, len).map(func!(|bits: u32| (start + bits % (end - start)) as T))
}

impl Tables {
    /// Scale factor 1 has 1,500,000 orders. No key is zero.
    pub(crate) fn generate(dev: &Device, orders: usize) -> Result<Self> {
        let people = orders.div_ceil(10);
        let customers = Customers {
            key: dev.collect(Counting::new(1u32, people))?,
            segment: dev.collect(uniform::<u8>(1, people, 0..5))?,
        };
        // Only 8 in every 32 order keys are in use.
        let sparse = func!(|row: u32| row / 8 * 32 + row % 8 + 1);
        let orders = Orders {
            key: dev.transform(Counting::new(0, orders), sparse)?,
            customer: dev.collect(uniform::<u32>(2, orders, 1..people as u32 + 1))?,
            date: dev.collect(uniform::<i32>(3, orders, 0..2406))?,
        };
        let lines = Lines::generate(dev, &orders)?;
        Ok(Self { customers, orders, lines })
    }
}

impl Lines {
    /// One to seven for each order.
    fn generate(dev: &Device, orders: &Orders) -> Result<Self> {
        let lines = dev.expand(uniform::<u32>(4, orders.key.len(), 1..8))?;
        let rows = lines.map(func!(|(row, _): (usize, usize)| row));
        let (order, ordered) = dev.gather((&orders.key, &orders.date), rows)?;
        let len = order.len();

        let quantity = dev.collect(uniform::<i64>(5, len, 1..51))?;
        let each = uniform::<i64>(6, len, 90_000..210_000);
        let price = dev.transform((&quantity, each), func!(|(n, each): (i64, i64)| n * each))?;
        let discount = dev.collect(uniform::<i64>(7, len, 0..11))?;
        let tax = dev.collect(uniform::<i64>(8, len, 0..9))?;

        let waits = (uniform::<i32>(9, len, 1..122), uniform::<i32>(10, len, 1..31));
        let fate = func!(|(ordered, (to_ship, to_arrive), returned): (i32, (i32, i32), u8)| {
            let shipped = ordered + to_ship;
            let flag = if shipped + to_arrive > TODAY { 1 } else { 2 * returned };
            (shipped, flag, (shipped > TODAY) as u8)
        });
        let returned = uniform::<u8>(11, len, 0..2);
        let (shipped, flag, status) = dev.transform((&ordered, waits, returned), fate)?;
        Ok(Self { order, quantity, price, discount, tax, shipped, flag, status })
    }
}
