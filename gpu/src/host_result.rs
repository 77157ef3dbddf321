//! The mapped host memory through which kernels report a fault or return a value. The kernels' side
//! is in fault.cuh and host_result.cuh.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use upsweep_spec::MAX_ACCUMULATOR_BYTES;
use upsweep_spec::port::driver::Mapped;
use upsweep_spec::port::{Address, Buffer, FaultKind, Memory, Report, Result};

use crate::constants;
use crate::memory::PooledMemory;
use crate::shared::lock;

// Kernels number their faults as the host does.
const _: () = assert!(
    FaultKind::DivisionByZero as usize == constants::FAULT_DIVISION_BY_ZERO
        && FaultKind::Index as usize == constants::FAULT_INDEX
        && FaultKind::Symbol as usize == constants::FAULT_SYMBOL
        && FaultKind::Count as usize == constants::FAULT_COUNT
        && FaultKind::LengthMismatch as usize == constants::FAULT_LENGTH_MISMATCH
        && FaultKind::SinkTooSmall as usize == constants::FAULT_SINK_TOO_SMALL
        && FaultKind::Check as usize == constants::FAULT_CHECK
        && FaultKind::NegativeIndex as usize == constants::FAULT_NEGATIVE_INDEX
);

/// Each word of a value carries this many of its bytes.
const PAYLOAD_BYTES: usize = size_of::<u32>();

#[repr(C)]
struct Words {
    /// The kind of a fault, the offending number, its limit, one more number, and the step.
    report: [AtomicU64; 5],
    value: [AtomicU64; MAX_ACCUMULATOR_BYTES / PAYLOAD_BYTES],
}

/// The place for the fault and the value of one call, or one scope, at a time.
pub(crate) struct HostResult {
    mapped: Mapped,
    /// The `raised` word of `Faults`, in device memory. It must be zero when a kernel starts.
    raised: Buffer,
    /// Whether `raised` has to be zeroed before it is used.
    dirty: bool,
    /// Whether the last wait for its kernels failed, so that they may still write to it.
    pub(crate) in_flight: bool,
    value_words: usize,
}

/// Keeps host results between calls, since mapped memory is slow to allocate and is never freed.
pub(crate) struct HostResultPool {
    memory: Arc<PooledMemory>,
    idle: Mutex<Vec<HostResult>>,
}

impl HostResultPool {
    pub(crate) fn new(memory: Arc<PooledMemory>) -> Self {
        Self { memory, idle: Mutex::default() }
    }

    /// A host result that no kernel will write to.
    pub(crate) fn take(&self) -> Result<HostResult> {
        let idle = lock(&self.idle).pop();
        match idle {
            Some(mut result) if result.in_flight => {
                if let Err(error) = self.memory.wait() {
                    self.put_back(result);
                    return Err(error);
                }
                // Any fault belongs to the earlier call, which has failed already.
                result.take_fault();
                Ok(HostResult { in_flight: false, dirty: true, ..result })
            }
            Some(result) => Ok(result),
            None => Ok(HostResult {
                raised: Buffer::new(&(self.memory.clone() as Arc<dyn Memory>), size_of::<u32>())?,
                mapped: self.memory.driver.allocate_mapped(size_of::<Words>())?,
                dirty: true,
                in_flight: false,
                value_words: 0,
            }),
        }
    }

    /// Keeps it for a later call. Unless it is `in_flight`, no kernel may still write to it.
    pub(crate) fn put_back(&self, result: HostResult) {
        lock(&self.idle).push(result);
    }
}

impl HostResult {
    /// Makes it ready for a fault, and returns the `raised` and `report` pointers of `Faults`.
    pub(crate) fn open_report(&mut self) -> Result<[Address; 2]> {
        if self.dirty {
            // SAFETY: the range is the buffer.
            unsafe { self.raised.memory().zero(self.raised.address(), self.raised.bytes())? };
            self.dirty = false;
        }
        Ok([self.raised.address(), self.mapped.address])
    }

    /// Takes out the fault, if there is one. No kernel that can fault may be queued.
    pub(crate) fn take_fault(&mut self) -> Option<Report> {
        let report = &self.words().report;
        let [kind, number, limit, detail, step] = report.each_ref().map(|word| word.load(Relaxed));
        let failure = FaultKind::numbered(kind)?.failure([number, limit, detail]);
        report[0].store(0, Relaxed);
        self.dirty = true;
        Some(Report { step: step as usize, failure })
    }

    /// Clears the words for a value of this size, and returns where a kernel finds them.
    pub(crate) fn open_value(&mut self, bytes: usize) -> Address {
        self.value_words = bytes.div_ceil(PAYLOAD_BYTES);
        self.value_words().iter().for_each(|word| word.store(0, Relaxed));
        self.mapped.address + std::mem::offset_of!(Words, value) as Address
    }

    /// Whether the whole value has arrived. A kernel sets a bit in each word that it writes.
    pub(crate) fn has_value(&self) -> bool {
        self.value_words().iter().all(|word| word.load(Relaxed) != 0)
    }

    /// The bytes of the value, followed by zeros.
    pub(crate) fn value(&self) -> [u8; MAX_ACCUMULATOR_BYTES] {
        let mut bytes = [0; MAX_ACCUMULATOR_BYTES];
        for (payload, word) in bytes.chunks_mut(PAYLOAD_BYTES).zip(self.value_words()) {
            payload.copy_from_slice(&(word.load(Relaxed) as u32).to_ne_bytes());
        }
        bytes
    }

    fn value_words(&self) -> &[AtomicU64] {
        &self.words().value[..self.value_words]
    }

    fn words(&self) -> &Words {
        // SAFETY: the bytes are aligned and initialised, and last as long as the driver, which
        // `raised` keeps alive.
        unsafe { self.mapped.host.cast().as_ref() }
    }
}
