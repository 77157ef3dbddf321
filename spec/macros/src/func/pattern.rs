//! Patterns, in parameters, `let`, `for` and `match`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, Lit, Pat, PatIdent, PatRange, RangeLimits, Result};

use super::literal::signed_literal;
use super::names::is_capitalised;
use super::{Code, Translator, private, refuse, unzip};
use crate::field_key;

/// How the native code holds a variable that is not `mut`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binding {
    Owned,
    /// For parameters, which may be wide.
    Borrowed,
}

impl Translator {
    /// Translates a pattern and declares its variables.
    pub(super) fn pattern(&mut self, pattern: &Pat, binding: Binding) -> Result<Code> {
        let span = pattern.span();
        let as_written = |tree| Ok(Code { native: pattern.to_token_stream(), tree });
        let exactly = |value: Expr| {
            let value = ordinal(&value)?;
            let value = at!(span=> ::core::option::Option::Some(#value));
            as_written(at!(span=> __upsweep::Pattern::Between(#value, #value)))
        };
        match pattern {
            Pat::Wild(_) => as_written(at!(span=> __upsweep::Pattern::Parts(&[]))),
            Pat::Paren(inner) => {
                let Code { native, tree } = self.pattern(&inner.pat, binding)?;
                Ok(Code { native: at!(span=> (#native)), tree })
            }
            Pat::Ident(name) if !is_capitalised(&name.ident) => self.variable(name, binding),
            Pat::Ident(_) | Pat::Path(_) | Pat::Lit(_) => {
                exactly(syn::parse2(pattern.to_token_stream())?)
            }
            Pat::Range(range) => as_written(between(range)?),
            Pat::Or(or) => {
                let outer = (self.names.variables.len(), self.witnesses);
                let (cases, trees) = self.patterns(&or.cases, binding)?;
                if (self.names.variables.len(), self.witnesses) != outer {
                    return refuse(or, "give each of these cases an arm of its own");
                }
                let tree = at!(span=> __upsweep::Pattern::Any(&[#(#trees),*]));
                Ok(Code { native: at!(span=> (#(#cases)|*)), tree })
            }
            Pat::Tuple(tuple) => {
                let (parts, tree) = self.positional(span, &tuple.elems, binding)?;
                Ok(Code { native: at!(span=> (#(#parts,)*)), tree })
            }
            Pat::Slice(array) => {
                let (parts, tree) = self.positional(span, &array.elems, binding)?;
                Ok(Code { native: at!(span=> [#(#parts),*]), tree })
            }
            Pat::TupleStruct(record) => {
                let (parts, tree) = self.positional(span, &record.elems, binding)?;
                let path = &record.path;
                Ok(Code { native: at!(span=> #path(#(#parts),*)), tree })
            }
            Pat::Struct(record) => {
                let members: Vec<_> = record.fields.iter().map(|field| &field.member).collect();
                let fields = record.fields.iter().map(|field| &*field.pat);
                let (parts, trees) = self.patterns(fields, binding)?;
                let (path, rest) = (&record.path, &record.rest);
                let (whole, witness) = self.whole();
                let keys = members.iter().map(|member| field_key(member));
                Ok(Code {
                    native: at!(span=> ref #whole @ #path { #(#members: #parts,)* #rest }),
                    tree: at! {span=>
                        __upsweep::Pattern::Parts(&[#((#witness.field::<#keys>(), #trees)),*])
                    },
                })
            }
            Pat::Rest(_) => refuse(pattern, "`..` can only come last: write `_` for each part"),
            // A function holds a reference, such as one from `iter`, as the value that it refers
            // to.
            Pat::Reference(reference) if reference.mutability.is_none() => {
                self.pattern(&reference.pat, binding)
            }
            _ => refuse(pattern, "a function cannot hold this pattern: bind a name and test it"),
        }
    }

    fn variable(&mut self, pattern: &PatIdent, binding: Binding) -> Result<Code> {
        let PatIdent { by_ref, mutability, ident, subpat, .. } = pattern;
        let span = ident.span();
        if by_ref.is_some() {
            return refuse(by_ref, "leave out the `ref`: a function works on values");
        }
        let mutable = mutability.is_some();
        let borrowed = binding == Binding::Borrowed && !mutable;
        let number = self.names.declare(ident, mutable, borrowed);
        let by_ref = borrowed.then(|| at!(span=> ref));
        let bind = at!(span=> __upsweep::Pattern::Bind(#number, #mutable));
        let (inner, tree) = match subpat {
            Some((_, inner)) => {
                let Code { native, tree } = self.pattern(inner, binding)?;
                (native, at!(span=> __upsweep::Pattern::All(&[#bind, #tree])))
            }
            // The parentheses keep clippy from asking the user to remove it.
            None => (at!(span=> (_)), bind),
        };
        // With `@`, rustc refuses a lower-case constant, which the tree would take for a variable.
        Ok(Code { native: at!(span=> #by_ref #mutability #ident @ #inner), tree })
    }

    /// A name for a whole struct in a pattern, and a witness that takes its type in `inferences`.
    fn whole(&mut self) -> (Ident, Ident) {
        let (whole, witness) = (private("whole", self.witnesses), self.witness());
        self.inferences.extend(at!(whole.span()=> #witness.tag_ref(#whole);));
        (whole, witness)
    }

    /// The statements from which rustc infers the types of the struct patterns that were translated
    /// since the last call. They must come straight after those patterns.
    pub(super) fn inferences(&mut self) -> TokenStream {
        std::mem::take(&mut self.inferences)
    }

    fn patterns<'a>(
        &mut self,
        patterns: impl IntoIterator<Item = &'a Pat>,
        binding: Binding,
    ) -> Result<(Vec<TokenStream>, Vec<TokenStream>)> {
        let codes = patterns.into_iter().map(|pattern| self.pattern(pattern, binding));
        Ok(unzip(codes.collect::<Result<Vec<_>>>()?))
    }

    /// The native parts and the tree of a pattern whose parts go by position.
    fn positional<'a>(
        &mut self,
        span: Span,
        patterns: impl IntoIterator<Item = &'a Pat>,
        binding: Binding,
    ) -> Result<(Vec<TokenStream>, TokenStream)> {
        let mut patterns: Vec<_> = patterns.into_iter().collect();
        let rest = patterns.pop_if(|last| matches!(last, Pat::Rest(_)));
        let (mut parts, trees) = self.patterns(patterns, binding)?;
        parts.extend(rest.map(ToTokens::to_token_stream));
        let positions = 0..trees.len();
        Ok((parts, at!(span=> __upsweep::Pattern::Parts(&[#((#positions, #trees)),*]))))
    }
}

fn between(range: &PatRange) -> Result<TokenStream> {
    let span = range.span();
    let end = |end: Option<&Expr>, excluded: i128| {
        Ok::<_, syn::Error>(match end.map(ordinal).transpose()? {
            Some(end) => {
                at!(span=> ::core::option::Option::Some(i128::wrapping_sub(#end, #excluded)))
            }
            None => at!(span=> ::core::option::Option::None),
        })
    };
    let excluded = matches!(range.limits, RangeLimits::HalfOpen(_)).into();
    let (low, high) = (end(range.start.as_deref(), 0)?, end(range.end.as_deref(), excluded)?);
    Ok(at!(span=> __upsweep::Pattern::Between(#low, #high)))
}

/// An integer or a `bool` in a pattern, as an `i128`.
fn ordinal(value: &Expr) -> Result<TokenStream> {
    let span = value.span();
    match signed_literal(value) {
        Some((negative, Lit::Int(int))) if !int.suffix().starts_with('f') => {
            // In a pattern, the minus sign can be part of the literal.
            let signed = || int.base10_parse().map(i128::cast_unsigned);
            let bits = int.base10_parse::<u128>().or_else(|_| signed())?;
            let bits = if negative { bits.wrapping_neg() } else { bits };
            Ok(at!(span=> #bits.cast_signed()))
        }
        Some((_, Lit::Bool(_) | Lit::Byte(_))) | None => Ok(at!(span=> __upsweep::ordinal(#value))),
        Some((_, Lit::ByteStr(_))) => {
            refuse(value, "a pattern cannot be a byte string: use `== *b\"...\"` in a guard")
        }
        Some(_) => refuse(value, "a pattern can test only integers and bools: use `==` in a guard"),
    }
}
