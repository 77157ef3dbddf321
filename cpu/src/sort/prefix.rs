//! The sort of wide keys that fit a core's cache, by key prefix. Nothing here is generic.
//!
//! Each round takes a range of keys that tie so far. It drops the bits that they all share,
//! wherever those are, packs the first of the other bits above each key's index, and radix sorts
//! those entries. Each run of equal prefixes then gets a round of its own, as in an MSD string
//! sort. So the time follows the bits that it takes to tell the keys apart.

use std::ops::Range;

use upsweep_spec::Result;

use super::in_cache::Workspace;
use super::merge;
use crate::scratch::{LocalScratch, initialise};

const INDEX_BITS: u32 = 16;

/// The most keys that can be sorted.
pub(super) const MAX_KEYS: usize = 1 << INDEX_BITS;

/// About how many keys are sorted in the time that it takes to share them among threads.
pub(super) const MAX_SEQUENTIAL: usize = 1 << 13;

/// The longest range that is sorted by insertion.
const MAX_INSERTION: usize = 4;

/// Each field of a prefix takes a pass, so fewer shared bits than this do not end a field.
const MIN_GAP: u32 = 8;

/// The words in a cache line.
const LINE_WORDS: usize = 8;

/// A key prefix, above the index of its key.
#[derive(Clone, Copy)]
pub(super) struct Entry(u64);

impl Entry {
    #[inline]
    pub(super) fn index(self) -> usize {
        self.0 as usize % MAX_KEYS
    }

    fn prefix(self) -> u64 {
        self.0 >> INDEX_BITS
    }
}

/// Calls `read` with an entry for each key, in the stable order of the keys. There are one or more
/// keys, of `words` words each.
pub(super) fn sort(keys: &[u64], words: usize, read: &mut dyn FnMut(&[Entry])) -> Result<()> {
    let len = keys.len() / words;
    assert!(len <= MAX_KEYS);
    let (mut entries, mut room) = (LocalScratch::new(), [LocalScratch::new(), LocalScratch::new()]);
    let entries = initialise(entries.slots(len)?, |index| Entry(index as _));
    Rows { keys, words }.sort(entries, Workspace::new(&mut room, len)?)?;
    read(entries);
    Ok(())
}

/// As [`sort`], for `len` keys that `write` puts in zeroed words. `read` gets the keys too.
pub(super) fn sort_written(
    len: usize,
    words: usize,
    write: &dyn Fn(&mut [u64]),
    read: &mut dyn FnMut(&[u64], &[Entry]),
) -> Result<()> {
    let mut keys = LocalScratch::new();
    let keys = initialise(keys.slots(len * words)?, |_| 0);
    write(keys);
    sort(keys, words, &mut |entries| read(keys, entries))
}

/// Finds the runs of two or more equal keys among sorted `entries`.
pub(super) fn ties(keys: &[u64], words: usize, entries: &[Entry]) -> Vec<Range<usize>> {
    let key = |entry: &Entry| &keys[entry.index() * words..][..words];
    let (mut ties, mut start) = (Vec::new(), 0);
    // Equal keys have been in the same rounds, so they have the same prefix.
    for run in entries.chunk_by(|a, b| a.prefix() == b.prefix() && key(a) == key(b)) {
        if run.len() > 1 {
            ties.push(start..start + run.len());
        }
        start += run.len();
    }
    ties
}

/// The keys, one after another.
#[derive(Clone, Copy)]
struct Rows<'a> {
    keys: &'a [u64],
    words: usize,
}

impl<'a> Rows<'a> {
    /// A key's words from `start` on.
    fn rest(self, entry: Entry, start: usize) -> &'a [u64] {
        &self.keys[entry.index() * self.words..][start..self.words]
    }

    fn word(self, entry: Entry, word: usize) -> u64 {
        self.keys[entry.index() * self.words + word]
    }

    fn sort(self, all: &mut [Entry], mut workspace: Workspace<Entry>) -> Result<()> {
        // The ranges that are yet to be sorted, each with the number of words in which it ties.
        let mut ties: Vec<(Range<usize>, usize)> = Vec::new();
        let mut first = Some((0..all.len(), 0));
        while let Some((range, tied)) = first.take().or_else(|| ties.pop()) {
            let (mut start, entries) = (range.start, &mut all[range]);
            let Some(tied) = self.pack_prefixes(entries, tied) else { continue };
            let (sorted, outcome) = workspace.sort(entries, |entry| entry.prefix());
            entries.copy_from_slice(sorted);
            outcome?;
            if tied == self.words {
                continue;
            }
            for tie in entries.chunk_by_mut(|a, b| a.prefix() == b.prefix()) {
                if tie.len() > MAX_INSERTION {
                    ties.push((start..start + tie.len(), tied));
                } else if tie.len() > 1 {
                    merge::insert(tie, |&a, &b| self.rest(a, tied) < self.rest(b, tied));
                }
                start += tie.len();
            }
        }
        Ok(())
    }

    /// Advances `tied` past the whole cache lines that the keys share. It reads one key at a time,
    /// which suits a long shared prefix better than reading one word of every key does.
    fn skip_shared_lines(self, entries: &[Entry], tied: usize) -> usize {
        let lines = |entry: Entry| self.rest(entry, tied).as_chunks::<LINE_WORDS>().0;
        let mut shared = lines(entries[0]);
        for &entry in entries {
            if shared.is_empty() {
                break;
            }
            shared = &shared[..shared.iter().zip(lines(entry)).take_while(|(a, b)| a == b).count()];
        }
        tied + shared.len() * LINE_WORDS
    }

    /// Gives each entry a new prefix, from the word `tied` on. Returns the number of words in which
    /// keys with equal prefixes then tie, or `None` if all the keys are equal.
    fn pack_prefixes(self, entries: &mut [Entry], tied: usize) -> Option<usize> {
        // The bits of an entry that the next field keeps, and the bit at which that field ends.
        let (mut kept, mut end) = ((1 << INDEX_BITS) - 1, u64::BITS);
        for word in self.skip_shared_lines(entries, tied)..self.words {
            let first = self.word(entries[0], word);
            let mut varying = entries.iter().fold(0, |all, &e| all | self.word(e, word) ^ first);
            while varying != 0 {
                let skipped = varying.leading_zeros();
                let width = field_width(varying << skipped).min(end - INDEX_BITS);
                if width == 0 {
                    return Some(word);
                }
                let field = !(u64::MAX >> width) >> skipped;
                let rotation = (u64::BITS - skipped + u64::BITS - end) % u64::BITS;
                for entry in &mut *entries {
                    let bits = (self.word(*entry, word) & field).rotate_right(rotation);
                    entry.0 = entry.0 & kept | bits;
                }
                (kept, end, varying) = (u64::MAX, end - width, varying & !field);
            }
            if end == INDEX_BITS {
                return Some(word + 1);
            }
        }
        (end < u64::BITS).then_some(self.words)
    }
}

/// The number of leading bits of `varying` before its first long gap, or before its last zeros.
fn field_width(varying: u64) -> u32 {
    // A bit stays set if any of the `MIN_GAP` bits from it downwards is set.
    (0..MIN_GAP).fold(0, |near, distance| near | varying << distance).leading_ones()
}
