//! A simulator that runs only what NVRTC accepts too.

use upsweep_gpu::cuda::Compiler;
use upsweep_sim::Sim;
use upsweep_spec::driver::{Driver, Kernel, Limits, Mapped, Program};
use upsweep_spec::{Address, Memory, Result};

pub(crate) struct AlsoNvrtc(pub(crate) Sim, pub(crate) Compiler);

macro_rules! forward {
    ($($(@$unsafe:tt)? fn $name:ident($($param:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        $($unsafe)? fn $name(&self, $($param: $ty),*) -> $result {
            $($unsafe)? { self.0.$name($($param),*) }
        }
    )*};
}

// SAFETY: every call goes to the simulator unchanged.
unsafe impl Memory for AlsoNvrtc {
    forward! {
        fn name() -> &str;
        fn allocate(bytes: usize) -> Result<Address>;
        fn wait() -> Result<()>;
        @unsafe fn free(address: Address, bytes: usize) -> ();
        @unsafe fn upload(to: Address, from: *const u8, bytes: usize) -> Result<()>;
        @unsafe fn download(to: *mut u8, from: Address, bytes: usize) -> Result<()>;
        @unsafe fn copy(to: Address, from: Address, bytes: usize) -> Result<()>;
        @unsafe fn zero(to: Address, bytes: usize) -> Result<()>;
    }
}

// SAFETY: as for `Memory`.
unsafe impl Driver for AlsoNvrtc {
    forward! {
        fn limits() -> Limits;
        fn allocate_mapped(bytes: usize) -> Result<Mapped>;
        @unsafe fn launch(kernel: &Kernel, blocks: u32, arguments: &[u8]) -> Result<()>;
    }

    fn compile(&self, program: &Program) -> Result<Kernel> {
        self.1.compile(program, 75)?;
        self.0.compile(program)
    }
}
