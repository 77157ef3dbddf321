//! Narrow pairs whose keys fit a radix key. Every pass moves the pairs themselves.

use std::mem::MaybeUninit;

use upsweep_spec::Result;

use super::in_cache::Workspace;
use super::primary::{Primary, Storage};
use super::radix_key::RadixKey;
use super::sample::Keys;
use super::{enumeration, lsd};
use crate::scratch::LocalScratch;

/// The keys that a function gives as radix keys.
#[derive(Clone, Copy)]
pub(super) struct Narrow<F>(pub(super) F);

impl<T: Copy, R: RadixKey, F: Fn(&T) -> R + Copy + Sync> Keys<T> for Narrow<F> {
    const MAX_SEQUENTIAL: usize = 1 << 14;
    const MAX_BUCKET: usize = lsd::MAX_ITEMS;

    fn words(self) -> usize {
        1
    }

    #[inline]
    fn write(self, items: &Primary<impl Storage<Item = T>>, keys: &mut [u64]) {
        let keys = &mut keys[..items.len()];
        for index in 0..items.len() {
            keys[index] = self.0(&items.get(index)).into();
        }
    }

    #[inline(never)]
    fn finish(self, items: &mut [T], primary: &mut Primary<impl Storage<Item = T>>) -> Result<()> {
        let mut room = [LocalScratch::new(), LocalScratch::new()];
        let mut workspace;
        let (sorted, outcome) = match Workspace::new(&mut room, items.len()) {
            Ok(made) => {
                workspace = made;
                workspace.sort(items, self.0)
            }
            Err(error) => (&*items, Err(error)),
        };
        primary.store(sorted);
        outcome
    }
}

/// Sorts up to [`enumeration::MAX_ITEMS`] items, with little setup, as short segments need.
#[inline(always)]
pub(super) fn sort_short<S: Storage, R: RadixKey>(
    mut primary: Primary<S>,
    radix_key: impl Fn(&S::Item) -> R + Copy,
) {
    let mut slots = [const { MaybeUninit::uninit() }; enumeration::MAX_ITEMS];
    let items = primary.load(0, &mut slots[..primary.len()]);
    if let Some(counts) = enumeration::counts(items, radix_key) {
        let mut ranks = enumeration::Ranks::new();
        for index in 0..items.len() {
            primary.set(ranks.next(counts[index]), &items[index]);
        }
    }
}
