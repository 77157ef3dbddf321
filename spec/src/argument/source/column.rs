//! A vector or a slice as a source.

use std::sync::Arc;

use super::{Reader, Source};
use crate::error::Result;
use crate::function::Faults;
use crate::function::plan::{Column, SourcePlan};
use crate::item::Element;
use crate::memory::{DeviceVec, HostMemory, Memory, Slice, SliceMut};
use crate::seal::Seal;

impl<'a, T: Element> Source for &'a DeviceVec<T> {
    const SEAL: Seal = Seal;

    type Item = T;
    type Reader = Slice<'a, T>;

    #[inline]
    fn reader(self) -> Slice<'a, T> {
        DeviceVec::slice(self, ..)
    }
}

impl<'a, T: Element> Source for &'a SliceMut<'_, T> {
    const SEAL: Seal = Seal;

    type Item = T;
    type Reader = Slice<'a, T>;

    #[inline]
    fn reader(self) -> Slice<'a, T> {
        self.0
    }
}

impl<T: Element> Reader for Slice<'_, T> {
    const SEAL: Seal = Seal;

    type Output = T;

    #[inline]
    fn length(&self) -> usize {
        self.len()
    }

    #[inline]
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.check_for(memory)
    }

    #[inline]
    unsafe fn read(&self, index: usize, _: &Faults) -> T {
        // SAFETY: the memory is the host's and the index is in range.
        unsafe { HostMemory::pointer::<T>(self.address()).add(index).read() }
    }

    fn plan(&self) -> SourcePlan {
        SourcePlan::Column(Column { ty: T::TYPE, address: self.address() })
    }
}
