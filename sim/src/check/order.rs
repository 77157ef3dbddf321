//! The happens-before relation of one launch (Lamport, "Time, Clocks, and the Ordering of Events in
//! a Distributed System").
//!
//! Time is divided into epochs, which are numbered across the launch. A warp starts a new epoch at
//! every barrier and release. Two numbers then capture all that barriers have ordered for a thread:
//! the epoch of its block's last barrier, and that of its warp's. Only releases and acquires need
//! vector clocks.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use super::stamp::Stamp;

/// Threads whose accesses up to some epoch are published together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Block,
    Warp(u32),
    Thread(u32),
}

/// A block's index, a group of its threads, and the first of their epochs that is not known.
type Entry = ((u32, Group), u32);

/// A vector clock, sorted by group.
#[derive(Clone, Default)]
struct VectorClock(Option<Rc<[Entry]>>);

impl VectorClock {
    fn entries(&self) -> &[Entry] {
        self.0.as_deref().unwrap_or_default()
    }

    fn covers(&self, key: (u32, Group), epoch: u32) -> bool {
        let entries = self.entries();
        entries.binary_search_by_key(&key, |entry| entry.0).is_ok_and(|at| epoch < entries[at].1)
    }

    fn join(&mut self, other: &Self) {
        match (&self.0, &other.0) {
            (_, None) => {}
            (None, _) => self.clone_from(other),
            (Some(ours), Some(theirs)) if Rc::ptr_eq(ours, theirs) => {}
            (_, Some(theirs)) => self.add(theirs),
        }
    }

    fn add(&mut self, more: &[Entry]) {
        let mut all = [self.entries(), more].concat();
        // The stable sort merges two sorted runs in linear time.
        all.sort_by_key(|&(key, epoch)| (key, !epoch));
        all.dedup_by_key(|entry| entry.0);
        self.0 = Some(all.into());
    }
}

/// The state that all blocks of a launch share.
pub(crate) struct HappensBefore {
    /// The base-2 logarithm of the warp width.
    warp_shift: u32,
    /// The block that each epoch belongs to.
    owners: Vec<u32>,
    /// What an acquire learns from the value at each address.
    published: BTreeMap<usize, VectorClock>,
}

/// The ordering state of one resident block.
#[derive(Default)]
pub(crate) struct BlockOrder {
    pub index: u32,
    /// The epoch that began at the block's last barrier.
    synced: u32,
    warps: Vec<WarpOrder>,
    /// What each thread has acquired, or learned at barriers from threads that did.
    known: Vec<VectorClock>,
    /// Whether `known` may differ among the threads.
    uneven: bool,
}

#[derive(Clone, Copy)]
struct WarpOrder {
    synced: u32,
    now: u32,
}

impl HappensBefore {
    pub(crate) fn new(warp: u32) -> Self {
        Self { warp_shift: warp.ilog2(), owners: vec![u32::MAX], published: BTreeMap::new() }
    }

    fn next_epoch(&mut self, block: &BlockOrder) -> u32 {
        self.owners.push(block.index);
        (self.owners.len() - 1) as u32
    }

    pub(crate) fn block_of(&self, stamp: Stamp) -> u32 {
        self.owners[stamp.epoch as usize]
    }

    pub(crate) fn start_block(&mut self, index: u32, threads: u32) -> BlockOrder {
        let mut block = BlockOrder {
            index,
            warps: vec![WarpOrder { synced: 0, now: 0 }; (threads >> self.warp_shift) as usize],
            known: vec![VectorClock::default(); threads as usize],
            ..BlockOrder::default()
        };
        self.sync_block(&mut block);
        block
    }

    pub(crate) fn sync_block(&mut self, block: &mut BlockOrder) {
        let now = self.next_epoch(block);
        block.synced = now;
        block.warps.fill(WarpOrder { synced: now, now });
        block.join_clocks(0..block.known.len());
        block.uneven = false;
    }

    pub(crate) fn sync_warp(&mut self, block: &mut BlockOrder, warp: usize) {
        let now = self.next_epoch(block);
        block.warps[warp] = WarpOrder { synced: now, now };
        block.join_clocks(warp << self.warp_shift..(warp + 1) << self.warp_shift);
    }

