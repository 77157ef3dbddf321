//! Decides which blocks are resident and whose turn it is.

use std::cell::{Cell, RefCell};
use std::ptr;

use fastrand::Rng;

use super::block::{Block, Waiting};
use super::checker::{Checker, Resident};
use super::hooks::{Launch, Link};
use super::stacks::Stacks;
use crate::check::{BlockOrder, HappensBefore, Region, Space};
use crate::config::{Config, Policy};
use crate::finding::{Checked, Kind};
use crate::heap::Heap;
use crate::mapped::AccessLog;
use crate::module::Module;
use crate::span::Span;

/// Keeps the stacks of a launch few enough for the pool to serve several devices.
const MAX_RESIDENT_THREADS: u32 = 4096;
const MAX_BLOCKS_PER_MULTIPROCESSOR: usize = 2;

/// A deadlock is reported once every warp that can run has spun for this long.
const DEADLOCK_WAIT: u32 = 1024 * Waiting::Yes as u32;
/// The others must have waited this long before a starved block gets a turn.
const STARVATION_WAIT: u32 = 2 * Waiting::Yes as u32;

/// How many blocks of a kernel run at once, unless the policy allows fewer.
pub(crate) fn resident_blocks(module: &Module, config: &Config) -> u32 {
    let fit = config.profile.shared_per_processor / module.shared_bytes.max(1);
    let blocks = fit.clamp(1, MAX_BLOCKS_PER_MULTIPROCESSOR) as u32 * config.profile.processors;
    blocks.min(MAX_RESIDENT_THREADS / module.threads)
}

/// Runs every block of a launch, or stops at the first mistake.
pub(crate) fn launch(
    module: &mut Module,
    blocks: u32,
    arguments: &[u8],
    heap: &mut Heap,
    mapped: &mut AccessLog,
    config: &Config,
    seed: u64,
) -> Checked {
    let room = if config.policy == Policy::OneBlock { 1 } else { resident_blocks(module, config) };
    let (slots, threads) = (room.min(blocks) as usize, module.threads as usize);
    let no_room = || Kind::Exhausted.because("the host has no memory for the threads of a launch");
    let mut stacks = Stacks::borrow(slots * threads).map_err(|_| no_room())?;
    let mut argument_copy = Region::new(Space::Global, arguments.len()).ok_or_else(no_room)?;
    argument_copy.bytes().copy_from_slice(arguments);
    let resident = |_| {
        let shared = Region::new(Space::Shared, module.shared_bytes)?;
        Some(Resident { shared, order: BlockOrder::default(), copies: vec![Vec::new(); threads] })
    };
    let residents = (0..slots).map(resident).collect::<Option<_>>().ok_or_else(no_room)?;

    let arguments = Span { start: argument_copy.start, bytes: arguments.len() };
    // SAFETY: the link is the module's own, and the module is borrowed until the launch ends.
    let link = unsafe {
        let link = module.link.cast::<Link>();
        link.write(Link::new(arguments, blocks));
        &*link
    };
    let launch = Launch {
        link,
        image: module.image,
        checker: RefCell::new(Checker {
            enabled: config.checks,
            link,
            image: module.image,
            heap,
            mapped,
            order: HappensBefore::new(config.warp),
            residents,
            slot: 0,
            call: 0,
            carried: Vec::new(),
        }),
        yielder: Cell::default(),
        paused: Cell::default(),
        mistake: Cell::default(),
    };
    link.launch.set(ptr::from_ref(&launch).cast());

    let (mut stacks, width) = (stacks.iter_mut(), config.warp as usize);
    let block =
        |slot| Block::new(&launch, slot, module.entry, width, stacks.by_ref().take(threads));
    let mut rng = Rng::with_seed(seed);
    Scheduler {
        link,
        policy: config.policy,
        running: (0..slots).map(block).collect(),
        starts: Starts::new(blocks, config.policy, &mut rng),
        lanes: (0..width as u8).collect(),
        starved: None,
        rng,
    }
    .run()
}

/// The indices of the blocks that have not started. A stride that is coprime with their number
/// visits each once, with no table.
struct Starts {
    blocks: u32,
    left: u32,
    next: u32,
    stride: u32,
}

impl Starts {
    fn new(blocks: u32, policy: Policy, rng: &mut Rng) -> Self {
        let (next, mut stride) = match policy {
            Policy::InOrder => (0, 1),
            Policy::ReverseStart => (blocks - 1, blocks - 1),
            _ => (rng.u32(..blocks), rng.u32(..blocks)),
        };
        while gcd(stride, blocks) != 1 {
            stride += 1;
        }
        Self { blocks, left: blocks, next, stride }
    }

