//! `effect!`: a function that may also use atomic operations on vectors from outside.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Arm, Expr, ExprMethodCall, Result};

use super::names::Use;
use super::{Code, Input, Translator, bare, expand, refuse, unzip};

/// Each method, its number of arguments, and its variant of `AtomicOp` or else of `Update`.
const METHODS: [(&str, usize, &str); 11] = [
    ("load", 1, "Load"),
    ("store", 2, "Store"),
    ("compare_and_swap", 3, "CompareAndSwap"),
    ("swap", 2, "Swap"),
    ("fetch_add", 2, "FetchAdd"),
    ("fetch_sub", 2, "FetchSub"),
    ("fetch_min", 2, "FetchMin"),
    ("fetch_max", 2, "FetchMax"),
    ("fetch_and", 2, "FetchAnd"),
    ("fetch_or", 2, "FetchOr"),
    ("fetch_xor", 2, "FetchXor"),
];

pub(crate) fn expand_effect(input: Input) -> Result<TokenStream> {
    let input = Input { has_effects: true, ..input };
    let (root, function) = (&input.root, expand(&input)?);
    Ok(at!(Span::call_site()=> #root::func::runtime::with_effects(#function)))
}

/// The capture of a vector that is changed. The method call borrows it exclusively.
pub(super) fn lent(place: &Expr) -> TokenStream {
    at!(place.span()=> __upsweep::Lent::new((#place).atomics()))
}

/// The capture of a function or an effect that is called, given a reference to it.
pub(super) fn helper(reference: &Ident) -> TokenStream {
    // SAFETY, in the output: the helper becomes a capture of an effect.
    let promise = at!(Span::call_site()=> unsafe { __upsweep::FromMacro::new() });
    at!(reference.span()=> __upsweep::EffectHelper::capture(#reference, #promise))
}

impl Translator {
    /// Rust runs a guard again for each alternative that matches, and a printed function runs it
    /// once. Only an effect could tell the two apart.
    pub(super) fn check_guard(&self, arm: &Arm) -> Result<()> {
        let has_alternatives = arm.pat.to_token_stream().to_string().contains('|');
        if self.names.has_effects && arm.guard.is_some() && has_alternatives {
            let advice = "in an effect, a guard cannot follow alternatives: give each its own arm";
            return refuse(&arm.pat, advice);
        }
        Ok(())
    }

    /// Translates `call` if it is an atomic operation on something from outside.
    pub(super) fn atomic(&mut self, call: &ExprMethodCall) -> Result<Option<Code>> {
        let (method, vector) = (&call.method, bare(&call.receiver));
        let known = METHODS.iter().find(|(name, ..)| method == name);
        let Some(&(name, arguments, variant)) = known.filter(|_| self.is_capture(vector)) else {
            return Ok(None);
        };
        if !self.names.has_effects {
            let advice = "a `func!` cannot change a vector, or read one that changes: write this \
                          as an `effect!`, and give that to `for_each`";
            return refuse(method, advice);
        }
        if call.args.len() != arguments {
            let values = ["", " and a value", ", the expected value and the new one"];
            return refuse(call, &format!("`{name}` takes an index{}", values[arguments - 1]));
        }

        let span = method.span();
        let Code { native: vector, tree } = self.names.capture(vector, Use::Lent);
        let (operands, trees) = unzip(self.exprs(&call.args)?);
        let variant = Ident::new(variant, Span::mixed_site());
        let (native, op) = match name {
            "load" | "store" | "compare_and_swap" => (
                at!(span=> __upsweep::Lent::#method(&#vector, #(#operands,)* host)),
                at!(span=> __upsweep::AtomicOp::#variant),
            ),
            _ => {
                let update = at!(span=> __upsweep::Update::#variant);
                (
                    at!(span=> __upsweep::Lent::update(&#vector, #update, #(#operands,)* host)),
                    at!(span=> __upsweep::AtomicOp::Update(#update)),
                )
            }
        };
        let tree = at!(span=> __upsweep::Node::Atomic(#op, &#tree, &[#(#trees),*]));
        Ok(Some(Code { native, tree }))
    }
}
