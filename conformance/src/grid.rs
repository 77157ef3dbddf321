//! The inputs that a family of cases runs on, and how names spell them.

use std::fmt;

use crate::fixture::Shape;

/// One input. Whatever is unset has a plain default, and stays out of the name.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Point {
    pub(crate) shape: Option<Shape>,
    /// A number that means something to one family, such as the size of an alphabet.
    pub(crate) number: Option<(&'static str, u64)>,
    pub(crate) offset: usize,
    /// If set, the case runs at the lengths beside each multiple of this, up to `len`.
    pub(crate) grain: Option<usize>,
    /// If set, the case runs this many random inputs, of lengths up to `len`.
    pub(crate) tries: Option<u32>,
    pub(crate) len: Option<usize>,
}

impl Point {
    /// The lengths to run at, shortest first.
    pub(crate) fn lens(&self) -> Vec<usize> {
        let len = self.len.unwrap_or(0);
        let Some(grain) = self.grain else { return vec![len] };
        (grain..=len).step_by(grain).flat_map(|edge| edge - 1..=edge + 1).collect()
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(shape) = self.shape {
            write!(f, "/data={}", shape.name())?;
        }
        if let Some((label, number)) = self.number {
            write!(f, "/{label}={number}")?;
        }
        if self.offset > 0 {
            write!(f, "/offset={}", self.offset)?;
        }
        match (self.grain, self.tries, self.len) {
            (Some(grain), _, Some(len)) => write!(f, "/tile={grain}/up_to={len}"),
            (_, Some(tries), Some(len)) => write!(f, "/random={tries}/up_to={len}"),
            (.., Some(len)) => write!(f, "/len={len}"),
            _ => Ok(()),
        }
    }
}

/// Every combination of some choices.
#[derive(Clone)]
pub(crate) struct Grid(pub(crate) Vec<Point>);

/// The one input of a family that makes its own.
pub(crate) fn once() -> Grid {
    Grid(vec![Point::default()])
}

pub(crate) fn lens(lens: &[usize]) -> Grid {
    once().times(lens, |point, len| point.len = Some(len))
}

/// One case that tries the edges of every tile whose size is a multiple of `grain`.
pub(crate) fn tiles(grain: usize, up_to: usize) -> Grid {
    lens(&[up_to]).times(&[grain], |point, grain| point.grain = Some(grain))
}

impl Grid {
    pub(crate) fn shapes(self, shapes: &[Shape]) -> Self {
        self.times(shapes, |point, shape| point.shape = Some(shape))
    }

    pub(crate) fn numbers(self, label: &'static str, numbers: &[u64]) -> Self {
        self.times(numbers, |point, number| point.number = Some((label, number)))
    }

    pub(crate) fn offsets(self, offsets: &[usize]) -> Self {
        self.times(offsets, |point, offset| point.offset = offset)
    }

    fn times<T: Copy>(self, choices: &[T], set: impl Fn(&mut Point, T)) -> Self {
        let chosen = |(mut point, choice)| {
            set(&mut point, choice);
            point
        };
        let pairs = choices.iter().flat_map(|&choice| self.0.iter().map(move |&p| (p, choice)));
        Self(pairs.map(chosen).collect())
    }
}
