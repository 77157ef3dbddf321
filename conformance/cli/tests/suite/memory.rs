//! The memory of the wrong backends.

use std::collections::HashSet;
use std::sync::Mutex;

use upsweep_spec::Result;
use upsweep_spec::port::{Address, HostMemory, Memory};

/// Host memory that does not say so, which makes a mirrored vector keep two copies.
pub(crate) struct Separate {
    host: HostMemory,
    /// If it has the bug of skipping an upload that it has done before, those that it has done.
    uploads: Option<Mutex<HashSet<(Address, usize)>>>,
}

impl Separate {
    pub(crate) fn new(skips_uploads: bool) -> Self {
        Self { host: HostMemory::new("wrong"), uploads: skips_uploads.then(Mutex::default) }
    }
}

// SAFETY: every call goes to the host's memory, but for uploads to bytes that were written before.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the callers' promises are the same")]
unsafe impl Memory for Separate {
    fn name(&self) -> &str {
        self.host.name()
    }

    fn allocate(&self, bytes: usize) -> Result<Address> {
        self.host.allocate(bytes)
    }

    unsafe fn free(&self, address: Address, bytes: usize) {
        let freed = address..address + bytes as Address;
        if let Some(done) = &self.uploads {
            done.lock().unwrap().retain(|(to, _)| !freed.contains(to));
        }
        unsafe { self.host.free(address, bytes) }
    }

    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<()> {
        match &self.uploads {
            Some(done) if !done.lock().unwrap().insert((to, bytes)) => Ok(()),
            _ => unsafe { self.host.upload(to, from, bytes) },
        }
    }

    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<()> {
        unsafe { self.host.download(to, from, bytes) }
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()> {
        unsafe { self.host.copy(to, from, bytes) }
    }

    unsafe fn zero(&self, to: Address, bytes: usize) -> Result<()> {
        unsafe { self.host.zero(to, bytes) }
    }

    fn wait(&self) -> Result<()> {
        self.host.wait()
    }
}
