//! The elements that an edit writes, and how each kind reaches each side.

use std::sync::Arc;

use crate::error::Result;
use crate::item::{Element, bytes_of};
use crate::memory::{Address, Buffer, Memory, Slice, SliceMut, same_memory};

#[derive(Clone, Copy)]
pub(super) enum Incoming<'a, T> {
    Repeated(&'a T, usize),
    Host(&'a [T]),
    Device(Slice<'a, T>),
}

impl<T: Element> Incoming<'_, T> {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Repeated(_, len) => *len,
            Self::Host(elements) => elements.len(),
            Self::Device(elements) => elements.len(),
        }
    }

    /// Writes all of the elements or, on failure, none.
    ///
    /// # Safety
    ///
    /// `to` has room for them, which nothing else uses.
    pub(super) unsafe fn write_to_host(self, to: *mut T) -> Result<()> {
        // SAFETY: the caller gives the room.
        unsafe {
            match self {
                Self::Repeated(value, len) => (0..len).for_each(|i| to.add(i).write(*value)),
                Self::Host(from) => to.copy_from_nonoverlapping(from.as_ptr(), from.len()),
                Self::Device(from) => from.download(to)?,
            }
        }
        Ok(())
    }

    /// Writes all of the elements. If the room is `live`, a failure leaves it as it was.
    ///
    /// # Safety
    ///
    /// `memory` has room for them at `to`, which nothing else uses.
    pub(super) unsafe fn write_to_device(
        self,
        memory: &Arc<dyn Memory>,
        to: Address,
        live: bool,
    ) -> Result<()> {
        let (len, bytes) = (self.len(), self.len() * size_of::<T>());
        if len == 0 {
            return Ok(());
        }
        // SAFETY: the caller gives the room, which `upload` only writes.
        unsafe {
            let upload = |from| SliceMut::from_raw_parts(memory, to, len).copy_from_slice(from);
            match self {
                Self::Repeated(value, _) => {
                    repeat(memory, to, bytes_of(std::slice::from_ref(value)), bytes, live)
                }
                Self::Host(from) => upload(from),
                Self::Device(from) if same_memory(from.memory(), memory) => {
                    memory.copy(to, from.address(), bytes)
                }
                Self::Device(from) => upload(&from.to_vec()?),
            }
        }
    }
}

/// Fills `bytes` bytes at `to` with copies of `pattern`, by uploading one and doubling it.
///
/// # Safety
///
/// The range is valid, and is a whole number of patterns, at least one.
unsafe fn repeat(
    memory: &Arc<dyn Memory>,
    to: Address,
    pattern: &[u8],
    bytes: usize,
    live: bool,
) -> Result<()> {
    // SAFETY: every copy stays in the range, and `pattern` is borrowed until the wait.
    unsafe {
        if pattern.iter().all(|&byte| byte == 0) {
            return memory.zero(to, bytes);
        }
        if live {
            // Doubling can fail half way, so live elements are replaced by one last copy.
            let draft = Buffer::new(memory, bytes)?;
            repeat(memory, draft.address(), pattern, bytes, false)?;
            return memory.copy(to, draft.address(), bytes);
        }
        memory.upload(to, pattern.as_ptr(), pattern.len())?;
        memory.wait()?;
        let mut done = pattern.len();
        while done < bytes {
            let more = done.min(bytes - done);
            memory.copy(to + done as Address, to, more)?;
            done += more;
        }
    }
    Ok(())
}
