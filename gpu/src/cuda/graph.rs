//! A recording as a CUDA graph.

use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUstreamCaptureMode};
use upsweep_spec::Result;
use upsweep_spec::port::driver::{Command, Graph};

use super::context::Context;
use super::module::Module;
use super::overlap::Overlap;
use super::queue::Queue;

const BUILDING: &str = "building a graph";

pub(super) struct CudaGraph {
    context: Arc<Context>,
    queue: Arc<Queue>,
    handle: sys::CUgraphExec,
}

// SAFETY: any thread may use the handle, and `launch` asks that only one does at a time.
unsafe impl Send for CudaGraph {}
// SAFETY: as for `Send`.
unsafe impl Sync for CudaGraph {}

impl CudaGraph {
    /// Captures the commands on a stream of its own, so that the device's stays free for other
    /// threads.
    ///
    /// # Safety
    ///
    /// Their kernels are loaded in this context.
    pub(super) unsafe fn build(
        context: &Arc<Context>,
        queue: &Arc<Queue>,
        commands: &[Command],
        overlap: Option<Overlap>,
    ) -> Result<Self> {
        let (mut graph, mut handle) = (ptr::null_mut(), ptr::null_mut());
        let mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        let stream = context.new_stream()?;
        // SAFETY: captured commands do not run. Each handle is used only if it was made, and the
        // calls write only to locals.
        unsafe {
            let begun = context.call(BUILDING, || sys::cuStreamBeginCapture_v2(stream, mode));
            let captured = begun.and_then(|()| {
                let issued = issue(context, stream, commands, overlap);
                issued.and(context.call(BUILDING, || sys::cuStreamEndCapture(stream, &mut graph)))
            });
            let built = captured.and_then(|()| {
                context.call(BUILDING, || sys::cuGraphInstantiateWithFlags(&mut handle, graph, 0))
            });
            if !graph.is_null() {
                context.status(|| sys::cuGraphDestroy(graph));
            }
            context.status(|| sys::cuStreamDestroy_v2(stream));
            built?;
        }
        Ok(Self { context: Arc::clone(context), queue: Arc::clone(queue), handle })
    }
}

impl Graph for CudaGraph {
    unsafe fn launch(&self) -> Result<()> {
        // SAFETY: the graph and the stream are alive, and the caller vouches for the commands.
        let launch = || unsafe { sys::cuGraphLaunch(self.handle, self.context.stream()) };
        self.queue.submit(|| self.context.call("launching a graph", launch))
    }
}

impl Drop for CudaGraph {
    fn drop(&mut self) {
        // SAFETY: this is its last use. The driver lets launches that are queued run to their end.
        self.context.status(|| unsafe { sys::cuGraphExecDestroy(self.handle) });
    }
}

/// Puts the commands on `stream`, past the gate of the device's queue.
///
/// # Safety
///
/// The stream is alive. As for [`Command::queue`], each time that the commands run.
pub(super) unsafe fn issue(
    context: &Context,
    stream: sys::CUstream,
    commands: &[Command],
    overlap: Option<Overlap>,
) -> Result<()> {
    let mut follows_kernel = false;
    for command in commands {
        // SAFETY: the caller's promise is the same.
        unsafe {
            match *command {
                Command::Launch { ref kernel, blocks, ref arguments } => {
                    let overlap = overlap.filter(|_| follows_kernel);
                    Module::of(kernel).launch(stream, blocks, arguments, overlap)?;
                }
                Command::Copy { to, from, bytes } => context.copy(stream, to, from, bytes)?,
                Command::Zero { to, bytes } => context.zero(stream, to, bytes)?,
            }
        }
        follows_kernel = matches!(command, Command::Launch { .. });
    }
    Ok(())
}
