//! The threads of one resident block, and how they synchronise at barriers and warp operations.

use corosensei::{Coroutine, CoroutineResult};

use super::hooks::{Frame, Launch, Pause};
use super::stacks::ThreadStack;
use crate::finding::{Checked, Kind, RawFinding, RawPlace};
use crate::module::Entry;
use crate::span::Span;

struct Thread<'a> {
    /// Calls the kernel once for each block that comes to this slot.
    coroutine: Coroutine<u64, Pause, (), ThreadStack<'a>>,
    stack: Span,
    pause: Pause,
    /// The operand that it passed to the operation where it paused.
    value: u64,
    frame: Frame,
    /// Identifies the barrier where it paused, by the return address and the depth of the stack.
    site: (usize, usize),
}

impl Drop for Thread<'_> {
    fn drop(&mut self) {
        // SAFETY: a paused thread has nothing on its stack that needs to be dropped.
        unsafe { self.coroutine.force_reset() };
    }
}

pub(super) struct Warp {
    /// The lanes that can run, as bits.
    pub ready: u64,
    /// The sum of its [`Waiting`] since an atomic last changed memory or a block ended.
    pub waited: u32,
    /// The result of the last barrier or warp operation, which each lane gets when it resumes.
    result: u64,
    /// What each lane gave to the last exchange.
    lanes: [u64; 64],
}

/// How much a step looks like an iteration of a spin loop. The value is added to [`Warp::waited`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Waiting {
    No = 0,
    /// A lane reached an atomic.
    Perhaps = 1,
    /// A lane backed off.
    Yes = 1 << 10,
}

/// A slot that one block after another runs in.
pub(super) struct Block<'a> {
    launch: &'a Launch<'a>,
    slot: usize,
    index: u32,
    width: usize,
    threads: Vec<Thread<'a>>,
    pub warps: Vec<Warp>,
    /// The warps with a lane that can run, as bits. None has once the block is done.
    pub ready: u64,
}

/// The bits of the first `count` lanes or warps.
fn low_mask(count: usize) -> u64 {
    u64::MAX >> (64 - count)
}

