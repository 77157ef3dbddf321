//! A sequential backend that works in tiles, and that can be given one bug.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use upsweep_conformance::Clause;
use upsweep_spec::port::plan::{OrderPlan, SinkPlan, Value};
use upsweep_spec::port::{
    Body, Fault, Faults, HostMemory, Memory, Reader, Slots, Writer, backend_impl,
};
use upsweep_spec::{Backend, Equality, Error, Func, Index, Item, Operator, Order, Result};

use crate::memory::Separate;

pub(crate) const TILE: usize = 384;

macro_rules! bugs {
    ($($bug:ident $clause:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum Bug {
            $($bug,)*
            CannotSort,
            Panics,
        }

        impl Bug {
            /// Each bug that gives a wrong answer, and the clause that it breaks.
            pub(crate) const ALL: &[(Self, Clause)] = &[$((Self::$bug, Clause::$clause)),*];
        }
    };
}

bugs! {
    RepeatsAnItemAtATileEdge Results,
    SwallowsFaults AfterError,
    CutsIndicesTo32Bits Errors,
    TearsItems Scatter,
    ClobbersTheNextSymbol PackedWrites,
    RepeatsAnEffectAtATileEdge Effects,
    SwapsTiles OperandOrder,
    StartsFromZero NoIdentity,
    PadsTheLastTile RealOperands,
    GroupsByTiming FloatSums,
    SwapsTheCarry OperandOrder,
    WritesBeforeItReads InPlace,
    KeepsTheLastKey RunEquality,
    ComparesWithTheFirstKey RunEquality,
    EndsRunsAtTiles Runs,
    JoinsNans Runs,
    StopsCountingWhenFull Errors,
    IsUnstableAcrossTiles SortStable,
    ReversesToDescend SortStable,
    BreaksTiesByBits SortFloats,
    ComparesEightBytes SortFields,
    IgnoresTheDirection SortDirection,
    EndsStringsAtZero ArgsortStrings,
    TrustsTheComparator SortInvalid,
    MovesPartOfWideValues WideItems,
    CutsLengthsToAnInt Lengths,
    LeavesTheMirrorStale MirrorContents,
}
use Bug::*;

pub(crate) struct Wrong {
    bug: Option<Bug>,
    memory: Arc<dyn Memory>,
    calls: AtomicUsize,
}

impl Wrong {
    pub(crate) fn new(bug: Option<Bug>) -> Self {
        let memory = Arc::new(Separate::new(bug == Some(LeavesTheMirrorStale)));
        Self { bug, memory, calls: AtomicUsize::new(0) }
    }

    fn has(&self, bug: Bug) -> bool {
        self.bug == Some(bug)
    }

    fn end<T>(&self, faults: &Faults, result: T) -> Result<T> {
        if self.has(SwallowsFaults) { Ok(result) } else { faults.check().map(|()| result) }
    }

    /// For each place, the position of the item that goes there.
    fn order(
        &self,
        len: usize,
        plan: &OrderPlan,
        less: &dyn Fn(usize, usize) -> bool,
        key_bytes: &dyn Fn(usize) -> Vec<u8>,
    ) -> Vec<usize> {
        let is_comparator = matches!(plan, OrderPlan::ByLess(_));
        let mut order = Vec::from_iter(0..len);
        if self.has(TrustsTheComparator) && is_comparator {
            for item in 0..len {
                let before = |&other: &usize| {
                    if other < item { !less(item, other) } else { less(other, item) }
                };
                order[(0..len).filter(before).count().min(len - 1)] = item;
            }
            return order;
        }
        let reversed = self.has(ReversesToDescend) && matches!(plan, OrderPlan::Reversed(_));
        let goes_before = |later: usize, earlier: usize| match self.bug {
            Some(IgnoresTheDirection) if starts_reversed(plan) => less(earlier, later),
            Some(EndsStringsAtZero)
                if c_string(plan, &key_bytes(later))
                    .is_some_and(|one| c_string(plan, &key_bytes(earlier)) == Some(one)) =>
            {
                false
            }
            Some(IsUnstableAcrossTiles) if later / TILE != earlier / TILE => !less(earlier, later),
            Some(BreaksTiesByBits) if !less(earlier, later) => {
                less(later, earlier) || key_bytes(later) < key_bytes(earlier)
            }
            Some(ComparesEightBytes)
                if key_bytes(later).starts_with(first_eight(&key_bytes(earlier))) =>
            {
                false
            }
            _ if reversed => !less(earlier, later),
            _ => less(later, earlier),
        };
        for item in 0..len {
            let place = order[..item].partition_point(|&earlier| !goes_before(item, earlier));
            order[place..=item].rotate_right(1);
        }
        order
    }
}

/// Whether the order, or that of its first field, is reversed at run time.
fn starts_reversed(plan: &OrderPlan) -> bool {
    match plan {
        OrderPlan::Fields(orders) => starts_reversed(&orders[0]),
        _ => matches!(plan, OrderPlan::Directed(_, true)),
    }
}

/// If the key is a lone string with `u32` offsets, its bytes before the first zero.
fn c_string(plan: &OrderPlan, key: &[u8]) -> Option<Vec<u8>> {
    let OrderPlan::Directed(order, _) = plan else { return None };
    let (OrderPlan::Strings { bytes, .. }, &[start, end]) = (&**order, key.as_chunks().0) else {
        return None;
    };
    // SAFETY: the memory is the host's, and the key's offsets have been checked.
    let byte = |at| unsafe { HostMemory::pointer::<u8>(bytes.address + u64::from(at)).read() };
    let span = u32::from_ne_bytes(start)..u32::from_ne_bytes(end);
    Some(span.map(byte).take_while(|&byte| byte != 0).collect())
}

fn first_eight(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(8)]
}

