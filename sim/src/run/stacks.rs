//! The threads' stacks, pooled for the whole process: they are slow to map, and Linux refuses to
//! map more than about 32,000.

use std::io;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use corosensei::stack::{DefaultStack, Stack, StackPointer};

use crate::span::Span;

/// As much local memory as CUDA gives a thread.
const BYTES: usize = 512 << 10;
const MAX_STACKS: usize = 16_384;

struct Pool {
    idle: Vec<DefaultStack>,
    lent: usize,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { idle: Vec::new(), lent: 0 });
static RETURNED: Condvar = Condvar::new();

fn pool() -> MutexGuard<'static, Pool> {
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The stacks of one launch.
pub(super) struct Stacks {
    stacks: Vec<DefaultStack>,
    count: usize,
}

impl Stacks {
    /// Takes `count` stacks from the pool. If there are too few, it waits for other devices to
    /// finish a launch.
    pub(super) fn borrow(count: usize) -> io::Result<Self> {
        let pool = RETURNED.wait_while(pool(), |pool| pool.lent + count > MAX_STACKS);
        let mut pool = pool.unwrap_or_else(PoisonError::into_inner);
        pool.lent += count;
        let kept = pool.idle.len().saturating_sub(count);
        let mut borrowed = Self { stacks: pool.idle.split_off(kept), count };
        drop(pool);
        while borrowed.stacks.len() < count {
            borrowed.stacks.push(DefaultStack::new(BYTES)?);
        }
        Ok(borrowed)
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = ThreadStack<'_>> {
        // The stacks are staggered, or else all their tops would compete for the same few cache
        // sets.
        let stagger = |(index, stack)| ThreadStack { stack, unused: index % 32 * 128 };
        self.stacks.iter_mut().enumerate().map(stagger)
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        let mut pool = pool();
        pool.lent -= self.count;
        pool.idle.append(&mut self.stacks);
        RETURNED.notify_all();
    }
}

pub(super) struct ThreadStack<'a> {
    stack: &'a mut DefaultStack,
    unused: usize,
}

impl ThreadStack<'_> {
    pub(super) fn span(&self) -> Span {
        let bytes = BYTES - self.unused;
        Span { start: self.base().get() - bytes, bytes }
    }
}

// SAFETY: it is a guarded stack, less a multiple of the stack alignment at its top.
unsafe impl Stack for ThreadStack<'_> {
    fn base(&self) -> StackPointer {
        StackPointer::new(self.stack.base().get() - self.unused).unwrap_or(self.stack.base())
    }

    fn limit(&self) -> StackPointer {
        self.stack.limit()
    }
}
