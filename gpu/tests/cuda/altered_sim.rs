//! The simulator, altered to do some of what otherwise only CUDA does.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use upsweep_sim::{Config, Profile, Sim};
use upsweep_spec::driver::{Driver, Kernel, Limits, Mapped, Program};
use upsweep_spec::{Address, Error, Memory, Result};

pub(crate) struct AlteredSim {
    sim: Sim,
    refuses_next_wait: AtomicBool,
    /// The lines that go before the text of each program.
    macros: &'static str,
}

impl AlteredSim {
    /// Its first wait fails, as one does under a capture.
    pub(crate) fn refusing_one_wait() -> Self {
        let sim = Sim::new(Config::default()).unwrap();
        Self { sim, refuses_next_wait: AtomicBool::new(true), macros: "" }
    }

    /// It builds each kernel as a draft.
    pub(crate) fn drafting() -> Self {
        let sim = Sim::new(Config { profile: Profile::SMALL, ..Config::default() }).unwrap();
        Self { sim, refuses_next_wait: AtomicBool::new(false), macros: "#define DRAFT\n" }
    }
}

// SAFETY: all calls but one wait go to the simulator, with the caller's promises unchanged.
#[allow(clippy::undocumented_unsafe_blocks, reason = "the reason above holds for them all")]
unsafe impl Memory for AlteredSim {
    fn name(&self) -> &str {
        self.sim.name()
    }

    fn allocate(&self, bytes: usize) -> Result<Address> {
        self.sim.allocate(bytes)
    }

    unsafe fn free(&self, address: Address, bytes: usize) {
        unsafe { self.sim.free(address, bytes) }
    }

    unsafe fn upload(&self, to: Address, from: *const u8, bytes: usize) -> Result<()> {
        unsafe { self.sim.upload(to, from, bytes) }
    }

    unsafe fn download(&self, to: *mut u8, from: Address, bytes: usize) -> Result<()> {
        unsafe { self.sim.download(to, from, bytes) }
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize) -> Result<()> {
        unsafe { self.sim.copy(to, from, bytes) }
    }

    unsafe fn zero(&self, to: Address, bytes: usize) -> Result<()> {
        unsafe { self.sim.zero(to, bytes) }
    }

    fn wait(&self) -> Result<()> {
        if self.refuses_next_wait.swap(false, Relaxed) {
            Err(Error::StreamCapture)
        } else {
            self.sim.wait()
        }
    }
}

// SAFETY: all calls go to the simulator, with the caller's promises unchanged.
unsafe impl Driver for AlteredSim {
    fn limits(&self) -> Limits {
        self.sim.limits()
    }

    fn compile(&self, program: &Program) -> Result<Kernel> {
        let text = format!("{}{}", self.macros, program.text);
        self.sim.compile(&Program { text, ..program.clone() })
    }

    unsafe fn launch(&self, kernel: &Kernel, blocks: u32, arguments: &[u8]) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.sim.launch(kernel, blocks, arguments) }
    }

    fn allocate_mapped(&self, bytes: usize) -> Result<Mapped> {
        self.sim.allocate_mapped(bytes)
    }
}
