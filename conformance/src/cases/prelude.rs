//! The imports and the standard lengths that every file of cases uses.

pub(super) use upsweep_spec::port::Clause;
pub(super) use upsweep_spec::prelude::*;
pub(super) use upsweep_spec::{Error, Result};

pub(super) use crate::check::{equal, refused, same};
pub(super) use crate::distribution::Distribution;
pub(super) use crate::failure::{Check, Failure, wrong};
pub(super) use crate::fixture::{CompositeSink, CompositeSource, Context, require_tag};
pub(super) use crate::params::{ParamSet, lens, once, tiles};
pub(super) use crate::registry::{Family, Registry};

/// Lengths from none to several tiles of a real device.
pub(super) const LENS: &[usize] = &[0, 1, 2, 33, 1024, 2305, 4097, 20_011];
/// A length that spans many small tiles, and is not a round number.
pub(super) const SOME: &[usize] = &[3001];
/// Lengths of many tiles and many chunks.
pub(super) const MANY: &[usize] = &[131_073, 3_000_017];
/// A length with more tiles than a device runs at once, and more than two levels of the look-back
/// tree cover.
pub(super) const MOST: &[usize] = &[(1 << 25) + 1];
/// Starts that are aligned to 1, 2 and 4 elements and no more.
pub(super) const OFFSETS: &[usize] = &[1, 6, 12];

/// The lengths around every tile boundary of the simulator's small tiles.
pub(super) fn small_tiles() -> ParamSet {
    tiles(32, 1056)
}

/// The lengths around every tile boundary of a real device.
pub(super) fn large_tiles() -> ParamSet {
    tiles(256, 33_000)
}
