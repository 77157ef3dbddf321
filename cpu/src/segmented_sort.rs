//! A sort of each segment. Threads share out the segments, and a long one's sort uses threads itself.

use std::ops::Range;

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::target::Slots;
use upsweep_spec::{Index, Item, Order, Result};

use crate::chunks::Chunks;
use crate::scratch::{Places, with_places};
use crate::{sort, threads, watching};

/// About how many items a thread takes at a time.
const CHUNK: usize = 1 << 13;

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run<K: Item, V: Item>(
    keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
    values: Slots<impl Reader<Output = V>, impl Writer<V>>,
    offsets: impl Reader<Output: Index>,
    order: impl Order<K>,
) -> Result<()> {
    // SAFETY: all are checked, and `each_segment` keeps to the offsets and gives disjoint ranges of
    // two or more pairs.
    watching(|faults| unsafe {
        each_segment(
            keys.reader.length(),
            offsets.length() - 1,
            &move |i| offsets.read(i, faults).position() as usize,
            &move |range| sort::within(keys, values, range, order, faults),
        )
    })
}

/// Calls `sort` with each of `count` segments that has two or more of the `len` items.
///
/// An offset may differ from the one that was checked. So each is read once and kept to its
/// chunk's items, and the ranges are disjoint and below `len` whatever `offset` says.
fn each_segment(
    len: usize,
    count: usize,
    offset: &(dyn Fn(usize) -> usize + Sync),
    sort: &(dyn Fn(Range<usize>) -> Result<()> + Sync),
) -> Result<()> {
    let sort_all = |segments: Range<usize>, Range { mut start, end }| {
        for segment in segments {
            let items = start..offset(segment + 1).clamp(start, end);
            start = items.end;
            if items.len() > 1 {
                sort(items)?;
            }
        }
        Ok(())
    };
    let items = Chunks::new(0..len, CHUNK);
    if items.are_few() {
        return sort_all(0..count, 0..len);
    }
    let chunks = items.of_segments(count);
    // SAFETY: there is a place for each chunk's start and for the end, and all are set before use.
    with_places(chunks.count() + 1, |starts: Places<usize>| unsafe {
        starts.set(0, &0);
        for chunk in 0..chunks.count() {
            starts.set(chunk + 1, &offset(chunks.range(chunk).end).clamp(*starts.get(chunk), len));
        }
        threads::fork(chunks.count(), &|chunk| {
            sort_all(chunks.range(chunk), *starts.get(chunk)..*starts.get(chunk + 1))
        })
    })
}
