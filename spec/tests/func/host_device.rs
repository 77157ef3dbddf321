//! `#[host_device]`: how calls find their code. The conformance suite runs such code on each
//! backend.

use std::ops;

use upsweep_spec::func::Body;
use upsweep_spec::prelude::*;
use upsweep_spec::{Error, Float, Integer};

use crate::call;

#[derive(Clone, Copy, Debug, Element)]
#[repr(C)]
struct Pair<T>(T, T);

#[host_device]
impl<T: Number> Pair<T> {
    const fn new(first: T, second: T) -> Self {
        Self(first, second)
    }

    fn zero() -> Self {
        Self::new(0 as T, 0 as T)
    }

    fn dot(&self, other: &Self) -> T {
        self.0 * other.0 + (*self).1 * other.1
    }

    fn min(self, Self(first, second): Self) -> Self {
        Self(self.0.min(first), self.1.min(second))
    }

    fn cast<U: Number>(self) -> Pair<U> {
        Pair(self.0 as U, self.1 as U)
    }

    fn length(self) -> T
    where
        T: Float,
    {
        self.dot(&self).sqrt()
    }
}

#[host_device]
impl<T: Number> ops::Mul<T> for Pair<T> {
    type Output = Self;

    fn mul(mut self, scale: T) -> Self::Output {
        self.0 *= scale;
        self.1 *= scale;
        self
    }
}

#[host_device]
impl ops::Mul<Pair<f32>> for f32 {
    type Output = Pair<f32>;

    fn mul(self, pair: Pair<f32>) -> Pair<f32> {
        pair * self
    }
}

/// It has no `Add`, so `+=` cannot be taken for that.
#[host_device]
impl<T: Number> ops::AddAssign for Pair<T> {
    fn add_assign(&mut self, other: Self) {
        *self = Self(self.0 + other.0, self.1);
        self.1 += other.1;
    }
}

#[host_device]
impl<T: Number> ops::Neg for Pair<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

#[host_device]
impl<T: Number> PartialEq for Pair<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.0, self.1) == (other.0, other.1)
    }
}

#[host_device]
impl<T: Number> From<[T; 2]> for Pair<T> {
    fn from([first, second]: [T; 2]) -> Self {
        Self(first, second)
    }
}

mod hash {
    use upsweep_spec::host_device;

    #[host_device]
    pub(crate) fn hash(mut x: u32) -> u32 {
        x *= 0x9e37_79b9;
        x ^ x >> 16
    }
}
use hash::hash;

#[host_device]
fn share(total: u32, parts: u32) -> u32 {
    total / parts
}

#[test]
fn a_free_function_wraps_on_the_host_as_in_a_function() {
    let product = 7u32.wrapping_mul(0x9e37_79b9);
    let expected = product ^ product >> 16;
    assert_eq!([hash(7), [7].map(hash)[0]], [expected; 2]);
    assert_eq!(call(func!(|x| [hash(x), hash::hash(x), self::hash(7)]), 7), Ok([expected; 3]));
    assert!(func!(|x: u32| hash(x)).body().plan().captures.is_empty());
}

#[test]
fn a_variable_shadows_a_function() {
    let hash = func!(|x: u32| hash(x) & 0);
    assert_eq!(call(func!(|x: u32| hash(x) + 1), 7), Ok(1));
}

#[test]
fn each_call_of_a_generic_function_has_its_own_types() {
    #[host_device]
    fn total<T: Integer, const N: usize>(terms: &[T; N]) -> T {
        let mut total = 0 as T;
        for i in 0..N {
            total += terms[i];
        }
        total
    }
    let both = func!(|x: u8| total(&[x, x]) as u32 + total(&[x as u32; 3]));
    assert_eq!(call(both, 200), Ok(144 + 600));
    assert_eq!(call(func!(|x: i8| total::<i8, 1>(&[x])), -3), Ok(-3));
    assert_eq!([total(&[200u8, 200]), total::<u8, 1>(&[5])], [144, 5]);
}

