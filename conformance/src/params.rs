//! The parameters that a family of cases runs with, and how they appear in case names.

use std::fmt;

use crate::distribution::Distribution;
use crate::segmentation::Segmentation;

/// The parameters of one case. Any that is unset has a default, and is left out of the name.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Params {
    pub(crate) distribution: Option<Distribution>,
    pub(crate) segmentation: Option<Segmentation>,
    /// A number that means something to one family, such as the size of an alphabet.
    pub(crate) number: Option<(&'static str, u64)>,
    pub(crate) offset: usize,
    /// If set, the case runs at each multiple of this up to `len`, and at the lengths on either
    /// side.
    pub(crate) tile_step: Option<usize>,
    /// If set, the case runs this many random inputs, of lengths up to `len`.
    pub(crate) tries: Option<u32>,
    pub(crate) len: Option<usize>,
}

impl Params {
    /// The lengths to run at, shortest first.
    pub(crate) fn lens(&self) -> Vec<usize> {
        let len = self.len.unwrap_or(0);
        let Some(tile_step) = self.tile_step else { return vec![len] };
        (tile_step..=len).step_by(tile_step).flat_map(|edge| edge - 1..=edge + 1).collect()
    }
}

impl fmt::Display for Params {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(distribution) = self.distribution {
            write!(f, "/data={}", distribution.name())?;
        }
        if let Some(segmentation) = self.segmentation {
            write!(f, "/segments={}", segmentation.name())?;
        }
        if let Some((label, number)) = self.number {
            write!(f, "/{label}={number}")?;
        }
        if self.offset > 0 {
            write!(f, "/offset={}", self.offset)?;
        }
        match (self.tile_step, self.tries, self.len) {
            (Some(tile_step), _, Some(len)) => write!(f, "/tile={tile_step}/up_to={len}"),
            (_, Some(tries), Some(len)) => write!(f, "/random={tries}/up_to={len}"),
            (.., Some(len)) => write!(f, "/len={len}"),
            _ => Ok(()),
        }
    }
}

/// A set of parameters, built as the Cartesian product of some choices.
#[derive(Clone)]
pub(crate) struct ParamSet(pub(crate) Vec<Params>);

/// A single case with no parameters, for a family that makes its own input.
pub(crate) fn once() -> ParamSet {
    ParamSet(vec![Params::default()])
}

pub(crate) fn lens(lens: &[usize]) -> ParamSet {
    once().times(lens, |params, len| params.len = Some(len))
}

/// One case that tries the edges of every tile whose size is a multiple of `tile_step`.
pub(crate) fn tiles(tile_step: usize, up_to: usize) -> ParamSet {
    lens(&[up_to]).times(&[tile_step], |params, tile_step| params.tile_step = Some(tile_step))
}

impl ParamSet {
    pub(crate) fn data(self, distributions: &[Distribution]) -> Self {
        self.times(distributions, |params, distribution| params.distribution = Some(distribution))
    }

    pub(crate) fn segments(self, segmentations: &[Segmentation]) -> Self {
        self.times(segmentations, |params, segmentation| params.segmentation = Some(segmentation))
    }

    pub(crate) fn numbers(self, label: &'static str, numbers: &[u64]) -> Self {
        self.times(numbers, |params, number| params.number = Some((label, number)))
    }

    pub(crate) fn offsets(self, offsets: &[usize]) -> Self {
        self.times(offsets, |params, offset| params.offset = offset)
    }

    fn times<T: Copy>(self, choices: &[T], set: impl Fn(&mut Params, T)) -> Self {
        let chosen = |(mut params, choice)| {
            set(&mut params, choice);
            params
        };
        let pairs = choices.iter().flat_map(|&choice| self.0.iter().map(move |&p| (p, choice)));
        Self(pairs.map(chosen).collect())
    }
}
