//! A vector mirrored between the host and a device.

mod cell;
mod edit;
mod host;
mod incoming;
mod ranges;
mod side;
mod state;

use std::fmt;
use std::ops::{Range, RangeBounds};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use cell::UnsafeCell;
use host::HostCopy;
use incoming::Incoming;
use ranges::Ranges;
use side::Side;
pub use state::MirrorState;

use crate::error::{Error, Result};
use crate::item::Element;
use crate::memory::{
    Address, Buffer, DeviceVec, Extent, HasMemory, Memory, Slice, SliceMut, same_memory,
};

/// Elements that the host and a device can both use, copied when needed and never otherwise.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// let mut numbers = HostDeviceVec::from(vec![3, 1, 2]);
/// numbers.set_device(&dev)?;
/// dev.sort(numbers.device_mut()?, Ascending)?; // uploads
/// assert_eq!(numbers.host()?, [1, 2, 3]); // downloads
///
/// numbers.host_slice_mut(..1)?[0] = 10;
/// assert_eq!(dev.reduce(numbers.device()?, 0, Add)?, 15); // uploads one element
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
///
/// # Laws
///
/// The vector is always in one [`MirrorState`], and each operation leads to another:
///
/// | Operation | from `Host` | from `Both` | from `Device` |
/// |---|---|---|---|
/// | `host` | `Host` | `Both` | `Both`, download |
/// | `host_mut`, `host_slice_mut`, `detach` | `Host` | `Host` | `Host`, download |
/// | `device` | `Both`, upload | `Both` | `Device` |
/// | `device_mut`, `device_slice_mut` | `Device`, upload | `Device` | `Device` |
/// | `fill`, `copy_from_slice` | `Host` | `Device` | `Device` |
/// | `resize`, when not empty or detached | `Host` | `Host` | `Device` |
/// | `resize`, when empty and given a device | `Device` | `Device` | `Device` |
///
/// - No other transfer happens, bar the data that an operation is handed. A transfer moves only
///   the ranges lent for writing since the sides were last the same. Of more than 16 separate
///   ranges, the nearest move as one.
/// - A vector built with no device is detached and in `Host`. One built on a device is in `Device`.
/// - Resizing to the same length changes nothing. New elements are zero or the given value.
/// - Addresses stay put until the length or the device changes.
/// - `copy_from` and `extend_from` never change their source or its state. The target ends in
///   `Host` if it is detached, or was in `Host` with a source that the host can read, and otherwise
///   in `Device`.
/// - Many threads may call `host` and `device` at once, and one transfer serves them all.
/// - A failed transfer or allocation leaves state and contents as they were.
/// - On a backend that runs on the host the states are the same, but no bytes move.
///
/// The host's copy is ordinary pageable memory, and moves as fast as any other slice.
#[doc(alias = "HostDeviceVector")]
pub struct HostDeviceVec<T> {
    len: usize,
    memory: Option<Arc<dyn Memory>>,
    /// At least one side is current. Each is allocated when it is first needed.
    host: Side<HostCopy<T>>,
    device: Side<Option<Buffer>>,
    /// All that the stale side lacks, if there is one.
    written: Ranges,
    /// A memory on the host has no copy of its own, and finds the host's here.
    host_address: Address,
}

impl<T: Element> HostDeviceVec<T> {
    /// An empty, detached vector.
    #[must_use]
    pub fn new() -> Self {
        Self::from(Vec::new())
    }

    /// An empty vector on `device`.
    #[must_use]
    pub fn new_on(device: &impl HasMemory) -> Self {
        let mut vector = Self::new();
        vector.memory = Some(Arc::clone(device.vector_memory()));
        vector.mark_written(MirrorState::Device, 0..0);
        vector
    }

    /// A vector on `device` with a copy of `elements`.
    pub fn from_slice_on(device: &impl HasMemory, elements: &[T]) -> Result<Self> {
        let mut vector = Self::new_on(device);
        vector.edit(0, Incoming::Host(elements), false)?;
        Ok(vector)
    }

    /// How many elements it has.
    #[must_use]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has none.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Which side has the elements.
    #[must_use]
    pub fn state(&self) -> MirrorState {
        match (self.host.get(), self.device.get()) {
            (_, None) => MirrorState::Host,
            (None, _) => MirrorState::Device,
            _ => MirrorState::Both,
        }
    }

    /// The memory of its device, unless it is detached.
    #[must_use]
    pub fn memory(&self) -> Option<&Arc<dyn Memory>> {
        self.memory.as_ref()
    }

    /// Gives it a device. Its own device changes nothing, and any other leaves it in `Host`.
    pub fn set_device(&mut self, device: &impl HasMemory) -> Result<()> {
        if self.memory().is_some_and(|memory| same_memory(memory, device.vector_memory())) {
            return Ok(());
        }
        self.move_to(Some(device.vector_memory()))
    }

    /// Brings the elements to the host, and lets go of the device and of the copy there.
    pub fn detach(&mut self) -> Result<()> {
        self.move_to(None)
    }

