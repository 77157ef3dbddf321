//! The orders that merges, searches and the other users of an order are tested with. Each has a
//! model in plain Rust.

use std::cmp::Ordering;

use upsweep_spec::Order;

use super::prelude::*;

pub(super) trait OrderModel {
    type Key: Element;

    fn order() -> impl Order<Self::Key>;

    fn compare(a: &Self::Key, b: &Self::Key) -> Ordering;

    /// The positions of `keys`, as the standard library's stable sort would order them.
    fn argsort(keys: &[Self::Key]) -> Vec<u32> {
        argsort_by(keys.len(), &|a, b| Self::compare(&keys[a], &keys[b]))
    }

    /// Keys of the case's length and distribution, in order.
    fn sorted(cx: &Context) -> Vec<Self::Key> {
        let keys = cx.items();
        picked(&keys, &Self::argsort(&keys))
    }
}

pub(super) fn argsort_by(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<u32> {
    let mut positions = Vec::from_iter(0..len as u32);
    positions.sort_by(|&a, &b| compare(a as usize, b as usize));
    positions
}

pub(super) fn picked<T: Copy>(items: &[T], positions: &[u32]) -> Vec<T> {
    positions.iter().map(|&at| items[at as usize]).collect()
}

pub(super) const DIRECTIONS: [Direction; 2] = [Direction::Ascending, Direction::Descending];

pub(super) fn in_direction(ordering: Ordering, direction: Direction) -> Ordering {
    if direction == Direction::Descending { ordering.reverse() } else { ordering }
}

pub(super) struct Words;

impl OrderModel for Words {
    type Key = u32;

    fn order() -> impl Order<u32> {
        Ascending
    }

    fn compare(a: &u32, b: &u32) -> Ordering {
        a.cmp(b)
    }
}

/// A direction that the backend learns at run time.
pub(super) struct Chosen<const DESCENDING: bool>;

impl<const DESCENDING: bool> OrderModel for Chosen<DESCENDING> {
    type Key = i32;

    fn order() -> impl Order<i32> {
        Direction::descending_if(DESCENDING)
    }

    fn compare(a: &i32, b: &i32) -> Ordering {
        if DESCENDING { b.cmp(a) } else { a.cmp(b) }
    }
}

/// The body of a family that runs a generic check in both directions.
macro_rules! in_each_direction {
    ($check:ident) => {
        |dev, cx| {
            $check::<_, $crate::cases::orders::Chosen<false>>(dev, cx)?;
            $check::<_, $crate::cases::orders::Chosen<true>>(dev, cx)
        }
    };
}
pub(super) use in_each_direction;

/// NaNs come first, and the zeros tie.
pub(super) struct FloatsDown;

impl OrderModel for FloatsDown {
    type Key = f32;

    fn order() -> impl Order<f32> {
        Descending
    }

    fn compare(a: &f32, b: &f32) -> Ordering {
        let tidy = |x: f32| if x.is_nan() { f32::NAN.abs() } else { x + 0.0 };
        tidy(*b).total_cmp(&tidy(*a))
    }
}

/// A key function that captures a value and gives a tuple. Keys that differ can tie.
pub(super) struct Digits;

impl OrderModel for Digits {
    type Key = u64;

    fn order() -> impl Order<u64> {
        let base = 37u64;
        ByKey(func!(|key: u64| ((key % base) as u8, (key / base) as i8))).descending()
    }

    fn compare(a: &u64, b: &u64) -> Ordering {
        let digits = |key: u64| (key % 37, (key / 37) as i8);
        digits(*b).cmp(&digits(*a))
    }
}

/// A comparator, under which keys that differ can tie.
pub(super) struct LowByte;

impl OrderModel for LowByte {
    type Key = u16;

    fn order() -> impl Order<u16> {
        ByLess(func!(|a: u16, b: u16| a & 0xff > b & 0xff))
    }

    fn compare(a: &u16, b: &u16) -> Ordering {
        (b & 0xff).cmp(&(a & 0xff))
    }
}

/// Keys that are wider than an accumulator.
pub(super) struct Wide;

impl OrderModel for Wide {
    type Key = [i32; 80];

    fn order() -> impl Order<[i32; 80]> {
        Ascending
    }

    fn compare(a: &[i32; 80], b: &[i32; 80]) -> Ordering {
        a.cmp(b)
    }
}
