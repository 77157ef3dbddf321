//! Inputs like those that people sort, made on the host. The GPU and CPU rows share them.

pub(crate) mod corpus;
pub(crate) mod draw;
pub(crate) mod floats;
pub(crate) mod integers;
pub(crate) mod segments;
pub(crate) mod strings;
pub(crate) mod tables;
pub(crate) mod text;

use std::sync::Arc;

use rayon::prelude::*;
use upsweep_spec::Element;

use self::draw::Draw;

/// A kind of key. Each key depends only on its index and on the input's length, which must be a
/// power of two, so an input can be made in pieces and on any number of threads.
#[derive(Clone)]
pub(crate) struct Keys<K> {
    pub(crate) name: &'static str,
    known_bits: KnownBits,
    key: Arc<dyn Fn(&mut Draw) -> K + Send + Sync>,
}

/// What a user would know of the low bits in which keys can differ.
#[derive(Clone, Copy)]
enum KnownBits {
    Fixed(u32),
    /// The keys are below the input's length.
    BelowLength,
}

impl<K: Element> Keys<K> {
    fn new(name: &'static str, key: impl Fn(&mut Draw) -> K + Send + Sync + 'static) -> Self {
        Self { name, known_bits: KnownBits::Fixed(8 * size_of::<K>() as u32), key: Arc::new(key) }
    }

    /// States that the keys differ only in this many low bits.
    fn within_bits(self, bits: u32) -> Self {
        Self { known_bits: KnownBits::Fixed(bits), ..self }
    }

    /// States that the keys are below the input's length.
    fn below_length(self) -> Self {
        Self { known_bits: KnownBits::BelowLength, ..self }
    }

    /// The number of low bits that a radix sort of `len` keys must be told to look at.
    pub(crate) fn bits(&self, len: usize) -> u32 {
        match self.known_bits {
            KnownBits::Fixed(bits) => bits,
            KnownBits::BelowLength => len.ilog2(),
        }
    }

    /// Replaces the contents of `keys` with `count` keys from index `first` of an input of `len`.
    pub(crate) fn piece(&self, len: usize, first: usize, count: usize, keys: &mut Vec<K>) {
        assert!(len.is_power_of_two());
        let key = |index| (self.key)(&mut Draw::new(index as u64, len as u64));
        (first..first + count).into_par_iter().with_min_len(1024).map(key).collect_into_vec(keys);
    }

    pub(crate) fn all(&self, len: usize) -> Vec<K> {
        let mut keys = Vec::new();
        self.piece(len, 0, len, &mut keys);
        keys
    }
}

#[cfg(test)]
mod tests;
