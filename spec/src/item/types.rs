//! The plain description of an item's type, from which a backend prints its own.

/// A type with no parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is the Rust type of the same name")]
pub enum Scalar {
    Bool,
    U8,
    U16,
    U32,
    U64,
    U128,
    I8,
    I16,
    I32,
    I64,
    I128,
    F16,
    Bf16,
    F32,
    F64,
}

impl Scalar {
    /// Its size in bytes, which is also its alignment.
    #[must_use]
    pub const fn size(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 | Self::Bf16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
            Self::U128 | Self::I128 => 16,
        }
    }

    /// Whether it is a float, of any width.
    #[must_use]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    /// Whether it is an integer that can be negative.
    #[must_use]
    pub const fn is_signed_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::I128)
    }

    /// Its name in Rust.
    #[must_use]
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::U8 => "u8",
            Self::U16 => "u16",
            Self::U32 => "u32",
            Self::U64 => "u64",
            Self::U128 => "u128",
            Self::I8 => "i8",
            Self::I16 => "i16",
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::I128 => "i128",
            Self::F16 => "f16",
            Self::Bf16 => "bf16",
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }
}

/// The structure of an [`Item`](crate::Item).
///
/// It holds no name of the user's, so no name can reach a kernel's source. Sizes and offsets are
/// those of C, for tuples too. As in C++, a field that is `()` takes a byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A number or a `bool`.
    Scalar(Scalar),
    /// `[T; N]`.
    Array(&'static Type, usize),
    /// The fields of a struct or a tuple, in order.
    Record(&'static [Type]),
}

impl Type {
    /// Its size in bytes, padding included.
    #[must_use]
    pub const fn size(&self) -> usize {
        match *self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Array(element, len) => element.size() * len,
            Self::Record(fields) => end_of(fields, fields.len()).next_multiple_of(self.alignment()),
        }
    }

    /// Its alignment in bytes.
    #[must_use]
    pub const fn alignment(&self) -> usize {
        match *self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Array(element, _) => element.alignment(),
            Self::Record([]) => 1,
            Self::Record([first, rest @ ..]) => {
                let (first, rest) = (first.alignment(), Self::Record(rest).alignment());
                if first > rest { first } else { rest }
            }
        }
    }

    /// Its size without padding, which is the length of its sort key.
    #[must_use]
    pub const fn key_bytes(&self) -> usize {
        match *self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Array(element, len) => element.key_bytes() * len,
            Self::Record([]) => 0,
            Self::Record([first, rest @ ..]) => first.key_bytes() + Self::Record(rest).key_bytes(),
        }
    }

    /// Whether any number in it is a float.
    #[must_use]
    pub const fn has_floats(&self) -> bool {
        match *self {
            Self::Scalar(scalar) => scalar.is_float(),
            Self::Array(element, _) => element.has_floats(),
            Self::Record([]) => false,
            Self::Record([first, rest @ ..]) => {
                first.has_floats() || Self::Record(rest).has_floats()
            }
        }
    }

    /// Where field `index` of a record of `fields` starts.
    #[must_use]
    pub const fn offset(fields: &[Type], index: usize) -> usize {
        end_of(fields, index).next_multiple_of(fields[index].alignment())
    }
}

/// Where the first `count` fields end.
const fn end_of(fields: &[Type], count: usize) -> usize {
    let (mut end, mut index) = (0usize, 0);
    while index < count {
        let size = if fields[index].size() == 0 { 1 } else { fields[index].size() };
        end = end.next_multiple_of(fields[index].alignment()) + size;
        index += 1;
    }
    end
}
