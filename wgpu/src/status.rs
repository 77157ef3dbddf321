//! The device memory in which kernels leave a fault and a value for the host. The kernels' side is
//! in `shaders/bindings/report.wgsl`.

use upsweep_spec::MAX_ACCUMULATOR_BYTES;
use upsweep_spec::port::{Address, FaultKind, Memory, Report, Result, lock};

use crate::device::Context;

const REPORT_BYTES: usize = 48;

/// A composed primitive may add 16 bytes to an accumulator.
const STATUS_BYTES: usize = REPORT_BYTES + MAX_ACCUMULATOR_BYTES + 16;

/// The place for the fault and the value of one call, or one scope, at a time. It starts a buffer.
#[derive(Clone, Copy)]
pub(crate) struct Status(pub(crate) Address);

impl Status {
    /// A status with no fault in it.
    pub(crate) fn take(context: &Context) -> Result<Self> {
        if let Some(address) = lock(&context.idle_statuses).pop() {
            return Ok(Self(address));
        }
        let status = Self(context.allocate(STATUS_BYTES)?);
        status.clear(context).inspect_err(|_| status.discard(context))?;
        Ok(status)
    }

    /// Keeps a status that has no fault in it, and that no queued kernel uses, for a later call.
    pub(crate) fn put_back(self, context: &Context) {
        lock(&context.idle_statuses).push(self.0);
    }

    /// Frees a status that may yet come to hold a fault.
    pub(crate) fn discard(self, context: &Context) {
        // SAFETY: it is an allocation of this size, and its owner is done with it.
        unsafe { context.free(self.0, STATUS_BYTES) };
    }

    pub(crate) fn value_address(self) -> Address {
        self.0 + REPORT_BYTES as Address
    }

    /// Waits for the kernels so far, takes out their fault, and reads `value_bytes` of their value.
    pub(crate) fn read(
        self,
        context: &Context,
        value_bytes: usize,
    ) -> Result<(Option<Report>, Vec<u8>)> {
        let mut report = vec![0; REPORT_BYTES + value_bytes];
        // SAFETY: both ranges have that many bytes, and this memory's downloads end before they return.
        unsafe { context.download(report.as_mut_ptr(), self.0, report.len())? };
        let value = report.split_off(REPORT_BYTES);
        let [_, kind, step, _]: [u32; 4] = bytemuck::pod_read_unaligned(&report[..16]);
        let Some(kind) = FaultKind::numbered(kind.into()) else { return Ok((None, value)) };
        self.clear(context)?;
        let failure = kind.failure(bytemuck::pod_read_unaligned(&report[16..40]));
        Ok((Some(Report { step: step as usize, failure }), value))
    }

    fn clear(self, context: &Context) -> Result<()> {
        // SAFETY: the report starts the allocation.
        unsafe { context.zero(self.0, REPORT_BYTES) }
    }
}
