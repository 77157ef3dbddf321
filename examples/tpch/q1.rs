//! Q1 is a filter and a group-by with a few groups, and takes one pass.
//!
//! ```sql
//! SELECT flag, status, SUM(quantity), SUM(price), SUM(price * (100 - discount)),
//!        SUM(price * (100 - discount) * (100 + tax)), SUM(discount), COUNT(*)
//! FROM lines WHERE shipped <= '1998-09-02' GROUP BY flag, status
//! ```

use upsweep::Result;
use upsweep::prelude::*;

use super::tables::Lines;

/// 2 September 1998.
const LAST_DAY: i32 = 2436;

/// There are three flags and two statuses.
pub(crate) const GROUPS: usize = 6;

/// What one line adds to the five sums and the count of its group. `#[host_device]` lets both a
/// `func!` and plain Rust call it.
#[host_device]
fn terms_of(quantity: i64, price: i64, discount: i64, tax: i64) -> [i64; 6] {
    let discounted = price * (100 - discount);
    [quantity, price, discounted, discounted * (100 + tax), discount, 1]
}

/// The terms of each line, its group, and whether it passes the filter. These are sources, so
/// nothing is computed or stored until a primitive reads them.
pub(crate) fn sources(
    lines: &Lines,
) -> (impl Source<Item = [i64; 6]>, impl Source<Item = u8>, impl Source<Item = bool>) {
    let amounts = (&lines.quantity, &lines.price, &lines.discount, &lines.tax);
    let terms = func!(|(quantity, price, discount, tax): (i64, i64, i64, i64)| {
        terms_of(quantity, price, discount, tax)
    });
    let group = func!(|(flag, status): (u8, u8)| 2 * flag + status);
    let is_shipped = func!(|day: i32| day <= LAST_DAY);
    (amounts.map(terms), (&lines.flag, &lines.status).map(group), lines.shipped.map(is_shipped))
}

/// The sums of each group. `Add` on an array adds each of its numbers by itself.
pub(crate) fn pricing_summary(dev: &Device, lines: &Lines) -> Result<Vec<[i64; 6]>> {
    let (terms, groups, keep) = sources(lines);
    let mut sums = dev.zeros(GROUPS)?;
    dev.scatter_reduce_if(terms, groups, keep, Add, &mut sums)?;
    sums.to_vec()
}

/// The same in plain Rust.
pub(crate) fn sequential(lines: &Lines) -> Result<Vec<[i64; 6]>> {
    let (quantity, price) = (lines.quantity.to_vec()?, lines.price.to_vec()?);
    let (discount, tax) = (lines.discount.to_vec()?, lines.tax.to_vec()?);
    let (flag, status) = (lines.flag.to_vec()?, lines.status.to_vec()?);
    let mut sums = vec![[0; 6]; GROUPS];
    for (i, day) in lines.shipped.to_vec()?.into_iter().enumerate() {
        if day <= LAST_DAY {
            let group = &mut sums[usize::from(2 * flag[i] + status[i])];
            let terms = terms_of(quantity[i], price[i], discount[i], tax[i]);
            group.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
    }
    Ok(sums)
}
