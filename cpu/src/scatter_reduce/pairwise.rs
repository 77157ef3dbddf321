//! Pairwise sums of the items that go to each place.
//!
//! A place has a short serial sum, which becomes a leaf of the place's tree whenever it is full. So
//! the grouping depends only on how many items the place gets, and most places never need a tree.

use rustc_hash::FxHashMap;
use upsweep_spec::source::Reader;
use upsweep_spec::{Error, Faults, Index, Item, Result};

use crate::checked::{Input, Join};
use crate::marks::{Marks, blocks};
use crate::scatter::{Share, deliver};
use crate::scratch::{out_of_memory, try_vec};
use crate::tree::{SERIAL, Tree};

/// With more places than this for each item, only the places that get an item are given a sum.
const SPARSE: usize = 8;

/// Combines the items that go to each place of `share`, after its `first` operand if it has one.
/// That is asked for at most once, and a place that gets any item is passed to `store` once.
pub(super) fn run<T: Item>(
    input: Input<impl Reader<Output = T>>,
    indices: Input<impl Reader<Output: Index>>,
    share: Share,
    join: impl Join<T>,
    first: impl Fn(usize) -> Option<T>,
    mut store: impl FnMut(usize, T),
    faults: &Faults,
) -> Result<()> {
    let (items, places) = (share.items.len(), share.places.clone());
    let trees = &mut Trees { by_place: FxHashMap::default(), join, failure: None };
    if share.len / SPARSE <= items {
        let start = places.start;
        let mut sums = try_vec(places.clone().map(|place| Sum::new(first(place))))?;
        let sums = &mut sums[..places.len()];
        deliver(input, indices, share, faults, |place, item| {
            trees.add(place, &mut sums[place - start], item);
        });
        trees.check()?;
        for block in blocks(0..sums.len()) {
            for i in Marks::of(block.start, sums[block].iter().map(Sum::has_items)) {
                store(start + i, trees.total(start + i, &sums[i]));
            }
        }
    } else {
        let mut sums = FxHashMap::default();
        // Items that are spread evenly need no more room than this.
        let mut room = sums.try_reserve(items / (share.len / places.len().max(1)));
        deliver(input, indices, share, faults, |place, item| {
            room = room.clone().and_then(|()| sums.try_reserve(1));
            if room.is_ok() {
                let sum = sums.entry(place).or_insert_with(|| Sum::new(first(place)));
                trees.add(place, sum, item);
            }
        });
        room.map_err(|_| out_of_memory::<(usize, Sum<T>)>(items))?;
        trees.check()?;
        for (&place, sum) in &sums {
            store(place, trees.total(place, sum));
        }
    }
    Ok(())
}

/// The serial sum of the latest operands of a place.
struct Sum<T> {
    total: T,
    /// How many more operands it takes.
    room: u8,
    start: Start,
}

/// What a serial sum started from.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    /// Nothing yet. It has no room, so that one test finds both an empty sum and a full one.
    Empty,
    /// The operand that goes before all items.
    First,
    /// The place's first item.
    Item,
    /// An item whose predecessors are in a tree.
    Tree,
}

impl<T: Item> Sum<T> {
    const ROOM: u8 = SERIAL as u8 - 1;

    #[inline]
    fn new(first: Option<T>) -> Self {
        match first {
            Some(total) => Self { total, room: Self::ROOM, start: Start::First },
            None => Self { total: T::zeroed(), room: 0, start: Start::Empty },
        }
    }

    #[inline]
    fn has_items(&self) -> bool {
        (self.start != Start::Empty) & ((self.start != Start::First) | (self.room < Self::ROOM))
    }
}

/// The trees of the places whose serial sums have been full.
struct Trees<T, J> {
    by_place: FxHashMap<usize, Tree<T>>,
    join: J,
    failure: Option<Error>,
}

impl<T: Item, J: Join<T>> Trees<T, J> {
    #[inline(always)]
    fn add(&mut self, place: usize, sum: &mut Sum<T>, item: T) {
        if sum.room > 0 {
            sum.total = (self.join)(sum.total, item);
            sum.room -= 1;
        } else if sum.start == Start::Empty {
            *sum = Sum { total: item, room: Sum::<T>::ROOM, start: Start::Item };
        } else {
            self.push(place, sum.total);
            *sum = Sum { total: item, room: Sum::<T>::ROOM, start: Start::Tree };
        }
    }

    #[cold]
    fn push(&mut self, place: usize, leaf: T) {
        let pushed = self.by_place.try_reserve(1).and_then(|()| {
            let tree = self.by_place.entry(place).or_default();
            tree.try_reserve().map(|()| tree.push(leaf, self.join))
        });
        if pushed.is_err() && self.failure.is_none() {
            self.failure = Some(out_of_memory::<(usize, Tree<T>)>(self.by_place.len() + 1));
        }
    }

    /// Fails if there was no memory for some leaf.
    fn check(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    #[inline]
    fn total(&self, place: usize, sum: &Sum<T>) -> T {
        let earlier = if sum.start == Start::Tree { self.by_place[&place].total() } else { None };
        earlier.map_or(sum.total, |earlier| (self.join)(earlier, sum.total))
    }
}
