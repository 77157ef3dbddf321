//! `func!`: turns a closure into native code and a syntax tree of plain data.
//!
//! The macro infers no types. Where the tree needs one, the native code and the tree share a
//! zero-sized witness: the native code passes a value through it, rustc infers it, and the tree
//! reads it.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, ExprClosure, Pat, Result, ReturnType, Token, UnOp};

/// `quote!` whose own tokens are hygienic, and are blamed on the user's tokens at `$span`.
macro_rules! at {
    ($span:expr => $($tokens:tt)*) => {{
        let span = proc_macro2::Span::mixed_site().located_at($span);
        quote::quote_spanned!(span=> $($tokens)*)
    }};
}

mod call;
mod callee;
mod effect;
mod expr;
mod flow;
mod literal;
mod names;
mod nan;
mod pattern;
mod place;
mod sequence;

pub(crate) use callee::Callee;
pub(crate) use effect::expand_effect;
use names::Names;
use pattern::Binding;

/// As many as an item's tuple can have.
pub(crate) const MAX_PARAMS: usize = 6;

pub(crate) struct Input {
    root: TokenTree,
    closure: Expr,
    /// Whether the macro is `effect!`.
    has_effects: bool,
}

impl Parse for Input {
    fn parse(input: ParseStream) -> Result<Self> {
        let root = input.parse()?;
        let closure = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        Ok(Self { root, closure, has_effects: false })
    }
}

/// One piece of the user's code, in both of its forms.
struct Code {
    /// Rust that runs it.
    native: TokenStream,
    /// Rust that describes it, as a `Node` or a `Pattern`.
    tree: TokenStream,
}

/// The native code and the trees of `codes`.
fn unzip(codes: impl IntoIterator<Item = Code>) -> (Vec<TokenStream>, Vec<TokenStream>) {
    codes.into_iter().map(|code| (code.native, code.tree)).unzip()
}

pub(crate) fn refuse<T>(tokens: impl ToTokens, message: &str) -> Result<T> {
    Err(Error::new_spanned(tokens, message))
}

/// A name that none of the user's can clash with.
fn private(stem: &str, number: usize) -> Ident {
    format_ident!("{stem}{number}", span = Span::mixed_site())
}

/// The expression inside any parentheses, visible or left by a `macro_rules!`.
fn bare(mut expr: &Expr) -> &Expr {
    loop {
        match expr {
            Expr::Paren(inner) => expr = &inner.expr,
            Expr::Group(inner) => expr = &inner.expr,
            _ => return expr,
        }
    }
}

/// The expression after any `*`. A function holds a reference as the value that it refers to.
fn dereferenced(expr: &Expr) -> &Expr {
    match bare(expr) {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => dereferenced(&unary.expr),
        value => value,
    }
}

/// The expression after any `&`.
fn unborrowed(expr: &Expr) -> &Expr {
    match bare(expr) {
        Expr::Reference(reference) if reference.mutability.is_none() => &reference.expr,
        _ => expr,
    }
}

/// What sets a `#[host_device]` function apart from a closure.
#[derive(Clone)]
pub(crate) struct Item {
    /// Its name, if it is not in an `impl`.
    pub(crate) free_name: Option<Ident>,
    /// The type of its depth in a chain of calls.
    pub(crate) depth: TokenStream,
    /// Whether its parameters are plain names, whose values may be [raw](nan).
    pub(crate) has_raw_params: bool,
    /// The `self` of an operator such as `+=`, whose new value a bare `return` gives.
    pub(crate) assigned: Option<Expr>,
}

#[derive(Default)]
struct Translator {
    names: Names,
    /// The `#[host_device]` function that is being translated, if it is no closure.
    item: Option<Item>,
    witnesses: usize,
    /// The statements that declare the site of each operation and call.
    sites: Vec<TokenStream>,
    inferences: TokenStream,
    /// How many `let` statements have been met, which is the position of the next.
    lets: usize,
    /// For each variable that is [raw](nan), the position of its `let`.
    raw: HashMap<usize, usize>,
    /// The positions of the `let` statements whose variables must not be raw.
    exact: HashSet<usize>,
}

