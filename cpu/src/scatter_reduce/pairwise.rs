//! Pairwise summation of the items that are scattered to each place.
//!
//! Each place has a short serial sum. Whenever that is full, it becomes a leaf of the place's
//! summation tree and starts again. The grouping therefore depends only on how many items the place
//! receives, and most places never need a tree.

use rustc_hash::FxHashMap;
use upsweep_spec::port::{Faults, Reader};
use upsweep_spec::{Error, Index, Item, Result};

use crate::checked::{BinaryOp, Input};
use crate::flag_mask::{FlagMask, batches};
use crate::scatter::{Task, for_each_item};
use crate::scratch::{out_of_memory, try_vec};
use crate::tree::{MAX_SERIAL, Tree};

/// With more than this many places for each item, the sums are kept in a hash map instead of an
/// array.
const SPARSE: usize = 8;

/// Reduces the items that go to each place of `task`. `initial` gives a place's initial value, if
/// it has one, and is called at most once for each place. `store` is called once for each place
/// that received an item.
pub(super) fn run<T: Item>(
    input: Input<impl Reader<Output = T>>,
    indices: Input<impl Reader<Output: Index>>,
    task: Task,
    op: impl BinaryOp<T>,
    initial: impl Fn(usize) -> Option<T>,
    mut store: impl FnMut(usize, T),
    faults: &Faults,
) -> Result<()> {
    let (items, places) = (task.items.len(), task.places.clone());
    let trees = &mut Trees { by_place: FxHashMap::default(), op, failure: None };
    if task.len / SPARSE <= items {
        let start = places.start;
        let mut sums = try_vec(places.clone().map(|place| Sum::new(initial(place))))?;
        let sums = &mut sums[..places.len()];
        for_each_item(input, indices, task, faults, |place, item| {
            trees.add(place, &mut sums[place - start], item);
        });
        trees.check()?;
        for batch in batches(0..sums.len()) {
            for i in FlagMask::of(batch.start, sums[batch].iter().map(Sum::has_items)) {
                store(start + i, trees.total(start + i, &sums[i]));
            }
        }
    } else {
        let mut sums = FxHashMap::default();
        // Items that are spread evenly need no more room than this.
        let mut room = sums.try_reserve(items / (task.len / places.len().max(1)));
        for_each_item(input, indices, task, faults, |place, item| {
            room = room.clone().and_then(|()| sums.try_reserve(1));
            if room.is_ok() {
                let sum = sums.entry(place).or_insert_with(|| Sum::new(initial(place)));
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
    /// How many more operands can be added before the sum is full.
    room: u8,
    start: Start,
}

/// What a serial sum started from.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    /// The sum is empty. Its `room` is zero, so that the hot loop detects both an empty sum and a
    /// full one with one test.
    Empty,
    /// The place's initial value.
    Initial,
    /// The place's first item.
    Item,
    /// An item whose predecessors are in a tree.
    Tree,
}

impl<T: Item> Sum<T> {
    const ROOM: u8 = MAX_SERIAL as u8 - 1;

    #[inline]
    fn new(initial: Option<T>) -> Self {
        match initial {
            Some(total) => Self { total, room: Self::ROOM, start: Start::Initial },
            None => Self { total: T::zeroed(), room: 0, start: Start::Empty },
        }
    }

    #[inline]
    fn has_items(&self) -> bool {
        (self.start != Start::Empty) & ((self.start != Start::Initial) | (self.room < Self::ROOM))
    }
}

/// The trees of the places whose serial sums have been full.
struct Trees<T, Op> {
    by_place: FxHashMap<usize, Tree<T>>,
    op: Op,
    failure: Option<Error>,
}

impl<T: Item, Op: BinaryOp<T>> Trees<T, Op> {
    #[inline(always)]
    fn add(&mut self, place: usize, sum: &mut Sum<T>, item: T) {
        if sum.room > 0 {
            sum.total = (self.op)(sum.total, item);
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
            tree.try_reserve().map(|()| tree.push(leaf, self.op))
        });
        if pushed.is_err() && self.failure.is_none() {
            self.failure = Some(out_of_memory::<(usize, Tree<T>)>(self.by_place.len() + 1));
        }
    }

    /// Fails if an allocation for some tree has failed.
    fn check(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    #[inline]
    fn total(&self, place: usize, sum: &Sum<T>) -> T {
        let earlier = if sum.start == Start::Tree { self.by_place[&place].total() } else { None };
        earlier.map_or(sum.total, |earlier| (self.op)(earlier, sum.total))
    }
}
