//! The inputs and outputs of one side of a row.

use std::rc::Rc;

use upsweep::Device;
use upsweep::prelude::*;
use upsweep_spec::port::Type;

use crate::column::{Column, Columns};
use crate::error::Result;
use crate::job::Job;
use crate::peers::Peers;

/// The columns of one side. Both sides get the same inputs, in memory of their own.
pub(crate) struct Operands {
    pub(crate) inputs: Columns,
    pub(crate) outputs: Columns,
    /// The inputs that were made on the host, as they were before any run. The sides share them.
    originals: Rc<[Column]>,
}

impl Operands {
    pub(crate) fn new(dev: &Device, peers: &Peers, job: &Job) -> Result<Self> {
        let originals = job.uploads.iter().map(|upload| upload(dev, job.len));
        Self::from_originals(dev, peers, job, originals.collect::<Result<_>>()?)
    }

    /// The columns of another side of the same job.
    pub(crate) fn for_other_side(&self, dev: &Device, peers: &Peers, job: &Job) -> Result<Self> {
        Self::from_originals(dev, peers, job, Rc::clone(&self.originals))
    }

    fn from_originals(
        dev: &Device,
        peers: &Peers,
        job: &Job,
        originals: Rc<[Column]>,
    ) -> Result<Self> {
        let inputs = job.inputs.iter().enumerate().map(|(index, input)| {
            (input.ty, originals.get(index).map_or_else(|| (input.len)(job.len), Column::len))
        });
        let inputs = inputs.collect();
        let outputs = job.outputs.iter().map(|&ty| (ty, job.len)).collect();
        let (inputs, outputs) = (columns(dev, job, inputs)?, columns(dev, job, outputs)?);
        let mut operands = Self { inputs, outputs, originals };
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
            match self.originals.get(seed) {
                Some(original) => column.copy_from(peers, original)?,
                None => column.generate(peers, &input.recipe(job.distribution, job.len, seed))?,
            }
        }
        Ok(())
    }

    /// Generates the inputs again if a run has overwritten them.
    pub(crate) fn restore(&mut self, peers: &Peers, job: &Job) -> Result<()> {
        if job.in_place { self.generate(peers, job) } else { Ok(()) }
    }

    pub(crate) fn poison_outputs(&mut self, peers: &Peers) -> Result<()> {
        self.outputs.iter_mut().try_for_each(|column| column.poison(peers))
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
