//! `#[host_device]`: lets `func!` call a `fn`, or the functions of an `impl`.
//!
//! The body is translated as a closure is, and becomes an impl of the runtime's `Callee`. The `fn`
//! itself then runs that same native code, so it has one meaning everywhere.
//!
//! A call finds the impl for a method by its name and its types. A free function has no type that
//! an impl could name, and a macro cannot tell its name from a variable's. So its first parameter
//! becomes an `impl Argument<T, Name>`. That accepts a plain `T`, and rustc can infer `Name` from
//! it.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{
    FnArg, ImplItem, ImplItemFn, Item, ItemFn, ItemImpl, Path, Result, Type, Visibility,
    parse_quote,
};

use crate::func::{Callee, refuse};

mod definition;
mod owner;

use definition::{Definition, marker};
use owner::Owner;

/// The traits of the binary operators. Each has a twin that assigns, such as `AddAssign`.
const OPERATORS: [(&str, &str); 10] = [
    ("Add", "+"),
    ("Sub", "-"),
    ("Mul", "*"),
    ("Div", "/"),
    ("Rem", "%"),
    ("BitAnd", "&"),
    ("BitOr", "|"),
    ("BitXor", "^"),
    ("Shl", "<<"),
    ("Shr", ">>"),
];

/// After an error the item is kept as it was written, so that its callers report nothing more.
pub(crate) fn expand(root: &Path, item: Item) -> TokenStream {
    let expansion = match item.clone() {
        Item::Fn(function) => free_function(root, function),
        Item::Impl(block) => implementation(root, block),
        _ => refuse(&item, "`#[host_device]` goes on a `fn` or on a whole `impl` block"),
    };
    expansion.unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error #item)
    })
}

