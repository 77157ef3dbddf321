//! Makes every computed NaN the canonical one, wherever its bits could be seen.
//!
//! The bits that arithmetic gives a NaN depend on the order of its operands, which a compiler may
//! change in each place that it inlines a function. A key or an offset made from them would then
//! differ between two reads of one item. Arithmetic and comparisons cannot tell NaNs apart, so a
//! result stays *raw* while it goes only to those, directly or through a variable.

use proc_macro2::TokenStream;
use syn::spanned::Spanned;
use syn::{Expr, Lit, Result, UnOp};

use super::call::Operation;
use super::literal::signed_literal;
use super::names::{Use, name_of};
use super::{Code, Translator, bare, dereferenced, unborrowed};

impl Translator {
    /// Translates an expression whose bits may be seen.
    pub(super) fn expr(&mut self, expr: &Expr) -> Result<Code> {
        let Code { native, tree } = self.raw_expr(expr)?;
        if !self.is_raw(expr) {
            return Ok(Code { native, tree });
        }
        let tree = at!(expr.span()=> __upsweep::Node::Canonical(&#tree));
        Ok(Code { native: canonical(expr.span(), &native), tree })
    }

    /// Translates an expression whose result may be left raw.
    pub(super) fn raw_expr(&mut self, expr: &Expr) -> Result<Code> {
        self.used_as(expr, Use::Value)
    }

    /// Translates the arguments of a call. Values are never copied to make a call, so a `&` before
    /// one changes nothing.
    pub(super) fn arguments<'a>(
        &mut self,
        may_be_raw: bool,
        exprs: impl IntoIterator<Item = &'a Expr>,
    ) -> Result<Vec<Code>> {
        let translate = if may_be_raw { Self::raw_expr } else { Self::expr };
        exprs.into_iter().map(|expr| translate(self, unborrowed(expr))).collect()
    }

    /// Whether `expr` is a number that, if it is a NaN, is a computed one.
    fn is_raw(&self, expr: &Expr) -> bool {
        let operation = match dereferenced(expr) {
            literal if signed_literal(literal).is_some() => None,
            Expr::Path(_) => return self.raw_variable(expr).is_some(),
            Expr::Unary(unary) => matches!(unary.op, UnOp::Neg(_)).then_some(Operation::NEGATE),
            Expr::Cast(cast) => signed_literal(&cast.expr).is_none().then_some(Operation::CAST),
            other => Operation::of_expr(other),
        };
        operation.is_some_and(Operation::computes_floats)
    }

    /// Whether a raw variable can take the value of `expr` and lose nothing.
    pub(super) fn fits_raw_variable(&self, expr: &Expr) -> bool {
        self.is_raw(expr) || matches!(signed_literal(expr), Some((_, Lit::Float(_))))
    }

    /// Notes that `target`, a place or a tuple of them, is assigned a value whose bits must be
    /// kept.
    pub(super) fn keep_exact(&mut self, target: &Expr) {
        match bare(target) {
            Expr::Tuple(targets) => targets.elems.iter().for_each(|each| self.keep_exact(each)),
            place => self.exact.extend(self.raw_variable(place)),
        }
    }

    /// The position of the `let` that declared the variable that `expr` names, if that is raw.
    pub(super) fn raw_variable(&self, expr: &Expr) -> Option<usize> {
        let number = self.names.variable(name_of(dereferenced(expr))?)?.number;
        self.raw.get(&number).copied()
    }
}

pub(super) fn canonical(span: proc_macro2::Span, number: &TokenStream) -> TokenStream {
    at!(span=> __upsweep::Layout::canonical(#number))
}
