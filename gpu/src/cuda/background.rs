//! The threads that compile while the program goes on, and what becomes of them at its exit.
//!
//! They call NVRTC and write the disk cache, and never call the CUDA driver. Each ends as soon as
//! it has no work.
//!
//! NVRTC's static objects are destroyed at exit, so no thread may be running in it by then. The
//! exit waits for the builds that the program has used, and parks the speculative ones between two
//! of NVRTC's steps.

use std::collections::VecDeque;
use std::ffi::c_int;
use std::num::NonZero;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{process, thread};

use crate::shared::lock;

/// Far longer than any step of a compile. A job that has not parked by then is waiting for a lock
/// that a parked one holds, and so will never run again either.
const LONGEST_WAIT_TO_PARK: Duration = Duration::from_secs(10);

type Job = Box<dyn FnOnce() + Send>;

#[derive(Clone, Copy)]
enum Kind {
    /// The program has run this kernel's draft.
    Needed,
    /// The program may never launch this kernel.
    Speculative,
}

struct State {
    /// The speculative jobs that have not started, each with the time before which it must not.
    waiting: VecDeque<(Instant, Job)>,
    /// The threads that take those jobs.
    workers: usize,
    /// How many jobs of each [`Kind`] are running.
    running: [usize; 2],
    is_exiting: bool,
}

impl State {
    fn running(&mut self, kind: Kind) -> &mut usize {
        &mut self.running[kind as usize]
    }
}

static STATE: Mutex<State> =
    Mutex::new(State { waiting: VecDeque::new(), workers: 0, running: [0; 2], is_exiting: false });
static JOB_STOPPED: Condvar = Condvar::new();
/// The process that started the threads. A forked child inherits `STATE`, and none of them.
static OWNER: AtomicU32 = AtomicU32::new(0);

pub(super) fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Starts `job` now, and lets it finish before the process exits. Returns whether it has started.
pub(super) fn start(job: impl FnOnce() + Send + 'static) -> bool {
    Running::new(Kind::Needed).is_some_and(|running| {
        spawn(move || {
            job();
            drop(running);
        })
    })
}

/// Starts `job` after `delay`, unless the process has begun to exit by then. Such jobs use at most
/// half of the cores.
pub(super) fn speculate(delay: Duration, job: impl FnOnce() + Send + 'static) {
    // This fails only while the thread is ending.
    let _ = WAIT_FIRST.try_with(|_| ());
    let most_workers = cores().div_ceil(2);
    let mut state = lock(&STATE);
    state.waiting.push_back((Instant::now() + delay, Box::new(job)));
    if state.workers < most_workers && spawn(take_speculative_jobs) {
        state.workers += 1;
    }
}

/// A speculative job calls this between its steps. It never returns if the process is exiting and
/// has no needed job left, since one of those might be waiting for this job's result.
pub(super) fn park_if_exiting() {
    let mut state = lock(&STATE);
    if !state.is_exiting {
        wait_at_exit();
    } else if *state.running(Kind::Needed) == 0 {
        *state.running(Kind::Speculative) -= 1;
        drop(state);
        JOB_STOPPED.notify_all();
        loop {
            thread::park();
        }
    }
}

fn take_speculative_jobs() {
    loop {
        let mut state = lock(&STATE);
        let Some((start, job)) = state.waiting.pop_front() else {
            state.workers -= 1;
            return;
        };
        drop(state);
        thread::sleep(start.saturating_duration_since(Instant::now()));
        let Some(_running) = Running::new(Kind::Speculative) else { return };
        job();
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> bool {
    thread::Builder::new().name("upsweep-compile".into()).spawn(work).is_ok()
}

/// Keeps the process from exiting until it is dropped.
struct Running(Kind);

impl Running {
    /// There is none once the process has begun to exit.
    fn new(kind: Kind) -> Option<Self> {
        let mut state = lock(&STATE);
        if state.is_exiting || !wait_at_exit() {
            return None;
        }
        *state.running(kind) += 1;
        Some(Self(kind))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        *lock(&STATE).running(self.0) -= 1;
        JOB_STOPPED.notify_all();
    }
}

/// Has the process wait for the running jobs when it exits, and returns whether it will.
///
/// Exit handlers run in reverse order, and NVRTC registers some in its first compile. So this is
/// called again whenever a compile may have added any, which puts the wait ahead of them.
pub(super) fn wait_at_exit() -> bool {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> c_int;
    }
    OWNER.store(process::id(), Relaxed);
    atexit(stop_jobs) == 0
}

/// NVRTC's first compile may be a speculative one, and so may register a handler at any moment. An
/// exit drops its thread's locals before it runs any handler, so this puts the wait ahead of all.
struct WaitFirst;

thread_local! {
    static WAIT_FIRST: WaitFirst = const { WaitFirst };
}

impl Drop for WaitFirst {
    fn drop(&mut self) {
        if OWNER.load(Relaxed) == process::id() {
            wait_at_exit();
        }
    }
}

extern "C" fn stop_jobs() {
    if OWNER.load(Relaxed) != process::id() {
        return;
    }
    let mut state = lock(&STATE);
    if std::mem::replace(&mut state.is_exiting, true) {
        return;
    }
    let any = |kind| move |state: &mut State| *state.running(kind) > 0;
    let state = JOB_STOPPED.wait_while(state, any(Kind::Needed));
    let state = state.unwrap_or_else(PoisonError::into_inner);
    drop(JOB_STOPPED.wait_timeout_while(state, LONGEST_WAIT_TO_PARK, any(Kind::Speculative)));
}
