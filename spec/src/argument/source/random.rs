//! Random numbers from a counter, by SplitMix64 (Steele, Lea and Flood, "Fast Splittable
//! Pseudorandom Number Generators").

use std::marker::PhantomData;

use super::{Counting, Reader, Source};
use crate::function::macros::func;
use crate::function::{Body, Faults, Func};
use crate::item::{Number, Scalar, Type};

/// Uniform random numbers of up to 64 bits: integers over their whole type, and floats from 0 up to
/// but not including 1. It takes no device memory.
///
/// Item `i` depends only on the seed and on `i`, so it has the same bits on every backend and at
/// every length. The numbers are not fit for cryptography.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// let dice = Random::new(7, 6000).map(func!(|x: f32| (6.0 * x) as u32));
/// let rolls = dev.histogram(dice, 6)?.to_vec()?;
/// assert!(rolls.iter().all(|count| (900..1100).contains(count)));
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
///
/// A recording keeps the seed that it was made with. For new numbers at each replay, capture a long
/// `Random` in a function, and index it from a counter that lives on the device.
#[doc(alias = "generate", alias = "rand", alias = "uniform")]
#[derive(Clone, Copy, Debug)]
#[must_use = "a source does nothing until a primitive reads it"]
pub struct Random<T> {
    state: u64,
    len: usize,
    item: PhantomData<T>,
}

/// Stafford's variant 13 of the MurmurHash3 finalizer.
#[inline(always)]
fn mixer() -> Func<(u64,), u64, impl Body<(u64,), u64>> {
    func!(|bits: u64| {
        let bits = (bits ^ (bits >> 30)) * 0xbf58_476d_1ce4_e5b9;
        let bits = (bits ^ (bits >> 27)) * 0x94d0_49bb_1331_11eb;
        bits ^ (bits >> 31)
    })
}

impl<T: Number> Random<T> {
    /// A float takes only as many bits as it can hold, so that it is never rounded up to 1.
    const FLOAT_BITS: Option<u32> = match T::TYPE {
        Type::Scalar(Scalar::F64) => Some(53),
        Type::Scalar(Scalar::F32) => Some(24),
        Type::Scalar(Scalar::F16) => Some(11),
        Type::Scalar(Scalar::Bf16) => Some(8),
        _ => None,
    };
    const DROPPED_BITS: u32 = match Self::FLOAT_BITS {
        Some(bits) => 64 - bits,
        None => 64u32.checked_sub(8 * size_of::<T>() as u32).expect("a `Random` has up to 64 bits"),
    };
    const SCALE: f64 = match Self::FLOAT_BITS {
        Some(bits) => 1.0 / (1u64 << bits) as f64,
        None => 1.0,
    };

    /// The first `len` numbers of the sequence that `seed` names. Seeds that are close together,
    /// such as the numbers of steps, name unrelated sequences.
    pub fn new(seed: u64, len: usize) -> Self {
        // SAFETY: the function captures nothing.
        let state = unsafe { mixer().body().call((&seed,), &Faults::new()) };
        Self { state, len, item: PhantomData }
    }

    #[inline(always)]
    fn composed(&self) -> impl Reader<Output = T> {
        let (state, mix) = (self.state, mixer());
        Counting::new(1u64, self.len).map(func!(|step: u64| {
            let bits = mix(state + step * 0x9e37_79b9_7f4a_7c15) >> Random::<T>::DROPPED_BITS;
            bits as T * Random::<T>::SCALE as T
        }))
    }
}

impl<T: Number> Reader for Random<T> {
    type Output = T;

    read_as_composed!();

    #[inline]
    fn length(&self) -> usize {
        self.len
    }
}
