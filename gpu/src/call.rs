//! What one call of a primitive owns: its scratch, its tile status and its host result.

use upsweep_spec::MAX_ACCUMULATOR_BYTES;
use upsweep_spec::port::driver::Limits;
use upsweep_spec::port::{Address, Buffer, Failure, Result};

use crate::constants::WIDEST_ACCESS_BYTES;
use crate::gpu::Gpu;
use crate::host_result::HostResult;
use crate::tile_status::TileStatus;
use crate::tuning::Tuning;

/// One call of a primitive. What it owns goes back to the device's pools when it is dropped.
pub(crate) struct Call<'a> {
    pub(crate) gpu: &'a Gpu,
    scratch: Vec<Buffer>,
    /// Whether some scratch could not be had, so that the rest is not worth keeping.
    lacks_scratch: bool,
    result: Option<HostResult>,
    status: Option<TileStatus>,
    awaited: Awaited,
}

/// What the host must wait for before it knows that no kernel will write to the host result.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Awaited {
    #[default]
    Nothing,
    /// A kernel returns a value, and none can fault.
    Value,
    /// A kernel can fault, which it may do until it ends.
    Kernels,
}

impl<'a> Call<'a> {
    pub(crate) fn new(gpu: &'a Gpu) -> Self {
        Self {
            gpu,
            scratch: Vec::new(),
            lacks_scratch: false,
            result: None,
            status: None,
            awaited: Awaited::Nothing,
        }
    }

    pub(crate) fn limits(&self) -> &'a Limits {
        &self.gpu.0.limits
    }

    pub(crate) fn tuning(&self) -> &'a Tuning {
        &self.gpu.0.tuning
    }

    /// Uninitialised bytes that last until the call ends.
    pub(crate) fn scratch(&mut self, bytes: usize) -> Result<Address> {
        self.keep(Buffer::new(&self.gpu.0.memory, bytes))
    }

    /// Scratch of several sizes. One allocation for them all is quicker, but with no pool each gets
    /// its own, so that a memory checker sees an overrun from one into the next.
    pub(crate) fn scratch_for_each<const N: usize>(
        &mut self,
        sizes: [usize; N],
    ) -> Result<[Address; N]> {
        let mut addresses = [0; N];
        if self.gpu.0.pooled.pool.is_off() {
            for (address, bytes) in addresses.iter_mut().zip(sizes) {
                *address = self.scratch(bytes)?;
            }
        } else {
            let sizes = sizes.map(|bytes| bytes.next_multiple_of(WIDEST_ACCESS_BYTES));
            let mut next = self.scratch(sizes.iter().sum())?;
            for (address, bytes) in addresses.iter_mut().zip(sizes) {
                *address = next;
                next += bytes as Address;
            }
        }
        Ok(addresses)
    }

    /// Zeroed bytes that last until the call ends.
    pub(crate) fn zeroed(&mut self, bytes: usize) -> Result<Address> {
        self.keep(Buffer::zeroed(&self.gpu.0.memory, bytes))
    }

    fn keep(&mut self, buffer: Result<Buffer>) -> Result<Address> {
        self.lacks_scratch |= buffer.is_err();
        Ok(self.scratch.push_mut(buffer?).address())
    }

    /// A tile status for the next launch, with `bytes` bytes for the aggregates of its tiles.
    pub(crate) fn tile_status(&mut self, bytes: usize) -> Result<&TileStatus> {
        Ok(self.status.insert(self.gpu.0.statuses.take(bytes)?))
    }

    /// Notes that a launch has been queued. The next user of its tile status then takes the other
    /// counter of tiles, since the two kernels may overlap.
    pub(crate) fn note_launch(&mut self) {
        if let Some(status) = &mut self.status {
            status.note_launch();
        }
    }

    /// [`COUNTER_BYTES`](crate::tile_status::COUNTER_BYTES) zeroed bytes, which the next launch
    /// must leave zeroed. Unlike [`zeroed`](Self::zeroed), they cost no memset.
    pub(crate) fn counters(&mut self) -> Result<Address> {
        Ok(self.tile_status(0)?.counters())
    }

    /// The `raised` and `report` pointers of a kernel's `Faults`. In a scope they are the scope's,
    /// and the call does not wait for them.
    pub(crate) fn fault_addresses(&mut self) -> Result<[Address; 2]> {
        match self.gpu.current_scope() {
            Some(scope) => scope.fault_addresses(),
            None => self.host_result(Awaited::Kernels)?.open_report(),
        }
    }

    /// Where the call's last kernel is to write a value of this size for the host.
    pub(crate) fn open_result(&mut self, bytes: usize) -> Result<Address> {
        Ok(self.host_result(Awaited::Value)?.open_value(bytes))
    }

    fn host_result(&mut self, awaited: Awaited) -> Result<&mut HostResult> {
        let result = self.result.take().map_or_else(|| self.gpu.0.results.take(), Ok)?;
        self.awaited = self.awaited.max(awaited);
        Ok(self.result.insert(result))
    }

    /// Waits until the kernels so far have returned their value and can no longer fault.
    pub(crate) fn wait(&mut self) -> Result<()> {
        let Some(result) = &mut self.result else { return Ok(()) };
        let waited = match std::mem::take(&mut self.awaited) {
            Awaited::Nothing => return Ok(()),
            Awaited::Value => self.gpu.driver().wait_until(&|| result.has_value()),
            Awaited::Kernels => self.gpu.0.memory.wait(),
        };
        result.in_flight = waited.is_err();
        waited?;
        match result.take_fault().map(|report| report.failure) {
            None => Ok(()),
            Some(Failure::Error(error)) => Err(error),
            Some(Failure::Check(_)) => unreachable!("only a scope queues a check"),
        }
    }

    /// Ends a call that returns nothing to the host. It waits only if a kernel can fault.
    pub(crate) fn finish(mut self) -> Result<()> {
        self.wait()
    }

    /// Ends a call, and returns the bytes of the value that its last kernel wrote.
    pub(crate) fn finish_with_bytes(mut self) -> Result<[u8; MAX_ACCUMULATOR_BYTES]> {
        self.wait()?;
        Ok(self.host_result(Awaited::Nothing)?.value())
    }

    /// Ends a call whose last kernel returns a `u64`.
    pub(crate) fn finish_with_count(self) -> Result<usize> {
        self.finish_with_count_for(1)
    }

    /// The same for a count of results, of which the sink has room for `capacity`. A dry run takes
    /// the sink to be full, since a composed algorithm skips its later kernels if they are too few.
    pub(crate) fn finish_with_count_for(self, capacity: usize) -> Result<usize> {
        if self.gpu.dry_run().is_some() {
            return Ok(capacity);
        }
        Ok(bytemuck::pod_read_unaligned(&self.finish_with_bytes()?[..size_of::<usize>()]))
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        // A call that failed midway already has its error. It must still wait, or its kernels could
        // write to the host result while the next call has it.
        let _ = self.wait();
        if !self.lacks_scratch {
            self.gpu.expect_to_reuse(self.scratch.iter().map(Buffer::bytes).sum());
        }
        if let Some(result) = self.result.take() {
            self.gpu.0.results.put_back(result);
        }
        if let Some(status) = self.status.take() {
            self.gpu.0.statuses.put_back(status);
        }
    }
}
