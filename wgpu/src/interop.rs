//! Shares buffers with a program's own wgpu work, with no copy.

use std::marker::PhantomData;
use std::ops::RangeBounds;

use bytemuck::AnyBitPattern;
use upsweep_spec::port::{Address, Error, Reader, Result};
use upsweep_spec::{Element, Slice, SliceMut};

use crate::device::pipelines::layout_entry;
use crate::handle::Wgpu;

impl Wgpu {
    /// Borrows a buffer of this device's, as all the whole elements that it has room for. It needs
    /// the usage `STORAGE`, and for transfers `COPY_SRC` and `COPY_DST`, and its size must be a
    /// multiple of four.
    ///
    /// Work that you submitted earlier comes before the calls on it, and work that you submit once
    /// the borrow has ended comes after them.
    pub fn import<'a, T: Element + AnyBitPattern>(
        &'a self,
        buffer: &'a mut wgpu::Buffer,
    ) -> Result<Imported<'a, T>> {
        let (context, bytes) = (&self.context, buffer.size() as usize);
        context.check_limit("bytes in a vector", bytes, context.limits.vector_bytes)?;
        // Binding it now finds a wrong device, usage or size before any call depends on it.
        context.queue.checked("importing a buffer", || {
            let layout = self.device().create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &[layout_entry(0, false)],
            });
            let entries =
                &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }];
            self.device().create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &layout,
                entries,
            })
        })?;
        // wgpu would notice this only at a submission, and drop all the work in that.
        if buffer.get_mapped_range_mut(..4).is_ok() {
            return Err(Error::Driver {
                operation: "importing a buffer",
                reason: "it is still mapped".into(),
            });
        }
        let len = bytes.checked_div(size_of::<T>()).unwrap_or(0);
        let address = context.buffers.hold(buffer);
        // SAFETY: wgpu initialises every buffer, any bits are a `T`, and the address is held.
        let slice = unsafe { SliceMut::from_raw_parts(&self.memory, address, len) };
        Ok(Imported { slice, device: self, address })
    }

    /// Lends part of a vector to work of your own, which may use it as storage, vertices or indices,
    /// or copy it. All the calls so far come before what you submit from now on.
    ///
    /// The buffer stays yours to use after the vector is dropped, and is never given to another.
    pub fn export<'a, T: Element + AnyBitPattern>(
        &self,
        slice: Slice<'a, T>,
    ) -> Result<Exported<'a>> {
        slice.check(&self.memory)?;
        if self.scope.is_some() {
            return Err(Error::Unsupported { what: "an export from within a scope".into() });
        }
        self.context.queue.flush()?;
        self.context.buffers.mark_exported(slice.address());
        let (buffer, offset) = self.context.buffers.locate(slice.address());
        let bytes = (slice.len() * size_of::<T>()) as u64;
        let offset = if bytes == 0 { 0 } else { offset };
        Ok(Exported { buffer, offset, bytes, vector: PhantomData })
    }
}

/// A buffer of yours, borrowed by [`Wgpu::import`].
#[must_use]
pub struct Imported<'a, T> {
    slice: SliceMut<'a, T>,
    device: &'a Wgpu,
    address: Address,
}

impl<T: Element> Imported<'_, T> {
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

impl<T> Drop for Imported<'_, T> {
    fn drop(&mut self) {
        // If this fails, the work stays queued, and the next call reports the error.
        let _ = self.device.context.queue.flush();
        self.device.context.buffers.release(self.address);
    }
}

/// Part of a vector, lent by [`Wgpu::export`].
#[derive(Debug)]
#[must_use]
pub struct Exported<'a> {
    /// The buffer that holds it, which may be longer.
    pub buffer: wgpu::Buffer,
    /// Where it starts in the buffer. For a whole vector that is zero.
    pub offset: u64,
    /// How many bytes it has.
    pub bytes: u64,
    vector: PhantomData<&'a [u8]>,
}
