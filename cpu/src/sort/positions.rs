//! Sorting the positions of wide items. Nothing here is generic.
//!
//! Each position carries the first eight bytes of its key past the prefix that all keys share. A
//! radix sort orders those, and whole keys are compared only where they tie.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use upsweep_spec::Result;

use super::{merge, radix};
use crate::chunks::Chunks;
use crate::scratch::Scratch;

const RANK_BYTES: usize = size_of::<u64>();

#[derive(Clone, Copy)]
pub(super) struct Entry {
    rank: u64,
    pub(super) position: usize,
}

/// Writes the key of the item at a position.
type WriteKey<'a> = &'a (dyn Fn(usize, &mut [u8]) + Sync);

/// An entry for each position, in the stable order of their items. `write_key` is called only if
/// there are `key_bytes`.
pub(super) fn sorted(
    chunks: Chunks,
    key_bytes: Option<usize>,
    write_key: WriteKey,
    less: &(dyn Fn(usize, usize) -> bool + Sync),
) -> Result<Scratch<Entry>> {
    let mut entries = Scratch::new(chunks.len)?;
    // SAFETY: each position has a place, and belongs to one chunk.
    let set = |position, rank| unsafe { entries.set(position, &Entry { rank, position }) };
    if let Some(bytes) = key_bytes {
        let start = if bytes > RANK_BYTES { shared_prefix(chunks, bytes, write_key)? } else { 0 };
        let end = bytes.min(start + RANK_BYTES);
        for_each_key(chunks, bytes, write_key, &|position, key| {
            set(
                position,
                key[start..end].iter().fold(0, |rank, &byte| rank << 8 | u64::from(byte)),
            );
        })?;
        // SAFETY: all the entries are set, and their ranks are plain data.
        entries = unsafe { radix::sorted(entries, chunks.len, end - start, |entry| entry.rank)? };
        // SAFETY: they are all still set.
        let rank = |i| unsafe { entries.get(i).rank };
        if end == bytes || (1..chunks.len).all(|i| rank(i - 1) != rank(i)) {
            return Ok(entries);
        }
    } else {
        chunks.for_each(&|range| range.for_each(|position| set(position, 0)));
    }
    // SAFETY: both branches set all the entries.
    unsafe {
        merge::sorted(entries, chunks.len, |a, b| {
            if a.rank == b.rank { less(a.position, b.position) } else { a.rank < b.rank }
        })
    }
}

/// How many leading bytes all keys have in common.
fn shared_prefix(chunks: Chunks, bytes: usize, write_key: WriteKey) -> Result<usize> {
    let mut first = key_buffer(bytes)?;
    write_key(0, &mut first);
    let shared = AtomicUsize::new(bytes);
    for_each_key(chunks, bytes, write_key, &|_, key| {
        let so_far = shared.load(Relaxed);
        if key[..so_far] != first[..so_far] {
            shared.fetch_min(key.iter().zip(&first).take_while(|(a, b)| a == b).count(), Relaxed);
        }
    })?;
    Ok(shared.into_inner())
}

fn for_each_key(
    chunks: Chunks,
    bytes: usize,
    write_key: WriteKey,
    visit: &(dyn Fn(usize, &[u8]) + Sync),
) -> Result<()> {
    let failure = OnceLock::new();
    chunks.for_each(&|range| match key_buffer(bytes) {
        Ok(mut key) => range.for_each(|position| {
            write_key(position, &mut key);
            visit(position, &key);
        }),
        Err(error) => drop(failure.set(error)),
    });
    failure.into_inner().map_or(Ok(()), Err)
}

fn key_buffer(bytes: usize) -> Result<Vec<u8>> {
    let mut key = Vec::new();
    key.try_reserve_exact(bytes).map_err(|_| upsweep_spec::Error::OutOfMemory {
        device: crate::MEMORY.name().into(),
        bytes,
    })?;
    key.resize(bytes, 0);
    Ok(key)
}
