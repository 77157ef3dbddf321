//! The part of hip_runtime_api.h that the driver uses, under its own names.
//!
//! Each macro also describes what it declares, so that a test can have a C++ compiler check all of
//! it against the header.

#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use libloading::Library;
use upsweep_spec::Result;

use super::libraries;

/// The major versions of ROCm that have this interface, best first.
const MAJORS: [u32; 2] = [7, 6];

pub(super) type hipError_t = c_uint;
pub(super) type hipMemcpyKind = c_uint;
pub(super) type hipMemoryType = c_uint;
pub(super) type hipStreamCaptureMode = c_uint;
pub(super) type hipStream_t = *mut c_void;
pub(super) type hipEvent_t = *mut c_void;
pub(super) type hipModule_t = *mut c_void;
pub(super) type hipFunction_t = *mut c_void;

macro_rules! constants {
    ($($name:ident = $value:literal,)*) => {
        $(pub(super) const $name: c_uint = $value;)*

        #[cfg(test)]
        const CONSTANTS: &[(&str, c_uint)] = &[$((stringify!($name), $name)),*];
    };
}

constants! {
    hipSuccess = 0,
    hipErrorInvalidValue = 1,
    hipErrorOutOfMemory = 2,
    hipErrorNoDevice = 100,
    hipMemcpyHostToDevice = 1,
    hipMemcpyDeviceToHost = 2,
    hipMemcpyDeviceToDevice = 3,
    hipMemoryTypeHost = 1,
    hipStreamNonBlocking = 0x1,
    hipStreamCaptureModeRelaxed = 2,
    hipEventDisableTiming = 0x2,
    hipHostMallocMapped = 0x2,
    hipHostMallocCoherent = 0x4000_0000,
}

/// Structs that HIP fills in. `@name` and `..` stand for so many bytes of fields that the driver
/// does not read.
macro_rules! structs {
    ($($name:ident {
        $($(@$gap:ident: $bytes:literal,)? pub $field:ident: $ty:ty,)*
        ..$rest:literal
    })*) => {
        $(
            #[repr(C, align(8))]
            pub(super) struct $name {
                $($($gap: [u8; $bytes],)? pub(super) $field: $ty,)*
                rest: [u8; $rest],
            }

            // SAFETY: it has only numbers and arrays of them.
            unsafe impl bytemuck::Zeroable for $name {}
        )*

        #[cfg(test)]
        const STRUCTS: &[tests::Struct] = &[$(tests::Struct {
            name: stringify!($name),
            size: size_of::<$name>(),
            fields: &[
                $((stringify!($field), std::mem::offset_of!($name, $field), size_of::<$ty>())),*
            ],
        }),*];
    };
}

structs! {
    hipDeviceProp_tR0600 {
        pub name: [u8; 256],
        @identifiers: 32,
        pub totalGlobalMem: usize,
        pub sharedMemPerBlock: usize,
        @registers: 4,
        pub warpSize: c_uint,
        @pitch: 8,
        pub maxThreadsPerBlock: c_uint,
        @dimensions: 64,
        pub multiProcessorCount: c_uint,
        @textures: 232,
        pub maxThreadsPerMultiProcessor: c_uint,
        @features: 532,
        pub gcnArchName: [u8; 256],
        pub maxSharedMemoryPerMultiProcessor: usize,
        ..48
    }
    hipPointerAttribute_t {
        pub r#type: hipMemoryType,
        ..28
    }
}

macro_rules! calls {
    ($(fn $name:ident($($argument:ident: $ty:ty),* $(,)?) -> $result:ty;)*) => {
        /// The HIP runtime, which stays loaded once it is found.
        pub(super) struct Hip {
            $(pub(super) $name: unsafe extern "C" fn($($argument: $ty),*) -> $result,)*
        }

        impl Hip {
            fn bind(library: &Library) -> Result<Self, libloading::Error> {
                // SAFETY: each type is the one in the header.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name))?,)* }) }
            }
        }

        #[cfg(test)]
        const CALLS: &[tests::Call] = &[$(tests::Call {
            name: stringify!($name),
            arguments: &[$(stringify!($ty)),*],
            result: stringify!($result),
        }),*];
    };
}