impl Translator {
    /// Wraps `native` so that its type can be read from the witness that comes back with it.
    fn witnessed(&mut self, span: Span, native: &TokenStream) -> (TokenStream, Ident) {
        let witness = self.witness();
        (at!(span=> #witness.tag(#native)), witness)
    }

    fn witness(&mut self) -> Ident {
        self.witnesses += 1;
        private("witness", self.witnesses - 1)
    }
}

pub(crate) fn expand(input: &Input) -> Result<TokenStream> {
    expand_closure(&input.root, plain_closure(&input.closure)?, None, input.has_effects)
}

/// The expression that makes a `Func` of `closure`, which may stand for an `item`.
pub(crate) fn expand_closure(
    root: &dyn ToTokens,
    closure: &ExprClosure,
    item: Option<&Item>,
    has_effects: bool,
) -> Result<TokenStream> {
    // An assignment can show that a variable should not have been raw. Then the work starts again.
    let mut exact = HashSet::new();
    loop {
        let known = exact.len();
        let mut translator = Translator { exact, item: item.cloned(), ..Translator::default() };
        translator.names.has_effects = has_effects;
        let expansion = translate(root, closure, &mut translator)?;
        exact = translator.exact;
        if exact.len() == known {
            return Ok(expansion);
        }
    }
}

fn translate(
    root: &dyn ToTokens,
    closure: &ExprClosure,
    translator: &mut Translator,
) -> Result<TokenStream> {
    let span = Span::call_site();

    let (mut types, mut patterns) = (Vec::new(), Vec::new());
    for param in &closure.inputs {
        let (pattern, ty) = match param {
            Pat::Type(typed) => (&*typed.pat, by_value(&typed.ty)?),
            untyped => (untyped, at!(span=> _)),
        };
        types.push(ty);
        patterns.push(translator.pattern(pattern, Binding::Borrowed)?);
    }
    if translator.item.as_ref().is_some_and(|item| item.has_raw_params) {
        translator.raw.extend((0..patterns.len()).map(|number| (number, usize::MAX)));
    }
    let (patterns, pattern_trees) = unzip(patterns);
    let inferences = translator.inferences();
    let result = match &closure.output {
        ReturnType::Type(_, ty) => by_value(ty)?,
        ReturnType::Default => at!(span=> _),
    };
    let Code { native, tree } = translator.expr(&closure.body)?;

    let params: Vec<_> = (0..types.len()).map(|number| private("param", number)).collect();
    let witnesses = (0..translator.witnesses).map(|number| private("witness", number));
    let (captures, capture_names) = translator.names.capture_list();
    let (helpers, sites) = (translator.names.helpers(), &translator.sites);
    Ok(at! {span=> {
        use #root::func::runtime as __upsweep;
        #(let #witnesses = __upsweep::Witness::new();)*
        #helpers
        #(#sites)*
        __upsweep::func(
            // SAFETY: the native code and the tree are translated from one closure.
            unsafe { __upsweep::FromMacro::new() },
            __upsweep::signature(
                __upsweep::Witness::new(),
                __upsweep::Witness::<((#(#types,)*), #result)>::new(),
            ),
            #captures,
            move |frame| {
                let (#(#params,)*) = frame.params;
                let #capture_names = frame.captures;
                let host = frame.host;
                #(let #patterns = *#params;)*
                #inferences
                #native
            },
            move |lowering| lowering.run(&[#(#pattern_trees),*], &#tree),
        )
    }})
}

fn plain_closure(expr: &Expr) -> Result<&ExprClosure> {
    let Expr::Closure(closure) = bare(expr) else {
        return refuse(expr, "`func!` takes a closure, as in `func!(|x: u32| x + 1)`");
    };
    if closure.asyncness.is_some() || closure.constness.is_some() || closure.lifetimes.is_some() {
        return refuse(closure, "`func!` takes a plain closure, as in `func!(|x: u32| x + 1)`");
    }
    if !(1..=MAX_PARAMS).contains(&closure.inputs.len()) {
        return refuse(closure, "a function has one to six parameters; a tuple counts as one");
    }
    Ok(closure)
}

fn by_value(ty: &syn::Type) -> Result<TokenStream> {
    match ty {
        syn::Type::Reference(_) => {
            refuse(ty, "leave out the `&`: a function takes values, and wide ones are not copied")
        }
        _ => Ok(ty.to_token_stream()),
    }
}
