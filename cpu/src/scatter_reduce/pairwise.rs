//! Pairwise sums of the items that go to each place.
//!
//! A place has a short serial sum, which becomes a leaf of the place's tree whenever it is full. So
//! the grouping depends only on how many items the place gets, and most places never need a tree.

use std::ops::Range;

use rustc_hash::FxHashMap;
use upsweep_spec::source::Reader;
use upsweep_spec::{Error, Faults, Index, Item, Result};

use crate::checked::{Input, Join};
use crate::marks::{Marks, blocks};
use crate::scatter::deliver;
use crate::scratch::{out_of_memory, try_vec};
use crate::tree::{SERIAL, Tree};

/// With more places than this for each item, only the places that get an item are given a sum.
const SPARSE: usize = 8;

/// Combines what each place of `own` holds with the items that go to it. A place is read at most
/// once, and is passed to `store` once if it gets any item.
pub(super) fn run<T: Item>(
    input: Input<impl Reader<Output = T>>,
    indices: Input<impl Reader<Output: Index>>,
    join: impl Join<T>,
    held: Input<impl Reader<Output = T>>,
    own: Range<usize>,
    store: impl Fn(usize, &T),
    faults: &Faults,
) -> Result<()> {
    let (items, len, first) = (input.len(), held.len(), own.start);
    let mut trees = Trees { by_place: FxHashMap::default(), join, failure: None };
    if len / SPARSE <= items {
        let mut sums = try_vec(held.items(own.clone()).map(Sum::new))?;
        let sums = &mut sums[..own.len()];
        deliver(input, indices, 0..items, own, len, faults, |place, item| {
            trees.add(place, &mut sums[place - first], item);
        });
        trees.check()?;
        for block in blocks(0..sums.len()) {
            for i in Marks::of(block.start, sums[block].iter().map(Sum::has_items)) {
                store(first + i, &trees.total(first + i, &sums[i]));
            }
        }
    } else {
        let mut sums = FxHashMap::default();
        // Items that are spread evenly need no more room than this.
        let mut room = sums.try_reserve(items.div_ceil(len / own.len().max(1)));
        deliver(input, indices, 0..items, own, len, faults, |place, item| {
            room = room.clone().and_then(|()| sums.try_reserve(1));
            if room.is_ok() {
                let sum = sums.entry(place).or_insert_with(|| Sum::new(held.get(place)));
                trees.add(place, sum, item);
            }
        });
        room.map_err(|_| out_of_memory::<(usize, Sum<T>)>(items))?;
        trees.check()?;
        for (&place, sum) in &sums {
            store(place, &trees.total(place, sum));
        }
    }
    Ok(())
}

/// The serial sum of the latest operands of a place.
struct Sum<T> {
    total: T,
    operands: u8,
    /// Whether earlier operands are in a tree.
    has_tree: bool,
}

impl<T> Sum<T> {
    #[inline]
    fn new(held: T) -> Self {
        Self { total: held, operands: 1, has_tree: false }
    }

    #[inline]
    fn has_items(&self) -> bool {
        (self.operands > 1) | self.has_tree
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
        if usize::from(sum.operands) < SERIAL {
            sum.total = (self.join)(sum.total, item);
            sum.operands += 1;
        } else {
            self.push(place, sum.total);
            *sum = Sum { total: item, operands: 1, has_tree: true };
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
        let earlier = if sum.has_tree { self.by_place[&place].total() } else { None };
        earlier.map_or(sum.total, |earlier| (self.join)(earlier, sum.total))
    }
}
