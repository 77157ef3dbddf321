//! A call of a primitive, with the shape of its data.

use std::fmt::Display;
use std::sync::Arc;

use upsweep::Device;
use upsweep_spec::Element;
use upsweep_spec::port::{Type, bytes_of};

use crate::column::{Column, Columns};
use crate::error::Result;
use crate::input::{Distribution, Input};

/// The value that a call returns to the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HostResult {
    Nothing,
    /// How many items each output has.
    Count(usize),
    /// The bytes of a reduced item.
    Total(u128),
}

impl HostResult {
    pub(crate) fn nothing<T>(_: T) -> Self {
        Self::Nothing
    }

    pub(crate) fn total<T: Element>(item: T) -> Self {
        let mut bytes = [0; 16];
        bytes[..size_of::<T>()].copy_from_slice(bytes_of(&[item]));
        Self::Total(u128::from_le_bytes(bytes))
    }

    /// The value as 128 bits, which is how a peer returns it.
    pub(crate) fn bits(self) -> u128 {
        match self {
            Self::Nothing => 0,
            Self::Count(count) => count as u128,
            Self::Total(bits) => bits,
        }
    }
}

/// upsweep's side of a job, from its inputs to its outputs. It is the only code that knows the
/// types, which keeps the build quick.
pub(crate) type Ours = fn(&Device, &mut Columns, &mut Columns) -> upsweep_spec::Result<HostResult>;

/// Makes an input on the host, given the row's length, and copies it to the device.
pub(crate) type Upload = Arc<dyn Fn(&Device, usize) -> Result<Column> + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Job {
    /// The start of its rows' names.
    pub(crate) label: String,
    /// The job's name in the library of peers.
    pub(crate) peer: String,
    pub(crate) inputs: Vec<Input>,
    pub(crate) outputs: Vec<Type>,
    /// Whether the inputs are the result, and so must be made afresh for each run.
    pub(crate) in_place: bool,
    pub(crate) ours: Ours,
    pub(crate) distribution: Distribution,
    /// The sources of the first inputs, if those are made on the host and not from a recipe.
    pub(crate) uploads: Vec<Upload>,
    /// The name of those inputs, which stands in the row's name in place of the distribution.
    pub(crate) input_name: Option<&'static str>,
    pub(crate) len: usize,
    /// How many items into its allocation each column starts.
    pub(crate) offset: usize,
}

impl Job {
    pub(crate) fn new(peer: String, inputs: &[Input], outputs: &[Type], ours: Ours) -> Self {
        Self {
            label: peer.clone(),
            peer,
            inputs: inputs.into(),
            outputs: outputs.into(),
            in_place: false,
            ours,
            distribution: Distribution::Uniform,
            uploads: Vec::new(),
            input_name: None,
            len: 0,
            offset: 0,
        }
    }

    pub(crate) fn in_place(peer: String, inputs: &[Input], ours: Ours) -> Self {
        Self { in_place: true, ..Self::new(peer, inputs, &[], ours) }
    }

    /// Adds a suffix to the label, to tell its rows from others that have the same peers.
    pub(crate) fn labelled(self, suffix: impl Display) -> Self {
        Self { label: format!("{}:{suffix}", self.label), ..self }
    }

    /// Another way for upsweep to do the same job.
    pub(crate) fn variant(self, suffix: &str, ours: Ours) -> Self {
        Self { ours, ..self.labelled(suffix) }
    }

    /// The same call, against Thrust in place of CUB.
    pub(crate) fn against_thrust(self) -> Self {
        Self { peer: format!("{}:thrust", self.peer), ..self.labelled("thrust") }
    }

    pub(crate) fn over(&self, distribution: Distribution) -> Self {
        Self { distribution, ..self.clone() }
    }

    pub(crate) fn sized(&self, len: usize) -> Self {
        Self { len, ..self.clone() }
    }

    pub(crate) fn offset(self, offset: usize) -> Self {
        Self { offset, ..self }
    }

    /// The bytes that one item of each input takes, unpacked.
    pub(crate) fn item_bytes(&self) -> usize {
        self.inputs.iter().map(|input| input.ty.size()).sum()
    }

    pub(crate) fn name(&self) -> String {
        let offset = if self.offset == 0 { String::new() } else { format!("@{}", self.offset) };
        let input = self.input_name.map_or_else(|| self.distribution.to_string(), String::from);
        format!("{}/{input}/{}{offset}", self.label, len_name(self.len))
    }
}

pub(crate) fn len_name(len: usize) -> String {
    if len.is_power_of_two() { format!("2^{}", len.ilog2()) } else { len.to_string() }
}
