//! Programmatic dependent launch, which lets a kernel's blocks start while the kernel before it is
//! still running. Each waits in `follow_previous_kernel`, in port/cuda.cuh, until that one has
//! ended. What overlaps is the latency of the launch, and of taking a tile.

use std::ffi::c_void;
use std::ptr;

use cudarc::driver::sys::{self, CUresult};

use super::context::driver_library;
use crate::driver::compiled::Shape;

/// The oldest architecture whose kernels have the instructions.
const ARCHITECTURE: u32 = 90;
/// CUDA 12.3 is the first to keep the overlap in a graph.
const DRIVER_VERSION: i32 = 12_030;
/// `CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION`.
const PROGRAMMATIC_SERIALIZATION: u32 = 6;

/// `CUlaunchConfig`. cudarc has it and its call only if it was built for a late enough version.
#[repr(C)]
struct Config {
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: u32,
    stream: sys::CUstream,
    attributes: *const Attribute,
    attribute_count: u32,
}

/// `CUlaunchAttribute`, whose value is a union of 64 bytes.
#[repr(C)]
struct Attribute {
    id: u32,
    value: [u64; 8],
}

/// `cuLaunchKernelEx`.
#[derive(Clone, Copy)]
pub(super) struct Overlap(
    unsafe extern "C" fn(&Config, sys::CUfunction, *mut *mut c_void, *mut *mut c_void) -> CUresult,
);

impl Overlap {
    /// The means to overlap kernels that are compiled for `architecture`, if there is one.
    pub(super) fn find(architecture: u32) -> Option<Self> {
        let (library, mut version) = (driver_library().ok()?, 0);
        // SAFETY: the first call writes to a local. The type of the second is the one in cuda.h,
        // and the library stays loaded.
        let call = unsafe {
            sys::cuDriverGetVersion(&mut version);
            *library.get("cuLaunchKernelEx").ok()?
        };
        (architecture >= ARCHITECTURE && version >= DRIVER_VERSION).then_some(Self(call))
    }

    /// # Safety
    ///
    /// As for `cuLaunchKernel`.
    pub(super) unsafe fn launch(
        self,
        function: sys::CUfunction,
        blocks: u32,
        shape: Shape,
        stream: sys::CUstream,
        parameters: &mut [*mut c_void],
    ) -> CUresult {
        let allowed = Attribute { id: PROGRAMMATIC_SERIALIZATION, value: [1, 0, 0, 0, 0, 0, 0, 0] };
        let config = Config {
            grid: [blocks, 1, 1],
            block: [shape.threads, 1, 1],
            shared_bytes: shape.shared_bytes,
            stream,
            attributes: &allowed,
            attribute_count: 1,
        };
        // SAFETY: the caller's promise is the same.
        unsafe { self.0(&config, function, parameters.as_mut_ptr(), ptr::null_mut()) }
    }
}
