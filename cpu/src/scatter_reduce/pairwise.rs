//! Pairwise summation of the items that are scattered to each place.
//!
//! Each place has a short serial sum. Whenever that is full, it becomes a leaf of the place's
//! summation tree and starts again. The grouping therefore depends only on how many items the place
//! receives, and most places never need a tree.

use std::ops::Range;

use rustc_hash::FxHashMap;
use upsweep_spec::port::{Faults, Reader};
use upsweep_spec::{Index, Item, Result};

use crate::checked::{BinaryOp, Input};
use crate::flag_mask::{FlagMask, batches};
use crate::scatter::{Task, for_each_item};
use crate::scratch::{Scratch, initialise, out_of_memory};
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
    if task.len / SPARSE <= items {
        return run_dense(input, indices, task, op, initial, store, faults);
    }
    let trees = &mut Trees::new(op);
    let mut sums = FxHashMap::default();
    // Items that are spread evenly need no more room than this.
    let mut has_room = sums.try_reserve(items / (task.len / places.len().max(1))).is_ok();
    for_each_item(input, indices, task, faults, |place, item| {
        has_room = has_room && sums.try_reserve(1).is_ok();
        if has_room {
            let sum = sums.entry(place).or_insert_with(|| Sum::new(initial(place)));
            trees.add(place, sum, item);
        }
    });
    if !has_room {
        return Err(out_of_memory::<(usize, Sum<T>)>(items));
    }
    trees.check()?;
    for (&place, sum) in &sums {
        store(place, trees.total(place, sum));
    }
    Ok(())
}

/// As [`run`], with a sum for every place of the task.
pub(super) fn run_dense<T: Item>(
    input: Input<impl Reader<Output = T>>,
    indices: Input<impl Reader<Output: Index>>,
    task: Task,
    op: impl BinaryOp<T>,
    initial: impl Fn(usize) -> Option<T>,
    mut store: impl FnMut(usize, T),
    faults: &Faults,
) -> Result<()> {
    let (start, trees) = (task.places.start, &mut Trees::new(op));
    let mut sums = Scratch::new(task.places.len())?;
    let sums = initialise(sums.slots(), |i| Sum::new(initial(start + i)));
    for_each_item(input, indices, task, faults, |place, item| {
        trees.add(place, &mut sums[place - start], item);
    });
    trees.check()?;
    for batch in batches(0..sums.len()) {
        for i in Sum::with_items(sums, batch) {
            store(start + i, trees.total(start + i, &sums[i]));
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

    /// The sums of a batch that have received an item.
    #[inline]
    fn with_items(sums: &[Self], batch: Range<usize>) -> FlagMask {
        let sums = &sums[..batch.end];
        // SAFETY: the indices are in range.
        FlagMask::from_fn(batch, |i| unsafe { sums.get_unchecked(i) }.has_items())
    }

    #[inline]
    fn has_items(&self) -> bool {
        (self.start != Start::Empty) & ((self.start != Start::Initial) | (self.room < Self::ROOM))
    }
}

/// The trees of the places whose serial sums have been full.
struct Trees<T, Op> {
    /// The trees are apart from their hash table, which a program thus compiles only once.
    indices: Indices,
    trees: Vec<Tree<T>>,
    op: Op,
    has_failed: bool,
}

impl<T: Item, Op: BinaryOp<T>> Trees<T, Op> {
    fn new(op: Op) -> Self {
        Self { indices: Indices::default(), trees: Vec::new(), op, has_failed: false }
    }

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
        let next = self.trees.len();
        if self.trees.try_reserve(1).is_ok()
            && let Some(index) = self.indices.find_or_add(place, next)
        {
            if index == next {
                self.trees.push(Tree::default());
            }
            if self.trees[index].try_reserve().is_ok() {
                self.trees[index].push(leaf, self.op);
                return;
            }
        }
        self.has_failed = true;
    }

    /// Fails if an allocation for some tree has failed.
    fn check(&self) -> Result<()> {
        if self.has_failed { Err(out_of_memory::<Tree<T>>(self.trees.len() + 1)) } else { Ok(()) }
    }

    #[inline]
    fn total(&self, place: usize, sum: &Sum<T>) -> T {
        if sum.start == Start::Tree
            && let Some(earlier) = self.trees[self.indices.find(place)].total()
        {
            return (self.op)(earlier, sum.total);
        }
        sum.total
    }
}

/// The index of each place's tree.
#[derive(Default)]
struct Indices(FxHashMap<usize, usize>);

impl Indices {
    fn find(&self, place: usize) -> usize {
        self.0[&place]
    }

    /// A new place gets the index `next`. Returns `None` if there is no memory for one.
    fn find_or_add(&mut self, place: usize, next: usize) -> Option<usize> {
        self.0.try_reserve(1).ok()?;
        Some(*self.0.entry(place).or_insert(next))
    }
}
