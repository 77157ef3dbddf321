//! Two sorted inputs into one. Each stretch of the output finds for itself where it starts in both.

use std::hint::select_unpredictable as pick;
use std::ops::Range;

use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::{Item, Order, Result};

use crate::chunks::Chunks;
use crate::watching;

/// The widest pair that is cheaper to fetch from both inputs than to choose by a branch.
const NARROW_BYTES: usize = 32;

/// # Safety
///
/// The caller keeps the promises of [`Backend`](upsweep_spec::Backend).
pub(crate) unsafe fn run<K: Item, V: Item>(
    keys: (impl Reader<Output = K>, impl Reader<Output = K>),
    values: (impl Reader<Output = V>, impl Reader<Output = V>),
    order: impl Order<K>,
    output: (impl Writer<K>, impl Writer<V>),
) -> Result<()> {
    let lens = (keys.0.length(), keys.1.length());
    // SAFETY: all are checked, and each place is in one chunk. Whatever the order says, `a + b` is
    // the next place, so while there is one, an input has an item left for it.
    watching(|faults| unsafe {
        let first = move |a| (keys.0.read(a, faults), values.0.read(a, faults));
        let second = move |b| (keys.1.read(b, faults), values.1.read(b, faults));
        let less = move |b, a| order.less(&keys.1.read(b, faults), &keys.0.read(a, faults), faults);
        let put = move |place, (key, value): &(K, V)| {
            output.0.write(place, key, faults);
            output.1.write(place, value, faults);
        };
        Chunks::of::<(K, V)>(lens.0 + lens.1).for_each(&move |Range { start, end }| {
            let mut a = taken_from_first(start, 0..lens.0, 0..lens.1, &less);
            let mut b = start - a;
            while let steps @ 1.. = (end - a - b).min(lens.0 - a).min(lens.1 - b) {
                for place in a + b..a + b + steps {
                    let overtakes = less(b, a);
                    if const { size_of::<(K, V)>() <= NARROW_BYTES } {
                        put(place, &pick(overtakes, second(b), first(a)));
                    } else {
                        put(place, &if overtakes { second(b) } else { first(a) });
                    }
                    (a, b) = (a + usize::from(!overtakes), b + usize::from(overtakes));
                }
            }
            if b == lens.1 {
                (a + b..end).for_each(|place| put(place, &first(place - b)));
            } else {
                (a + b..end).for_each(|place| put(place, &second(place - a)));
            }
        });
        Ok(())
    })
}

/// How many of the first `count` items of a merge come from `first`. `less` takes an index of
/// `second` and one of `first`. Whatever it says, both have as many items as the answer takes.
pub(crate) fn taken_from_first(
    count: usize,
    first: Range<usize>,
    second: Range<usize>,
    less: &dyn Fn(usize, usize) -> bool,
) -> usize {
    let (mut low, mut high) = (count.saturating_sub(second.len()), count.min(first.len()));
    while low < high {
        let guess = low.midpoint(high);
        let too_many = less(second.start + count - 1 - guess, first.start + guess);
        (low, high) = pick(too_many, (low, guess), (guess + 1, high));
    }
    low
}
