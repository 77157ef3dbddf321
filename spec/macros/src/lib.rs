//! The `func!`, `#[host_device]` and `derive(Element)` macros of upsweep. Use them through
//! `upsweep` or `upsweep-spec`, which document them.

#![forbid(unsafe_code)]

use proc_macro::TokenStream;
use syn::{Member, ext::IdentExt, parse_macro_input};

mod backend;
mod element;
mod func;
mod host_device;
mod root;

/// What `func!` expands to, given the path of the crate that exports it and the closure.
#[doc(hidden)]
#[proc_macro]
pub fn expand_func(input: TokenStream) -> TokenStream {
    func::expand(&parse_macro_input!(input)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// What `effect!` expands to, given the same.
#[doc(hidden)]
#[proc_macro]
pub fn expand_effect(input: TokenStream) -> TokenStream {
    let expansion = func::expand_effect(parse_macro_input!(input));
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}

#[doc = include_str!("host_device/README.md")]
#[doc(alias = "__device__", alias = "device_function")]
#[proc_macro_attribute]
pub fn host_device(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut root = root::Root::default();
    let parser = syn::meta::parser(|option| root.parse_option(&option));
    parse_macro_input!(options with parser);
    host_device::expand(&root.path(), parse_macro_input!(item)).into()
}

/// Goes on an `impl<T> T` block in `upsweep-spec`. Functions can then call its methods, as with
/// `#[host_device]`, and the block itself is dropped, since the host has the standard library's.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn number_methods(_: TokenStream, block: TokenStream) -> TokenStream {
    let expansion = host_device::number_methods(&parse_macro_input!(block));
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Makes a struct of elements an element, which sorts and compares field by field.
///
/// The struct must be `Copy`, and laid out as C would lay it out, with no padding. `#[repr(C)]`
/// keeps the fields in order. Anything else is refused at compile time; for a generic struct, that
/// is when it is used with arguments that leave a gap.
///
/// The macro finds `upsweep` or `upsweep-spec` in your `Cargo.toml`. If you reach them through
/// another crate, name it with `#[element(crate = other::upsweep)]`.
#[proc_macro_derive(Element, attributes(element))]
pub fn derive_element(input: TokenStream) -> TokenStream {
    element::derive(parse_macro_input!(input)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Goes on the `Backend` trait. It hides the `run_` methods from users' docs, and defines
/// `forward_backend!` from their signatures.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn backend_trait(_: TokenStream, backend: TokenStream) -> TokenStream {
    backend::declare(parse_macro_input!(backend)).into()
}

/// Goes on an impl of `Backend`, whose `run_` methods then write `_` for the type of each
/// parameter. The types and their bounds are those of the trait, so the names in them must be in
/// scope. A method that needs the trait's type parameters lists them all, without bounds.
///
/// ```text
/// #[backend_impl]
/// unsafe impl Backend for Mine {
///     unsafe fn run_copy(&self, input: _, output: _) -> Result<()> { ... }
///     unsafe fn run_reduce<R>(&self, input: _, init: _, operator: _) -> Result<R::Output> { ... }
/// }
/// ```
#[proc_macro_attribute]
pub fn backend_impl(_: TokenStream, backend: TokenStream) -> TokenStream {
    quote::ToTokens::into_token_stream(backend::implement(parse_macro_input!(backend))).into()
}

/// The number by which the macros name a field to the type checker: its position, or the key of its
/// name.
fn field_key(member: &Member) -> u64 {
    match member {
        Member::Unnamed(position) => position.index.into(),
        Member::Named(name) => name_key(&name.unraw().to_string()),
    }
}

/// The number by which the macros name a field, a method or an operator: the FNV-1a hash of its
/// text.
fn name_key(name: &str) -> u64 {
    name.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}
