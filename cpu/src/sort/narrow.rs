//! Narrow pairs whose keys fit a radix key. Every pass moves the pairs themselves.

use std::mem::MaybeUninit;

use upsweep_spec::Result;

use super::in_cache::Workspace;
use super::primary::{Primary, Storage};
use super::radix_key::RadixKey;
use super::sample::Keys;
use super::{enumeration, lsd};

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
    fn write(self, items: impl Iterator<Item = T>, keys: &mut [u64]) {
        keys.iter_mut().zip(items).for_each(|(key, item)| *key = self.0(&item).into());
    }

    #[inline(never)]
    fn finish(self, items: &mut [T], primary: &mut Primary<impl Storage<Item = T>>) -> Result<()> {
        let mut outcome = Ok(());
        let allocated = Workspace::with(items.len(), |mut workspace| {
            let sorted;
            (sorted, outcome) = workspace.sort(items, self.0);
            primary.store(sorted);
            Ok(())
        });
        allocated.inspect_err(|_| primary.store(&*items)).and(outcome)
    }
}

/// Sorts up to [`enumeration::MAX_ITEMS`] items, with little setup, as short segments need.
#[inline(always)]
pub(super) fn sort_short<S: Storage, R: RadixKey>(
    mut primary: Primary<S>,
    radix_key: impl Fn(&S::Item) -> R,
) {
    let mut slots = [const { MaybeUninit::uninit() }; enumeration::MAX_ITEMS];
    let slots = &mut slots[..primary.len()];
    let items = slots.iter_mut().zip(primary.items(0..primary.len()));
    if let Some(ranks) = enumeration::ranks(items.map(|(slot, item)| radix_key(slot.write(item)))) {
        // SAFETY: every key has been read, which set its slot.
        let items = unsafe { slots.assume_init_ref() };
        ranks.for_each(items, |rank, item| primary.set(rank, item));
    }
}
