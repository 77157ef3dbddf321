//! Q3 again, with hash joins. A probe is a function, so it runs inside the pass that filters a
//! table, and no list of matches is stored.

use upsweep::func::Body;
use upsweep::prelude::*;
use upsweep::{Func, Result};

use super::q3::{Chosen, DAY, Row, buyers, top_ten};
use super::tables::{Lines, Tables};

const MISSING: u32 = u32::MAX;

/// A set of keys with linear probing, at most half full. Zero marks an empty slot.
pub(crate) struct KeySet {
    slots: DeviceVec<u32>,
    bits: u32,
}

/// The slot that a key tries at its `probe`th attempt, by Fibonacci hashing.
#[host_device]
fn slot_for(key: u32, probe: u32, bits: u32) -> u32 {
    (((key * 0x9e37_79b9) >> (32 - bits)) + probe) & ((1 << bits) - 1)
}

impl KeySet {
    /// An `effect!` may change the vectors that it borrows, with atomics.
    fn new(dev: &Device, keys: &DeviceVec<u32>) -> Result<Self> {
        let bits = keys.len().next_power_of_two().ilog2() + 1;
        let mut slots = dev.zeros::<u32>(1 << bits)?;
        let insert = effect!(|key: u32| {
            for probe in 0..1u32 << bits {
                if slots.compare_and_swap(slot_for(key, probe, bits) as usize, 0, key) == 0 {
                    break;
                }
            }
        });
        dev.for_each(keys, insert)?;
        Ok(Self { slots, bits })
    }

    /// A function from a key to its slot, or to `MISSING`.
    fn finder(&self) -> Func<(u32,), u32, impl Body<(u32,), u32>> {
        let (slots, bits) = (&self.slots, self.bits);
        func!(|key: u32| {
            for probe in 0..1u32 << bits {
                let slot = slot_for(key, probe, bits);
                let held = slots[slot as usize];
                if held == key || held == 0 {
                    return if held == key { slot } else { MISSING };
                }
            }
            MISSING
        })
    }
}

pub(crate) fn unshipped_orders(dev: &Device, tables: &Tables) -> Result<Vec<Row>> {
    let orders = join_orders(dev, tables)?;
    let revenues = join_lines(dev, &tables.lines, &orders)?;
    top_ten(dev, &orders, &revenues)
}

/// The early orders of the customers in the segment.
pub(crate) fn join_orders(dev: &Device, tables: &Tables) -> Result<Chosen> {
    let buyers = KeySet::new(dev, &buyers(dev, &tables.customers)?)?;
    let find = buyers.finder();
    let is_wanted =
        func!(|(_, date, customer): (u32, i32, u32)| date < DAY && find(customer) != MISSING);
    let orders = (&tables.orders.key, &tables.orders.date, &tables.orders.customer);
    let (mut keys, mut dates) = (dev.zeros(0)?, dev.zeros(0)?);
    dev.select_into(orders, is_wanted, (&mut keys, &mut dates, Discard::new()))?;
    Ok((keys, dates))
}

/// The revenue of each of the orders, which is added up by the slot of its key.
pub(crate) fn join_lines(dev: &Device, lines: &Lines, orders: &Chosen) -> Result<DeviceVec<i64>> {
    let open = KeySet::new(dev, &orders.0)?;
    let (find, Lines { price, discount, .. }) = (open.finder(), lines);
    let mut revenues = dev.zeros::<i64>(open.slots.len())?;
    let add_line = effect!(|(row, (order, shipped)): (usize, (u32, i32))| {
        let slot = if shipped > DAY { find(order) } else { MISSING };
        if slot != MISSING {
            revenues.fetch_add(slot as usize, price[row] * (100 - discount[row]));
        }
    });
    dev.for_each((&lines.order, &lines.shipped).enumerate(), add_line)?;
    dev.gather(&revenues, orders.0.map(find))
}
