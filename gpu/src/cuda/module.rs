//! A kernel loaded onto a device.

use std::ffi::CString;
use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUfunction_attribute};
use upsweep_spec::Result;
use upsweep_spec::port::driver::{Kernel, Limits};

use super::context::Context;
use super::overlap::Overlap;
use crate::driver::compiled::{Compiled, LAUNCHING, LOADING, Shape};

pub(super) struct Module {
    context: Arc<Context>,
    handle: sys::CUmodule,
    function: sys::CUfunction,
    name: &'static str,
    shape: Shape,
    pub(super) blocks_per_multiprocessor: u32,
}

// SAFETY: any thread may use the driver's handles, and all may at once.
unsafe impl Send for Module {}
// SAFETY: as for `Send`.
unsafe impl Sync for Module {}

impl Module {
    /// The module that a kernel's handle stands for.
    ///
    /// # Safety
    ///
    /// The kernel came from a `CudaDriver` that outlives the result.
    #[inline]
    pub(super) unsafe fn of<'a>(kernel: &Kernel) -> &'a Self {
        // SAFETY: `compile` made the handle from a module that lives as long as the driver.
        unsafe { &*ptr::with_exposed_provenance(kernel.handle as usize) }
    }

    pub(super) fn load(
        context: &Arc<Context>,
        name: &'static str,
        Compiled { image, shape, .. }: Compiled,
        limits: &Limits,
    ) -> Result<Self> {
        let Shape { threads, shared_bytes, .. } = shape;
        shape.check_limits(name, limits)?;

        // The driver reads a cubin's tables in place, so they must be aligned.
        let image: Vec<u64> = bytemuck::pod_collect_to_vec(&image);
        let mut handle = ptr::null_mut();
        // SAFETY: the image is NVRTC's whole output, and the driver keeps no pointer into it.
        context.call(LOADING, || unsafe {
            sys::cuModuleLoadData(&mut handle, image.as_ptr().cast())
        })?;
        let mut module = Self {
            context: Arc::clone(context),
            handle,
            function: ptr::null_mut(),
            name,
            shape,
            blocks_per_multiprocessor: 0,
        };

        // It compiled, so the name has no zero byte.
        let symbol = CString::new(name).unwrap_or_default();
        let shared_limit = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        let (mut function, mut blocks) = (ptr::null_mut(), 0);
        // SAFETY: the module is alive, and each call writes only to a local.
        unsafe {
            context.call(LOADING, || {
                sys::cuModuleGetFunction(&mut function, handle, symbol.as_ptr())
            })?;
            context.call(LOADING, || {
                sys::cuFuncSetAttribute(function, shared_limit, shared_bytes as i32)
            })?;
            context.call(LOADING, || {
                let (threads, shared) = (threads as i32, shared_bytes as usize);
                sys::cuOccupancyMaxActiveBlocksPerMultiprocessor(
                    &mut blocks,
                    function,
                    threads,
                    shared,
                )
            })?;
        }
        if blocks < 1 {
            return Err(shape.too_large(name, limits));
        }
        module.function = function;
        module.blocks_per_multiprocessor = blocks.cast_unsigned();
        Ok(module)
    }

    /// # Safety
    ///
    /// With these arguments and this many blocks, the kernel stays within live allocations.
    /// `stream` is a live stream of the module's context.
    #[inline]
    pub(super) unsafe fn launch(
        &self,
        stream: sys::CUstream,
        blocks: u32,
        arguments: &[u8],
        overlap: Option<Overlap>,
    ) -> Result<()> {
        let Shape { threads, shared_bytes, .. } = self.shape;
        self.shape.check_arguments(self.name, arguments)?;
        tracing::trace!(kernel = self.name, blocks, threads, shared_bytes, "launch");
        let mut parameters = [arguments.as_ptr().cast_mut().cast()];
        // SAFETY: the kernel's one parameter has this size, and is copied before the call returns.
        self.context.call(LAUNCHING, || unsafe {
            if let Some(overlap) = overlap {
                return overlap.launch(self.function, blocks, self.shape, stream, &mut parameters);
            }
            sys::cuLaunchKernel(
                self.function,
                blocks,
                1,
                1,
                threads,
                1,
                1,
                shared_bytes,
                stream,
                parameters.as_mut_ptr(),
                ptr::null_mut(),
            )
        })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the driver waits for the device before it drops its modules.
        self.context.status(|| unsafe { sys::cuModuleUnload(self.handle) });
    }
}