calls! {
    fn hipInit(flags: c_uint) -> hipError_t;
    fn hipRuntimeGetVersion(version: *mut c_int) -> hipError_t;
    fn hipGetErrorString(error: hipError_t) -> *const c_char;
    fn hipGetLastError() -> hipError_t;
    fn hipThreadExchangeStreamCaptureMode(mode: *mut hipStreamCaptureMode) -> hipError_t;

    fn hipGetDeviceCount(count: *mut c_int) -> hipError_t;
    fn hipGetDevice(device: *mut c_int) -> hipError_t;
    fn hipSetDevice(device: c_int) -> hipError_t;
    fn hipGetDevicePropertiesR0600(
        properties: *mut hipDeviceProp_tR0600,
        device: c_int,
    ) -> hipError_t;

    fn hipStreamCreateWithFlags(stream: *mut hipStream_t, flags: c_uint) -> hipError_t;
    fn hipStreamSynchronize(stream: hipStream_t) -> hipError_t;
    fn hipStreamDestroy(stream: hipStream_t) -> hipError_t;

    fn hipEventCreateWithFlags(event: *mut hipEvent_t, flags: c_uint) -> hipError_t;
    fn hipEventRecord(event: hipEvent_t, stream: hipStream_t) -> hipError_t;
    fn hipEventSynchronize(event: hipEvent_t) -> hipError_t;
    fn hipEventDestroy(event: hipEvent_t) -> hipError_t;

    fn hipMalloc(start: *mut *mut c_void, bytes: usize) -> hipError_t;
    fn hipFree(start: *mut c_void) -> hipError_t;
    fn hipHostMalloc(start: *mut *mut c_void, bytes: usize, flags: c_uint) -> hipError_t;
    fn hipHostFree(start: *mut c_void) -> hipError_t;
    fn hipHostGetDevicePointer(
        on_device: *mut *mut c_void,
        start: *mut c_void,
        flags: c_uint,
    ) -> hipError_t;
    fn hipPointerGetAttributes(
        attributes: *mut hipPointerAttribute_t,
        pointer: *const c_void,
    ) -> hipError_t;
    fn hipMemcpyAsync(
        to: *mut c_void,
        from: *const c_void,
        bytes: usize,
        kind: hipMemcpyKind,
        stream: hipStream_t,
    ) -> hipError_t;
    fn hipMemsetAsync(
        to: *mut c_void,
        byte: c_int,
        bytes: usize,
        stream: hipStream_t,
    ) -> hipError_t;

    fn hipModuleLoadData(module: *mut hipModule_t, image: *const c_void) -> hipError_t;
    fn hipModuleUnload(module: hipModule_t) -> hipError_t;
    fn hipModuleGetFunction(
        function: *mut hipFunction_t,
        module: hipModule_t,
        name: *const c_char,
    ) -> hipError_t;
    fn hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: *mut c_int,
        function: hipFunction_t,
        threads: c_int,
        dynamic_shared_bytes: usize,
    ) -> hipError_t;
    fn hipModuleLaunchKernel(
        function: hipFunction_t,
        blocks_x: c_uint, blocks_y: c_uint, blocks_z: c_uint,
        threads_x: c_uint, threads_y: c_uint, threads_z: c_uint,
        dynamic_shared_bytes: c_uint,
        stream: hipStream_t,
        parameters: *mut *mut c_void,
        extra: *mut *mut c_void,
    ) -> hipError_t;
}

impl Hip {
    pub(super) fn get() -> Result<&'static Self> {
        static HIP: OnceLock<Hip> = OnceLock::new();
        if let Some(hip) = HIP.get() {
            return Ok(hip);
        }
        let hip = libraries::load("libamdhip64", &MAJORS, Self::bind)?;
        Ok(HIP.get_or_init(|| hip))
    }
}

#[cfg(test)]
mod tests;
