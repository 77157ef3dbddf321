//! The merge sort of very wide pairs. It sorts their indices, and then moves each pair once.

use upsweep_spec::Result;

use super::merge;
use super::primary::{Primary, Storage};
use crate::scratch::{Scratch, prefetch};

/// How many items ahead the final gather prefetches.
const PREFETCH_DISTANCE: usize = 16;

/// Sorts the items. An error leaves them as they were.
pub(super) fn sort<S: Storage>(
    mut primary: Primary<S>,
    less: impl Fn(&S::Item, &S::Item) -> bool + Sync,
) -> Result<()> {
    let (mut items, mut indices) = (Scratch::new(primary.len())?, Scratch::new(primary.len())?);
    let (items, indices) = (&*items.fill(|i| primary.get(i)), indices.fill(|i| i));
    sort_indices(indices, &|a, b| less(&items[a], &items[b]))?;
    primary.par_for_each(|range, mut part| {
        for i in range.clone() {
            if let Some(&ahead) = indices.get(i + PREFETCH_DISTANCE) {
                prefetch(items.as_ptr().wrapping_add(ahead), 1);
            }
            part.set(i - range.start, &items[indices[i]]);
        }
    });
    Ok(())
}

fn sort_indices(indices: &mut [usize], less: &(dyn Fn(usize, usize) -> bool + Sync)) -> Result<()> {
    merge::sort(Primary::of(indices), |&a, &b| less(a, b))
}
