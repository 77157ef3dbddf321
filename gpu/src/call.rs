//! What one call of a primitive owns: its scratch, and a way for its kernels to answer the host.

use std::sync::atomic::{AtomicU8, Ordering};

use upsweep_spec::driver::{Limits, Mapped};
use upsweep_spec::{Address, Buffer, Fault, MAX_ACCUMULATOR_BYTES, Result};

use crate::board::Board;
use crate::launch::Launch;
use crate::shared::lock;
use crate::{Gpu, Tuning};

/// Mapped memory for one call at a time: a fault report, and then an answer.
pub(crate) struct Mailbox {
    mapped: Mapped,
    /// The `raised` word of `Faults` in fault.cuh. It is zero between calls.
    raised: Buffer,
    /// Whether a fault has left `raised` to be zeroed.
    dirty: bool,
}

const REPORT_BYTES: usize = 32;

/// The most bytes that kernels can send back through [`Call::answer`].
pub(crate) const ANSWER_BYTES: usize = MAX_ACCUMULATOR_BYTES;

impl Mailbox {
    fn take(gpu: &Gpu) -> Result<Self> {
        let spare = lock(&gpu.0.mailboxes).pop();
        match spare {
            Some(mailbox) => Ok(mailbox),
            None => Ok(Self {
                raised: Buffer::new(&gpu.0.memory, size_of::<u32>())?,
                mapped: gpu.driver().allocate_mapped(REPORT_BYTES + ANSWER_BYTES)?,
                dirty: true,
            }),
        }
    }

    /// Takes out the report, if there is one. No kernel that knows the mailbox may be queued.
    fn take_fault(&mut self) -> Option<Fault> {
        // SAFETY: the report is the aligned start of the mapped bytes, which no kernel is writing.
        let fault = match unsafe { self.mapped.host.cast::<[u64; 3]>().read() } {
            [0, ..] => return None,
            [1, ..] => Fault::DivisionByZero,
            [2, index, len] => Fault::Index { index, len },
            [_, symbol, alphabet] => Fault::Symbol { symbol, alphabet },
        };
        // SAFETY: as above. The stores are atomic, since the driver may be reading.
        let report = unsafe { self.mapped.host.cast::<[AtomicU8; REPORT_BYTES]>().as_ref() };
        report.iter().for_each(|byte| byte.store(0, Ordering::Relaxed));
        self.dirty = true;
        Some(fault)
    }
}

/// One call of a primitive. Its scratch goes back to the pool when it is dropped.
pub(crate) struct Call<'a> {
    pub(crate) gpu: &'a Gpu,
    scratch: Vec<Buffer>,
    mailbox: Option<Mailbox>,
    board: Option<Board>,
    /// Whether a kernel that knows the mailbox may still be queued.
    pending: bool,
}

impl<'a> Call<'a> {
    pub(crate) fn new(gpu: &'a Gpu) -> Self {
        Self { gpu, scratch: Vec::new(), mailbox: None, board: None, pending: false }
    }

    pub(crate) fn limits(&self) -> &'a Limits {
        &self.gpu.0.limits
    }

    pub(crate) fn tuning(&self) -> &'a Tuning {
        &self.gpu.0.tuning
    }

    /// Uninitialised bytes that last until the call ends.
    pub(crate) fn scratch(&mut self, bytes: usize) -> Result<Address> {
        Ok(self.scratch.push_mut(Buffer::new(&self.gpu.0.memory, bytes)?).address())
    }

    /// Zeroed bytes that last until the call ends.
    pub(crate) fn zeroed(&mut self, bytes: usize) -> Result<Address> {
        Ok(self.scratch.push_mut(Buffer::zeroed(&self.gpu.0.memory, bytes)?).address())
    }

    /// The fields of a `Board` for the next launch, whose tiles have totals of `total_bytes` bytes.
    pub(crate) fn board(&mut self, tiles: usize, total_bytes: usize) -> Result<[u64; 3]> {
        Ok(self.board.insert(Board::take(self.gpu, tiles, total_bytes)?).argument())
    }

    /// Starts to bind the kernel in `kernels/device/{name}.cuh`.
    pub(crate) fn kernel<'c>(&'c mut self, name: &'static str) -> Launch<'c, 'a> {
        Launch::new(self, name)
    }

    /// The two fields of `Faults`.
    pub(crate) fn fault_addresses(&mut self) -> Result<[Address; 2]> {
        let memory = &self.gpu.0.memory;
        let mailbox = self.mailbox()?;
        if mailbox.dirty {
            // SAFETY: the range is the buffer.
            unsafe { memory.zero(mailbox.raised.address(), mailbox.raised.bytes())? };
            mailbox.dirty = false;
        }
        Ok([mailbox.raised.address(), mailbox.mapped.address])
    }

    /// Where a kernel can put [`ANSWER_BYTES`] bytes, aligned to 16, for [`Self::wait`] to return.
    pub(crate) fn answer(&mut self) -> Result<Address> {
        Ok(self.mailbox()?.mapped.address + REPORT_BYTES as Address)
    }

    fn mailbox(&mut self) -> Result<&mut Mailbox> {
        let mailbox = self.mailbox.take().map_or_else(|| Mailbox::take(self.gpu), Ok)?;
        self.pending = true;
        Ok(self.mailbox.insert(mailbox))
    }

    /// Waits for the kernels so far, if any can fault or answer. Returns their answer.
    pub(crate) fn wait(&mut self) -> Result<&[u8]> {
        let Some(mailbox) = &mut self.mailbox else { return Ok(&[]) };
        if std::mem::take(&mut self.pending) {
            let waited = self.gpu.0.memory.wait();
            let fault = mailbox.take_fault();
            waited?;
            fault.map_or(Ok(()), Err)?;
        }
        // SAFETY: the bytes are initialised, and no kernel writes them while `self` is borrowed.
        Ok(unsafe {
            std::slice::from_raw_parts(mailbox.mapped.host.as_ptr().add(REPORT_BYTES), ANSWER_BYTES)
        })
    }

    /// Ends a call that returns nothing to the host. It waits only if a kernel can fault.
    pub(crate) fn finish(mut self) -> Result<()> {
        self.wait().map(drop)
    }

    /// Ends a call whose answer is a `u64`.
    pub(crate) fn finish_with_count(mut self) -> Result<usize> {
        Ok(bytemuck::pod_read_unaligned(&self.wait()?[..size_of::<usize>()]))
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        // A call that failed midway already has its error, but must leave the mailbox quiet.
        let _ = self.wait();
        if let Some(mailbox) = self.mailbox.take() {
            lock(&self.gpu.0.mailboxes).push(mailbox);
        }
        if let Some(board) = self.board.take() {
            board.put_back(self.gpu);
        }
    }
}
