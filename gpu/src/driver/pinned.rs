//! Host memory that the device can reach without the driver's help.

use std::ptr::NonNull;
use std::sync::Arc;

use upsweep_spec::port::driver::Mapped;
use upsweep_spec::{Error, Result};

use super::stream::Stream;

/// An allocation of pinned host memory, uninitialised at first.
pub(crate) struct PinnedBlock<S: Stream> {
    stream: Arc<S>,
    start: NonNull<u8>,
}

// SAFETY: it owns the allocation, which any thread may free.
unsafe impl<S: Stream> Send for PinnedBlock<S> {}

impl<S: Stream> PinnedBlock<S> {
    pub(crate) fn new(stream: &Arc<S>, bytes: usize) -> Result<Self> {
        match NonNull::new(stream.allocate_pinned(bytes.max(1))?) {
            Some(start) => Ok(Self { stream: Arc::clone(stream), start }),
            None => Err(Error::OutOfMemory { device: "the host".into(), bytes }),
        }
    }

    /// A zeroed block, and where the host and kernels find it.
    pub(crate) fn mapped(stream: &Arc<S>, bytes: usize) -> Result<(Self, Mapped)> {
        let block = Self::new(stream, bytes)?;
        // SAFETY: the block is live and has that many bytes, and nothing else knows it yet.
        let address = unsafe {
            block.start().write_bytes(0, bytes);
            stream.device_address(block.start())?
        };
        let mapped = Mapped { host: block.start, address };
        Ok((block, mapped))
    }

    pub(crate) fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }
}

impl<S: Stream> Drop for PinnedBlock<S> {
    fn drop(&mut self) {
        // SAFETY: the driver waits for the device before it drops its blocks.
        unsafe { self.stream.free_pinned(self.start()) };
    }
}
