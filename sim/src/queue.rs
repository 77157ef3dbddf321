//! The device's queue. Work is put off for as long as possible, so that a missing wait on the host
//! is detected.

use std::collections::VecDeque;
use std::{ptr, slice};

use crate::check::{POISON, Space, State};
use crate::config::Config;
use crate::finding::{Checked, Finding, Kind, RawFinding};
use crate::heap::Heap;
use crate::mapped::{AccessLog, HostCopy};
use crate::module::Module;
use crate::run;
use crate::span::Span;

pub(crate) enum Work {
    /// `expected` is what the host's range held when the upload was queued.
    Upload {
        to: usize,
        from: Span,
        expected: Vec<u8>,
    },
    Download {
        to: Span,
        from: usize,
    },
    Copy {
        to: usize,
        from: usize,
        bytes: usize,
    },
    Zero {
        to: usize,
        bytes: usize,
    },
    /// Makes a range uninitialised again.
    Forget {
        start: usize,
        bytes: usize,
    },
    Free {
        start: usize,
    },
    Launch {
        module: usize,
        blocks: u32,
        arguments: Vec<u8>,
    },
}

/// The device's side of a simulator.
pub(crate) struct Queue {
    pub heap: Heap,
    pub modules: Vec<Module>,
    /// The first finding, after which no work is done.
    pub finding: Option<Finding>,
    config: Config,
    seeds: fastrand::Rng,
    host_copies: Vec<HostCopy>,
    work: VecDeque<Work>,
    /// The module and the log of a launch that the host has not yet seen to its end.
    running: Option<(usize, AccessLog)>,
}

impl Queue {
    pub(crate) fn new(config: Config) -> Self {
        Self {
            heap: Heap::default(),
            modules: Vec::new(),
            finding: None,
            seeds: fastrand::Rng::with_seed(config.seed),
            config,
            host_copies: Vec::new(),
            work: VecDeque::new(),
            running: None,
        }
    }

    pub(crate) fn allocate_mapped(&mut self, bytes: usize) -> Option<&HostCopy> {
        let region = self.heap.allocate(Space::Mapped, bytes)?;
        region.bytes().fill(0);
        region.states.fill(State::Initialised);
        self.host_copies.push(HostCopy::new(region));
        self.host_copies.last()
    }

    /// # Safety
    ///
    /// The host range of a transfer is valid until the queue is next drained.
    pub(crate) unsafe fn push(&mut self, work: Work) {
        if let Some((range, writes)) = work.host_range() {
            let mut others = self.work.iter().filter_map(Work::host_range);
            if others.any(|(other, also)| (writes || also) && range.overlaps(other)) {
                let detail = "two transfers use the same host bytes, and one is a download";
                return self.report(*Kind::HostBufferInFlight.because(detail), None);
            }
            if writes {
                // Poisoning the target means that a host that reads it too early gets garbage, and
                // one that writes it is detected.
                // SAFETY: the caller gives a valid range.
                unsafe { host_bytes(range).write_bytes(POISON, range.bytes) };
            }
        }
        self.work.push_back(work);
    }

    /// Does all queued work, and shows the host what it wrote to mapped memory.
    pub(crate) fn wait(&mut self) {
        self.drain();
        self.for_host_copies(|host_copy, device| host_copy.receive(device));
    }

    pub(crate) fn drain(&mut self) {
        self.check_running();
        self.running = None;
        if !self.work.is_empty() {
            self.for_host_copies(HostCopy::send);
        }
        while self.perform_next() {
            self.running = None;
        }
    }

    /// Goes on only as far as the next thing that a polling host can see: a `store_for_host`, or
    /// the end of a piece of work. Returns false if nothing was left to do.
    pub(crate) fn advance(&mut self) -> bool {
        self.check_running();
        let Some((_, log)) = &mut self.running else {
            self.for_host_copies(HostCopy::send);
            return self.perform_next();
        };
        if !log.play_next_store(&mut self.host_copies) {
            self.running = None;
            self.for_host_copies(|host_copy, device| host_copy.receive(device));
        }
        true
    }

    fn check_running(&mut self) {
        if let Some((module, log)) = &self.running
            && let Err(mistake) = log.check_host(&self.host_copies)
        {
            self.report(*mistake, Some(*module));
        }
    }

    /// Returns false if the queue was empty.
    fn perform_next(&mut self) -> bool {
        let Some(work) = self.work.pop_front() else { return false };
        if let Err(mistake) = self.perform(&work) {
            let module = if let Work::Launch { module, .. } = work { Some(module) } else { None };
            self.report(*mistake, module);
        }
        true
    }

