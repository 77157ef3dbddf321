//! What a sort should give, worked out on bytes with the standard library's sort.

use std::cmp::Ordering;

use upsweep_spec::Result;
use upsweep_spec::port::Type;

use crate::column::{Column, Nans, float, signed};
use crate::distribution::Distribution;
use crate::failure::{Check, wrong};
use crate::fixture::{Context, GuardedColumn};

/// A model of an order. It maps the ascending radix key of the scalar at a position in the key to
/// the value that is compared.
pub(super) type Rule = fn(usize, u64) -> u64;

pub(super) const UP: Rule = |_, radix_key| radix_key;
pub(super) const DOWN: Rule = |_, radix_key| !radix_key;

/// A sort of the key columns and then the value columns that it is given.
pub(super) type Sort<'a> = &'a dyn Fn(&mut [GuardedColumn]) -> Result<()>;

/// Keys and values on the host, with the keys' columns first.
pub(super) struct Rows {
    columns: Vec<Column>,
    /// The column and field of each scalar of a key.
    key_scalars: Vec<(usize, usize)>,
    key_columns: usize,
}

impl Rows {
    /// Keys of the case's distribution, and values that tell each row from the others.
    pub(super) fn new(cx: &Context, keys: &[Type], values: &[Type]) -> Self {
        let columns = cx.columns(keys);
        let fields =
            |(at, column): (usize, &Column)| (0..column.fields.len()).map(move |f| (at, f));
        let key_scalars = columns.iter().enumerate().flat_map(fields).collect();
        let mut rows = Self { columns, key_scalars, key_columns: keys.len() };
        match cx.distribution {
            Distribution::Sorted => rows.sort(UP),
            Distribution::Reversed => rows.sort(DOWN),
            _ => {}
        }
        for &ty in values {
            let column = rows.columns.push_mut(Column::zeros(ty, cx.len));
            for row in 0..cx.len {
                for field in 0..column.fields.len() {
                    column.set(row, field, (row + field * 1_000_003) as u64);
                }
            }
        }
        rows
    }

    /// Sets a key that is one scalar.
    pub(super) fn set_key(&mut self, row: usize, bits: u64) {
        self.columns[0].set(row, 0, bits);
    }

    pub(super) fn sort(&mut self, rule: Rule) {
        let mut order = Vec::from_iter(
            (0..self.columns[0].len() as u32).map(|row| (self.radix_key(row, 0, rule), row)),
        );
        order.sort_unstable();
        if self.key_scalars.len() > 1 {
            for ties in order.chunk_by_mut(|a, b| a.0 == b.0) {
                ties.sort_by(|a, b| self.compare(a.1, b.1, rule));
            }
        }
        self.permute(&Vec::from_iter(order.into_iter().map(|(_, row)| row)));
    }

    pub(super) fn store(&self, cx: &Context) -> Result<Vec<GuardedColumn>> {
        // Each column gets an alignment of its own.
        let store = |(at, column)| cx.store(column, cx.offset * (1 + at));
        self.columns.iter().enumerate().map(store).collect()
    }

    /// Passes if `stored` has these rows, in this order.
    pub(super) fn are_in(&self, stored: &[GuardedColumn]) -> Check {
        for (at, (stored, column)) in stored.iter().zip(&self.columns).enumerate() {
            stored.read(self.name(at))?.compare(self.name(at), column, Nans::Exact)?;
        }
        Ok(())
    }

    /// Passes if `stored` has these rows in any order. The last column must be `u32` values.
    pub(super) fn are_shuffled_in(&self, stored: &[GuardedColumn]) -> Check {
        let Some(values) = stored.last() else { return Ok(()) };
        let rows = values.read("the value column")?.to_vec::<u32>();
        let mut seen = vec![false; rows.len()];
        for (at, &row) in rows.iter().enumerate() {
            if seen.get_mut(row as usize).is_none_or(|seen| std::mem::replace(seen, true)) {
                return wrong(format_args!("value {row} at index {at} is doubled or made up"));
            }
        }
        let mut shuffled = Self { columns: self.columns.clone(), key_scalars: Vec::new(), ..*self };
        shuffled.permute(&rows);
        shuffled.are_in(stored)
    }

    fn name(&self, column: usize) -> &'static str {
        if column < self.key_columns { "the key column" } else { "the value column" }
    }

    fn permute(&mut self, rows: &[u32]) {
        self.columns.iter_mut().for_each(|column| *column = column.gather(rows));
    }

    fn compare(&self, a: u32, b: u32, rule: Rule) -> Ordering {
        let radix_keys =
            |row| (1..self.key_scalars.len()).map(move |at| self.radix_key(row, at, rule));
        radix_keys(a).cmp(radix_keys(b))
    }

    fn radix_key(&self, row: u32, position: usize, rule: Rule) -> u64 {
        let (column, field) = self.key_scalars[position];
        let column = &self.columns[column];
        let (scalar, bits) = (column.fields[field].0, column.get(row as usize, field));
        let lifted = |signed: i64| signed.abs_diff(i64::MIN);
        let radix_key = match (float(scalar, bits), signed(scalar, bits)) {
            (Some(float), _) if float.is_nan() => u64::MAX,
            (Some(float), _) => lifted(float.abs().to_bits().cast_signed() * float.signum() as i64),
            (_, Some(signed)) => lifted(signed),
            _ => bits,
        };
        rule(position, radix_key)
    }
}

/// Checks one sort of rows of these types.
pub(super) fn sorts(cx: &Context, keys: &[Type], values: &[Type], rule: Rule, sort: Sort) -> Check {
    let mut rows = Rows::new(cx, keys, values);
    let mut stored = rows.store(cx)?;
    sort(&mut stored)?;
    rows.sort(rule);
    rows.are_in(&stored)
}
