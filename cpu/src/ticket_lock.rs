//! A ticket lock whose critical sections run in the order of their tickets, on whichever thread is
//! at hand.
//!
//! With a plain ticket lock, a waiting thread that has lost its core holds up all later tickets, so
//! on a busy machine each ticket costs a time slice. Here a thread leaves its critical section in a
//! list, and the thread that ends the one before it runs it too (Oyama, Taura and Yonezawa,
//! "Executing Parallel Programs with Synchronization Bottlenecks Efficiently").

use std::mem::{ManuallyDrop, transmute};
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::threads;

type Section<'a> = &'a mut (dyn FnMut() + Send);

#[derive(Default)]
pub(crate) struct TicketLock {
    /// The number of the first ticket whose section has not run.
    serving: AtomicUsize,
    /// The sections that wait for an earlier one. If a section panics, the mutex is poisoned, and
    /// no other is run.
    waiting: Mutex<Vec<(usize, Section<'static>)>>,
}

impl TicketLock {
    /// The ticket with this number. They count from zero.
    ///
    /// # Safety
    ///
    /// No number is taken twice.
    pub(crate) unsafe fn ticket(&self, number: usize) -> Ticket<'_> {
        Ticket { lock: self, number }
    }
}

/// One place in the order. A ticket that is dropped unused has an empty section, so a panic leaves
/// no thread waiting.
pub(crate) struct Ticket<'a> {
    lock: &'a TicketLock,
    number: usize,
}

impl Ticket<'_> {
    /// Waits until `section` has run, after those of all earlier tickets.
    pub(crate) fn run(self, section: Section<'_>) {
        ManuallyDrop::new(self).submit_and_wait(section);
    }

    fn submit_and_wait(&self, section: Section<'_>) {
        const PANICKED: &str = "an earlier critical section has panicked";
        let TicketLock { serving, waiting } = self.lock;
        let mut sections = waiting.lock().expect(PANICKED);
        // SAFETY: this function ends only once the section has run and left the list, or once the
        // mutex is poisoned, after which no section is used.
        let section = unsafe { transmute::<Section<'_>, Section<'static>>(section) };
        sections.push((self.number, section));
        let mut next = serving.load(Relaxed);
        while let Some(index) = sections.iter().position(|(number, _)| *number == next) {
            sections.swap_remove(index).1();
            next += 1;
            serving.store(next, Release);
        }
        drop(sections);

        let has_run = || serving.load(Acquire) > self.number;
        threads::wait_until(|| has_run() || waiting.is_poisoned());
        assert!(has_run(), "{PANICKED}");
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.submit_and_wait(&mut || ());
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    /// Runs `second` with ticket 1 on one thread. Once that is waiting, another gives ticket 0
    /// to `first`. Returns whether each thread ended without a panic.
    fn in_reverse(first: impl FnOnce(Ticket<'_>) + Send, second: Section<'_>) -> [bool; 2] {
        let lock = TicketLock::default();
        // SAFETY: the numbers differ.
        let tickets = unsafe { (lock.ticket(0), lock.ticket(1)) };
        thread::scope(|scope| {
            let later = scope.spawn(|| tickets.1.run(second));
            threads::wait_until(|| !lock.waiting.lock().unwrap().is_empty());
            let earlier = scope.spawn(|| first(tickets.0));
            [earlier.join().is_ok(), later.join().is_ok()]
        })
    }

    #[test]
    fn a_waiting_section_needs_no_thread_of_its_own() {
        let log = Mutex::new(Vec::new());
        let note = |number| log.lock().unwrap().push((number, thread::current().id()));
        assert_eq!(in_reverse(|ticket| ticket.run(&mut || note(0)), &mut || note(1)), [true; 2]);
        let log = log.into_inner().unwrap();
        assert_eq!(log, [(0, log[0].1), (1, log[0].1)]);
    }

    #[test]
    fn a_panic_before_a_section_admits_the_next() {
        let mut has_run = false;
        assert_eq!(in_reverse(|_ticket| panic!(), &mut || has_run = true), [false, true]);
        assert!(has_run);
    }

    #[test]
    fn a_panic_in_a_section_ends_the_wait_of_the_next() {
        let mut has_run = false;
        let ended_well = in_reverse(|ticket| ticket.run(&mut || panic!()), &mut || has_run = true);
        assert_eq!((ended_well, has_run), ([false; 2], false));
    }
}
