//! Mapped memory through which kernels report a fault or give an answer: fault.cuh and host_result.cuh.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use upsweep_spec::driver::Mapped;
use upsweep_spec::{Address, Buffer, Fault, MAX_ACCUMULATOR_BYTES, Result};

use crate::Gpu;
use crate::shared::lock;

const REPORT_WORDS: usize = 3;
/// Each word of an answer has this many of its bytes.
const PAYLOAD_BYTES: usize = size_of::<u32>();

#[repr(C)]
struct Words {
    report: [AtomicU64; REPORT_WORDS],
    answer: [AtomicU64; MAX_ACCUMULATOR_BYTES / PAYLOAD_BYTES],
}

/// It serves one call at a time.
pub(crate) struct Mailbox {
    mapped: Mapped,
    /// The `raised` word of `Faults`. It is zero between calls.
    raised: Buffer,
    /// Whether a fault has left `raised` to be zeroed.
    dirty: bool,
    /// Whether the last wait for its kernels failed, so that they may still write to it.
    pub(crate) in_flight: bool,
    answer_words: usize,
}

impl Mailbox {
    pub(crate) fn take(gpu: &Gpu) -> Result<Self> {
        let spare = lock(&gpu.0.mailboxes).pop();
        match spare {
            Some(mut mailbox) if mailbox.in_flight => {
                if let Err(error) = gpu.0.memory.wait() {
                    mailbox.put_back(gpu);
                    return Err(error);
                }
                // Any fault belongs to the earlier call, which has failed already.
                mailbox.take_fault();
                Ok(Self { in_flight: false, dirty: true, ..mailbox })
            }
            Some(mailbox) => Ok(mailbox),
            None => Ok(Self {
                raised: Buffer::new(&gpu.0.memory, size_of::<u32>())?,
                mapped: gpu.driver().allocate_mapped(size_of::<Words>())?,
                dirty: true,
                in_flight: false,
                answer_words: 0,
            }),
        }
    }

    /// Keeps it for a later call. Unless it is `in_flight`, no kernel may still write to it.
    pub(crate) fn put_back(self, gpu: &Gpu) {
        lock(&gpu.0.mailboxes).push(self);
    }

    /// The two fields of `Faults`.
    pub(crate) fn open_report(&mut self) -> Result<[Address; 2]> {
        if self.dirty {
            // SAFETY: the range is the buffer.
            unsafe { self.raised.memory().zero(self.raised.address(), self.raised.bytes())? };
            self.dirty = false;
        }
        Ok([self.raised.address(), self.mapped.address])
    }

    /// Takes out the report, if there is one. No kernel that can fault may be queued.
    pub(crate) fn take_fault(&mut self) -> Option<Fault> {
        let report = &self.words().report;
        let fault = match report.each_ref().map(|word| word.load(Relaxed)) {
            [0, ..] => return None,
            [1, ..] => Fault::DivisionByZero,
            [2, index, len] => Fault::Index { index, len },
            [_, symbol, alphabet] => Fault::Symbol { symbol, alphabet },
        };
        report[0].store(0, Relaxed);
        self.dirty = true;
        Some(fault)
    }

    /// An empty `Answer` for a value of this size.
    pub(crate) fn open_answer(&mut self, bytes: usize) -> Address {
        self.answer_words = bytes.div_ceil(PAYLOAD_BYTES);
        self.answer().iter().for_each(|word| word.store(0, Relaxed));
        self.mapped.address + std::mem::offset_of!(Words, answer) as Address
    }

    pub(crate) fn is_answered(&self) -> bool {
        self.answer().iter().all(|word| word.load(Relaxed) != 0)
    }

    pub(crate) fn read_answer(&self) -> [u8; MAX_ACCUMULATOR_BYTES] {
        let mut bytes = [0; MAX_ACCUMULATOR_BYTES];
        for (payload, word) in bytes.chunks_mut(PAYLOAD_BYTES).zip(self.answer()) {
            payload.copy_from_slice(&(word.load(Relaxed) as u32).to_ne_bytes());
        }
        bytes
    }

    fn answer(&self) -> &[AtomicU64] {
        &self.words().answer[..self.answer_words]
    }

    fn words(&self) -> &Words {
        // SAFETY: the bytes are aligned and initialised, and last as long as the driver, which
        // `raised` keeps alive.
        unsafe { self.mapped.host.cast().as_ref() }
    }
}
