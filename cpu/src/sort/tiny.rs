//! An enumeration sort for a handful of items, as a segmented sort of short segments meets.
//!
//! Each item's rank is the number of items that go before it, which is counted without a branch.
//! At this size that costs less than finding the keys' bounds and extracting their top bits.

use std::mem::MaybeUninit;

use super::primary::{Primary, Storage};
use super::radix_key::RadixKey;

/// The most items that can be sorted.
pub(super) const MAX_ITEMS: usize = 16;

/// Sorts from one to [`MAX_ITEMS`] items stably. Each key is computed once, so no item is lost even
/// if `radix_key` is impure.
#[inline]
pub(super) fn sort<S: Storage, R: RadixKey>(
    mut primary: Primary<S>,
    radix_key: impl Fn(&S::Item) -> R,
) {
    let mut buffer = [const { MaybeUninit::uninit() }; MAX_ITEMS];
    let items = primary.load(0, &mut buffer[..primary.len()]);
    super::merge::insert(items, |a, b| radix_key(a) < radix_key(b));
    primary.store(&*items);
}
