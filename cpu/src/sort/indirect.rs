//! An indirect sort, which sorts the indices of wide items. Nothing here is generic.
//!
//! Each entry holds an index and a key prefix: the first eight bytes after those that all the keys
//! share. The entries are radix sorted by prefix, and each range of equal prefixes is then sorted
//! in the same way by the bytes that follow, as in an MSD string sort.

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use upsweep_spec::{MAX_LEN, Result};

use super::primary::Primary;
use super::{merge, radix};
use crate::chunks::Chunks;
use crate::scratch::Scratch;
use crate::threads;

const PREFIX_BYTES: usize = size_of::<u64>();

/// The longest range that is sorted by insertion.
const MAX_INSERTION: usize = 6;

/// Each round reads whole keys and may separate only a few of them. After this many rounds, the
/// rest are merge sorted.
const MAX_ROUNDS: usize = 8;

/// A key prefix and the index of its item.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    prefix: u64,
    /// The index, plus [`padding`](Self::padding) times `MAX_LEN`.
    tag: usize,
}

impl Entry {
    /// `rest` is the key from its first byte that is not known to tie.
    #[inline]
    fn new(index: usize, rest: &[u8]) -> Self {
        let (prefix, tail) = match rest.split_first_chunk() {
            Some((prefix, tail)) => (u64::from_be_bytes(*prefix), tail),
            None => (rest.iter().fold(0, |prefix, &byte| prefix << 8 | u64::from(byte)), &[][..]),
        };
        let padding = match tail {
            [first, others @ ..] if *others == tail[..others.len()] => 1 + usize::from(*first),
            _ => 0,
        };
        Self { prefix, tag: index + padding * MAX_LEN }
    }

    #[inline]
    pub(super) fn index(&self) -> usize {
        self.tag % MAX_LEN
    }

    /// If all the bytes after the prefix are equal, as in a short padded string, returns that byte
    /// plus one. Otherwise returns zero. Entries with the same prefix and the same non-zero padding
    /// have equal keys, so most duplicates are settled without reading their keys again.
    fn padding(&self) -> usize {
        self.tag / MAX_LEN
    }
}

/// The keys of the items, by index.
pub(super) struct Keys<'a> {
    /// How many items make a chunk.
    pub(super) chunk: usize,
    /// The number of order-preserving bytes that `write` produces for a key. It is `None` for a
    /// comparator, and `write` is then never called.
    pub(super) bytes: Option<usize>,
    pub(super) write: &'a (dyn Fn(usize, &mut [u8]) + Sync),
    pub(super) less: &'a (dyn Fn(usize, usize) -> bool + Sync),
}

/// Fills `scratch` with an entry for each index, in the stable order of their keys.
pub(super) fn sorted<'a>(scratch: &'a mut Scratch<Entry>, keys: &Keys) -> Result<&'a [Entry]> {
    let entries = scratch.fill(|range| range.map(|index| Entry::new(index, &[])));
    Round { keys, tied: 0, number: 0 }.sort(entries)?;
    Ok(entries)
}

/// One level of the recursion.
#[derive(Clone, Copy)]
struct Round<'a> {
    keys: &'a Keys<'a>,
    /// How many leading bytes are known to be the same in the keys that it sorts.
    tied: usize,
    number: usize,
}

impl Round<'_> {
    fn sort(self, entries: &mut [Entry]) -> Result<()> {
        let keys = self.keys;
        let less = |a: &Entry, b: &Entry| (keys.less)(a.index(), b.index());
        if entries.len() <= MAX_INSERTION {
            merge::insert(entries, less);
            return Ok(());
        }
        let Some(bytes) = keys.bytes.filter(|_| self.number < MAX_ROUNDS) else {
            return merge::sort(Primary::of(entries), less);
        };
        let start = self.shared_bytes(entries, bytes);
        if start == bytes {
            return Ok(());
        }
        Chunks::for_each_mut(entries, keys.chunk, &|_, entries| {
            let mut key = vec![0; bytes];
            for entry in entries {
                (keys.write)(entry.index(), &mut key);
                *entry = Entry::new(entry.index(), &key[start..]);
            }
        });
        radix::sort(Primary::of(entries), |entry| entry.prefix)?;
        let next = Self { tied: start + PREFIX_BYTES, number: self.number + 1, ..self };
        if next.tied < bytes { next.sort_ties(entries) } else { Ok(()) }
    }

    /// Counts the leading bytes that all the keys share. It skips the search if the remaining bytes
    /// fit in one prefix.
    fn shared_bytes(self, entries: &[Entry], bytes: usize) -> usize {
        let write = |i: usize, key: &mut [u8]| (self.keys.write)(entries[i].index(), key);
        if bytes - self.tied <= PREFIX_BYTES {
            return self.tied;
        }
        let (mut first, shared) = (vec![0; bytes], AtomicUsize::new(bytes));
        write(0, &mut first);
        Chunks::new(0..entries.len(), self.keys.chunk).all(&|mut range| {
            let (mut key, mut matching) = (vec![0; bytes], shared.load(Relaxed));
            while let Some(i) = range.next().filter(|_| matching > self.tied) {
                write(i, &mut key);
                if key[..matching] != first[..matching] {
                    matching = key.iter().zip(&first).take_while(|(a, b)| a == b).count();
                }
            }
            shared.fetch_min(matching, Relaxed);
            matching > self.tied
        });
        shared.into_inner()
    }

    /// Sorts each range of equal prefixes. The entries must already be sorted by prefix.
    fn sort_ties(self, entries: &mut [Entry]) -> Result<()> {
        if entries.len() <= radix::MAX_SEQUENTIAL {
            let ties = entries.chunk_by_mut(|a, b| a.prefix == b.prefix);
            return ties.filter(|tie| tie.len() > 1).try_for_each(|tie| self.sort_tie(tie));
        }
        let middle = entries[entries.len() / 2].prefix;
        let (below, rest) = entries.split_at_mut(entries.partition_point(|e| e.prefix < middle));
        let (tie, above) = rest.split_at_mut(rest.partition_point(|e| e.prefix == middle));
        let parts = Mutex::new([(below, false), (tie, true), (above, false)].into_iter());
        threads::fork(3, &|_| match threads::take(&parts) {
            (tie, true) => self.sort_tie(tie),
            (side, false) => self.sort_ties(side),
        })
    }

    fn sort_tie(self, tie: &mut [Entry]) -> Result<()> {
        let padding = tie[0].padding();
        let all_equal = padding != 0
            && Chunks::new(0..tie.len(), radix::MAX_SEQUENTIAL)
                .all(&|range| tie[range].iter().all(|entry| entry.padding() == padding));
        if all_equal { Ok(()) } else { self.sort(tie) }
    }
}
