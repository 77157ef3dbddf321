//! Lends cudarc's buffers to the primitives, and vectors to cudarc, with no copy.

use std::any::Any;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::Arc;
use std::{fmt, mem};

use cudarc::driver::{CudaSlice, CudaView, CudaViewMut, DevicePtr, DevicePtrMut};
use upsweep_spec::port::{Address, Buffer, Memory, Reader};
use upsweep_spec::{Backend, DeviceVec, Element, Error, Result, Slice, SliceMut};

use super::driver::CudaDriver;
use super::loans::{Export, Import, Loans};
use crate::memory::PooledMemory;

/// Sharing memory with cudarc, on a device that was made by `from_stream`. On any other device,
/// each of these is [`Error::Unsupported`].
///
/// An import or an export returns a guard. Work that was queued on the memory before the guard was
/// made comes before the work done through it, and work queued after its borrow has ended comes
/// later, on whichever stream of the context. A guard that is leaked costs speed and nothing else.
/// With a driver for CUDA 12.5 or later, none of this makes the host wait.
///
/// cudarc does not say which streams have used a buffer, so the device's stream is ordered with
/// every stream of the context: at the start of a loan, at each call during it, and at the first
/// call after an export. CUDA cannot do that while a third stream is being captured, and ends that
/// capture with an error. A program that has called cudarc's `disable_event_tracking` has promised
/// to order its streams itself, so there no third stream is involved. Either way, a capture of the
/// device's stream or of an imported buffer's is [`Error::StreamCapture`], and stays valid.
///
/// For memory that cudarc does not own, there are [`Slice::from_raw_parts`] and
/// [`SliceMut::from_raw_parts`].
pub trait CudarcOps: Backend {
    /// Borrows a `CudaSlice` or a view of one, to be a source. One of another context is
    /// [`Error::WrongDevice`].
    fn import<'a, T: Element>(&'a self, buffer: &'a impl CudaBuffer<T>) -> Result<Imported<'a, T>> {
        let (address, loan) = borrow(self.memory(), buffer)?;
        // SAFETY: a `CudaBuffer` is aligned and initialised. This one is of our context, and
        // borrowed for `'a`. The loan orders our work after its earlier uses and before later ones.
        let slice = unsafe { Slice::from_raw_parts(self.memory(), address, buffer.len()) };
        Ok(Imported { slice, _loan: loan })
    }