    /// Records a finding, which makes the device lost. Only the first is kept.
    pub(crate) fn report(&mut self, mistake: RawFinding, module: Option<usize>) {
        self.work.clear();
        self.running = None;
        if self.finding.is_none() {
            self.finding = Some(self.explain(mistake, module));
        }
    }

    pub(crate) fn explain(&self, mistake: RawFinding, module: Option<usize>) -> Finding {
        let place = |raw_place| Some(self.modules[module?].place(raw_place?));
        Finding {
            kind: mistake.kind,
            detail: mistake.detail,
            place: place(mistake.place),
            other: place(mistake.other),
            seed: self.config.seed,
            policy: self.config.policy,
        }
    }

    fn for_host_copies(&mut self, each: impl Fn(&mut HostCopy, &mut [u8])) {
        for host_copy in &mut self.host_copies {
            if let Some((index, _)) = self.heap.search(host_copy.address, 0) {
                each(host_copy, self.heap.region(index).bytes());
            }
        }
    }

    fn perform(&mut self, work: &Work) -> Checked {
        let in_flight = |what, bytes| {
            let detail = format!("the host changed {what} of {bytes} bytes before it waited");
            Err(Kind::HostBufferInFlight.because(detail))
        };
        match *work {
            Work::Upload { to, from, ref expected } => {
                // SAFETY: the caller of `push` keeps the range valid.
                if unsafe { slice::from_raw_parts(host_bytes(from), from.bytes) } != expected {
                    return in_flight("the source of an upload", from.bytes);
                }
                let (region, at) = self.heap.find("an upload", to, from.bytes)?;
                region.bytes()[at..][..from.bytes].copy_from_slice(expected);
                region.states[at..][..from.bytes].fill(State::Initialised);
            }
            Work::Download { to, from } => {
                // SAFETY: the caller of `push` keeps the range valid, and `push` initialised it.
                let host = unsafe { slice::from_raw_parts_mut(host_bytes(to), to.bytes) };
                if host.iter().fold(0, |changed, byte| changed | (byte ^ POISON)) != 0 {
                    return in_flight("the target of a download", to.bytes);
                }
                let (region, at) = self.heap.find("a download", from, to.bytes)?;
                host.copy_from_slice(&region.bytes()[at..][..to.bytes]);
                if self.config.checks
                    && let Some(first) = region.first_unwritten(at, to.bytes)
                {
                    let range = region.describe(from, to.bytes);
                    let detail = format!("a download of {range}, where nothing wrote byte {first}");
                    return Err(Kind::Uninitialised.because(detail));
                }
            }
            Work::Copy { to, from, bytes } => {
                if to.abs_diff(from) < bytes {
                    return Err(Kind::Race.because("the two ranges of a copy overlap"));
                }
                let (source, at) = self.heap.find("a copy", from, bytes)?;
                let data = source.bytes()[at..][..bytes].to_vec();
                let states = source.states[at..][..bytes].to_vec();
                let (target, at) = self.heap.find("a copy", to, bytes)?;
                target.bytes()[at..][..bytes].copy_from_slice(&data);
                target.states[at..][..bytes].copy_from_slice(&states);
            }
            Work::Zero { to, bytes } => {
                let (region, at) = self.heap.find("a zeroing", to, bytes)?;
                region.bytes()[at..][..bytes].fill(0);
                region.states[at..][..bytes].fill(State::Initialised);
            }
            Work::Forget { start, bytes } => {
                let (region, at) = self.heap.find("the scratch of a graph", start, bytes)?;
                region.bytes()[at..][..bytes].fill(POISON);
                region.states[at..][..bytes].fill(State::Uninitialised);
            }
            Work::Free { start } => self.heap.free(start),
            Work::Launch { module, blocks, ref arguments } => {
                let (kernel, seed) = (&mut self.modules[module], self.seeds.u64(..));
                let (heap, mut log) = (&mut self.heap, AccessLog::default());
                let result =
                    run::launch(kernel, blocks, arguments, heap, &mut log, &self.config, seed);
                heap.forget_accesses();
                result?;
                log.close();
                self.running = Some((module, log));
            }
        }
        Ok(())
    }
}

impl Work {
    /// The host bytes that it uses, and whether it writes them.
    fn host_range(&self) -> Option<(Span, bool)> {
        match *self {
            Self::Upload { from, .. } => Some((from, false)),
            Self::Download { to, .. } => Some((to, true)),
            _ => None,
        }
    }
}

fn host_bytes(range: Span) -> *mut u8 {
    ptr::with_exposed_provenance_mut(range.start)
}
