//! The pieces of a preamble, and the key by which a device finds the kernel for them.

use std::hash::{Hash, Hasher};
use std::ptr;

use upsweep_spec::port::Type;
use upsweep_spec::port::ir::Function;

/// A piece of a preamble. All text is this crate's own: nothing of the user's can become a token.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Token {
    Text(Same<str>),
    Number(u32),
    Type(Type),
    /// The name of the struct that holds the function's code.
    Function(Same<Function>),
    /// The start of a `using` declaration. The name is printed in camel case.
    Alias(Same<str>),
    Constant(Same<str>, u32),
    /// A constant within a struct.
    Member(Same<str>, u32),
    /// A field of the kernel's `Args` that the host fills.
    Argument(Same<str>, Kind),
    /// A constant expression whose value the host wants.
    Query(Same<str>),
}

/// What the host takes a field of `Args` to be.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    U32,
    U64,
    Pointer,
    /// The type whose alias has the field's name, and which has this many bytes.
    Alias(u32),
    /// An array of this many `u8`s.
    Bytes(u32),
}

impl Kind {
    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::U32 => size_of::<u32>(),
            Self::U64 | Self::Pointer => size_of::<u64>(),
            Self::Alias(bytes) | Self::Bytes(bytes) => bytes as usize,
        }
    }
}

/// A static that is compared by address. Two copies of one text only cost a second cache entry.
#[derive(Debug)]
pub(crate) struct Same<T: ?Sized + 'static>(pub(super) &'static T);

impl<T: ?Sized> From<&'static T> for Same<T> {
    fn from(value: &'static T) -> Self {
        Self(value)
    }
}

impl<T: ?Sized> Clone for Same<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Same<T> {}

impl<T: ?Sized> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

/// Identifies a preamble, with two words for each token. A warm call hashes and compares these as
/// plain memory, and prints nothing.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Key(Vec<[u64; 2]>);

impl Hash for Key {
    /// A sum is several times quicker than hashing each word, and a device has few kernels.
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.as_flattened().iter().fold(0, |sum, &word| word.wrapping_add(sum)));
    }
}

impl Key {
    /// Empties it, for the kernel of this name.
    pub(super) fn restart(&mut self, name: &'static str) {
        self.0.clear();
        self.push(Token::Text(name.into()));
    }

    /// It is inlined so that the match is made at compile time.
    #[inline(always)]
    pub(super) fn push(&mut self, token: Token) {
        match token {
            Token::Text(text) => self.push_text(0, text, 0),
            Token::Alias(name) => self.push_text(1, name, 0),
            Token::Constant(name, value) => self.push_text(2, name, value),
            Token::Member(name, value) => self.push_text(3, name, value),
            Token::Query(expression) => self.push_text(4, expression, 0),
            Token::Argument(name, Kind::U32) => self.push_text(5, name, 0),
            Token::Argument(name, Kind::U64) => self.push_text(6, name, 0),
            Token::Argument(name, Kind::Pointer) => self.push_text(7, name, 0),
            Token::Argument(name, Kind::Alias(bytes)) => self.push_text(8, name, bytes),
            Token::Argument(name, Kind::Bytes(len)) => self.push_text(9, name, len),
            Token::Number(number) => self.0.push([10, number.into()]),
            Token::Function(code) => self.0.push([11, ptr::from_ref(code.0).addr() as u64]),
            Token::Type(ty) => self.push_type(&ty),
        }
    }

    /// The low byte of an entry's first word is its tag. The texts are short literals of this
    /// crate.
    #[inline(always)]
    fn push_text(&mut self, tag: u64, Same(text): Same<str>, number: u32) {
        let first = u64::from(number) << 32 | (text.len() as u64) << 8 | tag;
        self.0.push([first, text.as_ptr().addr() as u64]);
    }

    /// A type goes by its structure, since one type can be described at many addresses.
    fn push_type(&mut self, ty: &Type) {
        match *ty {
            Type::Scalar(scalar) => self.0.push([12, scalar as u64]),
            Type::Array(element, len) => {
                self.0.push([13, len as u64]);
                self.push_type(element);
            }
            Type::Record(fields) => {
                self.0.push([14, fields.len() as u64]);
                fields.iter().for_each(|field| self.push_type(field));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use upsweep_spec::Item;

    use super::*;

    #[test]
    fn different_tokens_have_different_keys() {
        let (name, start) = (Same::from("name"), Same::from(&"name"[..2]));
        let kinds =
            [Kind::U32, Kind::U64, Kind::Pointer, Kind::Alias(0), Kind::Alias(8), Kind::Bytes(8)];
        let types = [
            u8::ITEM_TYPE,
            i8::ITEM_TYPE,
            <[u8; 2]>::ITEM_TYPE,
            <[u8; 3]>::ITEM_TYPE,
            <(u8, u8)>::ITEM_TYPE,
            <((u8, u8), u8)>::ITEM_TYPE,
            <(u8, (u8, u8))>::ITEM_TYPE,
        ];
        let mut tokens =
            vec![Token::Text(name), Token::Text(start), Token::Alias(name), Token::Query(name)];
        for n in [0, 1] {
            tokens.extend([Token::Number(n), Token::Constant(name, n), Token::Member(name, n)]);
        }
        tokens.extend(kinds.map(|kind| Token::Argument(name, kind)));
        tokens.extend(types.map(Token::Type));

        let mut keys = std::collections::HashSet::new();
        for token in tokens {
            let mut key = Key::default();
            key.push(token);
            assert!(keys.insert(key), "{token:?} has the key of another token");
        }
    }
}
