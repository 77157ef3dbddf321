//! upsweep's primitives on Vulkan, Metal and DirectX 12, through [`wgpu`].
//!
//! Programs reach it through the `wgpu` feature of the `upsweep` crate. It is also the worked
//! example of a port: it uses nothing but the public API of `upsweep-spec`.
//!
//! A call passes through these modules in order:
//!
//! 1. `backend` and `deferral` ask the arguments for their plans.
//! 2. `primitives` chooses kernels, tiles and scratch.
//! 3. `launch` binds the plans: it parts them into a `program`, which decides the shader's text, and
//!    the buffers and numbers that change from call to call.
//! 4. `print` turns a program that is new into WGSL, and links it with the files in `shaders/`.
//! 5. `device` compiles the shader, queues the dispatch, and holds the memory.

mod backend;
mod call;
mod deferral;
mod device;
mod handle;
mod interop;
mod launch;
mod primitives;
mod print;
mod program;
mod scope;
mod status;

pub use device::adapter::{adapters, device_descriptor};
pub use device::limits::Limits;
pub use handle::Wgpu;
pub use interop::{Exported, Imported};
pub use wgpu;
