//! Pairwise summation (Higham, "The Accuracy of Floating Point Summation"), for items that arrive
//! one after another.
//!
//! A float rounds at each application of the operator, so a long serial sum drifts and in the end
//! stalls. Items with floats are therefore combined serially only in short ranges, and the
//! totals of those ranges are the leaves of a [`Tree`].

use std::collections::TryReserveError;

use upsweep_spec::Item;

/// The most operands of a serial sum of floats.
pub(crate) const MAX_SERIAL: usize = 32;

/// Whether the grouping of a total of this type can show in the result.
pub(crate) const fn has_floats<T: Item>() -> bool {
    T::ITEM_TYPE.has_floats()
}

/// What a [`Tree`] can total.
pub(crate) trait Operand: Copy + Send + Sync {
    const HAS_FLOATS: bool;
}

impl<T: Item> Operand for T {
    const HAS_FLOATS: bool = has_floats::<T>();
}

/// The running total of some leaves, in order. It works as a binary counter does: there is one
/// complete subtree for each set bit of the number of leaves, and two of equal size are joined.
///
/// Each of `n` leaves passes through at most `2 * log2(n)` joins, and which ones depends only on
/// its index. Leaves with no floats are simply combined from left to right.
pub(crate) struct Tree<T> {
    total: Option<T>,
    leaves: usize,
    /// The earliest, which is also the largest, comes first.
    subtrees: Vec<Subtree<T>>,
}

struct Subtree<T> {
    total: T,
    /// The total of this subtree and all before it.
    prefix: T,
}

impl<T> Default for Tree<T> {
    fn default() -> Self {
        Self { total: None, leaves: 0, subtrees: Vec::new() }
    }
}

impl<T: Operand> Tree<T> {
    /// Adds a leaf after the others, and returns the total of them all.
    #[inline]
    pub(crate) fn push(&mut self, leaf: T, op: impl Fn(T, T) -> T + Copy) -> T {
        let all = if const { T::HAS_FLOATS } {
            self.join(leaf, op)
        } else if let Some(before) = self.total {
            op(before, leaf)
        } else {
            leaf
        };
        self.total = Some(all);
        all
    }

    #[inline]
    fn join(&mut self, leaf: T, op: impl Fn(T, T) -> T + Copy) -> T {
        let mut total = leaf;
        for _ in 0..self.leaves.trailing_ones() {
            let left = self.subtrees.pop().expect("each set bit has a subtree");
            total = op(left.total, total);
        }
        let prefix =
            if let [.., before] = &self.subtrees[..] { op(before.prefix, total) } else { total };
        self.subtrees.push(Subtree { total, prefix });
        self.leaves += 1;
        prefix
    }

    /// The total of all leaves, if there are any.
    #[inline]
    pub(crate) fn total(&self) -> Option<T> {
        self.total
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        (self.total, self.leaves) = (None, 0);
        self.subtrees.clear();
    }

    /// Makes room for the next leaf. One tree is tiny, so this is for callers that keep many.
    pub(crate) fn try_reserve(&mut self) -> Result<(), TryReserveError> {
        self.subtrees.try_reserve(1)
    }
}
