//! A stable parallel merge sort, for comparators.
//!
//! Runs of four are sorted by a network, and are then merged back and forth between the two halves
//! of a scratch buffer, which are called its sides. Long merges are split by merge path. Each merge
//! is branchless and works from both ends at once.
//!
//! It keeps every item whatever the comparator returns. That is why it does not use the sorts of
//! the standard library or rayon, which may panic on a comparator that is no strict weak order.

use std::hint::select_unpredictable as pick;
use std::ops::Range;

use upsweep_spec::Result;

use super::primary::{Primary, Storage};
use crate::merge::merge_path;
use crate::scratch::{LocalScratch, RawBuffer};
use crate::threads;

/// The length of the runs that the first merges take.
const FIRST_RUN: usize = 4;

/// The most items that one thread sorts, and the most that it merges.
const MAX_SEQUENTIAL_SORT: usize = 1 << 12;
const MAX_SEQUENTIAL_MERGE: usize = 1 << 14;

/// Sorts the items. An error leaves them as they were.
pub(super) fn sort<S: Storage>(
    mut primary: Primary<S>,
    less: impl Fn(&S::Item, &S::Item) -> bool + Copy + Send + Sync,
) -> Result<()> {
    let len = primary.len();
    let mut scratch = LocalScratch::new();
    let scratch = RawBuffer::uninit(scratch.slots(2 * len)?);
    let sides = [scratch, scratch.skip(len)];
    let begin = |side: usize, range: Range<usize>| {
        // SAFETY: `Steps` gives each task slots of its own.
        let slots = unsafe { sides[side].skip(range.start).as_uninit().slice(range.len()) };
        let items = primary.load(range.start, slots);
        let (fours, rest) = items.as_chunks_mut();
        for four in fours {
            *four = sorted_four(four, less);
        }
        insert(rest, less);
    };
    let round = move |side: usize, width: usize, range: Range<usize>| {
        let pair = |start| Piece::pair(start, start + width, start + 2 * width);
        for start in range.step_by(4 * width) {
            let pieces = [pair(start), pair(start + 2 * width)];
            // SAFETY: `Steps` merges from a side that is set, into slots of the task's own.
            unsafe { merge(sides[side], pieces, sides[1 - side], less) };
        }
    };
    let steps = Steps {
        begin: &begin,
        round: &round,
        // SAFETY: as in `round`.
        merge: &move |side, pieces| unsafe { merge(sides[side], pieces, sides[1 - side], less) },
        // SAFETY: `Steps` compares only items of a side that is set, which no task is writing.
        less: &move |side, a, b| unsafe { less(sides[side].get(a), sides[side].get(b)) },
    };
    steps.sort(0..len, 0)?;
    // SAFETY: the sort has set side 0, and has ended.
    primary.store_all(unsafe { sides[0].view(0..len) });
    Ok(())
}

/// The steps that depend on the item type, behind `dyn` so that the rest is compiled once. Each
/// takes the side that holds its items, and a merge writes to the other side.
struct Steps<'a> {
    /// Loads items from the primary buffer, and sorts them into runs of [`FIRST_RUN`].
    begin: &'a (dyn Fn(usize, Range<usize>) + Sync),
    /// Merges pairs of runs of the given width. The range must hold an even number of whole pairs.
    round: &'a (dyn Fn(usize, usize, Range<usize>) + Sync),
    merge: &'a (dyn Fn(usize, [Piece; 2]) + Sync),
    less: &'a (dyn Fn(usize, usize, usize) -> bool + Sync),
}

impl Steps<'_> {
    /// Leaves the items of `range` sorted on `side`.
    fn sort(&self, range: Range<usize>, side: usize) -> Result<()> {
        if range.len() <= MAX_SEQUENTIAL_SORT {
            let rounds = range.len().div_ceil(FIRST_RUN).next_power_of_two().ilog2() as usize;
            (self.begin)((side + rounds) % 2, range.clone());
            for round in 0..rounds {
                self.round((side + rounds + round) % 2, FIRST_RUN << round, range.clone());
            }
            return Ok(());
        }
        let middle = range.start.midpoint(range.end);
        let halves = [range.start..middle, middle..range.end];
        let half = |half: usize| self.sort(halves[half].clone(), 1 - side);
        if range.len() <= 2 * MAX_SEQUENTIAL_SORT {
            (0..2).try_for_each(half)
        } else {
            threads::fork(2, &half)
        }?;
        self.merge(Piece::pair(range.start, middle, range.end), 1 - side)
    }

    /// Merges runs of `width` in pairs, on this thread.
    fn round(&self, side: usize, width: usize, Range { start, end }: Range<usize>) {
        let rest = end - (end - start) % (4 * width);
        (self.round)(side, width, start..rest);
        for start in (rest..end).step_by(2 * width) {
            let piece = Piece::pair(start, end.min(start + width), end.min(start + 2 * width));
            (self.merge)(side, piece.halves(&|a, b| (self.less)(side, a, b)));
        }
    }

    fn merge(&self, piece: Piece, side: usize) -> Result<()> {
        let halves = piece.halves(&|a, b| (self.less)(side, a, b));
        if piece.len() <= MAX_SEQUENTIAL_MERGE {
            (self.merge)(side, halves);
            return Ok(());
        }
        threads::fork(2, &|half| self.merge(halves[half], side))
    }
}

/// One merge: two sorted input ranges and the output range, each as a start and an end.
#[derive(Clone, Copy)]
struct Piece {
    left: (usize, usize),
    right: (usize, usize),
    to: (usize, usize),
}

impl Piece {
    #[inline]
    fn pair(start: usize, middle: usize, end: usize) -> Self {
        Self { left: (start, middle), right: (middle, end), to: (start, end) }
    }

