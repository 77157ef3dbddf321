//! Sorting the positions of wide items. Nothing here is generic.
//!
//! Each position carries the first eight bytes of its key past the prefix that all keys share, and
//! a radix sort orders those. Each stretch that ties is then sorted in the same way.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use upsweep_spec::{MAX_LEN, Result};

use super::{merge, radix};
use crate::chunks::Chunks;
use crate::scratch::{Places, Scratch};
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

/// An entry for each of `len` positions, in the stable order of their keys.
pub(super) fn sorted(len: usize, keys: &Keys) -> Result<Scratch<Entry>> {
    let scratch = Scratch::new(len)?;
    let entries = scratch.places();
    // SAFETY: each position has a place and belongs to one chunk, and then all are set.
    unsafe {
        Chunks::of::<Entry>(len).for_each(&|range| {
            range.for_each(|position| entries.set(position, &Entry::new(position, &[])));
        });
        Round { entries, keys, tied: 0, number: 0 }.sort(0..len)?;
    }
    Ok(scratch)
}

/// Each method needs the entries of its range to be set, and nothing else to be using them.
#[derive(Clone, Copy)]
struct Round<'a> {
    entries: Places<Entry>,
    keys: &'a Keys<'a>,
    /// How many leading bytes are known to be the same in the keys that it sorts.
    tied: usize,
    number: usize,
}

#[allow(clippy::undocumented_unsafe_blocks, reason = "each passes on a part of its own range")]
impl Round<'_> {
    unsafe fn sort(self, range: Range<usize>) -> Result<()> {
        let Self { entries, keys, .. } = self;
        let less = |a: &Entry, b: &Entry| (keys.less)(a.position(), b.position());
        if range.len() <= FEW {
            merge::insert(unsafe { entries.skip(range.start).slice(range.len()) }, less);
            return Ok(());
        }
        let Some(bytes) = keys.bytes.filter(|_| self.number < MOST_ROUNDS) else {
            return unsafe { merge::sort(entries, range, less) };
        };
        let start = unsafe { self.shared_prefix(range.clone(), bytes) };
        if start == bytes {
            return Ok(());
        }
        Chunks::new(range.clone(), keys.chunk).for_each(&|range| {
            let mut key = vec![0; bytes];
            for entry in unsafe { entries.skip(range.start).slice(range.len()) } {
                (keys.write)(entry.position(), &mut key);
                *entry = Entry::new(entry.position(), &key[start..]);
            }
        });
        unsafe { radix::sort(entries, range.clone(), |entry| entry.rank)? };
        let next = Self { tied: start + RANK_BYTES, number: self.number + 1, ..self };
        if next.tied < bytes { unsafe { next.sort_ties(range) } } else { Ok(()) }
    }

    /// How many leading bytes the keys share. Once a rank could hold the rest, it looks no further.
    unsafe fn shared_prefix(self, range: Range<usize>, bytes: usize) -> usize {
        let write = |i, key: &mut [u8]| {
            (self.keys.write)(unsafe { self.entries.get(i) }.position(), key);
        };
        if bytes - self.tied <= RANK_BYTES {
            return self.tied;
        }
        let (mut first, shared) = (vec![0; bytes], AtomicUsize::new(bytes));
        write(range.start, &mut first);
        Chunks::new(range, self.keys.chunk).all(&|mut range| {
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

    /// Sorts each stretch of equal ranks, in a range that is in order of rank.
    unsafe fn sort_ties(self, range: Range<usize>) -> Result<()> {
        let view = |range: Range<usize>| unsafe { self.entries.view(range) };
        if range.len() > radix::ALONE {
            let all = view(range.clone());
            let middle = all[all.len() / 2].rank;
            let start = range.start + all.partition_point(|entry| entry.rank < middle);
            let end = range.start + all.partition_point(|entry| entry.rank <= middle);
            return threads::fork(3, &|part| match part {
                0 => unsafe { self.sort_ties(range.start..start) },
                1 => unsafe { self.sort_tie(start..end) },
                _ => unsafe { self.sort_ties(end..range.end) },
            });
        }
        let mut start = range.start;
        while let [first, rest @ ..] = view(start..range.end) {
            let end = start + 1 + rest.iter().take_while(|entry| entry.rank == first.rank).count();
            if end - start > 1 {
                unsafe { self.sort_tie(start..end)? };
            }
            start = end;
        }
        Ok(())
    }

    unsafe fn sort_tie(self, range: Range<usize>) -> Result<()> {
        let padding = unsafe { self.entries.get(range.start) }.padding();
        let all_equal = padding != 0
            && Chunks::new(range.clone(), radix::ALONE).all(&|range| {
                unsafe { self.entries.view(range) }.iter().all(|entry| entry.padding() == padding)
            });
        if all_equal { Ok(()) } else { unsafe { self.sort(range) } }
    }
}
