//! Stable sorts. Narrow pairs are sorted as they are. For wide ones their positions are sorted,
//! and the pairs move only to scratch and back.

use std::ops::Range;

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::target::Slots;
use upsweep_spec::{Faults, Item, Order, Result};

use self::home::{Home, Pairs};
use crate::chunks::Chunks;
use crate::scratch::Scratch;
use crate::watching;

mod buckets;
mod home;
mod leads;
mod local;
mod merge;
mod positions;
mod radix;
mod rank;

/// The widest pair that is cheaper to move on every pass than to fetch at random once.
const NARROW_BYTES: usize = 32;

/// The same for a comparator, which would fetch at random in every round.
const MERGED_BYTES: usize = 256;

/// How many items ahead a random fetch is announced.
const LOOK_AHEAD: usize = 16;

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run<K: Item, V: Item>(
    keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
    values: Slots<impl Reader<Output = V>, impl Writer<V>>,
    order: impl Order<K>,
) -> Result<()> {
    // SAFETY: the caller's promises are the same, and cover at least two pairs.
    watching(|faults| unsafe { within(keys, values, 0..keys.reader.length(), order, faults) })
}

/// Sorts the pairs of `range`.
///
/// # Safety
///
/// All are checked, and the range has two or more of their pairs, which nothing else is using.
pub(crate) unsafe fn within<K: Item, V: Item, O: Order<K>>(
    keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
    values: Slots<impl Reader<Output = V>, impl Writer<V>>,
    range: Range<usize>,
    order: O,
    faults: &Faults,
) -> Result<()> {
    let (start, len) = (range.start, range.len());
    let chunks = Chunks::of::<(K, V)>(len);
    // SAFETY: chunks are disjoint, and each step sets all that the next one gets.
    unsafe {
        let home = Pairs { keys, values, faults };
        let key = move |i| keys.reader.read(i, faults);
        let descends = move |i| order.less(&key(i), &key(i - 1), faults);
        // Keys that only fall have no ties, so reversing them is stable.
        let falling = descends(start + 1);
        let steady = move |range: Range<usize>| range.into_iter().all(|i| descends(i) == falling);
        if Chunks::new(start + 1..range.end, chunks.size).all(&steady) {
            if falling {
                reverse(home, range);
            }
            return Ok(());
        }

        if const { size_of::<(K, V)>() <= MERGED_BYTES && O::KEY_BYTES.is_none() } {
            merge::sort(home, range, move |a, b| order.less(&a.0, &b.0, faults))
        } else if const { size_of::<(K, V)>() <= NARROW_BYTES && matches!(O::KEY_BYTES, Some(..=8)) }
        {
            if const { matches!(O::KEY_BYTES, Some(..=4)) } {
                radix::sort(home, range, move |pair| {
                    u32::from_be_bytes(padded(order, &pair.0, faults))
                })
            } else {
                radix::sort(home, range, move |pair| {
                    u64::from_be_bytes(padded(order, &pair.0, faults))
                })
            }
        } else {
            let scratch = Scratch::new(len)?;
            let pairs = scratch.places();
            chunks.for_each(&move |range| {
                home.load(start + range.start..start + range.end, pairs.skip(range.start))
            });
            let sorted = positions::sorted(
                len,
                &positions::Keys {
                    chunk: chunks.size,
                    bytes: O::KEY_BYTES,
                    write: &move |i, bytes| order.write_key(&pairs.get(i).0, bytes, faults),
                    less: &move |a, b| order.less(&pairs.get(a).0, &pairs.get(b).0, faults),
                },
            )?;
            let entries = sorted.places();
            chunks.for_each(&move |range| {
                for i in range {
                    pairs.prefetch(entries.get((i + LOOK_AHEAD).min(len - 1)).position());
                    home.write(start + i, pairs.get(entries.get(i).position()));
                }
            });
            Ok(())
        }
    }
}

/// The bytes of a key, after as many zeros as make `N`.
///
/// # Safety
///
/// The order is checked.
#[inline(always)]
unsafe fn padded<const N: usize, K: Item, O: Order<K>>(
    order: O,
    key: &K,
    faults: &Faults,
) -> [u8; N] {
    let mut bytes = [0; N];
    // SAFETY: the caller's promise is the same.
    unsafe { order.write_key(key, &mut bytes[N - O::KEY_BYTES.unwrap_or(0)..], faults) };
    bytes
}

/// # Safety
///
/// `home` has those items, which nothing else is using.
unsafe fn reverse<H: Home>(home: H, Range { start, end }: Range<usize>) {
    Chunks::of::<H::Item>((end - start) / 2).for_each(&move |range| {
        for i in range {
            // SAFETY: an index and its mirror image belong to one chunk.
            unsafe {
                let first = home.read(start + i);
                home.write(start + i, &home.read(end - 1 - i));
                home.write(end - 1 - i, &first);
            }
        }
    });
}
