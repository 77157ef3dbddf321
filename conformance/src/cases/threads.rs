//! One device under many threads.

use std::thread;

use super::prelude::*;

pub(super) fn register<B: Backend>(registry: &mut Registry<B>) {
    registry
        .family("threads/mixed_calls", Clause::Threads, mixed_calls)
        .ordinary(lens(&[601]).numbers("threads", &[4]))
        .medium(lens(&[3001, 300_007]).numbers("threads", &[16]));
}

/// Runs `work` on `threads` threads that start together, and gives it their numbers.
pub(super) fn together(threads: usize, work: &(dyn Fn(usize) -> Check + Sync)) -> Check {
    let start = &std::sync::Barrier::new(threads);
    thread::scope(|scope| {
        let spawn = |number| {
            scope.spawn(move || {
                start.wait();
                work(number)
            })
        };
        let handles: Vec<_> = (0..threads).map(spawn).collect();
        handles.into_iter().try_for_each(|handle| {
            handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}

/// The threads share their input. Half of their calls fault, and must take no other call with them.
fn mixed_calls<B: Backend>(dev: &B, cx: &Context) -> Check {
    let (items, tag) = (cx.tagged(), cx.tag);
    let (input, mut sorted) = (dev.upload(&items)?, items.clone());
    sorted.sort_unstable();
    let total = items.iter().copied().fold(0, u32::wrapping_add);
    together(cx.number as usize, &|thread| {
        for _ in 0..2 {
            let wrong_tag = dev.transform(&input, require_tag(tag + 1));
            refused("a faulting call", wrong_tag, Error::DivisionByZero)?;
            let mut own = dev.transform(&input, require_tag(tag))?;
            let start = thread as u32;
            equal("the total", dev.reduce(&own, start, Add)?, total.wrapping_add(start))?;
            dev.sort(&mut own, Ascending)?;
            same("the sorted keys", &own.to_vec()?, &sorted)?;
            dev.inclusive_scan_in_place(&mut own, Add)?;
            equal("the last running total", own.get(own.len() - 1)?, total)?;
        }
        Ok(())
    })
}
