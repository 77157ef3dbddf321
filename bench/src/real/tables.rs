//! Tables of 24-byte rows, which sort by their first column, then by their second, and so on.
//! `peers/sort_real_tables.cu` knows the ranges of `six_columns` and `three_narrow`.

use rayon::prelude::*;
use upsweep::Device;
use upsweep::prelude::*;
use upsweep_spec::{Order, Result, SliceMut};

use super::Keys;
use super::draw::hash;

pub(crate) fn six_columns() -> Keys<[u32; 6]> {
    const ENDS: [u64; 6] = [4, 16, 100, 365, 1000, 1 << 32];
    Keys::new("six-columns", |draw| ENDS.map(|end| draw.below(end) as u32))
}

pub(crate) fn three_narrow() -> Keys<[u64; 3]> {
    Keys::new("three-narrow", |draw| [1000; 3].map(|end| draw.below(end)))
}

pub(crate) fn uniform() -> Keys<[u32; 6]> {
    Keys::new("uniform", |draw| [(); 6].map(|()| draw.word() as u32))
}

/// Hashed ids of a country, a city and a shop, each of which implies the one before. Then come a
/// constant column, a column that is mostly null, and an amount.
pub(crate) fn hierarchy() -> Keys<[u32; 6]> {
    Keys::new("hierarchy", |draw| {
        let shop = draw.zipf(1 << 16);
        let discount = if draw.one_in(10) { draw.below(50) } else { u64::MAX };
        [hash(shop >> 12), hash(shop >> 6), hash(shop), 2024, discount, draw.zipf(1 << 20)]
            .map(|field| field as u32)
    })
}

/// A log of events: a hashed Zipf user, one of that user's sessions, and a time in nanoseconds.
pub(crate) fn events() -> Keys<[u64; 3]> {
    Keys::new("events", |draw| {
        let user = hash(draw.zipf(1 << 20));
        [user, hash(user ^ draw.below(8)), (1 << 60) + draw.below(1 << 46)]
    })
}

/// A row of a table that can also be sorted as a tuple of separate columns.
pub(crate) trait Columnar: Element + Ord + AsRef<[Self::Field]> {
    type Field: Element;

    /// Sorts a table whose columns lie one after another in `fields`.
    fn sort_columns(
        dev: &Device,
        fields: SliceMut<Self::Field>,
        values: SliceMut<u32>,
    ) -> Result<()>;

    /// The fields of `rows`, one column after another.
    fn transposed(rows: &[Self]) -> Vec<Self::Field> {
        let width = size_of::<Self>() / size_of::<Self::Field>();
        let mut fields = Vec::with_capacity(width * rows.len());
        for column in 0..width {
            fields.par_extend(rows.par_iter().map(|row| row.as_ref()[column]));
        }
        fields
    }
}

impl Columnar for [u32; 6] {
    type Field = u32;

    fn sort_columns(dev: &Device, fields: SliceMut<u32>, values: SliceMut<u32>) -> Result<()> {
        let (first, last) = fields.split_at(3 * values.len());
        let ((a, b, c), (d, e, f)) = (thirds(first), thirds(last));
        dev.sort_pairs((a, b, c, d, e, f), values, Ascending)
    }
}

impl Columnar for [u64; 3] {
    type Field = u64;

    fn sort_columns(dev: &Device, fields: SliceMut<u64>, values: SliceMut<u32>) -> Result<()> {
        dev.sort_pairs(thirds(fields), values, Ascending)
    }
}

fn thirds<T: Element>(all: SliceMut<T>) -> (SliceMut<T>, SliceMut<T>, SliceMut<T>) {
    let len = all.len() / 3;
    let (first, rest) = all.split_at(len);
    let (second, third) = rest.split_at(len);
    (first, second, third)
}

/// A comparator that looks at one field of a wide row.
pub(crate) fn by_first_field() -> impl Order<[u32; 6]> {
    ByLess(func!(|a: [u32; 6], b: [u32; 6]| a[0] < b[0]))
}

/// The items that `by_computed_key` orders.
pub(crate) fn seeds() -> Keys<u64> {
    Keys::new("uniform", |draw| draw.word())
}

/// An order by a 56-byte key that is computed from an 8-byte item. Each field has three random
/// bits, so it takes many fields to tell items apart. The peer has the same function.
pub(crate) fn by_computed_key() -> impl Order<u64> {
    ByKey(func!(|item: u64| {
        let mut key = [0u32; 14];
        let mut state = item;
        for field in 0..14usize {
            state = state * 6364136223846793005 + 1442695040888963407;
            key[field] = (state >> 61) as u32;
        }
        key
    }))
}
