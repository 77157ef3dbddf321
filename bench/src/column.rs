//! The device memory of one side of a row.

use upsweep::Device;
use upsweep::prelude::*;
use upsweep_spec::{Address, Buffer, Slice, SliceMut, Type};

use crate::Result;
use crate::input::Recipe;
use crate::job::Job;
use crate::peers::{COLUMNS, Peers};

/// A job's inputs or outputs, and then empty columns.
pub(crate) type Columns = [Column; COLUMNS];

/// Items of a type that is known only at run time. Any bits are valid for it.
pub(crate) struct Column {
    buffer: Buffer,
    ty: Type,
    offset: usize,
    len: usize,
    /// The width of its symbols, if it has those.
    pub(crate) bits: u32,
    /// Takes the place of the items.
    pub(crate) packed: Option<PackedVec>,
}

impl Column {
    /// Zeros, `offset` items into their allocation.
    pub(crate) fn new(dev: &Device, ty: Type, len: usize, offset: usize) -> Result<Self> {
        let buffer = Buffer::zeroed(dev.memory(), (offset + len) * ty.size())?;
        dev.synchronize()?;
        Ok(Self { buffer, ty, offset, len, bits: 0, packed: None })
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

    pub(crate) fn symbols(&self) -> &PackedVec {
        self.packed.as_ref().expect("a row misstates its types")
    }

    /// Fills it by a recipe for its type and length. upsweep has no work queued on it.
    pub(crate) fn generate(&mut self, peers: &Peers, recipe: &Recipe) -> Result<()> {
        // SAFETY: the recipe makes as many bytes as the column has.
        unsafe { peers.generate(self.address(), recipe) }
    }

    /// Overwrites it, so that a result left by an earlier run cannot pass for a new one.
    pub(crate) fn spoil(&mut self, peers: &Peers) -> Result<()> {
        self.packed = None;
        match self.bytes(self.len) {
            0 => Ok(()),
            // SAFETY: the range is the column's items.
            bytes => unsafe { peers.fill(self.address(), 0xa5, bytes) },
        }
    }
}

/// The columns of one side. Both sides get the same inputs, in memory of their own.
pub(crate) struct Operands {
    pub(crate) inputs: Columns,
    pub(crate) outputs: Columns,
}

impl Operands {
    pub(crate) fn new(dev: &Device, peers: &Peers, job: &Job) -> Result<Self> {
        let inputs = job.inputs.iter().map(|input| (input.ty, (input.len)(job.len))).collect();
        let outputs = job.outputs.iter().map(|&ty| (ty, job.len)).collect();
        let (inputs, outputs) = (columns(dev, job, inputs)?, columns(dev, job, outputs)?);
        let mut operands = Self { inputs, outputs };
        operands.generate(peers, job)?;
        for (column, input) in operands.inputs.iter_mut().zip(&job.inputs) {
            column.bits = input.bits;
            if input.packed {
                column.packed = Some(dev.pack(column.read::<u32>(), 1 << input.bits)?);
            }
        }
        dev.synchronize()?;
        Ok(operands)
    }

    fn generate(&mut self, peers: &Peers, job: &Job) -> Result<()> {
        for (seed, (column, input)) in self.inputs.iter_mut().zip(&job.inputs).enumerate() {
            column.generate(peers, &input.recipe(job.distribution, job.len, seed))?;
        }
        Ok(())
    }

    /// Undoes what a run did to the inputs.
    pub(crate) fn restore(&mut self, peers: &Peers, job: &Job) -> Result<()> {
        if job.in_place { self.generate(peers, job) } else { Ok(()) }
    }

    pub(crate) fn spoil_outputs(&mut self, peers: &Peers) -> Result<()> {
        self.outputs.iter_mut().try_for_each(|column| column.spoil(peers))
    }

    pub(crate) fn results(&self, job: &Job) -> &[Column] {
        if job.in_place {
            &self.inputs[..job.inputs.len()]
        } else {
            &self.outputs[..job.outputs.len()]
        }
    }
}

fn columns(dev: &Device, job: &Job, shapes: Vec<(Type, usize)>) -> Result<Columns> {
    let [a, b, c, d] = std::array::from_fn(|index| match shapes.get(index) {
        Some(&(ty, len)) => Column::new(dev, ty, len, job.offset),
        None => Column::new(dev, u8::TYPE, 0, 0),
    });
    Ok([a?, b?, c?, d?])
}
