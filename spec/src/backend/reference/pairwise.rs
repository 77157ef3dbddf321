//! Pairwise summation (Higham, "The accuracy of floating point summation").
//!
//! A loop from left to right would stop adding `f32` ones at 2^24.

/// A running total, in which each of `n` items passes through at most `2 * log2(n)` operations.
pub(super) struct Total<T, F> {
    combine: F,
    /// Blocks of neighbouring items, whose lengths are the binary digits of the count so far.
    blocks: Vec<Block<T>>,
}

struct Block<T> {
    len: usize,
    /// The block's own items, combined.
    own: T,
    /// All items up to the block's end, combined.
    through: T,
}

impl<T: Copy, F: Fn(&T, &T) -> T> Total<T, F> {
    pub(super) fn new(combine: F) -> Self {
        Self { combine, blocks: Vec::new() }
    }

    /// Takes the next item, and returns the total so far.
    pub(super) fn add(&mut self, item: T) -> T {
        let (mut len, mut own) = (1, item);
        while let Some(earlier) = self.blocks.pop_if(|block| block.len == len) {
            (len, own) = (2 * len, (self.combine)(&earlier.own, &own));
        }
        let through = self.blocks.last().map_or(own, |block| (self.combine)(&block.through, &own));
        self.blocks.push(Block { len, own, through });
        through
    }
}
