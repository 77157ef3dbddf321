//! The memory that a `Gpu` gives to vectors: the driver's, behind the pool.

use std::sync::Arc;

use upsweep_spec::port::driver::Driver;
use upsweep_spec::port::{Address, Error, Memory, Pool, Result};

pub(crate) struct PooledMemory {
    pub(crate) driver: Box<dyn Driver>,
    pub(crate) pool: Pool,
}

impl PooledMemory {
    /// Makes a driver call, and makes it again with the pool emptied if memory ran out. The driver
    /// allocates for itself too: to load a kernel, and for the local memory of a launch.
    pub(crate) fn with_room<T>(&self, call: impl Fn(&dyn Driver) -> Result<T>) -> Result<T> {
        match call(&*self.driver) {
            Err(Error::OutOfMemory { .. }) => {
                self.pool.trim(&*self.driver, 0);
                self.driver.wait()?;
                call(&*self.driver)
            }
            outcome => outcome,
        }
    }
}

impl Drop for PooledMemory {
    fn drop(&mut self) {
        self.pool.trim(&*self.driver, 0);
    }
}

// SAFETY: the pool lends each block to one owner at a time, and all else goes to the driver with
// the caller's promises unchanged.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the reason above holds for them all")]
unsafe impl Memory for PooledMemory {
    fn name(&self) -> &str {
        self.driver.name()
    }

    fn accepts(&self, other: &Arc<dyn Memory>) -> bool {
        self.driver.accepts(other)
    }

    fn allocate(&self, bytes: usize) -> Result<Address> {
        self.pool.allocate(&*self.driver, bytes)
    }

    unsafe fn free(&self, address: Address, bytes: usize) {
        self.pool.free(&*self.driver, address, bytes);
    }

    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<()> {
        self.with_room(|driver| unsafe { driver.upload(to, from, bytes) })
    }

    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<()> {
        self.with_room(|driver| unsafe { driver.download(to, from, bytes) })
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()> {
        self.with_room(|driver| unsafe { driver.copy(to, from, bytes) })
    }

    unsafe fn zero(&self, to: Address, bytes: usize) -> Result<()> {
        self.with_room(|driver| unsafe { driver.zero(to, bytes) })
    }

    fn wait(&self) -> Result<()> {
        self.driver.wait()
    }
}
