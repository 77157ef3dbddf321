//! Keys that hold strings, and so have normalized keys of any length.
//!
//! A string becomes 64-bit words. Each holds seven of its bytes, above a low byte that counts the
//! bytes from that word to the string's end, capped at 8. The last word is padded with zeros. No
//! encoded string begins another, so the fields of a key can simply follow one another, and a
//! reversed field has its words inverted.
//!
//! The sample sort sees a fixed number of those words, which is enough for nearly all of the keys.
//! Longer keys that tie in them are then sorted by comparison.

use std::cell::Cell;
use std::ops::Range;

use upsweep_spec::port::KeyFields;
use upsweep_spec::{Item, Order, Result};

use super::primary::{Primary, Storage};
use super::sample::{self, Keys};
use super::{prefix, sort_by_comparison};
use crate::checked::KeyOrder;
use crate::scratch::prefetch;

/// The bytes of a string that one word holds.
const WORD_BYTES: usize = 7;

/// The most words of a key that are sorted without comparisons.
const MAX_WORDS: usize = 64;

/// About how many keys have their lengths sampled.
const SAMPLES: usize = 128;

/// One in this many of the sampled keys may be cut short.
const OUTLIER_RATE: usize = 32;

/// How many keys ahead a bucket prefetches its strings.
const PREFETCH_DISTANCE: usize = 16;

pub(super) fn sort<K: Item, V: Item>(
    primary: Primary<impl Storage<Item = (K, V)>>,
    order: KeyOrder<impl Order<K>>,
) -> Result<()> {
    let positions = (0..primary.len()).step_by((primary.len() / SAMPLES) | 1);
    let mut lengths = Vec::from_iter(positions.map(|i| length(order, &primary.get(i).0)));
    let rank = lengths.len() - 1 - lengths.len() / OUTLIER_RATE;
    let words = MAX_WORDS.min(*lengths.select_nth_unstable(rank).1);
    sample::sort(primary, Truncated { order, words })
}

/// The first `words` words of each normalized key. A shorter key is padded with zeros.
#[derive(Clone, Copy)]
struct Truncated<'a, O> {
    order: KeyOrder<'a, O>,
    words: usize,
}

impl<K: Item, V: Item, O: Order<K>> Keys<(K, V)> for Truncated<'_, O> {
    const MAX_SEQUENTIAL: usize = prefix::MAX_SEQUENTIAL;
    const MAX_BUCKET: usize = prefix::MAX_KEYS;

    fn words(self) -> usize {
        self.words
    }

    fn write(self, items: &Primary<impl Storage<Item = (K, V)>>, keys: &mut [u64]) {
        keys.fill(0);
        for (index, words) in keys.chunks_exact_mut(self.words).enumerate() {
            self.order.visit_key(&items.get(index).0, &mut Encoder(words));
        }
    }

    fn finish(
        self,
        items: &mut [(K, V)],
        primary: &mut Primary<impl Storage<Item = (K, V)>>,
    ) -> Result<()> {
        let mut ties: Vec<Range<usize>> = Vec::new();
        let longest = Cell::new(0);
        let write = |keys: &mut [u64]| {
            for (i, words) in keys.chunks_exact_mut(self.words).enumerate() {
                if let Some(ahead) = items.get(i + PREFETCH_DISTANCE) {
                    self.order.visit_key(&ahead.0, &mut Prefetcher(self.words));
                }
                longest.set(longest.get().max(length(self.order, &items[i].0)));
                self.order.visit_key(&items[i].0, &mut Encoder(words));
            }
        };
        let outcome =
            prefix::sort_written(items.len(), self.words, &write, &mut |keys, entries| {
                primary.gather(items, entries);
                if longest.get() > self.words {
                    ties = prefix::ties(keys, self.words, entries);
                }
            });
        outcome.inspect_err(|_| primary.store(items))?;
        ties.retain(|tie| !self.is_whole(&primary.get(tie.start)));
        ties.into_iter().try_for_each(|tie| self.sort_tie(primary.part_mut(tie)))
    }

    fn is_whole(self, item: &(K, V)) -> bool {
        length(self.order, &item.0) <= self.words
    }

    fn sort_tie(self, tie: Primary<impl Storage<Item = (K, V)>>) -> Result<()> {
        sort_by_comparison(tie, self.order)
    }
}

