//! Lends cudarc's buffers to the primitives, and vectors to cudarc, with no copy.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::Arc;

use cudarc::driver::{
    CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DriverError, SyncOnDrop,
};
use upsweep_spec::source::Reader;
use upsweep_spec::{Backend, Element, Error, Memory, Result, Slice, SliceMut};

use super::CudaDriver;
use super::context::one_queue;
use super::status::check;
use crate::memory::PooledMemory;

/// Sharing memory with cudarc, on a device that was made by `from_stream`. On any other device,
/// each of these is [`Error::Unsupported`].
///
/// Each returns a guard. Work that was queued on the memory before the guard was made comes before
/// the work done through it, and work queued after it is dropped comes later, on whichever stream
/// of the context. That order is set up by the drop, so a guard must not be leaked. None of this
/// makes the host wait.
///
/// For memory that cudarc does not own, there are [`Slice::from_raw_parts`] and
/// [`SliceMut::from_raw_parts`].
pub trait CudarcOps: Backend {
    /// Borrows a `CudaSlice` or a view of one, to be a source. One of another context is
    /// [`Error::WrongDevice`].
    fn import<'a, T: Element>(&'a self, buffer: &'a impl CudaBuffer<T>) -> Result<Imported<'a, T>> {
        let fence = Fence::new(self.memory(), buffer.stream())?;
        let (address, record) = buffer.device_ptr(fence.ours);
        let loan = Loan::new(record, fence)?;
        // SAFETY: a `CudaBuffer` is aligned and initialised. This one is of our context, and
        // borrowed for `'a`, and its writers are ordered before our stream's next work.
        let slice = unsafe { Slice::from_raw_parts(self.memory(), address, buffer.len()) };
        Ok(Imported { slice, _loan: loan })
    }

    /// As [`import`](Self::import), to be a sink or a target too.
    fn import_mut<'a, T: Element>(
        &'a self,
        buffer: &'a mut (impl CudaBuffer<T> + DevicePtrMut<T>),
    ) -> Result<ImportedMut<'a, T>> {
        let (fence, len) = (Fence::new(self.memory(), buffer.stream())?, buffer.len());
        let (address, record) = buffer.device_ptr_mut(fence.ours);
        let loan = Loan::new(record, fence)?;
        // SAFETY: as in `import`, but the borrow is exclusive and readers are ordered too.
        let slice = unsafe { SliceMut::from_raw_parts(self.memory(), address, len) };
        Ok(ImportedMut { slice, _loan: loan })
    }

    /// Lends part of a vector to cudarc, for kernels, copies and libraries to read. Uses on another
    /// stream are ordered by cudarc's event tracking, as those of its own buffers are.
    fn export<'a, T: Element>(&self, slice: Slice<'a, T>) -> Result<Exported<'a, T>> {
        let stream = adopted_stream(self.memory())?;
        slice.check(self.memory())?;
        // `upgrade_device_ptr` panics where it cannot make an event, as on a lost device.
        ordering(stream.context().new_event(None))?;
        // SAFETY: the elements are valid for `'a`, and `Exported` never lets cudarc free them.
        let mut buffer = unsafe { stream.upgrade_device_ptr(slice.address(), slice.len()) };
        // This marks all our work so far as a write, for other streams to wait for.
        drop(buffer.device_ptr_mut(stream));
        let exported = Exported { buffer: Some(buffer), elements: PhantomData };
        ordering(stream.context().check_err()).map(|()| exported)
    }

    /// As [`export`](Self::export), for them to write too.
    fn export_mut<'a, T: Element>(&self, slice: SliceMut<'a, T>) -> Result<ExportedMut<'a, T>> {
        let buffer = self.export(slice.slice(..))?.buffer.take();
        Ok(ExportedMut(Exported { buffer, elements: PhantomData }))
    }
}

impl<B: Backend> CudarcOps for B {}

/// What [`CudarcOps::import`] takes. `DevicePtr` alone will not do, since safe code can implement
/// it with any address.
///
/// # Safety
///
/// The address and length are those of aligned, initialised elements in the stream's context, and
/// a borrow of the value is a borrow of them.
pub unsafe trait CudaBuffer<T>: DevicePtr<T> {}

// SAFETY: it owns its elements, and only unsafe code can leave them uninitialised or misaligned.
unsafe impl<T> CudaBuffer<T> for CudaSlice<T> {}
// SAFETY: it borrows a `CudaSlice`.
unsafe impl<T> CudaBuffer<T> for CudaView<'_, T> {}
// SAFETY: it borrows a `CudaSlice` exclusively.
unsafe impl<T> CudaBuffer<T> for CudaViewMut<'_, T> {}

