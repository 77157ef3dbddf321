//! Prints the C++ that goes before a kernel template.

use std::fmt::Write;
use std::hash::{Hash, Hasher};

use upsweep_spec::Type;
use upsweep_spec::func::ir::Function;

mod constant;
mod function;

/// The definitions that a kernel template expects, not yet printed. It is also the key of the
/// kernel in memory, so a warm call compares a few dozen words and prints nothing.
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
    /// The start of a `using` declaration.
    Alias(Same<str>),
    Constant(Same<str>, u32),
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
        Self { name: name.into(), tokens: Vec::with_capacity(48) }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name.0
    }

    /// The code of each function, and then the definitions.
    pub(crate) fn print(&self) -> String {
        let (mut code, mut definitions) = (String::new(), String::new());
        let mut functions = Vec::new();
        for &token in &self.tokens {
            let printed = match token {
                Token::Text(text) => write!(definitions, "{}", text.0),
                Token::Number(number) => write!(definitions, "{number}"),
                Token::Type(ty) => write!(definitions, "{}", type_name(&ty)),
                Token::Alias(name) => write!(definitions, "using {} = ", name.0),
                Token::Constant(name, value) => {
                    writeln!(definitions, "constexpr u32 {} = {value};", name.0)
                }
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
}

/// The C++ form of a type, in the terms of item.cuh.
pub(crate) fn type_name(ty: &Type) -> String {
    match *ty {
        Type::Scalar(scalar) => scalar.name().into(),
        Type::Array(element, len) => format!("Array<{}, {len}>", type_name(element)),
        Type::Record(fields) => {
            format!("Record<{}>", fields.iter().map(type_name).collect::<Vec<_>>().join(", "))
        }
    }
}
