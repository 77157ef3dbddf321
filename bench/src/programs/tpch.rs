//! TPC-H at scale factor 10. Q1 is spelled in four ways, which should all take about as long.

use upsweep::prelude::*;

use super::trial::{Trial, call_with, span};
use crate::error::Result;
use example::q1::GROUPS;
use example::q3::{Chosen, Row};
use example::tables::{Lines, Tables};
use example::{q1, q3, q3_hashed};

#[path = "../../../examples/tpch"]
mod example {
    pub(super) mod q1;
    pub(super) mod q3;
    pub(super) mod q3_hashed;
    pub(super) mod tables;
}

/// About how many line items there are. An order has four on average.
pub(super) const LINES: usize = 60_000_000;

fn tables(trial: &Trial<'_>) -> upsweep::Result<Tables> {
    Tables::generate(trial.dev, trial.size(LINES / 4, 3000))
}

pub(super) fn q1_as_array(trial: &mut Trial<'_>) -> Result<()> {
    q1_trial(trial, "programs/q1", q1::pricing_summary)
}

pub(super) fn q1_as_tuple(trial: &mut Trial<'_>) -> Result<()> {
    q1_trial(trial, "programs/q1", |dev, lines| {
        let (terms, groups, keep) = q1::sources(lines);
        let terms = terms.map(func!(|[a, b, c, d, e, f]: [i64; 6]| (a, b, c, d, e, f)));
        let mut sums = dev.collect(Constant::new((0i64, 0i64, 0i64, 0i64, 0i64, 0i64), GROUPS))?;
        let add = (Add, Add, Add, Add, Add, Add);
        dev.scatter_reduce_if(terms, groups, keep, add, sums.as_target())?;
        let joined = func!(|(a, b, c, d, e, f): (i64, i64, i64, i64, i64, i64)| [a, b, c, d, e, f]);
        dev.transform(sums.as_source(), joined)?.to_vec()
    })
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Totals {
    sums: [i64; 6],
}

pub(super) fn q1_as_struct(trial: &mut Trial<'_>) -> Result<()> {
    q1_trial(trial, "programs/q1", |dev, lines| {
        let (terms, groups, keep) = q1::sources(lines);
        let terms = terms.map(func!(|sums: [i64; 6]| Totals { sums }));
        let add = func!(|mut a: Totals, b: Totals| {
            for i in 0..6 {
                a.sums[i] += b.sums[i];
            }
            a
        });
        let mut totals = dev.zeros(GROUPS)?;
        dev.scatter_reduce_if(terms, groups, keep, add, &mut totals)?;
        Ok(totals.to_vec()?.into_iter().map(|totals| totals.sums).collect())
    })
}

pub(super) fn q1_as_i128(trial: &mut Trial<'_>) -> Result<()> {
    q1_trial(trial, "programs/q1:i128", |dev, lines| {
        let (terms, groups, keep) = q1::sources(lines);
        let widen = func!(|[a, b, c, d, e, f]: [i64; 6]| {
            [a as i128, b as i128, c as i128, d as i128, e as i128, f as i128]
        });
        let mut sums = dev.zeros(GROUPS)?;
        dev.scatter_reduce_if(terms.map(widen), groups, keep, Add, &mut sums)?;
        sums.to_vec()
    })
}

/// The peers of `job` must give sums of type `T`.
fn q1_trial<T: Element + PartialEq + From<i64>>(
    trial: &mut Trial<'_>,
    job: &str,
    query: fn(&Device, &Lines) -> upsweep::Result<Vec<[T; 6]>>,
) -> Result<()> {
    let (dev, lines) = (trial.dev, tables(trial)?.lines);
    let sums = trial.whole(|| query(dev, &lines))?;
    trial.check(|| {
        Ok(q1::sequential(&lines)?.iter().map(|sums| sums.map(T::from)).eq(sums.clone()))
    })?;

    let theirs = dev.zeros::<[T; 6]>(GROUPS)?;
    let spans = [
        span(&lines.quantity),
        span(&lines.price),
        span(&lines.discount),
        span(&lines.tax),
        span(&lines.shipped),
        span(&lines.flag),
        span(&lines.status),
        span(&theirs),
    ];
    // SAFETY: these are the fields of `Q1`.
    unsafe { trial.baseline(job, call_with(LINES, &spans), || Ok(theirs.to_vec()? == sums)) }
}

pub(super) fn q3_with_inner_join(trial: &mut Trial<'_>) -> Result<()> {
    q3_trial(trial, q3::unshipped_orders, q3::join_orders, q3::join_lines)
}

pub(super) fn q3_with_hash_joins(trial: &mut Trial<'_>) -> Result<()> {
    q3_trial(trial, q3_hashed::unshipped_orders, q3_hashed::join_orders, q3_hashed::join_lines)
}

fn q3_trial(
    trial: &mut Trial<'_>,
    query: fn(&Device, &Tables) -> upsweep::Result<Vec<Row>>,
    join_orders: fn(&Device, &Tables) -> upsweep::Result<Chosen>,
    join_lines: fn(&Device, &Lines, &Chosen) -> upsweep::Result<DeviceVec<i64>>,
) -> Result<()> {
    let (dev, tables) = (trial.dev, tables(trial)?);
    let top = trial.whole(|| query(dev, &tables))?;
    trial.check(|| Ok(top.len() == 10 && top == q3::sequential(&tables)?))?;
    let chosen = trial.stage("join orders", || join_orders(dev, &tables))?;
    let revenues = trial.stage("join lines", || join_lines(dev, &tables.lines, &chosen))?;
    trial.stage("top ten", || q3::top_ten(dev, &chosen, &revenues))?;

    let (Tables { customers, orders, lines }, theirs) = (&tables, dev.zeros::<u32>(top.len())?);
    let spans = [
        span(&customers.key),
        span(&customers.segment),
        span(&orders.key),
        span(&orders.customer),
        span(&orders.date),
        span(&lines.order),
        span(&lines.price),
        span(&lines.discount),
        span(&lines.shipped),
        span(&theirs),
    ];
    let matches = || Ok(top.iter().map(|&(key, ..)| key).eq(theirs.to_vec()?));
    // SAFETY: these are the fields of `Q3`.
    unsafe { trial.baseline("programs/q3", call_with(LINES, &spans), matches) }
}
