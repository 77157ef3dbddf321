//! Prints the C++ that goes before and after a kernel's own file.

use std::fmt::Write;
use std::hash::{Hash, Hasher};

use upsweep_spec::port::Type;
use upsweep_spec::port::driver::KERNEL_CONSTANTS;
use upsweep_spec::port::ir::Function;

mod constant;
mod function;
mod types;

use types::type_name;

/// The definitions that a kernel template expects, not yet printed. It is also the key of the
/// kernel in memory, so a warm call compares a few dozen tokens and prints nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Preamble {
    name: Same<str>,
    pub(crate) tokens: Vec<Token>,
}

/// A piece of a preamble. All text is this crate's own: nothing of the user's can become a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
pub(crate) struct Same<T: ?Sized + 'static>(&'static T);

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
        std::ptr::eq(self.0, other.0)
    }
}

impl<T: ?Sized> Eq for Same<T> {}

impl<T: ?Sized> Hash for Same<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl Preamble {
    pub(crate) fn new(name: &'static str) -> Self {
        Self { name: name.into(), tokens: Vec::with_capacity(96) }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name.0
    }

    /// The code of each function, and then the definitions.
    pub(crate) fn definitions(&self) -> String {
        let (mut code, mut definitions) = (String::new(), String::new());
        let mut functions = Vec::new();
        for &token in &self.tokens {
            let printed = match token {
                Token::Text(text) => write!(definitions, "{}", text.0),
                Token::Number(number) => write!(definitions, "{number}"),
                Token::Type(ty) => write!(definitions, "{}", type_name(&ty)),
                Token::Alias(name) => write!(definitions, "using {} = ", camel_case(name.0)),
                Token::Constant(name, value) => {
                    writeln!(definitions, "constexpr u32 {} = {value};", name.0)
                }
                Token::Member(name, value) => {
                    writeln!(definitions, "    static constexpr u32 {} = {value};", name.0)
                }
                Token::Argument(..) | Token::Query(_) => Ok(()),
                Token::Function(function) => {
                    let number = functions.iter().position(|&seen| seen == function);
                    let name = format!("Code{}", number.unwrap_or(functions.len()));
                    if number.is_none() {
                        functions.push(function);
                        code += &function::code(function.0, &name);
                    }
                    write!(definitions, "{name}")
                }
            };
            printed.expect("writing to a String cannot fail");
        }
        code + &definitions
    }

    /// What follows the kernel's file. It checks the bound arguments against the kernel's `Args`,
    /// and exports the offset of each argument and the value of each query, in their order.
    pub(crate) fn exports(&self) -> String {
        let (mut checks, mut exported) = (String::new(), String::new());
        let (mut names, mut bytes) = (Vec::new(), 0);
        for &token in &self.tokens {
            match token {
                Token::Argument(Same(name), kind) => {
                    checks += &check(name, kind);
                    if names.contains(&name) {
                        checks += &format!("#error \"`{name}` is bound twice\"\n");
                    }
                    exported += &format!("    OFFSET_OF(Args, {name}),\n");
                    names.push(name);
                    bytes += kind.bytes();
                }
                Token::Query(Same(expression)) => exported += &format!("    u32({expression}),\n"),
                _ => {}
            }
        }
        format!(
            "{checks}\
             static_assert(sizeof(Args) == {bytes}, \"Args has padding or an unbound field\");\n\
             EXPORTED const u32 kernel_constants[{KERNEL_CONSTANTS}] = {{\n{exported}}};\n"
        )
    }
}

/// The assertion that a field of `Args` is of this kind.
fn check(name: &str, kind: Kind) -> String {
    let field = format!("decltype(static_cast<Args*>(nullptr)->{name})");
    let (condition, wanted) = match kind {
        Kind::U32 => (format!("SAME<Plain<{field}>, u32>"), "a u32".into()),
        Kind::U64 => (format!("SAME<Plain<{field}>, u64>"), "a u64".into()),
        Kind::Pointer => (format!("IS_POINTER<Plain<{field}>>"), "a pointer".into()),
        Kind::Bytes(len) => (format!("SAME<{field}, u8[{len}]>"), format!("{len} bytes")),
        Kind::Alias(bytes) => {
            let ty = camel_case(name);
            let condition = format!("SAME<{field}, {ty}> && sizeof({ty}) == {bytes}");
            (condition, format!("a {ty} of {bytes} bytes"))
        }
    };
    format!("static_assert({condition}, \"the host binds `{name}` as {wanted}\");\n")
}

/// `KeySink` for `key_sink`.
fn camel_case(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}
