//! The backend that the others are judged against: sequential, and as plain as it can be.

use std::sync::Arc;

use crate::func::Body;
use crate::sink::Writer;
use crate::source::Reader;
use crate::target::Slots;
use crate::{
    Backend, Equality, Fault, Faults, Func, HostMemory, Index, Item, Memory, Operator, Order,
    Result,
};

mod pairwise;
mod sort;

use pairwise::Total;

/// Runs each primitive as one loop on the calling thread. Each value is a device of its own.
#[derive(Clone)]
pub struct Reference {
    memory: Arc<dyn Memory>,
}

impl Reference {
    /// A new device.
    #[must_use]
    pub fn new() -> Self {
        Self { memory: Arc::new(HostMemory::new("reference")) }
    }
}

impl Default for Reference {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Reference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Reference")
    }
}

/// Runs `work`, and fails if it raised a fault.
fn watching<T>(work: impl FnOnce(&Faults) -> T) -> Result<T> {
    let faults = Faults::new();
    let result = work(&faults);
    faults.check().map(|()| result)
}

// SAFETY: each method writes its whole result and nothing else. Their unsafe blocks are sound
// because the memory is the host's, the arguments are checked, and every index is in range.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the reason above holds for them all")]
unsafe impl Backend for Reference {
    fn memory(&self) -> &Arc<dyn Memory> {
        &self.memory
    }

    unsafe fn run_copy<R: Reader>(&self, input: R, output: impl Writer<R::Output>) -> Result<()> {
        watching(|faults| unsafe {
            for i in 0..input.length() {
                output.write(i, &input.read(i, faults), faults);
            }
        })
    }

    unsafe fn run_scatter<R: Reader>(
        &self,
        input: R,
        indices: impl Reader<Output: Index>,
        output: impl Writer<R::Output>,
        len: usize,
    ) -> Result<()> {
        watching(|faults| unsafe {
            for i in 0..input.length() {
                let (item, index) = (input.read(i, faults), indices.read(i, faults).position());
                if index < len as u64 {
                    output.write(index as usize, &item, faults);
                } else {
                    faults.raise(Fault::Index { index, len: len as u64 });
                }
            }
        })
    }

    unsafe fn run_reduce<R: Reader>(
        &self,
        input: R,
        init: R::Output,
        operator: impl Operator<R::Output>,
    ) -> Result<R::Output> {
        watching(|faults| unsafe {
            let mut total = Total::new(|a, b| operator.apply(a, b, faults));
            total.add(init);
            (0..input.length()).fold(init, |_, i| total.add(input.read(i, faults)))
        })
    }

    unsafe fn run_scan<R: Reader>(
        &self,
        input: R,
        init: Option<R::Output>,
        operator: impl Operator<R::Output>,
        output: impl Writer<R::Output>,
    ) -> Result<()> {
        watching(|faults| unsafe {
            let mut total = Total::new(|a, b| operator.apply(a, b, faults));
            let mut before = init.map(|init| total.add(init));
            for i in 0..input.length() {
                let through = total.add(input.read(i, faults));
                output.write(i, &before.unwrap_or(through), faults);
                before = before.and(Some(through));
            }
        })
    }

    unsafe fn run_reduce_by_key<K: Reader, V: Reader>(
        &self,
        keys: K,
        values: V,
        equality: impl Equality<K::Output>,
        operator: impl Operator<V::Output>,
        output: (impl Writer<K::Output>, impl Writer<V::Output>),
        capacity: usize,
    ) -> Result<usize> {
        watching(|faults| unsafe {
            let (key, value) = (|i| keys.read(i, faults), |i| values.read(i, faults));
            let (mut runs, mut start) = (0, 0);
            while start < keys.length() {
                let mut running = Total::new(|a, b| operator.apply(a, b, faults));
                let (mut total, mut end) = (running.add(value(start)), start + 1);
                while end < keys.length() && equality.same(&key(end - 1), &key(end), faults) {
                    total = running.add(value(end));
                    end += 1;
                }
                if runs < capacity {
                    output.0.write(runs, &key(start), faults);
                    output.1.write(runs, &total, faults);
                }
                (runs, start) = (runs + 1, end);
            }
            runs
        })
    }

    unsafe fn run_select<R: Reader>(
        &self,
        input: R,
        keep: Func<(R::Output,), bool, impl Body<(R::Output,), bool>>,
        output: impl Writer<R::Output>,
        capacity: usize,
    ) -> Result<usize> {
        watching(|faults| unsafe {
            let mut kept = 0;
            for item in (0..input.length()).map(|i| input.read(i, faults)) {
                if keep.body().call((&item,), faults) {
                    if kept < capacity {
                        output.write(kept, &item, faults);
                    }
                    kept += 1;
                }
            }
            kept
        })
    }

    unsafe fn run_sort<K: Item, V: Item>(
        &self,
        keys: Slots<impl Reader<Output = K>, impl Writer<K>>,
        values: Slots<impl Reader<Output = V>, impl Writer<V>>,
        order: impl Order<K>,
    ) -> Result<()> {
        let faults = &Faults::new();
        unsafe {
            let (old_keys, old_values) = (sort::items(keys.reader)?, sort::items(values.reader)?);
            let less = |a: usize, b: usize| order.less(&old_keys[a], &old_keys[b], faults);
            for (to, from) in sort::stable_order(old_keys.len(), &less)?.into_iter().enumerate() {
                keys.writer.write(to, &old_keys[from], faults);
                values.writer.write(to, &old_values[from], faults);
            }
        }
        faults.check()
    }
}
