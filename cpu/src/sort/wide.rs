//! Pairs that are wide, or have wide keys. A bucket's indices are sorted, in `prefix`, and each
//! pair is then moved once.

use upsweep_spec::{Item, Order, Result};

use super::primary::{Primary, Storage};
use super::sample::Keys;
use super::{prefix, sort_by_comparison};
use crate::checked::KeyOrder;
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
    fn write(self, items: &Primary<impl Storage<Item = (K, V)>>, keys: &mut [u64]) {
        let words = Keys::<(K, V)>::words(self);
        for index in 0..items.len() {
            let (key, item) = (&mut keys[index * words..][..words], items.get(index));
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
        let unsorted = Primary::of(items);
        let write = |keys: &mut [u64]| self.write(&unsorted, keys);
        let items = unsorted.as_slice();
        let outcome = prefix::sort_written(items.len(), words, &write, &mut |_, entries| {
            primary.gather(items, entries)
        });
        if outcome.is_err() {
            primary.store(items);
        }
        outcome
    }

    fn sort_sparse(self, bucket: Primary<impl Storage<Item = (K, V)>>) -> Result<()> {
        sort_by_comparison(bucket, self.0)
    }
}
