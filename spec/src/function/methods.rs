//! The methods of numbers that are written in the language of `func!`, from those that are an
//! [`Op`](super::ir::Op). To a backend each is a call like any other.
//!
//! Each means what the standard library's method of its name means, with arithmetic that wraps.

use upsweep_macros::number_methods;

use crate::item::{Float, Integer};

/// An integer of `N` bytes.
pub trait Bytes<const N: usize>: Integer {}

macro_rules! bytes {
    ($($ty:ty)*) => { $(impl Bytes<{ size_of::<$ty>() }> for $ty {})* };
}
bytes!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

const _: () = assert!(cfg!(target_endian = "little"), "upsweep needs a little-endian target");

const fn bits<T>() -> u32 {
    8 * size_of::<T>() as u32
}

#[number_methods]
impl<T: Integer> T {
    fn leading_ones(self) -> u32 {
        (!self).leading_zeros()
    }

    fn trailing_ones(self) -> u32 {
        (!self).trailing_zeros()
    }

    fn is_positive(self) -> bool {
        self > 0 as T
    }

    fn is_negative(self) -> bool {
        self < 0 as T
    }

    fn cast_signed(self) -> T::Signed {
        self as T::Signed
    }

    fn cast_unsigned(self) -> T::Unsigned {
        self as T::Unsigned
    }

    fn wrapping_add_signed(self, other: T::Signed) -> T {
        self + other as T
    }

    /// A sum that overflows never wraps as far as the limit that it passed.
    fn overflowing_add(self, other: T) -> (T, bool) {
        (self + other, self + other != self.saturating_add(other))
    }

    fn overflowing_sub(self, other: T) -> (T, bool) {
        (self - other, self - other != self.saturating_sub(other))
    }

    fn saturating_neg(self) -> T {
        (0 as T).saturating_sub(self)
    }

    fn saturating_abs(self) -> T {
        self.max(self.saturating_neg())
    }

    /// The shared bits and half of the others make the mean, rounded down. Rust rounds toward zero.
    fn midpoint(self, other: T) -> T {
        let floor = (self & other) + ((self ^ other) >> 1);
        floor + (floor.is_negative() as T & (self ^ other))
    }

    fn unbounded_shl(self, count: u32) -> T {
        if count < const { bits::<T>() } { self << count } else { 0 as T }
    }

    fn unbounded_shr(self, count: u32) -> T {
        if count < const { bits::<T>() } { self >> count } else { -(self.is_negative() as T) }
    }

    fn to_be(self) -> T {
        self.swap_bytes()
    }

    fn from_be(value: T) -> T {
        value.swap_bytes()
    }

    fn to_le(self) -> T {
        self
    }

    fn from_le(value: T) -> T {
        value
    }
}

// A logarithm of zero is a division by zero, as in IEEE 754. The quotient that raises the fault is
// unused, so only its check is left in the compiled code.
#[number_methods]
impl<T: Integer<Unsigned = T>> T {
    fn ilog2(self) -> u32 {
        let _ = 1 as T / self;
        let top_bit = const { bits::<T>() - 1 };
        // The function goes on after a fault, and a wrapped result could be the end of a long loop.
        top_bit - (self | 1 as T).leading_zeros()
    }

    fn ilog10(self) -> u32 {
        let _ = 1 as T / self;
        let (tenth, mut power, mut log) = (self / 10 as T, 1 as T, 0);
        // Each decimal digit takes over three bits.
        for _ in 0..const { bits::<T>() / 3 } {
            if power > tenth {
                break;
            }
            power *= 10 as T;
            log += 1;
        }
        log
    }

    /// Sets each bit of the root, from the top, unless that makes its square too large.
    fn isqrt(self) -> T {
        let mut root = 0 as T;
        for bit in (0..const { bits::<T>() / 2 }).rev() {
            let larger = root | (1 as T) << bit;
            if larger * larger <= self {
                root = larger;
            }
        }
        root
    }

    fn next_power_of_two(self) -> T {
        if self <= 1 as T {
            1 as T
        } else {
            (!(0 as T) >> (self - 1 as T).leading_zeros()) + 1 as T
        }
    }

    fn next_multiple_of(self, other: T) -> T {
        self.div_ceil(other) * other
    }
}

#[number_methods]
impl<T: Bytes<N>, const N: usize> T {
    fn to_le_bytes(self) -> [u8; N] {
        let mut bytes = [0; N];
        for i in 0..N {
            bytes[i] = (self >> (8 * i)) as u8;
        }
        bytes
    }

    fn from_le_bytes(bytes: [u8; N]) -> T {
        let mut number = 0 as T;
        for i in 0..N {
            number |= (bytes[i] as T) << (8 * i);
        }
        number
    }

    fn to_be_bytes(self) -> [u8; N] {
        self.swap_bytes().to_le_bytes()
    }

    fn from_be_bytes(bytes: [u8; N]) -> T {
        T::from_le_bytes(bytes).swap_bytes()
    }

    fn to_ne_bytes(self) -> [u8; N] {
        self.to_le_bytes()
    }

    fn from_ne_bytes(bytes: [u8; N]) -> T {
        T::from_le_bytes(bytes)
    }
}

#[number_methods]
impl<T: Float<Bits: Bytes<N>>, const N: usize> T {
    fn to_le_bytes(self) -> [u8; N] {
        self.to_bits().to_le_bytes()
    }

    fn from_le_bytes(bytes: [u8; N]) -> T {
        T::from_bits(<T::Bits>::from_le_bytes(bytes))
    }

    fn to_be_bytes(self) -> [u8; N] {
        self.to_bits().to_be_bytes()
    }

    fn from_be_bytes(bytes: [u8; N]) -> T {
        T::from_bits(<T::Bits>::from_be_bytes(bytes))
    }

    fn to_ne_bytes(self) -> [u8; N] {
        self.to_bits().to_le_bytes()
    }

    fn from_ne_bytes(bytes: [u8; N]) -> T {
        T::from_bits(<T::Bits>::from_le_bytes(bytes))
    }
}
