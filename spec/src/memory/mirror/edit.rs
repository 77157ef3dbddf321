//! The operations that replace, add or remove elements of a mirrored vector.

use std::sync::Arc;

use super::incoming::Incoming;
use super::{HostDeviceVec, MirrorState};
use crate::error::Result;
use crate::item::Element;
use crate::item::limits::check_same_len;
use crate::memory::{Address, Buffer, DeviceVec, Memory, same_memory};

impl<T: Element> HostDeviceVec<T> {
    /// Sets every element to `value`.
    ///
    /// On a device, a value other than zero needs room for a second copy of the vector, so that a
    /// failure changes nothing. The `fill` primitive on [`device_mut`](Self::device_mut) does not.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.edit(0, Incoming::Repeated(&value, self.len), self.state().host_can_write())
    }

    /// Overwrites the elements with `elements`, which has the same length.
    pub fn copy_from_slice(&mut self, elements: &[T]) -> Result<()> {
        check_same_len(self.len, elements.len())?;
        self.edit(0, Incoming::Host(elements), self.state().host_can_write())
    }

    /// Cuts the vector to `len` elements, or adds copies of `value` up to that length.
    pub fn resize(&mut self, len: usize, value: T) -> Result<()> {
        if len == self.len {
            return Ok(());
        }
        let starts_on_device = self.is_empty() && self.memory.is_some();
        let kept = len.min(self.len);
        let on_host = self.state().host_can_read() && !starts_on_device;
        self.edit(kept, Incoming::Repeated(&value, len - kept), on_host)
    }

    /// Cuts the vector to `len` elements, or adds zeros up to that length.
    pub fn resize_zeroed(&mut self, len: usize) -> Result<()> {
        // SAFETY: an element is made of scalars, and zero bytes are a value of each.
        self.resize(len, unsafe { std::mem::zeroed() })
    }

    /// Overwrites the elements with those of `source`, which has the same length. A detached vector
    /// first takes the device of `source`.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        check_same_len(self.len, source.len)?;
        let detached = self.memory.is_none();
        if detached {
            self.memory.clone_from(&source.memory);
        }
        let copied = self.edit_from(0, source);
        if detached && copied.is_err() {
            self.move_to(None)?;
        }
        copied
    }

    /// Appends the elements of `source`.
    pub fn extend_from(&mut self, source: &Self) -> Result<()> {
        self.edit_from(self.len, source)
    }

    /// Edits with the copy of `source` that is nearest to the side being written.
    fn edit_from(&mut self, kept: usize, source: &Self) -> Result<()> {
        let host = source.host.get();
        let on_host = self.memory.is_none() || (self.state().host_can_write() && host.is_some());
        let neighbours = self.memory().zip(source.memory()).is_some_and(|(a, b)| same_memory(a, b));
        let incoming = match host {
            Some(host) if on_host || !neighbours || source.device.get().is_none() => {
                Incoming::Host(host.as_slice())
            }
            _ => Incoming::Device(source.device()?),
        };
        self.edit(kept, incoming, on_host)
    }

    /// Keeps the first `kept` elements and writes `incoming` after them, on the host, which is then
    /// current already, or on the device. A failure changes nothing.
    pub(super) fn edit(&mut self, kept: usize, incoming: Incoming<T>, on_host: bool) -> Result<()> {
        let len = kept + incoming.len();
        let bytes = DeviceVec::<T>::bytes_for(len)?;
        match self.separate_memory().filter(|_| !on_host).cloned() {
            Some(memory) => self.edit_device(&memory, kept, incoming, bytes)?,
            None => {
                let host = self.host.get_mut();
                // SAFETY: the first `kept` elements are there, and `incoming` is all the rest.
                let edited =
                    unsafe { host.rewrite(len, |start| incoming.write_to_host(start.add(kept))) };
                // Making room may have moved the elements, even if the write then failed.
                self.host_address = host.address();
                edited?;
            }
        }
        self.len = len;
        self.written.clear();
        self.mark_written(if on_host { MirrorState::Host } else { MirrorState::Device }, 0..len);
        Ok(())
    }

    fn edit_device(
        &mut self,
        memory: &Arc<dyn Memory>,
        kept: usize,
        incoming: Incoming<T>,
        bytes: usize,
    ) -> Result<()> {
        let current = self.state().device_can_read();
        let kept_bytes = kept * size_of::<T>();
        let buffer = self.device.get_mut().get_or_insert_with(|| Buffer::empty(memory));
        let grown = (buffer.bytes() < bytes)
            .then(|| buffer.reallocated(bytes, if current { kept_bytes } else { 0 }))
            .transpose()?;
        let target = grown.as_ref().unwrap_or(buffer);
        if !current && kept > 0 {
            self.host.get_mut().upload(target, std::slice::from_ref(&(0..kept)))?;
        }
        let live = grown.is_none() && kept < self.len;
        // SAFETY: the target has `bytes` bytes, and `self` is borrowed exclusively.
        unsafe {
            incoming.write_to_device(memory, target.address() + kept_bytes as Address, live)?
        };
        match grown {
            Some(grown) => *buffer = grown,
            None if bytes < self.len * size_of::<T>() => buffer.trim(bytes),
            None => {}
        }
        Ok(())
    }
}
