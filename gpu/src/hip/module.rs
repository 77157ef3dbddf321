//! A kernel loaded onto a device.

use std::ffi::{CString, c_int};
use std::ptr;
use std::sync::Arc;

use upsweep_spec::port::driver::Limits;
use upsweep_spec::{Error, Result};

use super::context::Context;
use super::sys::{hipFunction_t, hipModule_t};
use crate::driver::compiled::{Compiled, LAUNCHING, LOADING, Shape};

pub(super) struct Module {
    context: Arc<Context>,
    handle: hipModule_t,
    function: hipFunction_t,
    name: &'static str,
    shape: Shape,
    pub(super) blocks_per_multiprocessor: u32,
    /// HIP reads a code object in place, and does not promise to be done with it once it is loaded.
    _image: Vec<u64>,
}

// SAFETY: any thread may use HIP's handles, and all may at once.
unsafe impl Send for Module {}
// SAFETY: as for `Send`.
unsafe impl Sync for Module {}

impl Module {
    pub(super) fn load(
        context: &Arc<Context>,
        name: &'static str,
        Compiled { image, shape, .. }: Compiled,
        limits: &Limits,
    ) -> Result<Self> {
        shape.check_limits(name, limits)?;
        let (image, mut handle) = (bytemuck::pod_collect_to_vec::<_, u64>(&image), ptr::null_mut());
        // SAFETY: the image is hipRTC's whole output, and outlives the module.
        context.call(LOADING, |hip| unsafe {
            (hip.hipModuleLoadData)(&mut handle, image.as_ptr().cast())
        })?;
        let mut module = Self {
            context: Arc::clone(context),
            handle,
            function: ptr::null_mut(),
            name,
            shape,
            blocks_per_multiprocessor: 0,
            _image: image,
        };

        // It compiled, so the name has no zero byte.
        let symbol = CString::new(name).unwrap_or_default();
        let (mut function, mut blocks) = (ptr::null_mut(), 0);
        // SAFETY: the module is alive, and each call writes only to a local.
        unsafe {
            context.call(LOADING, |hip| {
                (hip.hipModuleGetFunction)(&mut function, handle, symbol.as_ptr())
            })?;
            context.call(LOADING, |hip| {
                let occupancy = hip.hipModuleOccupancyMaxActiveBlocksPerMultiprocessor;
                occupancy(&mut blocks, function, shape.threads as c_int, 0)
            })?;
        }
        module.function = function;
        // HIP's answer is an estimate. The compiler has made sure that one block fits.
        module.blocks_per_multiprocessor = blocks.max(1).cast_unsigned();
        Ok(module)
    }

    /// # Safety
    ///
    /// With these arguments and this many blocks, the kernel stays within live allocations.
    #[inline]
    pub(super) unsafe fn launch(&self, blocks: u32, arguments: &[u8]) -> Result<()> {
        let Shape { threads, shared_bytes, .. } = self.shape;
        self.shape.check_arguments(self.name, arguments)?;
        if blocks.checked_mul(threads).is_none() {
            let what =
                format!("{blocks} blocks of {threads} threads: HIP allows under 2^32 in all");
            return Err(Error::Unsupported { what });
        }
        tracing::trace!(kernel = self.name, blocks, threads, shared_bytes, "launch");
        let mut parameters = [arguments.as_ptr().cast_mut().cast()];
        // SAFETY: the kernel's one parameter has this size, and is copied before the call returns.
        // Its shared memory is static, so the launch asks for none.
        self.context.call(LAUNCHING, |hip| unsafe {
            (hip.hipModuleLaunchKernel)(
                self.function,
                blocks,
                1,
                1,
                threads,
                1,
                1,
                0,
                self.context.stream,
                parameters.as_mut_ptr(),
                ptr::null_mut(),
            )
        })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the driver waits for the device before it drops its modules.
        self.context.status(|hip| unsafe { (hip.hipModuleUnload)(self.handle) });
    }
}
