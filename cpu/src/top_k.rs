//! The first `k` keys of a stable sort, for a small `k`. A binary heap holds the best keys so far,
//! and whole batches are dropped after a comparison with its worst that vectorises. The ranges of a
//! long input each get a heap, and those are merged.

use std::hint::select_unpredictable as pick;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use upsweep_spec::port::{Reader, Writer, composed};
use upsweep_spec::{Index, Item, Order};

use crate::checked::{Input, KeyOrder, Output};
use crate::chunks::Chunks;

const BATCH: usize = 16;

/// Whether a heap is quicker than the composed form, for the first `k` of about `len` keys.
pub(crate) fn suits<K>(k: usize, len: usize) -> bool {
    size_of::<K>() <= 64 && (k <= 16 || k <= (len / 32).min(1024))
}

pub(crate) fn run<K: Item, I: Index>(
    keys: Input<impl Reader<Output = K>>,
    k: usize,
    order: KeyOrder<impl Order<K>>,
    mut output: Output<impl Writer<(K, I)>>,
) {
    let mut heap = Heap::new(k, order);
    heap.select(keys, 0..keys.len());
    heap.drain_to(&mut output);
}

pub(crate) fn run_segmented<K: Item, I: Index>(
    keys: Input<impl Reader<Output = K>>,
    offsets: Input<impl Reader<Output: Index>>,
    k: usize,
    order: KeyOrder<impl Order<K>>,
    output: Output<impl Writer<(K, I)>>,
) {
    Chunks::of::<K>(keys.len()).of_segments(offsets.len() - 1).for_each(&|segments: Range<
        usize,
    >| {
        // SAFETY: the ranges of segments are disjoint, and so are their places.
        let mut output = unsafe { output.part(segments.start * k..segments.end * k) };
        let (mut heap, offset) = (Heap::new(k, order), |i| offsets.get(i).position() as usize);
        for segment in segments {
            heap.select(keys, offset(segment)..offset(segment + 1));
            heap.drain_to(&mut output);
        }
    });
}

/// Up to `k` keys with their positions, with the worst at the root. The standard library's heap
/// would need the order to be a type, and its sorts may panic if a comparator is invalid.
struct Heap<'a, K, O> {
    entries: Vec<(K, usize)>,
    k: usize,
    order: KeyOrder<'a, O>,
}

impl<'a, K: Item, O: Order<K>> Heap<'a, K, O> {
    fn new(k: usize, order: KeyOrder<'a, O>) -> Self {
        Self { entries: Vec::with_capacity(k), k, order }
    }

    /// Fills an empty heap with the best keys of `range`, on all threads if it is long.
    fn select(&mut self, keys: Input<impl Reader<Output = K>>, range: Range<usize>) {
        let chunks = Chunks::new(range.clone(), Chunks::of::<K>(0).size);
        if chunks.is_small() {
            return self.select_alone(keys, range);
        }
        let (k, order, merged) = (self.k, self.order, Mutex::new(self));
        chunks.for_each(&|range: Range<usize>| {
            let mut own = Self::new(k, order);
            own.select_alone(keys, range);
            let mut merged = merged.lock().unwrap_or_else(PoisonError::into_inner);
            for &entry in &own.entries {
                merged.offer(entry);
            }
        });
    }

    /// The last keys go first, since keys that keep getting better would otherwise all enter the
    /// heap.
    fn select_alone(&mut self, keys: Input<impl Reader<Output = K>>, range: Range<usize>) {
        let (order, rest_end) = (self.order, range.end - range.len().min(self.k));
        for position in rest_end..range.end {
            self.entries.push((keys.get(position), position));
        }
        for node in (0..self.entries.len() / 2).rev() {
            self.sift_down(node, self.entries.len());
        }

        for batch in Chunks::new(range.start..rest_end, BATCH).iter() {
            let ((worst, position), items) = (self.entries[0], keys.items(batch.clone()));
            let mut has_better = false;
            if position < batch.start {
                for key in items {
                    has_better |= order.less(&key, &worst);
                }
            } else {
                for key in items {
                    has_better |= !order.less(&worst, &key);
                }
            }
            if has_better {
                for position in batch {
                    self.replace_worst((keys.get(position), position));
                }
            }
        }
    }

    #[inline(always)]
    fn precedes(&self, a: &(K, usize), b: &(K, usize)) -> bool {
        // Positions are in no order in the heap, so a branch on them would be mispredicted.
        self.order.less(&a.0, &b.0) | (!self.order.less(&b.0, &a.0) & (a.1 < b.1))
    }

    fn offer(&mut self, entry: (K, usize)) {
        if self.entries.len() == self.k {
            return self.replace_worst(entry);
        }
        let mut node = self.entries.len();
        self.entries.push(entry);
        while node > 0 && self.precedes(&self.entries[(node - 1) / 2], &entry) {
            self.entries.swap(node, (node - 1) / 2);
            node = (node - 1) / 2;
        }
    }

    /// Puts `entry` in the place of the worst, if it is better.
    #[inline(always)]
    fn replace_worst(&mut self, entry: (K, usize)) {
        let worst = &self.entries[0];
        if !self.order.less(&worst.0, &entry.0) && self.precedes(&entry, worst) {
            self.entries[0] = entry;
            self.sift_down(0, self.entries.len());
        }
    }

    /// Moves an entry down to its place among the first `len`.
    fn sift_down(&mut self, mut node: usize, len: usize) {
        let entry = self.entries[node];
        while 2 * node + 1 < len {
            let (left, right) = (2 * node + 1, (2 * node + 2).min(len - 1));
            let worse = pick(self.precedes(&self.entries[left], &self.entries[right]), right, left);
            if !self.precedes(&entry, &self.entries[worse]) {
                break;
            }
            self.entries[node] = self.entries[worse];
            node = worse;
        }
        self.entries[node] = entry;
    }

    /// Writes the entries in order, and then padding up to `k`. It leaves the heap empty.
    fn drain_to<I: Index>(&mut self, output: &mut Output<impl Writer<(K, I)>>) {
        for last in (1..self.entries.len()).rev() {
            self.entries.swap(0, last);
            self.sift_down(0, last);
        }
        output.extend_with(self.k, |rank| match self.entries.get(rank) {
            Some(&(key, position)) => (key, I::from_u64(position as u64)),
            None => composed::padding(),
        });
        self.entries.clear();
    }
}
