//! What one call of a primitive owns: its scratch, and a way for its kernels to answer the host.

use upsweep_spec::driver::Limits;
use upsweep_spec::{Address, Buffer, MAX_ACCUMULATOR_BYTES, Result};

use crate::board::Board;
use crate::launch::Launch;
use crate::mailbox::Mailbox;
use crate::{Gpu, Tuning};

/// One call of a primitive. Its scratch goes back to the pool when it is dropped.
pub(crate) struct Call<'a> {
    pub(crate) gpu: &'a Gpu,
    scratch: Vec<Buffer>,
    mailbox: Option<Mailbox>,
    board: Option<Board>,
    awaited: Awaited,
}

/// What must be over before no kernel can write to the mailbox.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Awaited {
    #[default]
    Nothing,
    Answer,
    Kernels,
}

impl<'a> Call<'a> {
    pub(crate) fn new(gpu: &'a Gpu) -> Self {
        Self { gpu, scratch: Vec::new(), mailbox: None, board: None, awaited: Awaited::Nothing }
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

    /// A board's zeroed counters, which the next launch must leave zeroed. That saves a memset.
    pub(crate) fn counters(&mut self) -> Result<Address> {
        Ok(self.board.insert(Board::take(self.gpu, 0, 0)?).counters())
    }

    /// Starts to bind the kernel in `kernels/device/{name}.cuh`.
    pub(crate) fn kernel<'c>(&'c mut self, name: &'static str) -> Launch<'c, 'a> {
        Launch::new(self, name)
    }

    /// The two fields of `Faults`.
    pub(crate) fn fault_addresses(&mut self) -> Result<[Address; 2]> {
        self.mailbox(Awaited::Kernels)?.open_report()
    }

    /// The `Answer` through which the call's last kernel gives a value of this size.
    pub(crate) fn answer(&mut self, bytes: usize) -> Result<Address> {
        Ok(self.mailbox(Awaited::Answer)?.open_answer(bytes))
    }

    fn mailbox(&mut self, awaited: Awaited) -> Result<&mut Mailbox> {
        let mailbox = self.mailbox.take().map_or_else(|| Mailbox::take(self.gpu), Ok)?;
        self.awaited = self.awaited.max(awaited);
        Ok(self.mailbox.insert(mailbox))
    }

    /// Waits until the kernels so far can neither fault nor answer any more.
    pub(crate) fn wait(&mut self) -> Result<()> {
        let Some(mailbox) = &mut self.mailbox else { return Ok(()) };
        let waited = match std::mem::take(&mut self.awaited) {
            Awaited::Nothing => return Ok(()),
            Awaited::Answer => self.gpu.driver().wait_until(&|| mailbox.is_answered()),
            Awaited::Kernels => self.gpu.0.memory.wait(),
        };
        mailbox.in_flight = waited.is_err();
        waited?;
        mailbox.take_fault().map_or(Ok(()), |fault| Err(fault.into()))
    }

    /// Ends a call that returns nothing to the host. It waits only if a kernel can fault.
    pub(crate) fn finish(mut self) -> Result<()> {
        self.wait()
    }

    /// Ends a call with its [`answer`](Self::answer).
    pub(crate) fn finish_with_bytes(mut self) -> Result<[u8; MAX_ACCUMULATOR_BYTES]> {
        self.wait()?;
        Ok(self.mailbox(Awaited::Nothing)?.read_answer())
    }

    /// Ends a call whose answer is a `u64`.
    pub(crate) fn finish_with_count(self) -> Result<usize> {
        Ok(bytemuck::pod_read_unaligned(&self.finish_with_bytes()?[..size_of::<usize>()]))
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        // A call that failed midway already has its error, but must leave the mailbox quiet.
        let _ = self.wait();
        if let Some(mailbox) = self.mailbox.take() {
            mailbox.put_back(self.gpu);
        }
        if let Some(board) = self.board.take() {
            board.put_back(self.gpu);
        }
    }
}
