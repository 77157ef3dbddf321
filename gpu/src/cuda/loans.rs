//! Orders the device's stream with the user's other streams while they share memory. A loan is an
//! import of a cudarc buffer, or an export of a vector to cudarc.
//!
//! The obvious design has a guard wait for cudarc's events when it is dropped. Two things rule that
//! out.
//!
//! - A guard can be leaked, which ends its borrow with no drop. So the device keeps the list of
//!   open loans, and orders each piece of work as it is queued. A drop only takes the loan off the
//!   list.
//! - cudarc keeps one event for all the reads of a buffer, so each reader hides the one before. So
//!   the device orders its stream with the whole context.

use std::mem::{self, ManuallyDrop};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use cudarc::driver::sys::{self, CUresult};
use cudarc::driver::{CudaSlice, CudaStream};
use upsweep_spec::port::Address;
use upsweep_spec::{Error, Result};

use super::context::{Context, driver_library, one_queue};
use super::event::Event;
use crate::shared::lock;

const ORDERING: &str = "ordering work with cudarc";

/// The loans of a device on a user's stream.
pub(super) struct Loans {
    context: Arc<Context>,
    stream: Arc<CudaStream>,
    record_context: ContextCall,
    context_wait: ContextCall,
    /// False only while `state` has no loans, so that most work takes no lock.
    any: AtomicBool,
    state: Mutex<State>,
}

struct State {
    /// The one event that all ordering uses. It can be reused at once, because a wait captures the
    /// event's state when it is queued.
    event: Event,
    /// The stream of each buffer that is imported now.
    imports: Vec<Arc<CudaStream>>,
    /// How many exports are open.
    exports: usize,
    /// The exports that have ended since our stream last waited for their users.
    ended: Vec<Borrowed>,
}

/// `cuCtxRecordEvent` or `cuCtxWaitEvent`, if the driver has it. They came with CUDA 12.5, and
/// cudarc has bindings only if it was built for such a version, whatever the driver's is.
#[derive(Clone, Copy)]
struct ContextCall(Option<unsafe extern "C" fn(sys::CUcontext, sys::CUevent) -> CUresult>);

impl ContextCall {
    fn find(name: &str) -> Result<Self> {
        // SAFETY: the type is the one in cuda.h, and the library stays loaded.
        Ok(Self(unsafe { driver_library()?.get(name) }.ok().map(|symbol| *symbol)))
    }

    /// Makes the call, and says whether the driver supports it.
    fn make(self, context: &Context, event: &Event) -> Result<bool> {
        // SAFETY: the context and its event are alive.
        match self.0.map(|call| context.status(|| unsafe { call(context.handle, event.handle) })) {
            None | Some(CUresult::CUDA_ERROR_NOT_SUPPORTED) => Ok(false),
            Some(status) => context.check(ORDERING, status).map(|()| true),
        }
    }
}

impl Loans {
    pub(super) fn new(context: &Arc<Context>, stream: &Arc<CudaStream>) -> Result<Self> {
        let event = Event::new(context)?;
        Ok(Self {
            context: Arc::clone(context),
            stream: Arc::clone(stream),
            record_context: ContextCall::find("cuCtxRecordEvent")?,
            context_wait: ContextCall::find("cuCtxWaitEvent")?,
            any: AtomicBool::new(false),
            state: Mutex::new(State { event, imports: Vec::new(), exports: 0, ended: Vec::new() }),
        })
    }

    /// The device's stream.
    pub(super) fn stream(&self) -> &CudaStream {
        &self.stream
    }

    /// Starts the import of a buffer whose own stream is `theirs`.
    pub(super) fn import(&self, theirs: &Arc<CudaStream>) -> Result<Import<'_>> {
        if theirs.context() != self.stream.context() {
            let found = format!("a context of cuda:{}", theirs.context().ordinal());
            return Err(Error::WrongDevice { expected: self.context.name.clone(), found });
        }
        let theirs = one_queue(theirs);
        self.context.refuse_capture(self.stream.cu_stream())?;
        self.context.refuse_capture(theirs.cu_stream())?;

