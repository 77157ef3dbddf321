//! The driver of a recording, which writes work down and does none of it.

use std::sync::{Arc, Mutex};

use upsweep_spec::port::driver::{Command, Driver, Kernel, Limits, Mapped, Program};
use upsweep_spec::port::{Address, Buffer, Error, Memory, Result, ScopeKind};

use crate::memory::PooledMemory;
use crate::shared::lock;

/// What has been recorded.
#[derive(Default)]
pub(crate) struct Tape {
    pub(crate) commands: Vec<Command>,
    /// Every allocation that the commands have made. None is freed before the tape is.
    pub(crate) scratch: Vec<Buffer>,
}

pub(crate) struct Recorder {
    name: String,
    device: Arc<PooledMemory>,
    kind: ScopeKind,
    tape: Arc<Mutex<Tape>>,
}

impl Recorder {
    pub(crate) fn new(device: &Arc<PooledMemory>, kind: ScopeKind) -> Self {
        let name = format!("a recording on {}", device.name());
        Self { name, device: Arc::clone(device), kind, tape: Arc::default() }
    }

    pub(crate) fn tape(&self) -> Arc<Mutex<Tape>> {
        Arc::clone(&self.tape)
    }

    fn record(&self, command: Command) -> Result<()> {
        lock(&self.tape).commands.push(command);
        Ok(())
    }
}

const READS: Error = Error::NotRecordable { what: "read from the device" };

// SAFETY: each replay does the commands in order. Nothing can observe that they have not run yet,
// since all that would is refused.
unsafe impl Memory for Recorder {
    fn name(&self) -> &str {
        &self.name
    }

    fn accepts(&self, other: &Arc<dyn Memory>) -> bool {
        let is_the_device = std::ptr::addr_eq(Arc::as_ptr(&self.device), Arc::as_ptr(other));
        self.kind == ScopeKind::RecordedOnAnyVectors && is_the_device
    }

    fn allocate(&self, bytes: usize) -> Result<Address> {
        let buffer = Buffer::new(&(self.device.clone() as Arc<dyn Memory>), bytes)?;
        Ok(lock(&self.tape).scratch.push_mut(buffer).address())
    }

    unsafe fn free(&self, _: Address, _: usize) {}

    unsafe fn upload(&self, _: Address, _: *const u8, _: usize) -> Result<()> {
        Err(Error::NotRecordable { what: "upload from the host" })
    }

    unsafe fn download(&self, _: *mut u8, _: Address, _: usize) -> Result<()> {
        Err(READS)
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()> {
        if bytes == 0 { Ok(()) } else { self.record(Command::Copy { to, from, bytes }) }
    }

    unsafe fn zero(&self, to: Address, bytes: usize) -> Result<()> {
        if bytes == 0 { Ok(()) } else { self.record(Command::Zero { to, bytes }) }
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }
}

// SAFETY: the limits and the kernels are those of the driver that will run the commands.
unsafe impl Driver for Recorder {
    fn limits(&self) -> Limits {
        self.device.driver.limits()
    }

    fn compile(&self, program: &Program) -> Result<Kernel> {
        self.device.with_room(|driver| driver.compile(program))
    }

    // `compile_quickly` and `start_compiling` are not passed on, because every replay would run the
    // slow kernel.

    fn compiles_in_background(&self) -> bool {
        self.device.driver.compiles_in_background()
    }

    fn compile_in_background(&self, program: Program) {
        self.device.driver.compile_in_background(program);
    }

    unsafe fn launch(&self, kernel: &Kernel, blocks: u32, arguments: &[u8]) -> Result<()> {
        let (kernel, arguments) = (Box::new(*kernel), arguments.into());
        self.record(Command::Launch { kernel, blocks, arguments })
    }

    fn allocate_mapped(&self, _: usize) -> Result<Mapped> {
        Err(READS)
    }
}
