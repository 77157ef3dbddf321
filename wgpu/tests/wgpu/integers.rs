//! Integer arithmetic that the shaders build for themselves.

use upsweep_spec::Result;
use upsweep_spec::prelude::*;

use crate::{adopted, tests};

tests![quotients_of_64_bits_are_exact_at_every_magnitude];

/// A reciprocal is least exact beside a power of two, and a quotient beside a multiple.
fn quotients_of_64_bits_are_exact_at_every_magnitude() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut numbers = Vec::new();
    for shift in 0..u64::BITS {
        let ones = u64::MAX >> shift;
        numbers.extend([ones - 1, ones, ones / 2 + 1, ones / 2 + 2, ones / 3]);
        numbers.extend([(); 3].map(|()| random.u64(..) >> shift));
    }
    let mut pairs = Vec::new();
    for &divisor in numbers.iter().filter(|&&divisor| divisor != 0) {
        for &number in &numbers {
            let multiple = number - number % divisor;
            pairs.extend([number, multiple, multiple.wrapping_sub(1)].map(|a| [a, divisor]));
        }
    }

    let dev = adopted(|_| ())?;
    let divide = func!(|pair: [u64; 2]| [pair[0] / pair[1], pair[0] % pair[1]]);
    let found = dev.transform(&dev.upload(&pairs)?, divide)?.to_vec()?;
    assert_eq!(found.len(), pairs.len());
    for ([a, b], found) in pairs.into_iter().zip(found) {
        assert_eq!(found, [a / b, a % b], "{a} divided by {b}");
    }
    Ok(())
}
