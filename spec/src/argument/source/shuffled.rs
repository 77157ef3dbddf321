//! A shuffle by a keyed bijection of the positions (Mitchell, Stokes, Frank and Holmes,
//! "Bandwidth-Optimal Random Shuffling for GPUs").
//!
//! The bijection is a Feistel network on a rectangle of places that is barely larger than the
//! input. A position that lands past the end is sent through it again, which is called cycle
//! walking (Black and Rogaway, "Ciphers with Arbitrary Finite Domains").

use super::{Counting, Random, Reader, Source};
use crate::function::Faults;
use crate::function::macros::func;
use crate::function::plan::Length;

/// Each has one round that changes the column of a place, and one that changes its row.
const DOUBLE_ROUNDS: usize = 4;
/// A side of the rectangle has at least this many bits, since a smaller network mixes badly.
const LEAST_BITS: u32 = 4;

/// What [`Source::shuffled`] makes.
#[derive(Clone, Copy, Debug)]
#[must_use = "a source does nothing until a primitive reads it"]
pub struct Shuffled<S> {
    source: S,
    round_keys: [[u32; 2]; DOUBLE_ROUNDS],
}

impl<S: Reader> Shuffled<S> {
    pub(super) fn new(source: S, seed: u64) -> Self {
        let (random, faults) = (Random::<u32>::new(seed, 2 * DOUBLE_ROUNDS), Faults::new());
        // SAFETY: the source reads no memory, and has that many items.
        let keys = |round| [0, 1].map(|half| unsafe { random.read(2 * round + half, &faults) });
        Self { source, round_keys: std::array::from_fn(keys) }
    }

    #[inline(always)]
    fn composed(&self) -> impl Reader<Output = S::Output> {
        let Self { source, round_keys } = *self;
        // Only the high bits of its result are used.
        let hash = func!(|bits: u32| {
            let bits = bits * 0x9e37_79b1;
            let bits = (bits ^ (bits >> 16)) * 0x85eb_ca6b;
            (bits ^ (bits >> 13)) * 0xc2b2_ae35
        });
        let permute = func!(|i: usize| {
            let len = source.len();
            let column_bits = ((64 - len.leading_zeros()) / 2).max(LEAST_BITS);
            let last_column = (1u32 << column_bits) - 1;
            let rows = (((len - 1) >> column_bits) as u32 + 1).max(1 << LEAST_BITS);

            // The cycle comes back to `i` within as many steps as there are places.
            let (mut row, mut column) = ((i >> column_bits) as u32, i as u32 & last_column);
            let mut place = i;
            for _ in 0..(rows as usize) << column_bits {
                for round in 0..DOUBLE_ROUNDS {
                    column += hash(row + round_keys[round][0]) >> (32 - column_bits);
                    column &= last_column;
                    row +=
                        ((hash(column + round_keys[round][1]) as u64 * rows as u64) >> 32) as u32;
                    row -= if row >= rows { rows } else { 0 };
                }
                place = ((row as usize) << column_bits) | column as usize;
                if place < len {
                    break;
                }
            }
            place
        });
        source.gather(Counting::new(0usize, source.length()).map(permute))
    }
}

impl<S: Reader> Reader for Shuffled<S> {
    type Output = S::Output;

    read_as_composed!();

    #[inline]
    fn length(&self) -> usize {
        self.source.length()
    }

    #[inline]
    fn length_plan(&self) -> Length {
        self.source.length_plan()
    }
}
