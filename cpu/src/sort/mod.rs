//! The stable sort, which picks one of four strategies.
//!
//! | Input | Strategy |
//! |---|---|
//! | Already ascending, or strictly descending | Left alone, or reversed |
//! | Narrow pairs whose keys have up to 8 bytes | MSD radix sort, in `radix` |
//! | A comparator, unless the pairs are very wide | Merge sort, in `merge` |
//! | Anything else | Indices are sorted, in `indirect`, and the pairs are then gathered |

use std::ops::Range;

use upsweep_spec::{Item, Order, Result};

pub(crate) use self::primary::{Pairs, Primary, Storage};
use crate::checked::KeyOrder;
use crate::chunks::Chunks;
use crate::scratch::{Scratch, prefetch};

mod buckets;
mod in_cache;
mod indirect;
mod lsd;
mod merge;
mod primary;
mod radix;
mod radix_key;

/// Pairs up to this size are moved by every radix pass. For wider ones it is cheaper to sort
/// indices and gather once.
const NARROW_BYTES: usize = 32;

/// The same limit for the merge sort. It is higher, because comparing through indices takes random
/// reads in every round.
const MERGED_BYTES: usize = 256;

/// How many items ahead the final gather prefetches.
const PREFETCH_DISTANCE: usize = 16;

/// Sorts two or more pairs.
pub(crate) fn run<K: Item, V: Item, O: Order<K>>(
    mut primary: Primary<impl Storage<Item = (K, V)>>,
    order: KeyOrder<O>,
) -> Result<()> {
    let (len, chunk) = (primary.len(), Chunks::of::<(K, V)>(0).size);
    let less = move |a: &(K, V), b: &(K, V)| order.less(&a.0, &b.0);
    // With `descending`, tests that every pair of `range` is less than its predecessor. Otherwise
    // tests that none is.
    let is_monotonic = |range: Range<usize>, descending| {
        let mut neighbours =
            primary.items(range.start - 1..range.end - 1).zip(primary.items(range));
        neighbours.all(|(earlier, later)| less(&later, &earlier) == descending)
    };
    let descending = is_monotonic(1..2, true);
    if Chunks::new(1..len, chunk).all(&|range| is_monotonic(range, descending)) {
        // Strictly descending keys have no ties, so reversing them is stable.
        if descending {
            primary.reverse();
        }
        return Ok(());
    }

    if const { size_of::<(K, V)>() <= MERGED_BYTES && O::KEY_BYTES.is_none() } {
        merge::sort(primary, less)
    } else if const { size_of::<(K, V)>() <= NARROW_BYTES && matches!(O::KEY_BYTES, Some(..=4)) } {
        radix::sort(primary, move |pair| u32::from_be_bytes(padded(order, &pair.0)))
    } else if const { size_of::<(K, V)>() <= NARROW_BYTES && matches!(O::KEY_BYTES, Some(..=8)) } {
        radix::sort(primary, move |pair| u64::from_be_bytes(padded(order, &pair.0)))
    } else {
        let (mut pairs, mut entries) = (Scratch::new(len)?, Scratch::new(len)?);
        let pairs = &*pairs.fill(|range| primary.items(range));
        let keys = indirect::Keys {
            chunk,
            bytes: O::KEY_BYTES,
            write: &move |i, bytes| order.write_key(&pairs[i].0, bytes),
            less: &move |a, b| less(&pairs[a], &pairs[b]),
        };
        let entries = indirect::sorted(&mut entries, &keys)?;
        primary.par_for_each(move |range, mut part| {
            part.store(range.map(|i| {
                if let Some(ahead) = entries.get(i + PREFETCH_DISTANCE) {
                    prefetch(pairs.as_ptr().wrapping_add(ahead.index()));
                }
                &pairs[entries[i].index()]
            }));
        });
        Ok(())
    }
}

/// Returns a key's order-preserving bytes, padded in front with zeros to `N` bytes.
#[inline(always)]
fn padded<const N: usize, K: Item, O: Order<K>>(order: KeyOrder<O>, key: &K) -> [u8; N] {
    let mut bytes = [0; N];
    order.write_key(key, &mut bytes[N - O::KEY_BYTES.unwrap_or(0)..]);
    bytes
}