fn free_function(root: &Path, mut function: ItemFn) -> Result<TokenStream> {
    let signature = &function.sig;
    if let Some(receiver) = signature.receiver() {
        return refuse(receiver, "put `#[host_device]` on the whole `impl` block");
    }
    if signature.constness.is_some() || signature.inputs.is_empty() {
        let advice =
            "outside an `impl`, a `#[host_device]` function has a parameter and no `const`";
        return refuse(signature, advice);
    }
    let name = format_ident!("__host_device_{}", signature.ident);
    let (declaration, name) = marker(&function.vis, &name, &signature.generics);
    let definition = Definition::new(root, signature, &function.block, None, false)?;
    let callee = definition.callee(&function.vis, &name, false)?;
    let call = definition.host_call(&mut function.sig, true);
    function.block = parse_quote!({ #callee #call });

    if let Some(FnArg::Typed(first)) = function.sig.inputs.first_mut() {
        let (ty, is_borrowed) = (referent(&first.ty), matches!(*first.ty, Type::Reference(_)));
        first.ty = parse_quote!(impl #root::func::runtime::Argument<#ty, #name, #is_borrowed>);
    }
    Ok(quote!(#declaration #function))
}

fn implementation(root: &Path, mut block: ItemImpl) -> Result<TokenStream> {
    let owner = Owner::of(&block);
    let implemented = block.trait_.as_ref().and_then(|(_, path, _)| path.segments.last());
    let implemented = implemented.map(|segment| segment.ident.to_string());
    let defines_ne =
        block.items.iter().any(|item| matches!(item, ImplItem::Fn(it) if it.sig.ident == "ne"));
    for item in &mut block.items {
        let ImplItem::Fn(function) = item else { continue };
        let visibility = match implemented {
            Some(_) => parse_quote!(pub),
            None => function.vis.clone(),
        };
        method(root, &owner, implemented.as_deref(), &visibility, function)?;
        if implemented.as_deref() == Some("PartialEq") && !defines_ne {
            let unequal = unequal(root, &owner, function)?;
            function.block.stmts.insert(0, parse_quote!(const _: () = { #unequal };));
        }
    }
    Ok(block.into_token_stream())
}

/// The `Callee` of each function of `block`, and nothing else.
pub(crate) fn number_methods(block: &ItemImpl) -> Result<TokenStream> {
    let (root, owner) = (parse_quote!(crate), Owner::of(block));
    let callee = |item: &ImplItem| {
        let ImplItem::Fn(ImplItemFn { sig, block, .. }) = item else {
            return refuse(item, "this block holds only functions");
        };
        let name = Callee::method(&sig.ident).defined_by(owner.ty(), sig.receiver().is_some());
        let definition = Definition::new(&root, sig, block, Some(&owner), false)?;
        let callee = definition.callee(&parse_quote!(pub), &name.name(sig.span()), false)?;
        Ok(quote!(#[allow(unreachable_pub)] const _: () = { #callee };))
    };
    block.items.iter().map(callee).collect()
}

/// Adds its `Callee` to the body of a function of an `impl`, and has it run that.
fn method(
    root: &Path,
    owner: &Owner,
    implemented: Option<&str>,
    visibility: &Visibility,
    function: &mut ImplItemFn,
) -> Result<()> {
    let signature = &function.sig;
    let (callee, assigns) = callee_of(implemented, &signature.ident);
    let is_built_in = signature.ident == "len" || signature.ident == "into";
    if is_built_in && signature.inputs.len() == 1 && signature.receiver().is_some() {
        let advice = "in a function, `len` is for arrays and `into` for numbers: use another name";
        return refuse(&signature.ident, advice);
    }
    let definition = Definition::new(root, signature, &function.block, Some(owner), assigns)?;
    let callee = callee.defined_by(owner.ty(), signature.receiver().is_some());
    let name = callee.name(signature.ident.span());
    let callee = definition.callee(visibility, &name, callee.takes_raw_arguments())?;

    // The native code calls methods of traits, which a `const fn` cannot.
    let body = match signature.constness {
        Some(_) => function.block.stmts.iter().map(ToTokens::to_token_stream).collect(),
        None => definition.host_call(&mut function.sig, false),
    };
    function.block = parse_quote!({ #callee #body });
    // A function that calls it does not name it, so rustc would take it for unused.
    function.attrs.push(parse_quote!(#[allow(dead_code)]));
    Ok(())
}

/// How a call names the function `name` of a trait, and whether that assigns to `self`.
fn callee_of(implemented: Option<&str>, name: &Ident) -> (Callee, bool) {
    let implemented = implemented.unwrap_or_default();
    let plain = implemented.strip_suffix("Assign");
    let operator = OPERATORS.iter().find(|(name, _)| *name == plain.unwrap_or(implemented));
    match (operator, implemented) {
        (Some((_, symbol)), _) if plain.is_some() => (Callee::binary(&format!("{symbol}=")), true),
        (Some((_, symbol)), _) => (Callee::binary(symbol), false),
        (None, "Neg") => (Callee::unary("-"), false),
        (None, "Not") => (Callee::unary("!"), false),
        (None, "PartialEq") => (Callee::binary(if name == "eq" { "==" } else { "!=" }), false),
        (None, _) => (Callee::method(name), false),
    }
}

/// The `!=` that `PartialEq` provides, given its `eq`.
fn unequal(root: &Path, owner: &Owner, equal: &ImplItemFn) -> Result<TokenStream> {
    let Some(FnArg::Typed(other)) = equal.sig.inputs.last() else {
        return refuse(&equal.sig, "`eq` takes `&self` and another value");
    };
    let ty = &other.ty;
    let ImplItemFn { sig, block, .. } =
        parse_quote!(fn ne(&self, other: #ty) -> bool { !(self == other) });
    let name = Callee::binary("!=").defined_by(owner.ty(), true).name(equal.sig.span());
    Definition::new(root, &sig, &block, Some(owner), false)?.callee(&parse_quote!(pub), &name, true)
}

/// The `T` of `&T`, or any other type as it is.
fn referent(ty: &Type) -> &Type {
    match ty {
        Type::Reference(reference) => &reference.elem,
        value => value,
    }
}

/// A name of the macro's own, which is blamed on the user's tokens at `span`.
fn hygienic(name: &str, span: Span) -> Ident {
    Ident::new(name, Span::mixed_site().located_at(span))
}
