//! The functions that a running kernel calls, through `port/shim.cpp`.
//!
//! Nothing may unwind through C++, so a hook that finds a mistake suspends its thread and never
//! resumes it.

use std::cell::{Cell, RefCell};
use std::ptr;

use corosensei::Yielder;

use super::checker::{Atomic, Checker, by_width};
use crate::check::Access;
use crate::finding::{Checked, Kind, RawFinding};
use crate::span::Span;

/// The address of a frame record: the caller's record, then the return address.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(super) struct Frame(pub usize);

impl Frame {
    /// # Safety
    ///
    /// The record is on the stack of a thread that has not returned from its function.
    #[inline]
    pub(super) unsafe fn read(self) -> (Self, usize) {
        // SAFETY: the caller gives a live record.
        let [caller, returns_to] = unsafe { *ptr::with_exposed_provenance::<[usize; 2]>(self.0) };
        (Self(caller), returns_to)
    }

    /// The return addresses from here outwards, as offsets, for as long as they are in `image`.
    pub(super) fn calls(mut self, stack: Span, image: Span) -> Vec<usize> {
        let mut calls = Vec::new();
        while stack.holds(self.0, 2 * size_of::<usize>()) {
            // SAFETY: the record is within a thread's stack, where every function keeps one.
            let (caller, returns_to) = unsafe { self.read() };
            if !image.holds(returns_to, 1) || caller.0 <= self.0 {
                break;
            }
            calls.push(returns_to - image.start);
            self = caller;
        }
        // The outermost is the `KERNEL` macro's own call of the body.
        calls.pop();
        calls
    }
}

/// Why a thread is not running. The first four have their numbers from `port/hooks.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
#[allow(dead_code, reason = "C++ makes some of them")]
pub(super) enum Pause {
    Exchange,
    SyncWarp,
    SyncBlock,
    Backoff,
    Atomic,
    Mistake,
    Returned,
}

/// The shim's `Link`, with the same layout.
#[repr(C)]
pub(super) struct Link {
    pub(super) stack: Cell<Span>,
    pub(super) arguments: Span,
    pub(super) lanes: Cell<*const u64>,
    pub(super) thread: Cell<u32>,
    pub(super) block: Cell<u32>,
    pub(super) blocks: u32,
    /// Whether an atomic has changed memory since this was last cleared.
    pub(super) changed: Cell<bool>,
    pub(super) launch: Cell<*const ()>,
    access: extern "C" fn(&Launch, usize, usize, u32, Frame),
    moved: extern "C" fn(&Launch, usize, usize, usize, usize, Frame),
    start_copy: extern "C" fn(&Launch, usize, usize, usize, Frame),
    finish_copies: extern "C" fn(&Launch, Frame),
    atomic: extern "C" fn(&Launch, usize, usize, Atomic, Frame),
    pause: extern "C" fn(&Launch, Pause, u64, Frame) -> u64,
    undefined: extern "C" fn(&Launch, u32, Frame),
    memmove: unsafe extern "C" fn(*mut u8, *const u8, usize),
    memset: unsafe extern "C" fn(*mut u8, u8, usize),
}

impl Link {
    pub(super) fn new(arguments: Span, blocks: u32) -> Self {
        Self {
            stack: Cell::default(),
            arguments,
            lanes: Cell::default(),
            thread: Cell::default(),
            block: Cell::default(),
            blocks,
            changed: Cell::default(),
            launch: Cell::default(),
            access,
            moved,
            start_copy,
            finish_copies,
            atomic,
            pause,
            undefined,
            memmove,
            memset,
        }
    }
}

/// What the hooks and the scheduler share.
pub(super) struct Launch<'a> {
    pub link: &'a Link,
    pub image: Span,
    pub checker: RefCell<Checker<'a>>,
    /// The running thread's way back to the scheduler.
    pub yielder: Cell<*const Yielder<u64, Pause>>,
    /// The value and the frame of the last pause.
    pub paused: Cell<(u64, Frame)>,
    pub mistake: Cell<Option<Box<RawFinding>>>,
}

impl Launch<'_> {
    /// Runs a check of what the call at `frame` is about to do, and returns only if it passes.
    #[inline(always)]
    fn check(&self, frame: Frame, check: impl FnOnce(&mut Checker) -> Checked) {
        let mut checker = self.checker.borrow_mut();
        // SAFETY: it is the record of the shim's function that called this hook.
        checker.call = unsafe { frame.read() }.1.wrapping_sub(self.image.start);
        if let Err(mistake) = check(&mut checker) {
            drop(checker);
            self.mistake.set(Some(mistake));
            pause(self, Pause::Mistake, 0, frame);
        }
    }
}

extern "C" fn pause(launch: &Launch, why: Pause, value: u64, frame: Frame) -> u64 {
    launch.paused.set((value, frame));
    let yielder = launch.yielder.get();
    // SAFETY: each thread sets its own yielder whenever it starts or resumes.
    let result = unsafe { &*yielder }.suspend(why);
    launch.yielder.set(yielder);
    result
}

/// Bit 0 of `how` marks a write, and bit 1 a whole struct rather than one number. A prefetch
/// has bit 2 alone.
extern "C" fn access(launch: &Launch, address: usize, bytes: usize, how: u32, frame: Frame) {
    launch.check(frame, |checker| match how {
        0 => by_width!(bytes, checker.load(address, bytes), 4 8),
        1 => by_width!(bytes, checker.store(address, bytes), 4 8),
        2 => by_width!(bytes, checker.whole(address, bytes, Access::Read), 4 16),
        3 => by_width!(bytes, checker.whole(address, bytes, Access::Write), 4 16),
        _ => checker.prefetch(address, bytes),
    });
}

extern "C" fn moved(
    launch: &Launch,
    to: usize,
    from: usize,
    bytes: usize,
    alignment: usize,
    frame: Frame,
) {
    launch.check(frame, |checker| checker.copy(to, from, bytes, alignment));
}

extern "C" fn start_copy(launch: &Launch, to: usize, from: usize, bytes: usize, frame: Frame) {
    launch.check(frame, |checker| by_width!(bytes, checker.start_copy(to, from, bytes), 16));
}

extern "C" fn finish_copies(launch: &Launch, frame: Frame) {
    launch.check(frame, |checker| checker.finish_copies());
}

extern "C" fn atomic(launch: &Launch, address: usize, bytes: usize, how: Atomic, frame: Frame) {
    pause(launch, Pause::Atomic, 0, frame);
    launch.check(frame, |checker| by_width!(bytes, checker.atomic(address, bytes, how), 4));
}

extern "C" fn undefined(launch: &Launch, what: u32, frame: Frame) {
    launch.check(frame, |_| {
        Err(match what {
            0 => Kind::OutOfBounds.because("an index is outside its array"),
            1 => Kind::Arithmetic.because("a shift count is not below the width"),
            _ => Kind::Arithmetic.because("an integer is divided by zero"),
        })
    });
}

unsafe extern "C" fn memmove(to: *mut u8, from: *const u8, bytes: usize) {
    // SAFETY: the shim has had both ranges checked, unless checks are off.
    unsafe { to.copy_from(from, bytes) }
}

unsafe extern "C" fn memset(to: *mut u8, byte: u8, bytes: usize) {
    // SAFETY: the shim has had the range checked, unless checks are off.
    unsafe { to.write_bytes(byte, bytes) }
}
