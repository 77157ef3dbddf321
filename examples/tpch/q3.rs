//! Q3 joins three tables, and ranks the orders that are not yet shipped by their revenue.
//!
//! ```sql
//! SELECT orders.key, SUM(price * (100 - discount)) AS revenue, date
//! FROM customers JOIN orders ON customer = customers.key JOIN lines ON order = orders.key
//! WHERE segment = 'BUILDING' AND date < '1995-03-15' AND shipped > '1995-03-15'
//! GROUP BY orders.key, date ORDER BY revenue DESC, date LIMIT 10
//! ```

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use upsweep::Result;
use upsweep::prelude::*;

use super::tables::{Customers, Lines, Tables};

const BUILDING: u8 = 1;

/// 15 March 1995.
pub(crate) const DAY: i32 = 1169;

/// An order's key, its revenue and its date.
pub(crate) type Row = (u32, i64, i32);

/// The keys and the dates of some orders.
pub(crate) type Chosen = (DeviceVec<u32>, DeviceVec<i32>);

pub(crate) fn unshipped_orders(dev: &Device, tables: &Tables) -> Result<Vec<Row>> {
    let orders = join_orders(dev, tables)?;
    let revenues = join_lines(dev, &tables.lines, &orders)?;
    top_ten(dev, &orders, &revenues)
}

/// The keys of the customers in the segment. A tuple of vectors is a table, and `Discard` drops a
/// column that the filter needs and the result does not.
pub(crate) fn buyers(dev: &Device, customers: &Customers) -> Result<DeviceVec<u32>> {
    let is_building = func!(|(_, segment): (u32, u8)| segment == BUILDING);
    let mut keys = dev.zeros(0)?;
    let output = (&mut keys, Discard::new());
    dev.select_into((&customers.key, &customers.segment), is_building, output)?;
    Ok(keys)
}

/// The early orders of those customers, by key. A join needs its right side sorted, and gives the
/// positions of the rows that match.
pub(crate) fn join_orders(dev: &Device, tables: &Tables) -> Result<Chosen> {
    let mut buyers = buyers(dev, &tables.customers)?;
    dev.sort(&mut buyers, Ascending)?;

    let orders = (&tables.orders.key, &tables.orders.date, &tables.orders.customer);
    let is_early = func!(|(_, date, _): (u32, i32, u32)| date < DAY);
    let (keys, dates, customers) = dev.select(orders, is_early)?;
    let (matches, _) = dev.inner_join(&customers, &buyers, Ascending)?;
    let (mut keys, mut dates) = dev.gather((&keys, &dates), &matches)?;
    dev.sort_pairs(&mut keys, &mut dates, Ascending)?;
    Ok((keys, dates))
}

/// The revenue of each of the orders. Prices are read only for the few lines that match.
pub(crate) fn join_lines(dev: &Device, lines: &Lines, orders: &Chosen) -> Result<DeviceVec<i64>> {
    let (mut rows, mut keys) = (dev.zeros::<u32>(0)?, dev.zeros(0)?);
    let numbered = (Counting::new(0, lines.order.len()), &lines.order, &lines.shipped);
    let is_late = func!(|(_, _, shipped): (u32, u32, i32)| shipped > DAY);
    dev.select_into(numbered, is_late, (&mut rows, &mut keys, Discard::new()))?;
    let (matches, groups) = dev.inner_join(&keys, &orders.0, Ascending)?;

    let matched = (&lines.price, &lines.discount).gather(rows.gather(&matches));
    let revenue = matched.map(func!(|(price, discount): (i64, i64)| price * (100 - discount)));
    let mut revenues = dev.zeros(orders.0.len())?;
    dev.scatter_reduce(revenue, &groups, Add, &mut revenues)?;
    Ok(revenues)
}

/// A tuple of orders compares a table's rows column by column.
pub(crate) fn top_ten(
    dev: &Device,
    (keys, dates): &Chosen,
    revenues: impl Source<Item = i64>,
) -> Result<Vec<Row>> {
    let (best, rows) = dev.top_k((revenues, dates), keys.len().min(10), (Descending, Ascending))?;
    let best = dev.collect((keys.gather(&rows), &best.0, &best.1))?.to_vec()?;
    // An order that no line has matched is not in the join.
    Ok(best.into_iter().filter(|&(_, revenue, _)| revenue > 0).collect())
}

/// The same in plain Rust.
pub(crate) fn sequential(Tables { customers, orders, lines }: &Tables) -> Result<Vec<Row>> {
    let customers = customers.key.to_vec()?.into_iter().zip(customers.segment.to_vec()?);
    let buyers: HashSet<_> =
        customers.filter_map(|(key, segment)| (segment == BUILDING).then_some(key)).collect();

    let mut open = HashMap::new();
    let (dates, customers) = (orders.date.to_vec()?, orders.customer.to_vec()?);
    for (i, key) in orders.key.to_vec()?.into_iter().enumerate() {
        if dates[i] < DAY && buyers.contains(&customers[i]) {
            open.insert(key, (key, 0, dates[i]));
        }
    }
    let (price, discount) = (lines.price.to_vec()?, lines.discount.to_vec()?);
    let shipped = lines.shipped.to_vec()?;
    for (i, key) in lines.order.to_vec()?.into_iter().enumerate() {
        if shipped[i] > DAY
            && let Some((_, revenue, _)) = open.get_mut(&key)
        {
            *revenue += price[i] * (100 - discount[i]);
        }
    }
    let mut rows: Vec<Row> = open.into_values().filter(|&(_, revenue, _)| revenue > 0).collect();
    rows.sort_by_key(|&(key, revenue, date)| (Reverse(revenue), date, key));
    rows.truncate(10);
    Ok(rows)
}
