//! Segmented sort. Threads divide the segments among them, and a long segment is itself sorted in
//! parallel.

use std::ops::Range;

use upsweep_spec::port::Reader;
use upsweep_spec::{Index, Item, Order, Result};

use crate::checked::{Input, KeyOrder};
use crate::chunks::Chunks;
use crate::sort::{self, Primary, Storage};
use crate::threads;

/// About how many items a thread takes at a time.
const CHUNK: usize = 1 << 11;

pub(crate) fn run<K: Item, V: Item>(
    primary: Primary<impl Storage<Item = (K, V)>>,
    offsets: Input<impl Reader<Output: Index>>,
    order: KeyOrder<impl Order<K>>,
) -> Result<()> {
    let offset = move |i| offsets.get(i).position() as usize;
    // SAFETY: `each_segment` gives disjoint ranges.
    let sort = |range| sort::run(unsafe { primary.part(range) }, order);
    each_segment(primary.len(), offsets.len() - 1, &offset, &sort)
}

/// Calls `sort` with each segment that has two or more items. There are `count` segments and `len`
/// items.
///
/// Each offset is clamped to the items of its chunk, so the ranges are disjoint and end by `len`
/// whatever `offset` returns.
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
    if items.is_small() {
        return sort_all(0..count, 0..len);
    }
    let chunks = items.of_segments(count);
    let mut starts = vec![0; chunks.count() + 1];
    for (chunk, segments) in chunks.iter().enumerate() {
        starts[chunk + 1] = offset(segments.end).clamp(starts[chunk], len);
    }
    threads::try_in_order(chunks.count(), &|chunk| {
        sort_all(chunks.range(chunk), starts[chunk]..starts[chunk + 1])
    })
}