/// The first `bytes` bytes of `head`, and the rest of `tail`.
fn spliced<T: Item>(head: &T, tail: &T, bytes: usize) -> T {
    let mut whole = Value::of(tail).bytes;
    let bytes = bytes.min(whole.len());
    whole[..bytes].copy_from_slice(&Value::of(head).bytes[..bytes]);
    // SAFETY: each byte comes from the same place in a valid item.
    unsafe { T::read_bytes(&whole) }
}

// SAFETY: whatever the bug, each method writes a valid item to every place of the result that it
// reports, and stays within its inputs and outputs.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the reason above holds for them all")]
#[backend_impl]
unsafe impl Backend for Wrong {
    fn memory(&self) -> &Arc<dyn Memory> {
        &self.memory
    }

    unsafe fn run_copy(&self, input: _, output: _) -> Result<()> {
        let faults = &Faults::new();
        for i in 0..input.length() {
            let lag = usize::from(self.has(RepeatsAnItemAtATileEdge) && i == 40 * TILE);
            unsafe { output.write(i, &input.read(i - lag, faults), faults) };
        }
        self.end(faults, ())
    }

    unsafe fn run_scatter(&self, input: _, indices: _, output: _, len: _) -> Result<()> {
        let (faults, mut senders) = (&Faults::new(), HashMap::new());
        let clobbers =
            self.has(ClobbersTheNextSymbol) && matches!(output.plan(), SinkPlan::Packed(_));
        for i in 0..input.length() {
            let index = unsafe { indices.read(i, faults) }.position();
            let place =
                if self.has(CutsIndicesTo32Bits) { index as u32 as usize } else { index as usize };
            if place >= len {
                faults.raise(Fault::Index { index, len: len as u64 });
                continue;
            }
            let rival = senders.insert(place, i).filter(|_| self.has(TearsItems)).unwrap_or(i);
            unsafe {
                let item = spliced(&input.read(i, faults), &input.read(rival, faults), 8);
                output.write(place, &item, faults);
                if clobbers && place % 32 == 31 && place + 1 < len {
                    output.write(place + 1, &Item::zeroed(), faults);
                }
            }
        }
        self.end(faults, ())
    }

    unsafe fn run_reduce<R>(&self, input: _, init: _, operator: _) -> Result<R::Output> {
        let (faults, len) = (&Faults::new(), input.length());
        let len = if self.has(CutsLengthsToAnInt) { (len as i32).max(0) as usize } else { len };
        let op = |left, right| unsafe { operator.apply(&left, &right, faults) };
        let tile = if self.has(GroupsByTiming) {
            TILE << (self.calls.fetch_add(1, Relaxed) % 2)
        } else {
            TILE
        };
        let mut total = init;
        for start in (0..len).step_by(tile) {
            let mut own = unsafe { input.read(start, faults) };
            if self.has(StartsFromZero) {
                own = op(Item::zeroed(), own);
            }
            for i in start + 1..len.min(start + tile) {
                own = op(own, unsafe { input.read(i, faults) });
            }
            if self.has(PadsTheLastTile) && start + tile > len {
                op(own, Item::zeroed());
            }
            total = if self.has(SwapsTiles) && start > 0 { op(own, total) } else { op(total, own) };
        }
        self.end(faults, total)
    }

