//! Branchless binary search. Several searches run in lockstep, so that their cache misses overlap.

use std::hint::select_unpredictable as pick;
use std::ops::Range;

use upsweep_spec::port::{Reader, Writer};
use upsweep_spec::{Index, Item, Order};

use crate::checked::{Input, KeyOrder, Output};
use crate::chunks::Chunks;

/// The number of keys in a chunk. It is small because a search costs far more than streaming an
/// item.
const CHUNK: usize = 1 << 11;

pub(crate) fn run<K: Item, I: Index>(
    sorted: Input<impl Reader<Output = K>>,
    keys: Input<impl Reader<Output = K>>,
    order: KeyOrder<impl Order<K>>,
    upper: bool,
    output: Output<impl Writer<I>>,
) {
    // Wide keys are searched one at a time, because eight of them could overflow the stack.
    if const { size_of::<K>() <= 64 } {
        search::<8, K, I>(sorted, keys, order, upper, output);
    } else {
        search::<1, K, I>(sorted, keys, order, upper, output);
    }
}

fn search<const LANES: usize, K: Item, I: Index>(
    sorted: Input<impl Reader<Output = K>>,
    keys: Input<impl Reader<Output = K>>,
    order: KeyOrder<impl Order<K>>,
    upper: bool,
    output: Output<impl Writer<I>>,
) {
    output.par_for_each(
        Chunks::new(0..keys.len(), CHUNK),
        move |Range { start, end }, mut output| {
            for first in (start..end).step_by(LANES) {
                // Lanes past the end repeat the last key, and the output drops their results.
                let mut wanted = [K::zeroed(); LANES];
                for lane in 0..LANES {
                    wanted[lane] = keys.get((first + lane).min(end - 1));
                }
                // Each key's result lies in `low..low + choices`.
                let (mut lows, mut choices) = ([0; LANES], sorted.len() + 1);
                while choices > 1 {
                    let half = choices / 2;
                    for lane in 0..LANES {
                        let (low, key) = (&mut lows[lane], &wanted[lane]);
                        // SAFETY: whatever the order says, `low + choices` is at most one more
                        // than the length, and `half` is at least one and below `choices`.
                        let item = unsafe { sorted.get_unchecked(*low + half - 1) };
                        let is_before =
                            if upper { !order.less(key, &item) } else { order.less(&item, key) };
                        *low = pick(is_before, *low + half, *low);
                    }
                    choices -= half;
                }
                for low in lows {
                    output.push(&I::from_u64(low as u64));
                }
            }
        },
    );
}
