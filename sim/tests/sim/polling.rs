//! A host that polls mapped memory goes on while its kernel is still running.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use upsweep_sim::{Config, Kind, Sim};
use upsweep_spec::Memory;
use upsweep_spec::driver::Driver;

use crate::{Test, launch, named, program, sim};

pub(crate) const TESTS: &[Test] = named![
    a_poll_returns_before_the_kernel_ends,
    a_poll_leaves_later_work_queued,
    a_poll_that_is_never_ready_waits_for_all_work,
    a_host_that_changes_what_the_kernel_still_uses_is_found,
    a_late_store_lands_on_what_the_host_has_cleared,
];

/// The kernel gives its result in word 0, and only then uses words 1 and 2.
const ANSWERS_EARLY: &str = "
    u64* words = (u64*)data;
    if (t != 0) return;
    words[3] = 4;
    store_for_host(words, 1);
    u64 setting = words[1];
    store_for_host(words + 2, setting + 2);
    store_for_host(words + 2, setting + 3);";

/// Launches that kernel on four fresh words, and hands them to `host` with their address.
fn with_launch(host: impl FnOnce(&Sim, &[AtomicU64; 4], u64)) {
    let sim = sim(Config::default());
    let mapped = sim.allocate_mapped(32).unwrap();
    let kernel = sim.compile(&program(ANSWERS_EARLY)).unwrap();
    launch(&sim, &kernel, 1, [mapped.address, 0, 0]).unwrap();
    // SAFETY: the bytes are aligned and zeroed, and last as long as the device.
    host(&sim, unsafe { mapped.host.cast().as_ref() }, mapped.address);
}

fn poll(sim: &Sim, word: &AtomicU64) {
    sim.wait_until(&|| word.load(Relaxed) != 0).unwrap();
}

fn values(words: &[AtomicU64; 4]) -> [u64; 4] {
    words.each_ref().map(|word| word.load(Relaxed))
}

fn a_poll_returns_before_the_kernel_ends() {
    with_launch(|sim, words, _| {
        poll(sim, &words[0]);
        assert_eq!(values(words), [1, 0, 0, 0]);
        poll(sim, &words[2]);
        assert_eq!(values(words), [1, 0, 2, 0]);
        sim.wait().unwrap();
        assert_eq!(values(words), [1, 0, 3, 4]);
    });
}

fn a_poll_leaves_later_work_queued() {
    with_launch(|sim, words, address| {
        let downloaded = AtomicU64::new(0);
        // SAFETY: the word outlives the wait below.
        unsafe { sim.download(downloaded.as_ptr().cast(), address, 8) }.unwrap();
        poll(sim, &words[0]);
        let early = downloaded.load(Relaxed);
        sim.wait().unwrap();
        assert!(early != 1 && downloaded.load(Relaxed) == 1);
    });
}

fn a_poll_that_is_never_ready_waits_for_all_work() {
    with_launch(|sim, words, _| {
        sim.wait_until(&|| false).unwrap();
        assert_eq!(values(words), [1, 0, 3, 4]);
    });
}

fn a_host_that_changes_what_the_kernel_still_uses_is_found() {
    // The kernel has finished with word 0. It has yet to read word 1 and to store word 2, and its
    // plain write to word 3 can arrive at any time until it ends.
    for (word, line) in [(0, None), (1, Some(7)), (2, Some(8)), (3, Some(5))] {
        with_launch(|sim, words, _| {
            poll(sim, &words[0]);
            words[word].store(9, Relaxed);
            assert_eq!(sim.wait().is_err(), line.is_some());
            let found = sim.finding().map(|it| (it.kind, it.place.unwrap().lines[0].number));
            assert_eq!(found, line.map(|line| (Kind::HostBufferInFlight, line)));
        });
        with_launch(|sim, words, _| {
            sim.wait().unwrap();
            words[word].store(9, Relaxed);
            sim.wait().unwrap();
        });
    }
}

fn a_late_store_lands_on_what_the_host_has_cleared() {
    with_launch(|sim, words, _| {
        poll(sim, &words[0]);
        words[2].store(0, Relaxed);
        sim.wait().unwrap();
        assert_eq!(words[2].load(Relaxed), 3);
    });
}
