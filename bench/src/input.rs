//! What the data of a row looks like. `peers/inputs.cu` makes it.

use std::fmt;

use upsweep_spec::Element;
use upsweep_spec::port::{Scalar, Type};

/// How the items of an input are spread.
#[repr(C, u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Distribution {
    /// Over the whole type, or for floats from -1 to 1.
    Uniform,
    /// Evenly spaced and ascending in the first field. Other fields are uniform.
    Sorted,
    Reversed,
    Equal,
    /// Sixteen distinct items.
    Few,
    /// The `k`th most common item has a frequency of about `1 / k`.
    Zipf,
    /// Whole numbers below 1000, however wide the type.
    Narrow,
    /// Standard normal floats.
    Normal,
    /// Unordered: a day of nanoseconds in 64 bits, or a year of seconds in 32.
    Timestamps,
    /// Equal but for the last eight bytes.
    Prefix,
    /// Zero-padded words of 2 to 19 letters, from a vocabulary of a million, with Zipf frequencies.
    Words,
    /// -1, 0 and 1. Sums of these are exact in floats however they are grouped.
    Steps,
    /// Ascending keys, in runs of this mean length.
    Runs(u32),
    /// The offsets of segments of this mean length, and of up to twice that.
    Offsets(u32),
}

impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Runs(length) => write!(f, "runs{length}"),
            other => f.write_str(&format!("{other:?}").to_lowercase()),
        }
    }
}

#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Unsigned,
    Signed,
    Float,
}

/// The description from which the library of peers generates a column. `peers/inputs.cu` has the
/// same struct.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recipe {
    len: u64,
    seed: u64,
    kind: Kind,
    scalar_bytes: u32,
    fields: u32,
    distribution: Distribution,
    bits: u32,
}

/// One input of a job.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Input {
    pub(crate) ty: Type,
    /// If `None`, the input takes the row's distribution.
    distribution: Option<Distribution>,
    /// The number of low bits that a recipe keeps of each scalar. For uploaded keys, the number of
    /// low bits in which they can differ.
    pub(crate) bits: u32,
    /// Whether both sides read it packed to `bits`.
    pub(crate) packed: bool,
    /// How many items it has, given the row's length.
    pub(crate) len: fn(usize) -> usize,
}

impl Input {
    /// Items in the row's distribution.
    pub(crate) fn of<T: Element>() -> Self {
        Self { ty: T::TYPE, distribution: None, bits: 64, packed: false, len: |len| len }
    }

    /// Items in `distribution`, whatever the row's is.
    pub(crate) fn fixed<T: Element>(distribution: Distribution) -> Self {
        Self { distribution: Some(distribution), ..Self::of::<T>() }
    }

    /// `u32` symbols of this width, in the row's distribution.
    pub(crate) fn symbols(bits: u32, packed: bool) -> Self {
        Self { bits, packed, ..Self::of::<u32>() }
    }

    /// The same input, with another length than the row's.
    pub(crate) fn of_len(self, len: fn(usize) -> usize) -> Self {
        Self { len, ..self }
    }

    pub(crate) fn recipe(&self, distribution: Distribution, len: usize, seed: usize) -> Recipe {
        let scalar = first_scalar(self.ty);
        Recipe {
            len: (self.len)(len) as u64,
            seed: seed as u64,
            kind: match scalar {
                Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => Kind::Signed,
                Scalar::F32 | Scalar::F64 => Kind::Float,
                _ => Kind::Unsigned,
            },
            scalar_bytes: scalar.size() as u32,
            fields: (self.ty.size() / scalar.size()) as u32,
            distribution: self.distribution.unwrap_or(distribution),
            bits: self.bits,
        }
    }
}

/// The first scalar of a type. A struct is generated as an array of that scalar, so its other
/// fields must be valid for any bits.
pub(crate) fn first_scalar(ty: Type) -> Scalar {
    match ty {
        Type::Scalar(scalar) => scalar,
        Type::Array(element, _) => first_scalar(*element),
        Type::Record(fields) => first_scalar(fields[0]),
    }
}

/// The name of a type in the names of rows and peers.
pub(crate) fn type_name(ty: Type) -> String {
    match ty {
        Type::Scalar(scalar) => scalar.name().into(),
        Type::Array(element, len) => format!("{}x{len}", type_name(*element)),
        Type::Record(_) => "struct".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recipe_has_the_layout_of_the_cpp_struct() {
        let recipe = Input::of::<[i16; 5]>().recipe(Distribution::Runs(77), 9, 3);
        // SAFETY: with a run length, a recipe has no padding.
        let words: [u32; 10] = unsafe { std::mem::transmute(recipe) };
        assert_eq!(words, [9, 0, 3, 0, 1, 2, 5, 12, 77, 64]);
    }

    #[test]
    fn values_keep_their_own_distribution() {
        let recipe = Input::fixed::<f32>(Distribution::Steps).recipe(Distribution::Zipf, 1, 0);
        assert_eq!((recipe.distribution, recipe.kind), (Distribution::Steps, Kind::Float));
    }
}
