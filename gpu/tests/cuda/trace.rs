//! What a subscriber to `tracing` sees.

use std::cell::RefCell;
use std::io::{self, Write};

use tracing::Level;
use upsweep_gpu::cuda::CudaDriver;
use upsweep_spec::prelude::*;

use crate::drivers::probe::run_probe;
use crate::drivers::unpooled;

thread_local! {
    /// Each thread has its own, so tests that run beside this one do not show in it.
    static LOG: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

struct ThreadLog;

impl Write for ThreadLog {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        LOG.with_borrow_mut(|log| log.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(crate) fn compiles_launches_and_transfers_are_events() {
    let subscriber = tracing_subscriber::fmt().with_max_level(Level::TRACE).with_ansi(false);
    subscriber.with_writer(|| ThreadLog).init();
    let driver = CudaDriver::new(0).unwrap();
    run_probe(&driver);
    unpooled(driver).upload(&[1u32, 2, 3]).unwrap().get(0).unwrap();

    let log = String::from_utf8(LOG.take()).unwrap();
    let events = [
        ("DEBUG", "open name=\"cuda:0"),
        ("DEBUG", "compile kernel=\"probe\""),
        ("TRACE", "launch kernel=\"probe\" blocks=1 threads=64"),
        ("TRACE", "transfer direction=Upload bytes=12"),
        ("TRACE", "transfer direction=Download bytes=4"),
    ];
    assert_eq!(log.lines().count(), events.len(), "{log}");
    for (line, (level, event)) in log.lines().zip(events) {
        assert!(line.contains(&format!("{level} upsweep_gpu")) && line.contains(event), "{log}");
    }
}