        let mut state = lock(&self.state);
        if is_tracked(&theirs) {
            self.wait_for_context(&state.event)?;
        }
        if theirs != self.stream {
            state.event.record(theirs.cu_stream())?;
            state.event.make_wait(self.stream.cu_stream())?;
        }
        state.imports.push(Arc::clone(&theirs));
        self.update_any(&state);
        Ok(Import { loans: self, theirs })
    }

    /// Starts the export of `bytes` bytes at `address`.
    ///
    /// # Safety
    ///
    /// The range is in the device's memory, and stays valid for as long as the result is used.
    pub(super) unsafe fn export(&self, address: Address, bytes: usize) -> Result<Export<'_>> {
        self.context.refuse_capture(self.stream.cu_stream())?;
        let mut state = lock(&self.state);
        // Without this, a program that only exports would collect ended loans for ever.
        if !state.ended.is_empty() {
            self.wait_for_users(&mut state)?;
        }
        // SAFETY: the caller vouches for the range, and `Borrowed` never lets cudarc free it.
        let buffer = unsafe { self.wrap(&state, address, bytes)? };
        state.exports += 1;
        self.update_any(&state);
        Ok(Export { loans: self, buffer: Some(Borrowed(ManuallyDrop::new(buffer))) })
    }

    /// Makes cudarc the owner of the allocation at `address`. If this fails, it is still the
    /// caller's.
    ///
    /// # Safety
    ///
    /// It is a whole allocation of the driver's that starts with `len` elements. Once this has
    /// succeeded, the device neither uses it nor frees it.
    pub(super) unsafe fn give_away<T>(&self, address: Address, len: usize) -> Result<CudaSlice<T>> {
        self.context.refuse_capture(self.stream.cu_stream())?;
        let mut state = lock(&self.state);
        // The users of an earlier export of this memory must come before its new owner.
        self.wait_for_users(&mut state)?;
        // SAFETY: the caller's promises are the same. cudarc frees with `cuMemFree` or with
        // `cuMemFreeAsync` on the device's stream, and both take what `cuMemAlloc` gave.
        unsafe { self.wrap(&state, address, len) }
    }

    /// A `CudaSlice` whose uses, on any stream, come after the device's work so far.
    ///
    /// # Safety
    ///
    /// There are `len` elements at `address`, which the result frees if it is dropped.
    unsafe fn wrap<T>(&self, state: &State, address: Address, len: usize) -> Result<CudaSlice<T>> {
        if is_tracked(&self.stream) {
            self.make_context_wait(&state.event)?;
        }
        // `upgrade_device_ptr` panics where it cannot make an event, as on a lost device.
        if let Err(error) = self.stream.context().new_event(None) {
            self.context.check(ORDERING, error.0)?;
        }
        // SAFETY: the caller's promise is the same.
        Ok(unsafe { self.stream.upgrade_device_ptr(address, len) })
    }

    /// Must be called before work is put on the device's stream. If it fails, the work must not be
    /// queued.
    #[inline]
    pub(super) fn before_work(&self) -> Result<()> {
        if !self.any.load(Ordering::Acquire) {
            return Ok(());
        }
        let mut state = lock(&self.state);
        for theirs in &state.imports {
            self.context.refuse_capture(theirs.cu_stream())?;
        }
        self.wait_for_users(&mut state)
    }

    /// Must be called after work is put on the device's stream. It makes any later use of an
    /// imported buffer wait for that work.
    #[inline]
    pub(super) fn after_work(&self) -> Result<()> {
        if !self.any.load(Ordering::Acquire) {
            return Ok(());
        }
        // The work is already queued and must be ordered. If the GPU cannot be made to wait, the
        // host waits instead.
        self.make_importers_wait().or_else(|_| self.context.wait())
    }

    /// Makes the device's stream wait for all uses of exported memory so far.
    pub(super) fn wait_for_exports(&self) -> Result<()> {
        if !self.any.load(Ordering::Acquire) {
            return Ok(());
        }
        self.wait_for_users(&mut lock(&self.state))
    }

    /// Makes the device's stream wait for the users of exports. An open export counts too, since
    /// its guard may have been leaked.
    fn wait_for_users(&self, state: &mut State) -> Result<()> {
        if (state.exports > 0 || !state.ended.is_empty()) && is_tracked(&self.stream) {
            self.wait_for_context(&state.event)?;
        }
        let ended = mem::take(&mut state.ended);
        self.update_any(state);
        if ended.is_empty() {
            return Ok(());
        }
        // cudarc would leave its context current if ours were not so already.
        self.context.call(ORDERING, || {
            drop(ended);
            CUresult::CUDA_SUCCESS
        })
    }

    fn make_importers_wait(&self) -> Result<()> {
        let State { event, imports, .. } = &*lock(&self.state);
        if imports.iter().any(|theirs| is_tracked(theirs)) {
            self.make_context_wait(event)?;
        }
        // cudarc frees a buffer once its own stream is idle, so that stream always waits.
        for theirs in imports.iter().filter(|&theirs| *theirs != self.stream) {
            event.record(self.stream.cu_stream())?;
            event.make_wait(theirs.cu_stream())?;
        }
        Ok(())
    }

    /// Makes later work on the device's stream wait for all work in the context so far.
    fn wait_for_context(&self, event: &Event) -> Result<()> {
        if self.record_context.make(&self.context, event)? {
            return event.make_wait(self.stream.cu_stream());
        }
        // SAFETY: the call has no arguments.
        self.context.call(ORDERING, || unsafe { sys::cuCtxSynchronize() })
    }

    /// Makes all later work in the context wait for the work on the device's stream so far.
    fn make_context_wait(&self, event: &Event) -> Result<()> {
        event.record(self.stream.cu_stream())?;
        if self.context_wait.make(&self.context, event)? { Ok(()) } else { self.context.wait() }
    }

    /// Updates `any`. It must be called after each change of `state`.
    fn update_any(&self, state: &State) {
        let none = state.imports.is_empty() && state.exports == 0 && state.ended.is_empty();
        self.any.store(!none, Ordering::Release);
    }
}

