//! Runs one launch.
//!
//! A thread is a coroutine that calls the kernel. The kernel calls `hooks`, which ask the `checker`
//! about accesses and suspend the thread at barriers, warp operations and atomics. A `block` brings
//! its threads together there, and the `schedule` says whose turn is next.

mod block;
mod checker;
mod hooks;
mod schedule;
mod stacks;

pub(crate) use schedule::{launch, resident_blocks};