    /// The elements on the host, to read.
    pub fn host(&self) -> Result<&[T]> {
        let host = self.host.get_or_refresh(|host| match self.device.get() {
            // SAFETY: the buffer is current, and `written` is all that the host lacks.
            Some(Some(buffer)) => unsafe {
                host.download(buffer, self.written.as_slice(), self.len)
            },
            // Without a buffer, the vector is empty or its memory is the host's.
            _ => Ok(()),
        })?;
        Ok(&host.as_slice()[..self.len])
    }

    /// The elements on the host, to write.
    pub fn host_mut(&mut self) -> Result<&mut [T]> {
        self.host_slice_mut(..)
    }

    /// A range of the elements on the host, to write. The device will be sent only that range.
    pub fn host_slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<&mut [T]> {
        let range = self.resolve(range)?;
        self.host()?;
        self.mark_written(MirrorState::Host, range.clone());
        Ok(&mut self.host.get_mut().as_mut_slice()[range])
    }

    /// The elements on the device, to read. A detached vector gives [`Error::Detached`].
    pub fn device(&self) -> Result<Slice<'_, T>> {
        let memory = self.memory().ok_or(Error::Detached)?;
        let buffer = self.device.get_or_refresh(|buffer| self.upload(buffer))?;
        let address = buffer.as_ref().map_or(self.host_address, Buffer::address);
        // SAFETY: the device's side is current, and stays so while `self` is borrowed.
        Ok(unsafe { Slice::from_raw_parts(memory, address, self.len) })
    }

    /// The elements on the device, to write.
    pub fn device_mut(&mut self) -> Result<SliceMut<'_, T>> {
        self.device_slice_mut(..)
    }

    /// A range of the elements on the device, to write. The host will be sent only that range.
    pub fn device_slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
        let range = self.resolve(range)?;
        self.device()?;
        self.mark_written(MirrorState::Device, range.clone());
        Ok(SliceMut(self.device()?.slice(range)))
    }

    fn resolve(&self, range: impl RangeBounds<usize>) -> Result<Range<usize>> {
        let extent = Extent::whole(self.len).slice(range);
        extent.check()?;
        Ok(extent.start..extent.start + extent.len)
    }

    /// Its memory, if that keeps a copy of its own.
    fn separate_memory(&self) -> Option<&Arc<dyn Memory>> {
        self.memory().filter(|memory| !memory.is_host())
    }

    /// Brings the device's stale side up to date.
    fn upload(&self, buffer: &mut Option<Buffer>) -> Result<()> {
        let bytes = DeviceVec::<T>::bytes_for(self.len)?;
        let Some((memory, host)) = self.separate_memory().zip(self.host.get()) else {
            return Ok(());
        };
        // One that is too small is from before a change of length, so all of it is stale.
        buffer.take_if(|buffer| buffer.bytes() < bytes);
        let buffer = match buffer {
            Some(buffer) => buffer,
            None => buffer.insert(Buffer::new(memory, bytes)?),
        };
        host.upload(buffer, self.written.as_slice())
    }

    /// Makes `side`, which has every element, the only current one, and ahead by `range` too.
    fn mark_written(&mut self, side: MirrorState, range: Range<usize>) {
        if self.state() != side {
            self.written.clear();
        }
        self.written.insert(range);
        self.host.set_current(side == MirrorState::Host);
        self.device.set_current(side == MirrorState::Device);
    }

    fn move_to(&mut self, memory: Option<&Arc<dyn Memory>>) -> Result<()> {
        self.host_mut()?;
        self.host_address = self.host.get_mut().address();
        *self.device.get_mut() = None;
        self.memory = memory.cloned();
        Ok(())
    }
}

impl<T: Element> From<Vec<T>> for HostDeviceVec<T> {
    /// A detached vector that takes over the allocation.
    fn from(elements: Vec<T>) -> Self {
        let len = elements.len();
        let mut host = HostCopy::new(elements);
        let mut written = Ranges::default();
        written.insert(0..len);
        Self {
            len,
            memory: None,
            host_address: host.address(),
            host: Side::new(host, true),
            device: Side::new(None, false),
            written,
        }
    }
}

impl<T: Element> From<&[T]> for HostDeviceVec<T> {
    fn from(elements: &[T]) -> Self {
        Self::from(elements.to_vec())
    }
}

impl<T: Element, const N: usize> From<[T; N]> for HostDeviceVec<T> {
    fn from(elements: [T; N]) -> Self {
        Self::from(Vec::from(elements))
    }
}

impl<T: Element> FromIterator<T> for HostDeviceVec<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Self::from(Vec::from_iter(elements))
    }
}

impl<T: Element> Default for HostDeviceVec<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Element> fmt::Debug for HostDeviceVec<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HostDeviceVec")
            .field("len", &self.len)
            .field("state", &self.state())
            .field("device", &self.memory().map(|memory| memory.name()))
            .finish()
    }
}
