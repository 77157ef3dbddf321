//! Literals, constants and casts.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, ExprCast, Lit, Result, UnOp};

use super::{Code, Translator, bare, refuse};

pub(super) const INTEGERS: &[&str] =
    &["u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize"];

/// A literal, and whether a minus sign goes before it.
pub(super) fn signed_literal(expr: &Expr) -> Option<(bool, &Lit)> {
    match bare(expr) {
        Expr::Lit(literal) => Some((false, &literal.lit)),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => match bare(&unary.expr) {
            Expr::Lit(literal) => Some((true, &literal.lit)),
            _ => None,
        },
        _ => None,
    }
}

impl Translator {
    /// An expression that the native code and the tree can both evaluate, and whose value is built
    /// into the code.
    pub(super) fn constant(&mut self, span: Span, value: &TokenStream) -> Code {
        let witness = self.witness();
        Code {
            // By reference, so that indexing a constant table does not copy it.
            native: at!(span=> (*#witness.tag_ref(&#value))),
            tree: at!(span=> #witness.constant(&#value)),
        }
    }

    pub(super) fn literal(&mut self, expr: &Expr, literal: &Lit) -> Result<Code> {
        match literal {
            Lit::Int(_) | Lit::Float(_) | Lit::Bool(_) | Lit::Byte(_) => {
                Ok(self.constant(expr.span(), &expr.to_token_stream()))
            }
            Lit::ByteStr(_) => {
                refuse(literal, "a byte string is a reference: write `*b\"...\"` for its array")
            }
            _ => refuse(literal, "a function has no text: use bytes, as in `b'a'` or `*b\"ab\"`"),
        }
    }

    pub(super) fn cast(&mut self, cast: &ExprCast) -> Result<Code> {
        let (span, ty) = (cast.span(), &cast.ty);
        let Some((negative, literal)) = signed_literal(&cast.expr) else {
            let value = self.raw_expr(&cast.expr)?;
            let code = self.convert(span, &at!(span=> Cast), value);
            return Ok(ascribed(span, ty, code));
        };
        // Rust types a literal by the cast around it, which a function call would hide.
        let target = ty.to_token_stream().to_string();
        let own_type = match literal {
            _ if !literal.suffix().is_empty() => at!(span=> _),
            Lit::Int(_) if INTEGERS.contains(&&*target) => ty.to_token_stream(),
            Lit::Int(_) if negative => at!(span=> i128),
            Lit::Int(_) => at!(span=> u128),
            Lit::Float(_) if target == "f32" => ty.to_token_stream(),
            _ => at!(span=> _),
        };
        let literal = bare(&cast.expr);
        let typed = at!(span=> __upsweep::Witness::<#own_type>::new().tag(#literal));
        Ok(self.constant(span, &at!(span=> __upsweep::Cast::cast::<#ty>(#typed))))
    }
}

/// `code`, which rustc must find to be of type `ty`.
pub(super) fn ascribed(span: Span, ty: &impl ToTokens, Code { native, tree }: Code) -> Code {
    Code { native: at!(span=> __upsweep::Witness::<#ty>::new().tag(#native)), tree }
}
