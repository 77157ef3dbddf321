//! A device vector whose type is known only at run time, which is one column of a job's data.

use upsweep::Device;
use upsweep::prelude::*;
use upsweep_spec::port::{Address, Buffer, Type};
use upsweep_spec::{Slice, SliceMut};

use crate::error::Result;
use crate::input::Recipe;
use crate::peers::{COLUMNS, Peers};

/// A job's inputs or its outputs, padded with empty columns.
pub(crate) type Columns = [Column; COLUMNS];

/// Items of a type that is known only at run time. Any bits are valid for it.
pub(crate) struct Column {
    buffer: Buffer,
    ty: Type,
    offset: usize,
    len: usize,
    /// The width of its symbols, if it holds symbols.
    pub(crate) bits: u32,
    /// If set, the column's data is this packed vector instead of the buffer.
    pub(crate) packed: Option<PackedVec>,
}

impl Column {
    /// Allocates `len` zeros that start `offset` items into their allocation.
    pub(crate) fn new(dev: &Device, ty: Type, len: usize, offset: usize) -> Result<Self> {
        let buffer = Buffer::zeroed(dev.memory(), (offset + len) * ty.size())?;
        dev.synchronize()?;
        Ok(Self { buffer, ty, offset, len, bits: 0, packed: None })
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn address(&self) -> Address {
        match &self.packed {
            Some(packed) => packed.as_bytes().address(),
            None => self.buffer.address() + (self.offset * self.ty.size()) as Address,
        }
    }

    /// The bytes of its first `count` items, or of all its packed symbols.
    pub(crate) fn bytes(&self, count: usize) -> usize {
        match &self.packed {
            Some(packed) => packed.as_bytes().len(),
            None => count.min(self.len) * self.ty.size(),
        }
    }

    pub(crate) fn read<T: Element>(&self) -> Slice<'_, T> {
        assert!(self.ty == T::TYPE && self.packed.is_none(), "a row misstates its types");
        // SAFETY: the buffer holds that many initialised items, and is borrowed with `self`.
        unsafe { Slice::from_raw_parts(self.buffer.memory(), self.address(), self.len) }
    }

    pub(crate) fn write<T: Element>(&mut self) -> SliceMut<'_, T> {
        let items = self.read::<T>();
        // SAFETY: as in `read`, and the borrow is exclusive.
        unsafe { SliceMut::from_raw_parts(items.memory(), items.address(), items.len()) }
    }

    /// The memory of a column of arrays of `T`, as one run of `T`.
    pub(crate) fn write_flat<T: Element>(&mut self) -> SliceMut<'_, T> {
        assert!(
            matches!(self.ty, Type::Array(&ty, _) if ty == T::TYPE),
            "a row misstates its types"
        );
        let len = self.bytes(self.len) / size_of::<T>();
        // SAFETY: the arrays hold that many initialised items, and the borrow is exclusive.
        unsafe { SliceMut::from_raw_parts(self.buffer.memory(), self.address(), len) }
    }

    pub(crate) fn symbols(&self) -> &PackedVec {
        self.packed.as_ref().expect("a row misstates its types")
    }

    /// Fills the column from a recipe, which must be for its type and length. upsweep must have no
    /// work queued on it.
    pub(crate) fn generate(&mut self, peers: &Peers, recipe: &Recipe) -> Result<()> {
        // SAFETY: the recipe makes as many bytes as the column has.
        unsafe { peers.generate(self.address(), recipe) }
    }

    /// Copies a column of the same type and length. upsweep must have no work queued on either.
    pub(crate) fn copy_from(&mut self, peers: &Peers, other: &Self) -> Result<()> {
        assert!(self.ty == other.ty && self.len == other.len, "a row misstates its types");
        // SAFETY: both columns have that many bytes.
        unsafe { peers.copy(self.address(), other.address(), self.bytes(self.len)) }
    }

    /// Overwrites it, so that a result left by an earlier run cannot pass for a new one.
    pub(crate) fn poison(&mut self, peers: &Peers) -> Result<()> {
        self.packed = None;
        match self.bytes(self.len) {
            0 => Ok(()),
            // SAFETY: the range is the column's items.
            bytes => unsafe { peers.fill(self.address(), 0xa5, bytes) },
        }
    }
}