    #[inline]
    fn len(self) -> usize {
        self.to.1 - self.to.0
    }

    /// The length of the shorter input. It is negative if the two ends of an input have crossed,
    /// which only an invalid comparator can cause.
    #[inline]
    fn shorter(self) -> isize {
        let len = |(start, end): (usize, usize)| end as isize - start as isize;
        len(self.left).min(len(self.right))
    }

    /// Splits the merge at the middle of its output. The halves cover both inputs exactly once,
    /// even if `less` is invalid.
    fn halves(self, less: &dyn Fn(usize, usize) -> bool) -> [Self; 2] {
        let (Self { left, right, to }, count) = (self, self.len() / 2);
        let low = merge_path(count, left.0..left.1, right.0..right.1, less);
        let cut = (left.0 + low, right.0 + count - low, to.0 + count);
        [
            Self { left: (left.0, cut.0), right: (right.0, cut.1), to: (to.0, cut.2) },
            Self { left: (cut.0, left.1), right: (cut.1, right.1), to: (cut.2, to.1) },
        ]
    }

    /// Moves the first item of the merge and the last. Neither comparison waits for the other.
    ///
    /// # Safety
    ///
    /// As for [`merge`], and it is called at most [`shorter`](Self::shorter) times in a row.
    #[inline(always)]
    unsafe fn step<T>(
        &mut self,
        from: RawBuffer<T>,
        into: RawBuffer<T>,
        less: impl Fn(&T, &T) -> bool,
    ) {
        // SAFETY: in so few steps, neither end leaves its range, and the slots do not run out.
        unsafe {
            let (left, right) = (from.get(self.left.0), from.get(self.right.0));
            let right_is_less = less(right, left);
            into.set(self.to.0, pick(right_is_less, right, left));
            self.left.0 += usize::from(!right_is_less);
            self.right.0 += usize::from(right_is_less);

            let (left, right) = (from.get(self.left.1 - 1), from.get(self.right.1 - 1));
            let right_is_less = less(right, left);
            into.set(self.to.1 - 1, pick(right_is_less, left, right));
            self.left.1 -= usize::from(right_is_less);
            self.right.1 -= usize::from(!right_is_less);
        }
        self.to = (self.to.0 + 1, self.to.1 - 1);
    }
}

/// Merges two pieces at once, from both ends, so that four comparisons are under way together.
///
/// # Safety
///
/// The pieces' ranges of `from` are set, and their slots in `into` are this thread's alone.
#[inline(always)]
unsafe fn merge<T>(
    from: RawBuffer<T>,
    pieces: [Piece; 2],
    into: RawBuffer<T>,
    less: impl Fn(&T, &T) -> bool + Copy,
) {
    let [mut first, mut second] = pieces;
    // SAFETY: steps are counted by `shorter`.
    unsafe {
        for _ in 0..first.shorter().min(second.shorter()) {
            first.step(from, into, less);
            second.step(from, into, less);
        }
        if first.len() > 0 || first.left.0 != first.left.1 {
            finish(from, pieces[0], first, into, less);
        }
        if second.len() > 0 || second.left.0 != second.left.1 {
            finish(from, pieces[1], second, into, less);
        }
    }
}

/// Merges the `rest` of a piece. If both ends take the same item, the comparator is invalid, and so
/// the items of the whole piece may go in any order.
///
/// # Safety
///
/// As for [`merge`].
#[inline(never)]
unsafe fn finish<T>(
    from: RawBuffer<T>,
    whole: Piece,
    mut rest: Piece,
    into: RawBuffer<T>,
    less: impl Fn(&T, &T) -> bool + Copy,
) {
    // SAFETY: steps are counted by `shorter`, and the rest is copied only if it has not crossed.
    unsafe {
        while let steps @ 1.. = rest.shorter() {
            for _ in 0..steps {
                rest.step(from, into, less);
            }
        }
        concatenate(from, if rest.shorter() == 0 { rest } else { whole }, into);
    }
}

/// # Safety
///
/// As for [`merge`].
unsafe fn concatenate<T>(from: RawBuffer<T>, Piece { left, right, to }: Piece, into: RawBuffer<T>) {
    // SAFETY: the slots are as many as the items of both ranges.
    unsafe {
        into.skip(to.0).copy_from(from.skip(left.0), left.1 - left.0);
        into.skip(to.0 + left.1 - left.0).copy_from(from.skip(right.0), right.1 - right.0);
    }
}

/// An odd-even transposition network. It swaps only neighbours, so it is stable, and it has no
/// branch.
#[inline(always)]
fn sorted_four<T: Copy>(items: &[T; FIRST_RUN], less: impl Fn(&T, &T) -> bool) -> [T; FIRST_RUN] {
    let ordered = |a, b| {
        let swap = less(a, b);
        (pick(swap, a, b), pick(swap, b, a))
    };
    let [a, b, c, d] = items;
    let ((a, b), (c, d)) = (ordered(b, a), ordered(d, c));
    let (b, c) = ordered(c, b);
    let ((a, b), (c, d)) = (ordered(b, a), ordered(d, c));
    let (b, c) = ordered(c, b);
    [*a, *b, *c, *d]
}

/// A stable insertion sort, which keeps every item whatever `less` says.
#[inline]
pub(super) fn insert<T: Copy>(items: &mut [T], less: impl Fn(&T, &T) -> bool) {
    for next in 1..items.len() {
        let (item, mut hole) = (items[next], next);
        while hole > 0 && less(&item, &items[hole - 1]) {
            items[hole] = items[hole - 1];
            hole -= 1;
        }
        items[hole] = item;
    }
}