    pub(crate) fn acquire(&self, block: &mut BlockOrder, thread: u32, address: usize) {
        if let Some(published) = self.published.get(&address) {
            block.known[thread as usize].join(published);
            block.uneven = true;
        }
    }

    /// Performs a release: everything that happens before this point of the thread becomes visible
    /// to a later acquire of `address`.
    pub(crate) fn release(&mut self, block: &mut BlockOrder, thread: u32, address: usize) {
        let (now, warp) = (self.next_epoch(block), thread >> self.warp_shift);
        block.warps[warp as usize].now = now;
        let published = self.published.entry(address).or_default();
        published.join(&block.known[thread as usize]);
        published.add(&[
            ((block.index, Group::Block), block.synced),
            ((block.index, Group::Warp(warp)), block.warps[warp as usize].synced),
            ((block.index, Group::Thread(thread)), now),
        ]);
    }

    /// A store, unlike a read-modify-write, ends what earlier releases published.
    pub(crate) fn overwrite(&mut self, address: usize) {
        self.published.remove(&address);
    }

    /// The order as `thread` sees it, for an access made by the call that returns to `call`.
    #[inline(always)]
    pub(crate) fn view<'a>(
        &'a self,
        block: &'a BlockOrder,
        thread: u32,
        call: usize,
        shared: bool,
    ) -> Viewpoint<'a> {
        let warp = block.warps[(thread >> self.warp_shift) as usize];
        Viewpoint {
            order: self,
            block,
            // In shared memory, anything before the last barrier was done by this block or by one
            // that has exited, so it cannot race.
            settled: if shared { block.synced } else { 1 },
            stamp: Stamp::new(warp.now, thread, call),
        }
    }
}

impl BlockOrder {
    /// Joins the clocks of `threads`, as a barrier among them does.
    fn join_clocks(&mut self, threads: Range<usize>) {
        if self.uneven {
            let known = &mut self.known[threads];
            let mut all = VectorClock::default();
            let same = |a: &VectorClock, b: &VectorClock| std::ptr::eq(a.entries(), b.entries());
            known.chunk_by(same).for_each(|alike| all.join(&alike[0]));
            known.fill(all);
        }
    }
}

/// One thread's view of the order.
pub(crate) struct Viewpoint<'a> {
    order: &'a HappensBefore,
    block: &'a BlockOrder,
    /// Every access before this epoch is ordered before the present one.
    pub settled: u32,
    /// The present access.
    pub stamp: Stamp,
}

impl Viewpoint<'_> {
    /// Whether the present access is ordered after `earlier`.
    #[inline(always)]
    pub(crate) fn follows(&self, earlier: Stamp) -> bool {
        earlier.epoch < self.settled
            || (earlier.epoch == self.stamp.epoch && earlier.thread() == self.stamp.thread())
            || self.follows_recent(earlier)
    }

    #[inline(never)]
    fn follows_recent(&self, earlier: Stamp) -> bool {
        let (epoch, thread, own) = (earlier.epoch, earlier.thread(), self.stamp.thread());
        let (block, warp) = (self.order.block_of(earlier), thread >> self.order.warp_shift);
        if block == self.block.index {
            let same_warp = warp == own >> self.order.warp_shift;
            let synced =
                if same_warp { self.block.warps[warp as usize].synced } else { self.block.synced };
            if thread == own || epoch < synced {
                return true;
            }
        }
        let known = &self.block.known[own as usize];
        known.0.is_some()
            && [Group::Block, Group::Warp(warp), Group::Thread(thread)]
                .into_iter()
                .any(|group| known.covers((block, group), epoch))
    }

    /// 2 for accesses from different blocks, 1 from different warps, and 0 from one warp.
    pub(crate) fn distance(&self, a: Stamp, b: Stamp) -> u32 {
        if self.order.block_of(a) != self.order.block_of(b) {
            return 2;
        }
        u32::from((a.thread() ^ b.thread()) >> self.order.warp_shift != 0)
    }
}
