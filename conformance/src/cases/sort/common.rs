//! The inputs and the calls that all files of sort cases share.

use upsweep_spec::Order;

use super::expected::{Rule, sorts};
use crate::cases::prelude::*;
use crate::fixture::GuardedColumn;

/// Data on which a sort may change its strategy.
pub(super) const SKEWED: &[Distribution] = &[
    Distribution::Sorted,
    Distribution::Reversed,
    Distribution::Equal,
    Distribution::Few,
    Distribution::Zipf,
    Distribution::Heavy,
    Distribution::Narrow,
    Distribution::Outliers,
    Distribution::Normal,
    Distribution::Timestamps,
    Distribution::Prefixes,
];

/// Keys that repeat, cluster or use few of their bits, as real ones do.
pub(super) const UNEVEN: &[Distribution] = &[
    Distribution::Clustered,
    Distribution::Sparse,
    Distribution::LogUniform,
    Distribution::FewBits,
    Distribution::OneOutlier,
    Distribution::WideOutliers,
];

/// Wide keys and tables, in which few bits of a row tell it from the others.
pub(super) const REDUNDANT: &[Distribution] = &[
    Distribution::ConstantBytes,
    Distribution::SmallSigned,
    Distribution::OddFirstRow,
    Distribution::OddRows,
    Distribution::Nested,
    Distribution::Duplicates,
];

/// With the simulator's small tiles, a length that fits one tile and one that takes several levels.
pub(super) const TILE_AND_LEVELS: &[usize] = &[91, 3001];

/// Data for keys of several scalars.
pub(super) const TIED: &[Distribution] =
    &[Distribution::Uniform, Distribution::Ties, Distribution::Prefixes, Distribution::Zipf];

/// Lengths on both sides of where a real device is likely to change its strategy.
pub(super) const STRATEGIES: &[usize] =
    &[8193, 16_385, 40_009, 65_536, 262_145, 1 << 20, 5_000_011];

pub(super) fn split<const N: usize>(columns: &mut [GuardedColumn]) -> &mut [GuardedColumn; N] {
    columns.first_chunk_mut().expect("there is a column for each type")
}

pub(super) fn keys<B: Backend, K: Element>(
    dev: &B,
    cx: &Context,
    order: impl Order<K>,
    rule: Rule,
) -> Check {
    sorts(cx, &[K::TYPE], &[], rule, &|columns| dev.sort(columns[0].slice_mut::<K>(), order))
}

pub(super) fn pairs<B: Backend, K: Element, V: Element>(
    dev: &B,
    cx: &Context,
    order: impl Order<K>,
    rule: Rule,
) -> Check {
    sorts(cx, &[K::TYPE], &[V::TYPE], rule, &|columns| sort_pairs::<B, K, V>(dev, columns, order))
}

pub(super) fn sort_pairs<B: Backend, K: Element, V: Element>(
    dev: &B,
    columns: &mut [GuardedColumn],
    order: impl Order<K>,
) -> Result<()> {
    let [keys, values] = split(columns);
    dev.sort_pairs(keys.slice_mut::<K>(), values.slice_mut::<V>(), order)
}