impl<'a> Block<'a> {
    pub(super) fn new(
        launch: &'a Launch<'a>,
        slot: usize,
        entry: Entry,
        width: usize,
        stacks: impl Iterator<Item = ThreadStack<'a>>,
    ) -> Self {
        let shared = launch.checker.borrow().residents[slot].shared.start;
        let thread = |stack: ThreadStack<'a>| Thread {
            stack: stack.span(),
            // SAFETY: the thread cannot outlive `launch`, which is all that it borrows. The kernel
            // gets arguments and shared memory of the sizes that it declared.
            coroutine: unsafe {
                Coroutine::with_stack_unchecked(stack, move |yielder, _| {
                    loop {
                        launch.yielder.set(yielder);
                        entry(launch.link.arguments.start, shared);
                        yielder.suspend(Pause::Returned);
                    }
                })
            },
            pause: Pause::Returned,
            value: 0,
            frame: Frame::default(),
            site: (0, 0),
        };
        let threads: Vec<_> = stacks.map(thread).collect();
        let warp = |_| Warp { ready: 0, waited: 0, result: 0, lanes: [0; 64] };
        let warps = (0..threads.len() / width).map(warp).collect();
        Self { launch, slot, index: 0, width, threads, warps, ready: 0 }
    }

    pub(super) fn start(&mut self, index: u32) {
        let checker = &mut *self.launch.checker.borrow_mut();
        let resident = &mut checker.residents[self.slot];
        resident.shared.poison();
        resident.copies.iter_mut().for_each(Vec::clear);
        resident.order = checker.order.start_block(index, self.threads.len() as u32);
        self.index = index;
        self.wake_all(0);
    }

    fn wake_all(&mut self, result: u64) {
        for warp in &mut self.warps {
            (warp.ready, warp.result) = (low_mask(self.width), result);
        }
        self.ready = low_mask(self.warps.len());
    }

    /// Runs each ready lane of `lanes` to its next pause, and then releases any barrier that all
    /// its threads have reached. Returns the strongest sign of spinning that a lane gave.
    pub(super) fn step(&mut self, warp: usize, lanes: &[u8]) -> Checked<Waiting> {
        let (launch, link) = (self.launch, self.launch.link);
        launch.checker.borrow_mut().slot = self.slot;
        link.block.set(self.index);
        let state = &mut self.warps[warp];
        link.lanes.set(state.lanes.as_ptr());
        let mut waiting = Waiting::No;
        for &lane in lanes {
            if state.ready >> lane & 1 == 0 {
                continue;
            }
            let index = warp * self.width + usize::from(lane);
            let thread = &mut self.threads[index];
            link.thread.set(index as u32);
            link.stack.set(thread.stack);
            thread.pause = match thread.coroutine.resume(state.result) {
                CoroutineResult::Yield(pause) => pause,
                CoroutineResult::Return(()) => Pause::Returned,
            };
            (thread.value, thread.frame) = launch.paused.get();
            match thread.pause {
                Pause::Atomic => {
                    waiting = waiting.max(Waiting::Perhaps);
                    continue;
                }
                Pause::Backoff => {
                    waiting = Waiting::Yes;
                    continue;
                }
                Pause::Returned => (thread.frame, thread.site) = Default::default(),
                Pause::Exchange | Pause::SyncWarp | Pause::SyncBlock => {
                    // SAFETY: the thread is suspended inside the hook that has this frame.
                    let returns_to = unsafe { thread.frame.read() }.1;
                    let top = thread.stack.start + thread.stack.bytes;
                    thread.site = (returns_to, top - thread.frame.0);
                }
                Pause::Mistake => {
                    return launch
                        .mistake
                        .take()
                        .map_or(Ok(waiting), |it| Err(self.locate(it, index)));
                }
            }
            state.ready &= !(1 << lane);
        }
        if state.ready == 0 {
            self.converge_warp(warp)?;
        }
        Ok(waiting)
    }

    fn converge_warp(&mut self, warp: usize) -> Checked {
        let leader = warp * self.width;
        self.require_converged(leader, leader..leader + self.width)?;
        let (state, lanes) = (&mut self.warps[warp], &self.threads[leader..][..self.width]);
        match lanes[0].pause {
            Pause::Exchange => {
                state.result = 0;
                for (lane, thread) in lanes.iter().enumerate() {
                    state.lanes[lane] = thread.value;
                    state.result |= u64::from(thread.value != 0) << lane;
                }
            }
            Pause::SyncWarp => {
                let checker = &mut *self.launch.checker.borrow_mut();
                checker.order.sync_warp(&mut checker.residents[self.slot].order, warp);
            }
            _ => {
                state.result = lanes.iter().any(|thread| thread.value != 0).into();
                self.ready &= !(1 << warp);
                return if self.ready == 0 { self.converge_block() } else { Ok(()) };
            }
        }
        state.ready = low_mask(self.width);
        Ok(())
    }

    fn converge_block(&mut self) -> Checked {
        self.require_converged(0, (0..self.threads.len()).step_by(self.width))?;
        if self.threads[0].pause == Pause::SyncBlock {
            let checker = &mut *self.launch.checker.borrow_mut();
            checker.order.sync_block(&mut checker.residents[self.slot].order);
            self.wake_all(self.warps.iter().any(|warp| warp.result != 0).into());
        }
        Ok(())
    }

    fn require_converged(&self, leader: usize, mut others: impl Iterator<Item = usize>) -> Checked {
        let Some(diverged) =
            others.find(|&other| self.threads[other].site != self.threads[leader].site)
        else {
            return Ok(());
        };
        let returned = self.threads[leader].pause == Pause::Returned;
        let (waiter, other) = if returned { (diverged, leader) } else { (leader, diverged) };
        let doing = |thread: usize| match self.threads[thread].pause {
            Pause::Exchange => "waits at a warp operation",
            Pause::SyncWarp => "waits at a barrier of its warp",
            Pause::SyncBlock => "waits at a barrier of its block",
            _ => "has returned",
        };
        let detail = format!(
            "thread {waiter} {} that thread {other} does not reach: it {}",
            doing(waiter),
            doing(other)
        );
        let mut mistake = self.locate(Kind::Divergence.because(detail), waiter);
        mistake.other = Some(self.raw_place(other));
        Err(mistake)
    }

    /// Reports a deadlock at a thread of `warp` that is spinning.
    pub(super) fn deadlock(&self, warp: usize, detail: String) -> Box<RawFinding> {
        let lane = self.warps[warp].ready.trailing_zeros() as usize;
        self.locate(Kind::Deadlock.because(detail), warp * self.width + lane)
    }

    fn locate(&self, mut mistake: Box<RawFinding>, thread: usize) -> Box<RawFinding> {
        mistake.place = Some(self.raw_place(thread));
        mistake
    }

    fn raw_place(&self, index: usize) -> RawPlace {
        let thread = &self.threads[index];
        let calls = thread.frame.calls(thread.stack, self.launch.image);
        RawPlace { block: self.index, thread: index as u32, calls }
    }
}
