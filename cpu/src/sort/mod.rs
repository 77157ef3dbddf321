//! The stable sort.
//!
//! | Input | Strategy |
//! |---|---|
//! | Already ascending, or strictly descending | Left alone, or reversed |
//! | An order with normalized keys | Sample sort, in `sample` |
//! | A comparator | Merge sort, in `merge`, which for very wide pairs is `indirect` |
//!
//! The sample sort ends with buckets that fit a core's cache, and a short input is one such bucket.
//! It has three kinds of key. `narrow` radix sorts a bucket's pairs, while `wide` and `strings`
//! sort their key prefixes and indices.

use std::ops::Range;

use upsweep_spec::{Item, Order, Result};

use self::narrow::Narrow;
use self::primary::PackedPair;
pub(crate) use self::primary::{Pairs, Primary, Storage};
use self::radix_key::RadixKey;
use self::wide::Wide;
use crate::checked::KeyOrder;
use crate::chunks::Chunks;

mod enumeration;
mod in_cache;
mod indirect;
mod level;
mod lsd;
mod merge;
mod narrow;
mod prefix;
mod primary;
mod radix_key;
mod sample;
mod splitters;
mod strings;
mod wide;

/// Pairs up to this size are moved by every radix pass. For wider ones it is cheaper to sort
/// indices and gather once.
const NARROW_BYTES: usize = 32;

/// The same limit for the merge sort. It is higher, because comparing through indices takes random
/// reads in every round.
const MERGED_BYTES: usize = 256;

/// Sorts two or more pairs.
#[inline]
pub(crate) fn run<K: Item, V: Item, O: Order<K>>(
    mut primary: Primary<impl Storage<Item = (K, V)>>,
    order: KeyOrder<O>,
) -> Result<()> {
    if const { size_of::<(K, V)>() <= NARROW_BYTES && matches!(O::KEY_BYTES, Some(..=4)) } {
        sort_narrow(primary, order, move |key| u32::from_be_bytes(padded(order, key)))
    } else if const { size_of::<(K, V)>() <= NARROW_BYTES && matches!(O::KEY_BYTES, Some(..=8)) } {
        sort_narrow(primary, order, move |key| u64::from_be_bytes(padded(order, key)))
    } else if const { O::HAS_COMPARATOR } {
        sort_by_comparison(primary, order)
    } else if sort_if_monotonic(&mut primary, move |a, b| order.less(&a.0, &b.0)) {
        Ok(())
    } else if const { O::KEY_BYTES.is_some() } {
        sample::sort(primary, Wide(order))
    } else {
        strings::sort(primary, order)
    }
}

/// Sorts two or more pairs by comparing them.
fn sort_by_comparison<K: Item, V: Item>(
    mut primary: Primary<impl Storage<Item = (K, V)>>,
    order: KeyOrder<impl Order<K>>,
) -> Result<()> {
    let less = move |a: &(K, V), b: &(K, V)| order.less(&a.0, &b.0);
    if sort_if_monotonic(&mut primary, less) {
        Ok(())
    } else if const { size_of::<(K, V)>() <= MERGED_BYTES } {
        merge::sort(primary, less)
    } else {
        indirect::sort(primary, less)
    }
}

#[inline]
fn sort_narrow<K: Item, V: Item, R: RadixKey>(
    primary: Primary<impl Storage<Item = (K, V)>>,
    order: KeyOrder<impl Order<K>>,
    radix_key: impl Fn(&K) -> R + Copy + Sync,
) -> Result<()> {
    let mut primary = primary.packed();
    let less = move |a: &PackedPair<K, V>, b: &PackedPair<K, V>| order.less(&a.key(), &b.key());
    let radix_key = move |pair: &PackedPair<K, V>| radix_key(&pair.key());
    if primary.len() <= enumeration::MAX_ITEMS {
        narrow::sort_short(primary, radix_key);
    } else if !sort_if_monotonic(&mut primary, less) {
        sample::sort(primary, Narrow(radix_key))?;
    }
    Ok(())
}

/// Sorts the items if they ascend or strictly descend, and returns whether they did.
fn sort_if_monotonic<S: Storage>(
    primary: &mut Primary<S>,
    less: impl Fn(&S::Item, &S::Item) -> bool + Sync,
) -> bool {
    // With `descending`, tests that every item of `range` is less than its predecessor. Otherwise
    // tests that none is.
    let holds = |range: Range<usize>, descending| {
        let primary = primary.window(range.start - 1..range.end);
        for later in 1..primary.len() {
            if less(&primary.get(later), &primary.get(later - 1)) != descending {
                return false;
            }
        }
        true
    };
    let descending = holds(1..2, true);
    let chunks = Chunks::new(1..primary.len(), Chunks::of::<S::Item>(0).size);
    let is_monotonic = chunks.all(&|range| holds(range, descending));
    // Strictly descending keys have no ties, so reversing them is stable.
    if is_monotonic && descending {
        primary.reverse();
    }
    is_monotonic
}

/// Returns a key's order-preserving bytes, padded in front with zeros to `N` bytes.
#[inline(always)]
fn padded<const N: usize, K: Item, O: Order<K>>(order: KeyOrder<O>, key: &K) -> [u8; N] {
    let mut bytes = [0; N];
    order.write_key(key, &mut bytes[N - O::KEY_BYTES.unwrap_or(0)..]);
    bytes
}
