//! Binary searches, several at a time, so that their loads overlap.

use std::hint::select_unpredictable as pick;
use std::ops::Range;

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::{Index, Item, Order, Result};

use crate::chunks::Chunks;
use crate::watching;

/// A search takes many times as long as streaming an item does.
const CHUNK: usize = 1 << 11;

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run<K: Item, I: Index>(
    sorted: impl Reader<Output = K>,
    keys: impl Reader<Output = K>,
    order: impl Order<K>,
    upper: bool,
    output: impl Writer<I>,
) -> Result<()> {
    // Wide keys go one at a time, for the sake of the stack.
    let search = if const { size_of::<K>() <= 64 } { search::<8, K, I> } else { search::<1, K, I> };
    // SAFETY: the caller's promises are the same.
    unsafe { search(sorted, keys, order, upper, output) }
}

/// # Safety
///
/// As for [`run`].
unsafe fn search<const LANES: usize, K: Item, I: Index>(
    sorted: impl Reader<Output = K>,
    keys: impl Reader<Output = K>,
    order: impl Order<K>,
    upper: bool,
    output: impl Writer<I>,
) -> Result<()> {
    // SAFETY: all are checked, and each key is in one chunk. Whatever the order says, `low` plus
    // `choices` is at most one more than the length of `sorted`.
    watching(|faults| unsafe {
        Chunks::new(0..keys.length(), CHUNK).for_each(&move |Range { start, end }| {
            for first in (start..end).step_by(LANES) {
                // Spare lanes repeat the last key.
                let key = |lane: usize| keys.read((first + lane).min(end - 1), faults);
                let keys: [K; LANES] = std::array::from_fn(key);
                // A key's answer is one of `choices` from its `low` on.
                let (mut lows, mut choices) = ([0; LANES], sorted.length() + 1);
                while choices > 1 {
                    let half = choices / 2;
                    for (low, key) in lows.iter_mut().zip(&keys) {
                        let item = sorted.read(*low + half - 1, faults);
                        let is_before = if upper {
                            !order.less(key, &item, faults)
                        } else {
                            order.less(&item, key, faults)
                        };
                        *low = pick(is_before, *low + half, *low);
                    }
                    choices -= half;
                }
                for (i, low) in (first..end).zip(lows) {
                    output.write(i, &I::from_u64(low as u64), faults);
                }
            }
        });
        Ok(())
    })
}
