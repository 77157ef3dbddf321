use std::marker::PhantomData;
use std::sync::Arc;

use super::{Sink, Writer};
use crate::argument::source::Reader;
use crate::error::Result;
use crate::function::Faults;
use crate::function::plan::{Column, SinkPlan};
use crate::item::Element;
use crate::memory::{Address, Buffer, DeviceVec, HostMemory, Memory, SliceMut, check_memory};
use crate::seal::Seal;

/// Writes the elements of a vector or a slice.
#[derive(Clone, Copy, Debug)]
pub struct ColumnWriter<T> {
    address: Address,
    elements: PhantomData<T>,
}

impl<T> ColumnWriter<T> {
    /// Writes the elements that start at `address`.
    #[inline]
    #[must_use]
    pub fn at(address: Address) -> Self {
        Self { address, elements: PhantomData }
    }
}

impl<T: Element> Writer<T> for ColumnWriter<T> {
    const SEAL: Seal = Seal;

    #[inline]
    unsafe fn write(&self, index: usize, item: &T, _: &Faults) {
        // SAFETY: the memory is the host's, and the index is in range and this thread's alone.
        unsafe { HostMemory::pointer::<T>(self.address).add(index).write(*item) }
    }

    fn plan(&self) -> SinkPlan {
        SinkPlan::Column(Column { ty: T::TYPE, address: self.address })
    }
}

impl<T: Element> Sink<T> for SliceMut<'_, T> {
    const SEAL: Seal = Seal;

    type Writer = ColumnWriter<T>;
    const GROWTH: usize = 0;

    #[inline]
    fn room(&self, memory: &Arc<dyn Memory>) -> Result<usize> {
        self.0.check(memory).map(|()| self.len())
    }

    #[inline]
    fn open(&mut self, _: usize) -> Result<ColumnWriter<T>> {
        Ok(ColumnWriter::at(self.address()))
    }
}

impl<T: Element> Sink<T> for &mut SliceMut<'_, T> {
    const SEAL: Seal = Seal;

    type Writer = ColumnWriter<T>;
    const GROWTH: usize = 0;

    #[inline]
    fn room(&self, memory: &Arc<dyn Memory>) -> Result<usize> {
        (**self).room(memory)
    }

    #[inline]
    fn open(&mut self, len: usize) -> Result<ColumnWriter<T>> {
        (**self).open(len)
    }
}

impl<T: Element> Sink<T> for &mut DeviceVec<T> {
    const SEAL: Seal = Seal;

    type Writer = ColumnWriter<T>;
    const GROWTH: usize = size_of::<T>();

    #[inline]
    fn room(&self, memory: &Arc<dyn Memory>) -> Result<usize> {
        check_memory(memory, self.memory()).map(|()| usize::MAX)
    }

    #[inline]
    fn open(&mut self, len: usize) -> Result<ColumnWriter<T>> {
        let bytes = DeviceVec::<T>::bytes_for(len)?;
        if self.buffer.bytes() < bytes {
            self.buffer = Buffer::new(self.memory(), bytes)?;
        }
        self.len = 0;
        Ok(ColumnWriter::at(self.address()))
    }

    #[inline]
    unsafe fn close(&mut self, len: usize) {
        self.len = len;
        self.buffer.trim(len * size_of::<T>());
    }
}
