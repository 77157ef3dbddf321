//! The cases, a primitive a file.
//!
//! A backend that compiles kernels pays for each mix of primitive, types and functions, and little
//! for each input. So there are few families, each with many inputs, and they share functions.

mod adaptors;
mod algebra;
mod argsort;
mod copy;
mod discard;
mod disorder;
mod dropped;
mod errors;
mod float_sums;
mod function;
mod histogram;
mod large;
mod merge;
mod methods;
mod min_index;
mod mirror;
mod pack;
mod partition;
mod ranking;
mod reduce;
mod reduce_by_key;
mod scan;
mod scan_by_key;
mod scatter;
mod scatter_reduce;
mod search;
mod segmented;
mod select;
mod sort;
mod threads;
mod top_k;
mod unique;

use upsweep_spec::Backend;

use crate::registry::Registry;

/// What every file of cases uses.
mod prelude {
    pub(super) use upsweep_spec::prelude::*;
    pub(super) use upsweep_spec::{Error, Result};

    pub(super) use crate::check::{equal, refused, same, wrong};
    pub(super) use crate::fixture::{Chain, Context, Fan, Shape, vetted};
    pub(super) use crate::grid::{Grid, lens, once, tiles};
    pub(super) use crate::registry::{Family, Registry};
    pub(super) use crate::{Check, Clause};

    /// Lengths from none to several tiles of a real device.
    pub(super) const LENS: &[usize] = &[0, 1, 2, 33, 1024, 2305, 4097, 20_011];
    /// A length of many small tiles, and of no round size.
    pub(super) const SOME: &[usize] = &[3001];
    /// Lengths of many tiles and many chunks.
    pub(super) const MANY: &[usize] = &[131_073, 3_000_017];
    /// A length of more tiles than a device runs at once, or than two levels of groups hold.
    pub(super) const MOST: &[usize] = &[(1 << 25) + 1];
    /// Starts that are aligned to 1, 2 and 4 elements and no more.
    pub(super) const OFFSETS: &[usize] = &[1, 6, 12];

    /// The edges of a simulator's tiles.
    pub(super) fn small_tiles() -> Grid {
        tiles(32, 1056)
    }

    /// The edges of a real device's tiles.
    pub(super) fn large_tiles() -> Grid {
        tiles(256, 33_000)
    }
}

pub(crate) fn register<B: Backend>(registry: &mut Registry<B>) {
    copy::register(registry);
    scatter::register(registry);
    reduce::register(registry);
    scan::register(registry);
    reduce_by_key::register(registry);
    select::register(registry);
    sort::register(registry);
    pack::register(registry);
    argsort::register(registry);
    top_k::register(registry);
    min_index::register(registry);
    partition::register(registry);
    unique::register(registry);
    scan_by_key::register(registry);
    search::register(registry);
    merge::register(registry);
    scatter_reduce::register(registry);
    histogram::register(registry);
    segmented::register(registry);
    float_sums::register(registry);
    function::register(registry);
    methods::register(registry);
    adaptors::register(registry);
    discard::register(registry);
    dropped::register(registry);
    disorder::register(registry);
    mirror::register(registry);
    errors::register(registry);
    threads::register(registry);
    large::register(registry);
}
