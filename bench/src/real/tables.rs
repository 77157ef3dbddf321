//! Tables of 24-byte rows, which sort by their first column, then by their second, and so on.
//! `peers/sort_real_tables.cu` knows the ranges of `six_columns` and `three_narrow`.

use upsweep::prelude::*;
use upsweep_spec::Order;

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
