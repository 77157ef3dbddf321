//! The types that a vector can hold.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use crate::item::{Scalar, Type};

/// A type that a [`DeviceVec`](crate::DeviceVec) can hold: integers to 128 bits, floats, `bool`,
/// arrays of elements, and structs with `#[derive(Element)]`. The `half` feature adds `f16` and
/// `bf16`.
///
/// `u128` and `i128` are aligned to 16 bytes. They are sort keys, operands and accumulators like
/// any other integer, but not indices, and they have no atomic operations.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// let amounts = dev.upload(&[i64::MAX, i64::MAX, 2])?;
/// assert_eq!(dev.reduce(amounts.map(func!(|x: i64| x as i128)), 0, Add)?, 1 << 64);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
///
/// # Safety
///
/// `TYPE` must give the type's true layout, which has no padding, and any values of its scalars
/// must make a valid `Self`. The methods must treat those scalars one by one, in order.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an element",
    note = "elements are numbers, bools, arrays of elements, and structs with `#[derive(Element)]`",
    note = "a reference is none, and neither is a byte string: write `*b\"...\"` for its array"
)]
pub unsafe trait Element: Copy + Send + Sync + 'static {
    /// The structure of the type.
    const TYPE: Type;

    /// The order of [`Ascending`](crate::Ascending): field by field, and floats by value, with
    /// the two zeros tied and all NaNs tied above infinity.
    fn compare(&self, other: &Self) -> Ordering;

    /// Equality field by field, with IEEE rules for floats: the zeros are equal and NaN is not.
    fn equals(&self, other: &Self) -> bool;

    /// Fills `key`, of `size_of::<Self>()` bytes, with the element's radix key. Compared as byte
    /// strings, radix keys are in the order that [`compare`](Self::compare) gives their elements.
    fn write_key(&self, key: &mut [u8]);

    /// Makes a float that is a NaN the quiet one with no sign and no payload. Only floats define
    /// it.
    #[doc(hidden)]
    #[inline(always)]
    fn canonical_nan(element: Self) -> Self {
        element
    }
}

macro_rules! integers {
    ($($ty:ty => $scalar:ident),*) => {$(
        // SAFETY: the type is this one scalar.
        unsafe impl Element for $ty {
            const TYPE: Type = Type::Scalar(Scalar::$scalar);

            #[inline]
            fn compare(&self, other: &Self) -> Ordering {
                self.cmp(other)
            }

            #[inline]
            fn equals(&self, other: &Self) -> bool {
                self == other
            }

            #[inline]
            fn write_key(&self, key: &mut [u8]) {
                key.copy_from_slice(&(self ^ Self::MIN).to_be_bytes());
            }
        }
    )*};
}
integers!(u8 => U8, u16 => U16, u32 => U32, u64 => U64, u128 => U128, usize => U64);
integers!(i8 => I8, i16 => I16, i32 => I32, i64 => I64, i128 => I128, isize => I64);
const _: () = assert!(usize::BITS == 64, "upsweep needs a 64-bit target");
const _: () = assert!(align_of::<u128>() == 16, "upsweep needs a target that aligns u128 fully");

macro_rules! floats {
    ($($ty:ty => $scalar:ident, $bits:ty);*) => {$(
        // SAFETY: the type is this one scalar.
        unsafe impl Element for $ty {
            const TYPE: Type = Type::Scalar(Scalar::$scalar);

            #[inline]
            fn compare(&self, other: &Self) -> Ordering {
                self.partial_cmp(other).unwrap_or_else(|| self.is_nan().cmp(&other.is_nan()))
            }

            #[inline]
            fn equals(&self, other: &Self) -> bool {
                self == other
            }

            #[inline]
            fn write_key(&self, key: &mut [u8]) {
                const ZERO: $bits = 1 << (<$bits>::BITS - 1);
                let bits = self.to_bits();
                // The key is `ZERO` plus the magnitude, or minus it for a negative number, so
                // the two zeros tie.
                let radix_key = select_unpredictable(bits >= ZERO, bits.wrapping_neg(), bits | ZERO);
                let is_nan = bits << 1 > Self::INFINITY.to_bits() << 1;
                let radix_key = if is_nan { <$bits>::MAX } else { radix_key };
                key.copy_from_slice(&radix_key.to_be_bytes());
            }

            #[inline(always)]
            fn canonical_nan(a: Self) -> Self {
                // The top bit of the fraction is the one that makes a NaN quiet.
                let quiet_nan = Self::INFINITY.to_bits() | 1 << (Self::MANTISSA_DIGITS - 2);
                Self::from_bits(if a.is_nan() {
                    // A predicted branch, unlike a select, adds no latency to a chain of additions.
                    std::hint::cold_path();
                    quiet_nan
                } else {
                    a.to_bits()
                })
            }
        }
    )*};
}
floats!(f32 => F32, u32; f64 => F64, u64);
#[cfg(feature = "half")]
floats!(half::f16 => F16, u16; half::bf16 => Bf16, u16);

// SAFETY: the type is this one scalar.
unsafe impl Element for bool {
    const TYPE: Type = Type::Scalar(Scalar::Bool);

    #[inline]
    fn compare(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }

    #[inline]
    fn equals(&self, other: &Self) -> bool {
        self == other
    }

    #[inline]
    fn write_key(&self, key: &mut [u8]) {
        key[0] = u8::from(*self);
    }
}

// SAFETY: an array is its elements, with no gaps between them.
unsafe impl<T: Element, const N: usize> Element for [T; N] {
    const TYPE: Type = {
        assert!(N > 0, "an element cannot be an empty array");
        Type::Array(&T::TYPE, N)
    };

    #[inline]
    fn compare(&self, other: &Self) -> Ordering {
        let mut orders = self.iter().zip(other).map(|(a, b)| a.compare(b));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    #[inline]
    fn equals(&self, other: &Self) -> bool {
        self.iter().zip(other).all(|(a, b)| a.equals(b))
    }

    #[inline]
    fn write_key(&self, key: &mut [u8]) {
        for (element, key) in self.iter().zip(key.chunks_exact_mut(size_of::<T>())) {
            element.write_key(key);
        }
    }
}

/// The bytes of `elements`.
pub fn bytes_of<T: Element>(elements: &[T]) -> &[u8] {
    // A generic struct's padding is refused only where its type is evaluated.
    let _ = const { T::TYPE };
    // SAFETY: an element has no padding, so all of its bytes are initialised.
    unsafe { std::slice::from_raw_parts(elements.as_ptr().cast(), size_of_val(elements)) }
}