/// The number of words in a normalized key.
#[inline]
fn length<K: Item>(order: KeyOrder<impl Order<K>>, key: &K) -> usize {
    let mut length = Length(0);
    order.visit_key(key, &mut length);
    length.0
}

struct Length(usize);

impl KeyFields for Length {
    #[inline]
    fn fixed(&mut self, bytes: usize, _: bool, _: impl FnOnce(&mut [u8])) {
        self.0 += bytes.div_ceil(8);
    }

    #[inline]
    fn string(&mut self, string: &[u8], _: bool) {
        self.0 += string.len().div_ceil(WORD_BYTES).max(1);
    }
}

/// Prefetches the bytes of each string that fill this many words.
struct Prefetcher(usize);

impl KeyFields for Prefetcher {
    #[inline]
    fn fixed(&mut self, _: usize, _: bool, _: impl FnOnce(&mut [u8])) {}

    #[inline]
    fn string(&mut self, string: &[u8], _: bool) {
        prefetch(string.as_ptr(), string.len().min(self.0 * WORD_BYTES));
    }
}

/// The words of a key that are yet to be written, which are zero. What does not fit is left out.
struct Encoder<'a>(&'a mut [u64]);

impl<'a> Encoder<'a> {
    #[inline]
    fn take(&mut self, count: usize) -> &'a mut [u64] {
        let count = count.min(self.0.len());
        self.0.split_off_mut(..count).unwrap_or_default()
    }
}

impl KeyFields for Encoder<'_> {
    #[inline]
    fn fixed(&mut self, bytes: usize, is_reversed: bool, write: impl FnOnce(&mut [u8])) {
        let words = self.take(bytes.div_ceil(8));
        let room: &mut [u8] = bytemuck::cast_slice_mut(words);
        if bytes <= room.len() {
            write(&mut room[..bytes]);
        } else if !room.is_empty() {
            let mut whole = vec![0; bytes];
            write(&mut whole);
            room.copy_from_slice(&whole[..room.len()]);
        }
        words.iter_mut().for_each(|word| *word = u64::from_be(*word) ^ inversion(is_reversed));
    }

    #[inline(always)]
    fn string(&mut self, string: &[u8], is_reversed: bool) {
        let words = self.take(string.len().div_ceil(WORD_BYTES).max(1));
        for (word, start) in words.iter_mut().zip((0..).step_by(WORD_BYTES)) {
            *word = word_at(string, start) ^ inversion(is_reversed);
        }
    }
}

#[inline]
fn inversion(is_reversed: bool) -> u64 {
    u64::from(is_reversed).wrapping_neg()
}

/// The word that holds a string's bytes from `start` on.
#[inline]
fn word_at(string: &[u8], start: usize) -> u64 {
    let rest = &string[start..];
    if let Some(eight) = rest.first_chunk() {
        return u64::from_be_bytes(*eight) & !0xff | 8;
    }
    let len = rest.len();
    // Overlapping loads take the place of a loop over the bytes, whose end would be mispredicted.
    let bytes = if let Some(last) = string.last_chunk() {
        u64::from_be_bytes(*last) << (64 - 8 * len)
    } else if let Some((first, last)) = rest.first_chunk().zip(rest.last_chunk()) {
        let [first, last] = [first, last].map(|four| u64::from(u32::from_be_bytes(*four)));
        first << 32 | last << (64 - 8 * len)
    } else if len > 0 {
        [0, len / 2, len - 1].iter().fold(0, |all, &i| all | u64::from(rest[i]) << (56 - 8 * i))
    } else {
        0
    };
    bytes | len as u64
}
