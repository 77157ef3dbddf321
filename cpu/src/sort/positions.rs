//! Sorting the positions of wide items. Nothing here is generic.
//!
//! Each position carries the first eight bytes of its key past the prefix that all keys share, and
//! a radix sort orders those. Each stretch that ties is then sorted in the same way.

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use upsweep_spec::{MAX_LEN, Result};

use super::{Home, merge, radix};
use crate::chunks::Chunks;
use crate::scratch::Scratch;
use crate::threads;

const RANK_BYTES: usize = size_of::<u64>();

/// The most ties that are sorted by insertion.
const FEW: usize = 6;

/// Each round reads whole keys and may split off only a few, so after this many they are compared.
const MOST_ROUNDS: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    rank: u64,
    /// The position, plus the padding times `MAX_LEN`.
    tag: usize,
}

impl Entry {
    /// `rest` is the key from its first byte that is not known to tie.
    #[inline]
    fn new(position: usize, rest: &[u8]) -> Self {
        let (rank, tail) = match rest.split_first_chunk() {
            Some((rank, tail)) => (u64::from_be_bytes(*rank), tail),
            None => (rest.iter().fold(0, |rank, &byte| rank << 8 | u64::from(byte)), &[][..]),
        };
        let padding = match tail {
            [first, others @ ..] if *others == tail[..others.len()] => 1 + usize::from(*first),
            _ => 0,
        };
        Self { rank, tag: position + padding * MAX_LEN }
    }

    #[inline]
    pub(super) fn position(&self) -> usize {
        self.tag % MAX_LEN
    }

    /// If all bytes after the rank are the same, as in a short word, one more than that byte, and
    /// otherwise zero. It shows that most duplicates are equal with no second look at their keys.
    fn padding(&self) -> usize {
        self.tag / MAX_LEN
    }
}

/// The keys of the items, by position.
pub(super) struct Keys<'a> {
    /// How many items make a chunk.
    pub(super) chunk: usize,
    /// How many bytes `write` writes. With `None`, it is not called.
    pub(super) bytes: Option<usize>,
    pub(super) write: &'a (dyn Fn(usize, &mut [u8]) + Sync),
    pub(super) less: &'a (dyn Fn(usize, usize) -> bool + Sync),
}

/// Fills `scratch` with an entry for each position, in the stable order of their keys.
pub(super) fn sorted<'a>(scratch: &'a mut Scratch<Entry>, keys: &Keys) -> Result<&'a [Entry]> {
    let entries = scratch.fill(|range| range.map(|position| Entry::new(position, &[])));
    Round { keys, tied: 0, number: 0 }.sort(entries)?;
    Ok(entries)
}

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
        let less = |a: &Entry, b: &Entry| (keys.less)(a.position(), b.position());
        if entries.len() <= FEW {
            merge::insert(entries, less);
            return Ok(());
        }
        let Some(bytes) = keys.bytes.filter(|_| self.number < MOST_ROUNDS) else {
            return merge::sort(Home::of(entries), less);
        };
        let start = self.shared_prefix(entries, bytes);
        if start == bytes {
            return Ok(());
        }
        Chunks::for_each_mut(entries, keys.chunk, &|_, entries| {
            let mut key = vec![0; bytes];
            for entry in entries {
                (keys.write)(entry.position(), &mut key);
                *entry = Entry::new(entry.position(), &key[start..]);
            }
        });
        radix::sort(Home::of(entries), |entry| entry.rank)?;
        let next = Self { tied: start + RANK_BYTES, number: self.number + 1, ..self };
        if next.tied < bytes { next.sort_ties(entries) } else { Ok(()) }
    }

    /// How many leading bytes the keys share. Once a rank could hold the rest, it looks no further.
    fn shared_prefix(self, entries: &[Entry], bytes: usize) -> usize {
        let write = |i: usize, key: &mut [u8]| (self.keys.write)(entries[i].position(), key);
        if bytes - self.tied <= RANK_BYTES {
            return self.tied;
        }
        let (mut first, shared) = (vec![0; bytes], AtomicUsize::new(bytes));
        write(0, &mut first);
        Chunks::new(0..entries.len(), self.keys.chunk).all(&|mut range| {
            let (mut key, mut own) = (vec![0; bytes], shared.load(Relaxed));
            while let Some(i) = range.next().filter(|_| own > self.tied) {
                write(i, &mut key);
                if key[..own] != first[..own] {
                    own = key.iter().zip(&first).take_while(|(a, b)| a == b).count();
                }
            }
            shared.fetch_min(own, Relaxed);
            own > self.tied
        });
        shared.into_inner()
    }

    /// Sorts each stretch of equal ranks, among entries that are in order of rank.
    fn sort_ties(self, entries: &mut [Entry]) -> Result<()> {
        if entries.len() <= radix::ALONE {
            let ties = entries.chunk_by_mut(|a, b| a.rank == b.rank);
            return ties.filter(|tie| tie.len() > 1).try_for_each(|tie| self.sort_tie(tie));
        }
        let middle = entries[entries.len() / 2].rank;
        let (below, rest) = entries.split_at_mut(entries.partition_point(|e| e.rank < middle));
        let (tie, above) = rest.split_at_mut(rest.partition_point(|e| e.rank == middle));
        let parts = Mutex::new([(below, false), (tie, true), (above, false)].into_iter());
        threads::fork(3, &|_| match threads::take(&parts) {
            (tie, true) => self.sort_tie(tie),
            (side, false) => self.sort_ties(side),
        })
    }

    fn sort_tie(self, tie: &mut [Entry]) -> Result<()> {
        let padding = tie[0].padding();
        let all_equal = padding != 0
            && Chunks::new(0..tie.len(), radix::ALONE)
                .all(&|range| tie[range].iter().all(|entry| entry.padding() == padding));
        if all_equal { Ok(()) } else { self.sort(tie) }
    }
}