    /// As [`import`](Self::import), to be a sink or a target too.
    fn import_mut<'a, T: Element>(
        &'a self,
        buffer: &'a mut (impl CudaBuffer<T> + DevicePtrMut<T>),
    ) -> Result<ImportedMut<'a, T>> {
        let (address, loan) = borrow(self.memory(), buffer)?;
        // SAFETY: as in `import`, and the borrow is exclusive.
        let slice = unsafe { SliceMut::from_raw_parts(self.memory(), address, buffer.len()) };
        Ok(ImportedMut { slice, _loan: loan })
    }

    /// Lends part of a vector to cudarc, for kernels, copies and libraries to read, on any number
    /// of streams.
    fn export<'a, T: Element>(&self, slice: Slice<'a, T>) -> Result<Exported<'a, T>> {
        // This checks the device. The loan comes from the slice's memory, which lives for `'a`.
        loans_of(self.memory())?;
        slice.check(self.memory())?;
        let (loans, len) = (loans_of(slice.memory())?, slice.len());
        // SAFETY: the elements are valid for `'a`, and the guard cannot outlive that.
        let loan = unsafe { loans.export(slice.address(), len * size_of::<T>())? };
        Ok(Exported { loan, len, elements: PhantomData })
    }

    /// As [`export`](Self::export), for them to write too.
    fn export_mut<'a, T: Element>(&self, slice: SliceMut<'a, T>) -> Result<ExportedMut<'a, T>> {
        self.export(slice.into()).map(ExportedMut)
    }

    /// Gives a vector away as a `CudaSlice` on the device's stream, with no copy. Its memory leaves
    /// the device's pool, and cudarc frees it, so it may outlive the device. It is ordered with the
    /// work so far as an export is. After an error, the vector has been dropped.
    ///
    /// ```no_run
    /// # use upsweep_gpu::{Gpu, cuda::{CudaDriver, CudarcOps, cudarc::driver::CudaContext}};
    /// # use upsweep_spec::prelude::*;
    /// let stream = CudaContext::new(0)?.new_stream()?;
    /// let dev = Gpu::new(CudaDriver::from_stream(stream.clone())?);
    /// let owned = dev.into_cuda_slice(dev.collect(Counting::new(1u32, 3))?)?;
    /// assert_eq!(stream.clone_dtoh(&owned)?, [1, 2, 3]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[allow(clippy::wrong_self_convention, reason = "it is the vector that is consumed")]
    fn into_cuda_slice<T: Element>(&self, vector: DeviceVec<T>) -> Result<CudaSlice<T>> {
        let (pooled, loans) = pool_and_loans(self.memory())?;
        vector.slice(..).check(self.memory())?;
        let (len, mut buffer) = (vector.len(), vector.into_buffer());
        if buffer.bytes() == 0 {
            // cudarc frees even an empty slice, so that needs a real allocation.
            buffer = Buffer::new(self.memory(), 1)?;
        }
        // SAFETY: each block of the pool is one allocation of the driver's, and the pool forgets
        // this one below.
        let owned = unsafe { loans.give_away(buffer.address(), len)? };
        let bytes = buffer.bytes();
        pooled.pool.disown(buffer.leak(), bytes);
        Ok(owned)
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

fn pool_and_loans(memory: &Arc<dyn Memory>) -> Result<(&PooledMemory, &Loans)> {
    let pooled = (&**memory as &dyn Any).downcast_ref::<PooledMemory>();
    let driver = pooled.and_then(|pooled| (&*pooled.driver as &dyn Any).downcast_ref());
    let loans = driver.and_then(|driver: &CudaDriver| driver.queue.loans());
    pooled.zip(loans).ok_or_else(|| Error::Unsupported {
        what: "sharing memory with cudarc: make the device with from_stream".into(),
    })
}

fn loans_of(memory: &Arc<dyn Memory>) -> Result<&Loans> {
    pool_and_loans(memory).map(|(_, loans)| loans)
}

/// Starts the import of `buffer`, and finds its address.
fn borrow<'a, T>(
    memory: &'a Arc<dyn Memory>,
    buffer: &impl CudaBuffer<T>,
) -> Result<(Address, Import<'a>)> {
    let loans = loans_of(memory)?;
    let loan = loans.import(buffer.stream())?;
    let (address, record) = buffer.device_ptr(loans.stream());
    // Dropping the record would replace cudarc's event for an earlier read with ours, so cudarc
    // would no longer wait for that read. The record owns nothing, so nothing leaks.
    mem::forget(record);
    Ok((address, loan))
}

/// A buffer of cudarc's, borrowed for reading by [`CudarcOps::import`].
#[must_use]
pub struct Imported<'a, T> {
    slice: Slice<'a, T>,
    _loan: Import<'a>,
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
    _loan: Import<'a>,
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
#[must_use]
pub struct Exported<'a, T> {
    loan: Export<'a>,
    len: usize,
    elements: PhantomData<&'a [T]>,
}

impl<T> Exported<'_, T> {
    /// The elements, as cudarc takes them.
    #[must_use]
    pub fn view(&self) -> CudaView<'_, T> {
        // SAFETY: the bytes are those of `len` elements.
        unsafe { self.loan.bytes().transmute(self.len) }.expect("the elements fit their bytes")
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
        let Exported { loan, len, .. } = &mut self.0;
        // SAFETY: the bytes are those of `len` elements.
        unsafe { loan.bytes_mut().transmute_mut(*len) }.expect("the elements fit their bytes")
    }
}

impl<T> fmt::Debug for Exported<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exported").field("len", &self.len).finish_non_exhaustive()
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