/// Whether safe code may use a buffer of this stream on any other. It takes an unsafe call to turn
/// cudarc's event tracking off, in which the user promises to order streams by hand.
fn is_tracked(stream: &CudaStream) -> bool {
    stream.context().is_event_tracking()
}

/// An open import. Its drop calls nothing in CUDA, so it is safe under a capture.
pub(super) struct Import<'a> {
    loans: &'a Loans,
    theirs: Arc<CudaStream>,
}

impl Drop for Import<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.loans.state);
        if let Some(at) = state.imports.iter().position(|open| Arc::ptr_eq(open, &self.theirs)) {
            state.imports.swap_remove(at);
        }
        self.loans.update_any(&state);
    }
}

/// An open export. Its drop calls nothing in CUDA, so it is safe under a capture.
pub(super) struct Export<'a> {
    loans: &'a Loans,
    /// This is `Some` until the drop.
    buffer: Option<Borrowed>,
}

impl Export<'_> {
    pub(super) fn bytes(&self) -> &CudaSlice<u8> {
        &self.buffer.as_ref().expect("it is not dropped").0
    }

    pub(super) fn bytes_mut(&mut self) -> &mut CudaSlice<u8> {
        &mut self.buffer.as_mut().expect("it is not dropped").0
    }
}

impl Drop for Export<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.loans.state);
        state.exports -= 1;
        state.ended.extend(self.buffer.take());
    }
}

/// A `CudaSlice` that does not own its memory. Dropping it has the device's stream wait for its
/// events, which must not happen under a capture.
struct Borrowed(ManuallyDrop<CudaSlice<u8>>);

impl Drop for Borrowed {
    fn drop(&mut self) {
        // SAFETY: this is the last use of the field.
        unsafe { ManuallyDrop::take(&mut self.0) }.leak();
    }
}