fn adopted_stream(memory: &Arc<dyn Memory>) -> Result<&Arc<CudaStream>> {
    let pooled = (&**memory as &dyn Any).downcast_ref::<PooledMemory>();
    let driver = pooled.and_then(|pooled| (&*pooled.driver as &dyn Any).downcast_ref());
    driver.and_then(CudaDriver::adopted_stream).ok_or_else(|| Error::Unsupported {
        what: "sharing memory with cudarc: make the device with from_stream".into(),
    })
}

fn ordering<T>(outcome: Result<T, DriverError>) -> Result<()> {
    outcome.map_or_else(|error| check("ordering work with cudarc", error.0), |_| Ok(()))
}

/// Joins our stream and a buffer's own, at both ends of a loan. cudarc's events are not enough:
/// they miss an allocation, and each `CudaContext` value knows only the streams that it made.
struct Fence<'a> {
    ours: &'a CudaStream,
    /// The buffer's stream, unless it is ours.
    theirs: Option<Arc<CudaStream>>,
}

impl<'a> Fence<'a> {
    fn new(memory: &'a Arc<dyn Memory>, theirs: &Arc<CudaStream>) -> Result<Self> {
        let ours = adopted_stream(memory)?;
        if theirs.context() != ours.context() {
            let found = format!("a context of cuda:{}", theirs.context().ordinal());
            return Err(Error::WrongDevice { expected: memory.name().into(), found });
        }
        let theirs = Some(one_queue(theirs)).filter(|theirs| theirs != ours);
        ordering(theirs.as_ref().map_or(Ok(()), |theirs| ours.join(theirs)))?;
        Ok(Self { ours, theirs })
    }
}

impl Drop for Fence<'_> {
    fn drop(&mut self) {
        if let Some(theirs) = &self.theirs {
            theirs.context().record_err(theirs.join(self.ours));
        }
    }
}

/// What orders later uses of a buffer after ours, when it is dropped.
struct Loan<'a> {
    _record: SyncOnDrop<'a>,
    _fence: Fence<'a>,
}

impl<'a> Loan<'a> {
    fn new(record: SyncOnDrop<'a>, fence: Fence<'a>) -> Result<Self> {
        // cudarc skips its wait if it holds an earlier error, and only notes a wait that fails.
        ordering(fence.ours.context().check_err())?;
        Ok(Self { _record: record, _fence: fence })
    }
}

/// A buffer of cudarc's, borrowed for reading by [`CudarcOps::import`].
#[must_use]
pub struct Imported<'a, T> {
    slice: Slice<'a, T>,
    _loan: Loan<'a>,
}

impl<T: Element> Imported<'_, T> {
    /// A part of it, to read.
    #[must_use]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Slice<'_, T> {
        self.slice.slice(range)
    }
}

/// A buffer of cudarc's, borrowed for writing by [`CudarcOps::import_mut`].
#[must_use]
pub struct ImportedMut<'a, T> {
    slice: SliceMut<'a, T>,
    _loan: Loan<'a>,
}

impl<T: Element> ImportedMut<'_, T> {
    /// A part of it, to read.
    #[must_use]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Slice<'_, T> {
        self.slice.slice(range)
    }

    /// A part of it, to write.
    #[must_use]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> SliceMut<'_, T> {
        self.slice.slice_mut(range)
    }
}

/// Part of a vector, lent for reading by [`CudarcOps::export`].
#[derive(Debug)]
#[must_use]
pub struct Exported<'a, T> {
    /// Does not own its memory. It is there until the drop.
    buffer: Option<CudaSlice<T>>,
    elements: PhantomData<&'a [T]>,
}

impl<T> Exported<'_, T> {
    /// The elements, as cudarc takes them.
    #[must_use]
    pub fn view(&self) -> CudaView<'_, T> {
        self.buffer.as_ref().expect("it is not dropped").as_view()
    }
}

impl<T> Drop for Exported<'_, T> {
    fn drop(&mut self) {
        // This also has our stream wait for the uses that cudarc recorded on others.
        self.buffer.take().map(CudaSlice::leak);
    }
}

/// Part of a vector, lent for writing by [`CudarcOps::export_mut`].
#[derive(Debug)]
#[must_use]
pub struct ExportedMut<'a, T>(Exported<'a, T>);

impl<T> ExportedMut<'_, T> {
    /// The elements, as cudarc takes them to write.
    #[must_use]
    pub fn view_mut(&mut self) -> CudaViewMut<'_, T> {
        self.0.buffer.as_mut().expect("it is not dropped").as_view_mut()
    }
}

impl<T: Element> fmt::Debug for Imported<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.slice.fmt(f)
    }
}

impl<T: Element> fmt::Debug for ImportedMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.slice.fmt(f)
    }
}
