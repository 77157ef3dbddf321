//! Prints the C++ that goes before and after a kernel's own file.

use std::fmt::Write;

use upsweep_spec::port::driver::KERNEL_CONSTANTS;
use upsweep_spec::port::ir::Function;

mod constant;
mod function;
mod hoisted_checks;
mod nan_bits;
mod outline;
mod token;
mod types;

use function::Functions;
use token::Same;
pub(crate) use token::{Key, Kind, Token};
use types::type_name;

/// The definitions that a kernel's file expects, not yet printed.
#[derive(Clone, Default)]
pub(crate) struct Preamble {
    name: &'static str,
    tokens: Vec<Token>,
    key: Key,
}

impl Preamble {
    /// Empties it, for the kernel of this name.
    pub(crate) fn restart(&mut self, name: &'static str) {
        self.name = name;
        self.tokens.clear();
        self.key.restart(name);
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, token: Token) {
        self.key.push(token);
        self.tokens.push(token);
    }

    pub(crate) fn key(&self) -> &Key {
        &self.key
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    /// The functions that it names. Those may call others.
    pub(crate) fn functions(&self) -> impl Iterator<Item = &'static Function> {
        self.tokens.iter().filter_map(|token| match token {
            Token::Function(code) => Some(code.0),
            _ => None,
        })
    }

    /// The code of each function, and then the definitions.
    pub(crate) fn definitions(&self) -> String {
        let (mut functions, mut definitions) = (Functions::default(), String::new());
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
                Token::Function(code) => write!(definitions, "{}", functions.name_of(code.0)),
            };
            printed.expect("writing to a String cannot fail");
        }
        functions.text + &definitions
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