#[test]
fn methods_and_operators_go_by_the_types_of_their_operands() {
    const UNIT: Pair<f32> = Pair::new(0.6, 0.8);
    let start = Pair(1.0f32, -1.0);
    let function = func!(|x: f32| {
        let mut sum = Pair::zero();
        sum += 2.0 * start * x;
        sum += -Pair::from([x.min(1.0), 2.0]);
        let whole: Pair<i32> = Pair::min(sum, start).cast();
        let unequal = (whole != Pair(1, -8), whole == whole * 2);
        [
            sum.0,
            sum.1,
            whole.1 as f32,
            Pair(x, 4.0).length(),
            (unequal < (false, true)) as u8 as f32,
        ]
    });
    assert_eq!(call(function, 3.0), Ok([5.0, -8.0, -8.0, 5.0, 1.0]));

    let mut sum = Pair::zero();
    sum += 5.0 * -UNIT;
    assert_eq!(sum.min(start).cast(), Pair(-3i8, -4));
    assert_eq!(Pair(200u8, 1).dot(&Pair(2, 1)), 145);
}

#[test]
fn a_trait_can_extend_a_number() {
    trait Halves {
        fn high(self) -> u16;
    }
    #[host_device]
    impl Halves for u32 {
        fn high(self) -> u16 {
            (self >> 16) as u16
        }
    }
    assert_eq!(call(func!(|x: u32| x.high()), 0x1234_5678), Ok(0x1234_5678.high()));
}

#[host_device]
impl ops::BitOr<f32> for Pair<u32> {
    type Output = Self;

    fn bitor(self, float: f32) -> Self {
        Self(self.0 | float.to_bits(), self.1)
    }
}

#[test]
fn an_operator_sees_only_the_canonical_nan() {
    let bits = func!(|x: f32| (Pair(0u32, 0) | -x).0);
    assert_eq!(call(bits, f32::from_bits(0x7fc0_1234)), Ok(0x7fc0_0000));
}

#[test]
fn a_fault_is_an_error_unless_the_argument_rules_it_out() {
    assert_eq!(call(func!(|x: u32| share(6, x)), 0), Err(Error::DivisionByZero));
    assert!(func!(|x: u32| share(6, x)).body().plan().can_fault);
    assert!(func!(|x: u32| share(x, 0)).body().plan().can_fault);
    assert!(!func!(|x: u32| share(x, 3) + share(6, x.max(1))).body().plan().can_fault);
    for (parts, expected) in [(0, true), (2, false)] {
        assert_eq!(func!(|x: u32| share(x, parts)).body().plan().can_fault, expected);
    }
}

#[test]
#[should_panic = "divi"]
fn a_fault_on_the_host_is_a_panic() {
    share(6, 0);
}

#[test]
fn an_effect_can_call_one() -> Result<(), Error> {
    let dev = upsweep_spec::Reference::new();
    let mut total = dev.zeros::<u32>(1)?;
    dev.for_each(Counting::new(2u32, 2), effect!(|x: u32| total.fetch_add(0, share(6, x))))?;
    assert_eq!(total.to_vec()?, [3 + 2]);
    Ok(())
}

#[host_device]
impl ops::DivAssign<u32> for Pair<u32> {
    fn div_assign(&mut self, divisor: u32) {
        self.0 += 1;
        if divisor == 0 {
            return;
        }
        self.1 /= divisor;
    }
}

#[test]
fn an_operator_that_assigns_can_return_early() {
    let divide = func!(|divisor: u32| {
        let mut pair = Pair(1u32, 8);
        pair /= divisor;
        [pair.0, pair.1]
    });
    assert_eq!((call(divide, 0), call(divide, 2)), (Ok([2, 8]), Ok([2, 4])));

    let mut pair = Pair(1u32, 8);
    pair /= 0;
    assert_eq!([pair.0, pair.1], [2, 8]);
}
