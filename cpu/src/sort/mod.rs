//! Stable sorts. Narrow pairs are sorted as they are. For wide ones their positions are sorted,
//! and the pairs move only to scratch and back.

use std::ops::Range;

use upsweep_spec::{Item, Order, Result};

pub(crate) use self::home::{Home, Pairs, Storage};
use crate::checked::KeyOrder;
use crate::chunks::Chunks;
use crate::scratch::{Scratch, prefetch};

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

/// Sorts two or more pairs.
pub(crate) fn run<K: Item, V: Item, O: Order<K>>(
    mut home: Home<impl Storage<Item = (K, V)>>,
    order: KeyOrder<O>,
) -> Result<()> {
    let (len, chunk) = (home.len(), Chunks::of::<(K, V)>(0).size);
    let less = move |a: &(K, V), b: &(K, V)| order.less(&a.0, &b.0);
    // Whether each pair of `range` goes before the one in front of it, or else whether none does.
    let is_steady = |range: Range<usize>, falling| {
        let mut neighbours = home.items(range.start - 1..range.end - 1).zip(home.items(range));
        neighbours.all(|(earlier, later)| less(&later, &earlier) == falling)
    };
    let falling = is_steady(1..2, true);
    if Chunks::new(1..len, chunk).all(&|range| is_steady(range, falling)) {
        // Keys that only fall have no ties, so reversing them is stable.
        if falling {
            home.reverse();
        }
        return Ok(());
    }

    if const { size_of::<(K, V)>() <= MERGED_BYTES && O::KEY_BYTES.is_none() } {
        merge::sort(home, less)
    } else if const { size_of::<(K, V)>() <= NARROW_BYTES && matches!(O::KEY_BYTES, Some(..=4)) } {
        radix::sort(home, move |pair| u32::from_be_bytes(padded(order, &pair.0)))
    } else if const { size_of::<(K, V)>() <= NARROW_BYTES && matches!(O::KEY_BYTES, Some(..=8)) } {
        radix::sort(home, move |pair| u64::from_be_bytes(padded(order, &pair.0)))
    } else {
        let (mut pairs, mut entries) = (Scratch::new(len)?, Scratch::new(len)?);
        let pairs = &*pairs.fill(|range| home.items(range));
        let keys = positions::Keys {
            chunk,
            bytes: O::KEY_BYTES,
            write: &move |i, bytes| order.write_key(&pairs[i].0, bytes),
            less: &move |a, b| less(&pairs[a], &pairs[b]),
        };
        let entries = positions::sorted(&mut entries, &keys)?;
        home.share(move |range, mut part| {
            part.store(range.map(|i| {
                if let Some(ahead) = entries.get(i + LOOK_AHEAD) {
                    prefetch(pairs.as_ptr().wrapping_add(ahead.position()));
                }
                &pairs[entries[i].position()]
            }));
        });
        Ok(())
    }
}

/// The bytes of a key, after as many zeros as make `N`.
#[inline(always)]
fn padded<const N: usize, K: Item, O: Order<K>>(order: KeyOrder<O>, key: &K) -> [u8; N] {
    let mut bytes = [0; N];
    order.write_key(key, &mut bytes[N - O::KEY_BYTES.unwrap_or(0)..]);
    bytes
}
