//! Stable sorts. Narrow pairs are sorted as they are. For wide ones their positions are sorted,
//! and the pairs move only to scratch and back.
//!
//! The target is written last, when all memory has been found, so an error leaves it whole.

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::target::Slots;
use upsweep_spec::{Faults, Item, Order, Result};

use crate::chunks::Chunks;
use crate::scratch::Scratch;
use crate::watching;

mod merge;
mod positions;
mod radix;

/// The widest pair that is cheaper to move on every pass than to fetch at random once.
const NARROW_BYTES: usize = 32;

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run<K: Item, V: Item, O: Order<K>>(
    keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
    values: Slots<impl Reader<Output = V>, impl Writer<V>>,
    order: O,
) -> Result<()> {
    let len = keys.reader.length();
    let chunks = Chunks::of::<(K, V)>(len);
    // SAFETY: all are checked, chunks are disjoint, and each step sets all that the next one gets.
    watching(|faults| unsafe {
        let pairs = Scratch::new(len)?;
        chunks.for_each(&|range| {
            for i in range {
                pairs.set(i, &(keys.reader.read(i, faults), values.reader.read(i, faults)));
            }
        });
        let put = |i, (key, value): &(K, V)| {
            keys.writer.write(i, key, faults);
            values.writer.write(i, value, faults);
        };
        if const { size_of::<(K, V)>() <= NARROW_BYTES && matches!(O::KEY_BYTES, None | Some(..=8)) }
        {
            let sorted = narrow(pairs, len, order, faults)?;
            chunks.for_each(&|range| range.for_each(|i| put(i, sorted.get(i))));
        } else {
            let sorted = positions::sorted(
                chunks,
                O::KEY_BYTES,
                &|i, bytes| order.write_key(&pairs.get(i).0, bytes, faults),
                &|a, b| order.less(&pairs.get(a).0, &pairs.get(b).0, faults),
            )?;
            chunks.for_each(&|range| range.for_each(|i| put(i, pairs.get(sorted.get(i).position))));
        }
        Ok(())
    })
}

/// # Safety
///
/// The order is checked, any key that it writes fits a word, and `len` pairs are set.
unsafe fn narrow<K: Item, V: Item, O: Order<K>>(
    pairs: Scratch<(K, V)>,
    len: usize,
    order: O,
    faults: &Faults,
) -> Result<Scratch<(K, V)>> {
    // SAFETY: the caller promises all that these need, and functions are pure.
    unsafe {
        if const { O::KEY_BYTES.is_some() } {
            let bytes = const { if let Some(bytes) = O::KEY_BYTES { bytes } else { 0 } };
            if radix::pays(len, bytes) {
                return radix::sorted(pairs, len, bytes, |pair| {
                    let mut rank = [0; 8];
                    order.write_key(&pair.0, &mut rank[8 - O::KEY_BYTES.unwrap_or(0)..], faults);
                    u64::from_be_bytes(rank)
                });
            }
        }
        merge::sorted(pairs, len, |a, b| order.less(&a.0, &b.0, faults))
    }
}
