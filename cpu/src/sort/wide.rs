//! Pairs that are wide, or have wide keys. A bucket's indices are sorted, in `prefix`, and each
//! pair is then moved once.

use upsweep_spec::{Item, Order, Result};

use super::primary::{Primary, Storage};
use super::sample::Keys;
use super::{prefix, sort_by_comparison};
use crate::checked::KeyOrder;
use crate::scratch::{initialise, with_scratch};
use crate::simd::vectorised;

/// The keys of an order whose normalized keys have a fixed length.
#[derive(Clone, Copy)]
pub(super) struct Wide<'a, O>(pub(super) KeyOrder<'a, O>);

fn from_big_endian(words: &mut [u64]) {
    vectorised(|| words.iter_mut().for_each(|word| *word = u64::from_be(*word)));
}

impl<K: Item, V: Item, O: Order<K>> Keys<(K, V)> for Wide<'_, O> {
    const MAX_SEQUENTIAL: usize = prefix::MAX_SEQUENTIAL;
    const MAX_BUCKET: usize = prefix::MAX_KEYS;

    #[inline(always)]
    fn words(self) -> usize {
        O::KEY_BYTES.unwrap_or(0).div_ceil(8).max(1)
    }

    #[inline]
    fn write(self, items: impl Iterator<Item = (K, V)>, keys: &mut [u64]) {
        let words = Keys::<(K, V)>::words(self);
        for (key, item) in keys.chunks_exact_mut(words).zip(items) {
            key[words - 1] = 0;
            let bytes = &mut bytemuck::cast_slice_mut(key)[..O::KEY_BYTES.unwrap_or(0)];
            self.0.write_key(&item.0, bytes);
        }
        from_big_endian(keys);
    }

    #[inline(never)]
    fn finish(
        self,
        items: &mut [(K, V)],
        primary: &mut Primary<impl Storage<Item = (K, V)>>,
    ) -> Result<()> {
        let words = Keys::<(K, V)>::words(self);
        let outcome = with_scratch(items.len() * words, |keys| {
            let keys = initialise(keys, std::iter::repeat(0));
            self.write(items.iter().copied(), keys);
            prefix::sort(keys, words, &mut |entries| {
                primary.store(entries.iter().map(|entry| &items[entry.index()]));
            })
        });
        outcome.inspect_err(|_| primary.store(&*items))
    }

    fn sort_sparse(self, bucket: Primary<impl Storage<Item = (K, V)>>) -> Result<()> {
        sort_by_comparison(bucket, self.0)
    }
}