    fn take(&mut self) -> Option<u32> {
        self.left = self.left.checked_sub(1)?;
        let index = self.next;
        self.next = (index + self.stride) % self.blocks;
        Some(index)
    }
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

struct Scheduler<'a> {
    link: &'a Link,
    policy: Policy,
    rng: Rng,
    running: Vec<Block<'a>>,
    starts: Starts,
    /// The order in which lanes take their turns.
    lanes: Vec<u8>,
    /// Where in `running` the starved block is, under that policy.
    starved: Option<usize>,
}

impl Scheduler<'_> {
    fn run(mut self) -> Checked {
        for block in &mut self.running {
            block.start(self.starts.take().unwrap_or_default());
        }
        while !self.running.is_empty() {
            let at = self.pick_block();
            // Staying with a block for a while keeps its stacks in the cache, and lets it get
            // ahead.
            for _ in 0..self.rng.usize(1..=2 * self.running[at].warps.len()) {
                let warp = self.pick_warp(at);
                let backed_off = self.give_turn(at, warp)?;
                if self.running[at].ready == 0 {
                    self.replace(at);
                    break;
                }
                if self.running[at].warps[warp].waited >= DEADLOCK_WAIT
                    && self.all_wait(DEADLOCK_WAIT, None)
                {
                    let detail = format!(
                        "every running thread waits for memory that none of them changes, and {} \
                         blocks have not started",
                        self.starts.left
                    );
                    let block = &self.running[at];
                    return Err(block.deadlock(block.ready.trailing_zeros() as usize, detail));
                }
                if backed_off {
                    break;
                }
            }
        }
        Ok(())
    }

    fn pick_block(&mut self) -> usize {
        let count = self.running.len();
        if self.policy != Policy::StarvedBlock || count == 1 {
            return self.rng.usize(..count);
        }
        // The block to starve is chosen while it runs, when it may hold something that the others
        // need.
        if self.starved.is_none() && self.rng.u8(..16) == 0 {
            self.starved = Some(self.rng.usize(..count));
        }
        let Some(starved) = self.starved else {
            return self.rng.usize(..count);
        };
        // A rare unconditional turn ensures progress when the other blocks spin in a way that is
        // not recognised.
        if self.rng.u16(..4096) == 0
            || self.all_wait(STARVATION_WAIT, Some(starved)) && self.rng.bool()
        {
            return starved;
        }
        (starved + self.rng.usize(1..count)) % count
    }

    fn pick_warp(&mut self, at: usize) -> usize {
        let mut ready = self.running[at].ready;
        for _ in 0..self.rng.u32(..ready.count_ones()) {
            ready &= ready - 1;
        }
        ready.trailing_zeros() as usize
    }

    /// Runs a warp for some steps, and says whether it backed off.
    fn give_turn(&mut self, at: usize, warp: usize) -> Checked<bool> {
        let (block, width) = (&mut self.running[at], self.lanes.len());
        let (mut backed_off, mut waited) = (false, 0);
        if self.policy != Policy::InOrder {
            self.rng.shuffle(&mut self.lanes);
        }
        let steps = 1 << self.rng.u32(..6);
        for _ in 0..steps {
            let mut lanes = width;
            if self.policy == Policy::ShuffledLanes {
                self.rng.shuffle(&mut self.lanes);
                lanes = self.rng.usize(1..=width);
            }
            let waiting = block.step(warp, &self.lanes[..lanes])?;
            waited += waiting as u32;
            backed_off = waiting == Waiting::Yes;
            if backed_off || block.ready >> warp & 1 == 0 {
                break;
            }
        }
        block.warps[warp].waited = block.warps[warp].waited.saturating_add(waited);
        if self.link.changed.take() {
            self.note_progress();
        }
        Ok(backed_off)
    }

    /// Starts the next block in the place of one that is done.
    fn replace(&mut self, at: usize) {
        match self.starts.take() {
            Some(index) => self.running[at].start(index),
            None => drop(self.running.remove(at)),
        }
        if self.starved == Some(at) || self.starved >= Some(self.running.len()) {
            self.starved = None;
        }
        self.note_progress();
    }

    fn note_progress(&mut self) {
        self.running.iter_mut().flat_map(|block| &mut block.warps).for_each(|warp| warp.waited = 0);
    }

    /// Whether every warp that can run has waited this long, leaving one block aside.
    fn all_wait(&self, time: u32, except: Option<usize>) -> bool {
        let blocks = self.running.iter().enumerate().filter(|&(at, _)| Some(at) != except);
        blocks
            .flat_map(|(_, block)| &block.warps)
            .all(|warp| warp.ready == 0 || warp.waited >= time)
    }
}