    unsafe fn run_scan(&self, input: _, init: _, operator: _, output: _) -> Result<()> {
        let (faults, mut before) = (&Faults::new(), init);
        let op = |left, right| unsafe { operator.apply(&left, &right, faults) };
        for i in 0..input.length() {
            let exclusive = init.and(before);
            if let Some(total) = exclusive.filter(|_| self.has(WritesBeforeItReads)) {
                unsafe { output.write(i, &total, faults) };
            }
            let item = unsafe { input.read(i, faults) };
            let through = match before {
                Some(total) if self.has(SwapsTheCarry) && i == 32 * TILE => op(item, total),
                Some(total) => op(total, item),
                None => item,
            };
            unsafe { output.write(i, &exclusive.unwrap_or(through), faults) };
            before = Some(through);
        }
        self.end(faults, ())
    }

    unsafe fn run_reduce_by_key(
        &self,
        keys: _,
        values: _,
        equality: _,
        operator: _,
        output: _,
        capacity: _,
    ) -> Result<usize> {
        let (faults, mut runs, mut start) = (&Faults::new(), 0, 0);
        let key = |i| unsafe { keys.read(i, faults) };
        let goes_on = |start: usize, next: usize| match self.bug {
            Some(EndsRunsAtTiles) if next.is_multiple_of(TILE) => false,
            Some(JoinsNans) => key(next - 1).compare_item(&key(next)).is_eq(),
            Some(ComparesWithTheFirstKey) => unsafe {
                equality.same(&key(start), &key(next), faults)
            },
            _ => unsafe { equality.same(&key(next - 1), &key(next), faults) },
        };
        while start < keys.length() {
            let (mut total, mut end) = (unsafe { values.read(start, faults) }, start + 1);
            while end < keys.length() && goes_on(start, end) {
                total = unsafe { operator.apply(&total, &values.read(end, faults), faults) };
                end += 1;
            }
            if runs < capacity {
                let kept = if self.has(KeepsTheLastKey) { end - 1 } else { start };
                unsafe { output.write(runs, &(key(kept), total), faults) };
            }
            (runs, start) = (runs + 1, end);
        }
        self.end(faults, runs)
    }

    unsafe fn run_select(&self, input: _, keep: _, output: _, capacity: _) -> Result<usize> {
        let (faults, mut kept) = (&Faults::new(), 0);
        for i in 0..input.length() {
            let item = unsafe { input.read(i, faults) };
            if unsafe { keep.body().call((&item,), faults) } {
                if kept < capacity {
                    unsafe { output.write(kept, &item, faults) };
                }
                kept += 1;
            }
        }
        self.end(
            faults,
            if self.has(StopsCountingWhenFull) { kept.min(capacity + 1) } else { kept },
        )
    }

    unsafe fn run_for_each(&self, input: _, effect: _) -> Result<()> {
        let (faults, len) = (&Faults::new(), input.length());
        let overlap = usize::from(self.has(RepeatsAnEffectAtATileEdge));
        for i in (0..len).step_by(TILE).flat_map(|start| start..len.min(start + TILE + overlap)) {
            unsafe { effect.body().call((&input.read(i, faults),), faults) };
        }
        self.end(faults, ())
    }

    unsafe fn run_sort(&self, keys: _, values: _, order: _) -> Result<()> {
        assert!(!self.has(Panics), "no sort yet");
        if self.has(CannotSort) {
            return Err(Error::Unsupported { what: "sorting".into() });
        }
        let (faults, len, mut pairs) = (&Faults::new(), keys.reader.length(), Vec::new());
        for i in 0..len {
            pairs.push(unsafe { (keys.reader.read(i, faults), values.reader.read(i, faults)) });
        }
        let less = |a: usize, b: usize| unsafe { order.less(&pairs[a].0, &pairs[b].0, faults) };
        let sorted = self.order(len, &order.plan(), &less, &|i| Value::of(&pairs[i].0).bytes);
        let moved = if self.has(MovesPartOfWideValues) { 16 << 10 } else { usize::MAX };
        for (to, from) in sorted.into_iter().enumerate() {
            unsafe {
                keys.writer.write(to, &pairs[from].0, faults);
                values.writer.write(to, &spliced(&pairs[from].1, &pairs[to].1, moved), faults);
            }
        }
        self.end(faults, ())
    }
}
