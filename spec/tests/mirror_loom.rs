//! Explores every schedule of the synchronisation that `HostDeviceVec` ships.

#[path = "../src/memory/mirror/side.rs"]
mod side;

use std::sync::atomic::Ordering::Relaxed;

use loom::cell::UnsafeCell;
use loom::sync::atomic::{AtomicBool, AtomicUsize};
use loom::sync::{Arc, Mutex};
use side::Side;

/// Two sides, used as a vector uses them, starting with 7 on the device alone.
struct Mirror {
    host: Side<u32>,
    device: Side<u32>,
    transfers: AtomicUsize,
    failures: usize,
}

impl Mirror {
    /// Its first `failures` transfers fail half way.
    fn new(failures: usize) -> Self {
        let (host, device) = (Side::new(0, false), Side::new(7, true));
        Self { host, device, transfers: AtomicUsize::new(0), failures }
    }

    fn read(&self, side: &Side<u32>, other: &Side<u32>) -> Option<u32> {
        let refreshed = side.get_or_refresh(|value| {
            *value = u32::MAX;
            if self.transfers.fetch_add(1, Relaxed) < self.failures {
                return Err(());
            }
            *value = *other.get().expect("one side is always current");
            Ok(())
        });
        refreshed.ok().copied()
    }

    fn host(&self) -> Option<u32> {
        self.read(&self.host, &self.device)
    }

    fn device(&self) -> Option<u32> {
        self.read(&self.device, &self.host)
    }

    /// What `readers` get, each on a thread of its own, and how many transfers were tried.
    fn race(self, readers: &[fn(&Self) -> Option<u32>]) -> (Vec<Option<u32>>, usize) {
        let mirror = Arc::new(self);
        let spawn = |&read: &fn(&Self) -> Option<u32>| {
            let mirror = Arc::clone(&mirror);
            loom::thread::spawn(move || read(&mirror))
        };
        let threads: Vec<_> = readers[1..].iter().map(spawn).collect();
        let mut seen = vec![readers[0](&mirror)];
        seen.extend(threads.into_iter().map(|thread| thread.join().unwrap()));
        seen.sort();
        (seen, mirror.transfers.load(Relaxed))
    }
}

#[test]
fn one_download_serves_all_readers() {
    loom::model(|| {
        let raced = Mirror::new(0).race(&[Mirror::host, Mirror::host, Mirror::device]);
        assert_eq!(raced, (vec![Some(7); 3], 1));
    });
}

#[test]
fn one_upload_serves_all_readers_after_a_write() {
    loom::model(|| {
        let mut mirror = Mirror::new(0);
        *mirror.host.get_mut() = 8;
        mirror.host.set_current(true);
        mirror.device.set_current(false);
        let raced = mirror.race(&[Mirror::device, Mirror::device, Mirror::host]);
        assert_eq!(raced, (vec![Some(8); 3], 1));
    });
}

#[test]
fn a_failed_download_is_seen_by_no_other_reader() {
    loom::model(|| {
        let raced = Mirror::new(1).race(&[Mirror::host, Mirror::host]);
        assert_eq!(raced, (vec![None, Some(7)], 2));
    });
}
