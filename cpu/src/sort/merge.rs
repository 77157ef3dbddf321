//! A stable merge sort that keeps every item whatever the comparator says. The standard library's
//! sorts, and rayon's, may panic on one that is no strict weak order.

use std::ops::Range;

use upsweep_spec::Result;

use crate::chunks::{Chunks, in_parallel};
use crate::scratch::Scratch;

/// The length of the runs that insertion makes, before any merge.
const FIRST_RUN: usize = 8;

/// Two sorted stretches, and where their merge goes.
#[derive(Clone, Copy)]
struct Piece {
    left: (usize, usize),
    right: (usize, usize),
    to: usize,
}

impl Piece {
    /// The two runs of `width` from `start`, cut short at `end`.
    fn pair(start: usize, width: usize, end: usize) -> Self {
        let middle = end.min(start + width);
        Self { left: (start, middle), right: (middle, end.min(middle + width)), to: start }
    }

    /// Takes off the piece that makes the first `count` items of the merge. The search stays within
    /// what is left, so the pieces cover both runs once even if `less` contradicts itself.
    fn take(&mut self, count: usize, less: &dyn Fn(usize, usize) -> bool) -> Self {
        let Self { left, right, to } = *self;
        let (mut low, mut high) =
            (count.saturating_sub(right.1 - right.0), count.min(left.1 - left.0));
        while low < high {
            let guess = low.midpoint(high);
            if less(right.0 + count - 1 - guess, left.0 + guess) {
                high = guess;
            } else {
                low = guess + 1;
            }
        }
        (self.left.0, self.right.0, self.to) = (left.0 + low, right.0 + count - low, to + count);
        Self { left: (left.0, self.left.0), right: (right.0, self.right.0), to }
    }
}

/// The items, stably sorted.
///
/// # Safety
///
/// `len` items are set.
pub(super) unsafe fn sorted<T: Copy + Send + Sync>(
    items: Scratch<T>,
    len: usize,
    less: impl Fn(&T, &T) -> bool + Sync,
) -> Result<Scratch<T>> {
    let sides = [items, Scratch::new(len)?];
    // SAFETY: `schedule` reads only a side that is set, and gives each task places of its own.
    let side = unsafe {
        schedule(
            Chunks::of::<T>(len),
            &|run| insert(&sides[0], run, &less),
            &|side, piece| merge(&sides[side], piece, &sides[1 - side], &less),
            &|side, a, b| less(sides[side].get(a), sides[side].get(b)),
        )?
    };
    let [first, second] = sides;
    Ok(if side == 0 { first } else { second })
}

/// Sorts each chunk on one thread, and then merges runs with a task for each chunk of the output.
/// Items start on side 0 and change sides in each round. Returns the side where they end.
fn schedule(
    chunks: Chunks,
    insert: &(dyn Fn(Range<usize>) + Sync),
    merge: &(dyn Fn(usize, Piece) + Sync),
    less: &dyn Fn(usize, usize, usize) -> bool,
) -> Result<usize> {
    let widths = (0..).map(|round| FIRST_RUN << round).take_while(|&width| width < chunks.len);
    let rounds = widths.enumerate().map(|(round, width)| (round % 2, width));
    chunks.for_each(&|chunk| {
        for start in chunk.clone().step_by(FIRST_RUN) {
            insert(start..chunk.end.min(start + FIRST_RUN));
        }
        for (side, width) in rounds.clone().take_while(|&(_, width)| width < chunks.size) {
            for start in chunk.clone().step_by(2 * width) {
                merge(side, Piece::pair(start, width, chunk.end));
            }
        }
    });
    for (side, width) in rounds.clone().filter(|&(_, width)| width >= chunks.size) {
        let pieces = Scratch::new(chunks.count())?;
        let mut rest = Piece::pair(0, 0, 0);
        for chunk in 0..chunks.count() {
            let range = chunks.range(chunk);
            // Widths and the chunk size are powers of two, so no chunk straddles two pairs.
            if range.start.is_multiple_of(2 * width) {
                rest = Piece::pair(range.start, width, chunks.len);
            }
            // SAFETY: there is a place for each chunk.
            unsafe { pieces.set(chunk, &rest.take(range.len(), &|a, b| less(side, a, b))) };
        }
        // SAFETY: they were all set above.
        in_parallel(0..chunks.count(), &|chunk| merge(side, unsafe { *pieces.get(chunk) }));
    }
    Ok(rounds.count() % 2)
}

/// # Safety
///
/// The items of `run` are set, and this thread's alone.
unsafe fn insert<T: Copy + Send + Sync>(
    items: &Scratch<T>,
    run: Range<usize>,
    less: &impl Fn(&T, &T) -> bool,
) {
    for next in run.start + 1..run.end {
        // SAFETY: the hole stays within the run.
        unsafe {
            let (item, mut hole) = (*items.get(next), next);
            while hole > run.start && less(&item, items.get(hole - 1)) {
                items.set(hole, items.get(hole - 1));
                hole -= 1;
            }
            items.set(hole, &item);
        }
    }
}

/// # Safety
///
/// The piece's stretches of `from` are set, and its places in `into` are this thread's alone.
unsafe fn merge<T: Copy + Send + Sync>(
    from: &Scratch<T>,
    Piece { left: (mut left, left_end), right: (mut right, right_end), mut to }: Piece,
    into: &Scratch<T>,
    less: &impl Fn(&T, &T) -> bool,
) {
    // SAFETY: each step takes one item of a stretch that has some left, and fills one place.
    unsafe {
        while left < left_end && right < right_end {
            let overtakes = less(from.get(right), from.get(left));
            into.set(to, from.get(if overtakes { right } else { left }));
            left += usize::from(!overtakes);
            right += usize::from(overtakes);
            to += 1;
        }
        let rest = if left < left_end { left..left_end } else { right..right_end };
        for (to, i) in (to..).zip(rest) {
            into.set(to, from.get(i));
        }
    }
}
