//! Names, fields, indexing and assignment. The native code of each is a place, so nothing is
//! copied on the way to the part that is used.

use proc_macro2::{Span, TokenStream};
use syn::spanned::Spanned;
use syn::{Expr, ExprField, ExprIndex, ExprLit, ExprTuple, Lit, Result, UnOp};

use super::names::{Use, is_capitalised, name_of};
use super::nan::canonical;
use super::{Callee, Code, Translator, bare, dereferenced, private, refuse, unzip};
use crate::field_key;

enum Outside {
    Constant,
    Capture,
}

impl Translator {
    /// Translates `expr`, which is a capture of this kind if it is one at all.
    pub(super) fn used_as(&mut self, expr: &Expr, usage: Use) -> Result<Code> {
        let (expr, span) = (bare(expr), expr.span());
        // Indexing and looping look through the reference that a byte string is, as does a `*`.
        if let Expr::Lit(ExprLit { lit: Lit::ByteStr(bytes), .. }) = dereferenced(expr)
            && (usage == Use::Indexed || matches!(expr, Expr::Unary(_)))
        {
            return Ok(self.constant(span, &at!(span=> *#bytes)));
        }
        match self.outside(expr) {
            // `const` refuses a capitalised variable, whose value must not be built into a kernel.
            Some(Outside::Constant) => Ok(self.constant(span, &at!(span=> const { #expr }))),
            Some(Outside::Capture) if self.item.is_some() => {
                refuse(expr, "a `#[host_device]` function captures nothing: make this a parameter")
            }
            Some(Outside::Capture) => Ok(self.names.capture(expr, usage)),
            None => self.inside(expr),
        }
    }

    /// Whether `expr` names something from outside the closure, or a field of it.
    fn outside(&self, expr: &Expr) -> Option<Outside> {
        match bare(expr) {
            Expr::Path(path) => match path.path.get_ident() {
                Some(name) if self.names.variable(name).is_some() => None,
                Some(name) if !is_capitalised(name) => Some(Outside::Capture),
                _ => Some(Outside::Constant),
            },
            Expr::Const(_) => Some(Outside::Constant),
            Expr::Field(field) => self.outside(&field.base),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => self.outside(&unary.expr),
            _ => None,
        }
    }

    pub(super) fn is_capture(&self, expr: &Expr) -> bool {
        matches!(self.outside(expr), Some(Outside::Capture))
    }

    pub(super) fn field(&mut self, field: &ExprField) -> Result<Code> {
        let base = self.raw_expr(&field.base)?;
        Ok(self.field_of(base, field, &at!(field.span()=> tag_ref), &at!(field.span()=> &)))
    }

    fn field_of(
        &mut self,
        Code { native, tree }: Code,
        field: &ExprField,
        tag: &TokenStream,
        borrow: &TokenStream,
    ) -> Code {
        let (member, witness) = (&field.member, self.witness());
        let (span, key) = (member.span(), field_key(member));
        Code {
            native: at!(span=> #witness.#tag(#borrow #native).#member),
            tree: at!(span=> __upsweep::Node::Field(&#tree, #witness.field::<#key>())),
        }
    }

    pub(super) fn index(&mut self, indexed: &ExprIndex) -> Result<Code> {
        let span = indexed.span();
        let Code { native: base, tree: base_tree } = self.used_as(&indexed.expr, Use::Indexed)?;
        let Code { native: index, tree: index_tree } = self.expr(&indexed.index)?;
        Ok(Code {
            native: at!(span=> (*__upsweep::Indexed::at(&#base, #index, host))),
            tree: at!(span=> __upsweep::Node::Index(&#base_tree, &#index_tree)),
        })
    }

    /// `target = value`, or `target op= value`. As in Rust, the value is computed first.
    pub(super) fn assign(
        &mut self,
        span: Span,
        target: &Expr,
        operator: Option<&Callee>,
        value: &Expr,
    ) -> Result<Code> {
        let stays_raw = match (operator, self.raw_variable(target)) {
            (Some(_), _) => true,
            (None, Some(_)) if self.fits_raw_variable(value) => true,
            (None, _) => {
                self.keep_exact(target);
                false
            }
        };
        let value = if stays_raw { self.raw_expr(value)? } else { self.expr(value)? };
        match (bare(target), operator) {
            (Expr::Tuple(targets), None) => self.assign_each(span, targets, value),
            _ => self.assign_one(span, target, operator, value),
        }
    }

    fn assign_one(
        &mut self,
        span: Span,
        target: &Expr,
        operator: Option<&Callee>,
        Code { native: value, tree: value_tree }: Code,
    ) -> Result<Code> {
        let (mut indices, is_raw) = (Vec::new(), self.raw_variable(target).is_some());
        let Code { native: target, tree: target_tree } = self.target(target, &mut indices)?;
        let (result, op) = match operator {
            Some(operator) => {
                let site = self.site(span, operator, 2);
                let result = at!(span=> __upsweep::Callee::call(#site, host, (&*target, &value)));
                let is_canonical = operator.computes_floats() && !is_raw;
                let result = if is_canonical { canonical(span, &result) } else { result };
                (result, at!(span=> ::core::option::Option::Some((#site.action(), #is_canonical))))
            }
            None => (at!(span=> value), at!(span=> ::core::option::Option::None)),
        };
        Ok(Code {
            native: at! {span=> {
                let value = #value;
                #(#indices)*
                let target = &mut #target;
                *target = #result;
            }},
            tree: at!(span=> __upsweep::Node::Assign(&#target_tree, #op, &#value_tree)),
        })
    }

    /// `(a, b) = value`.
    fn assign_each(&mut self, span: Span, targets: &ExprTuple, value: Code) -> Result<Code> {
        let Code { native: value, tree: value_tree } = value;
        let (mut names, mut patterns, mut assignments) = (Vec::new(), Vec::new(), Vec::new());
        for (position, target) in targets.elems.iter().enumerate() {
            let name = private("part", position);
            let number = self.names.declare(&name, false, false);
            let part = self.names.variables.pop().map(|variable| variable.code(&name));
            patterns.push(at!(span=> (#position, __upsweep::Pattern::Bind(#number, false))));
            names.push(name);
            if let Some(part) = part.filter(|_| !matches!(target, Expr::Infer(_))) {
                assignments.push(self.assign_one(span, target, None, part)?);
            }
        }
        let (assignments, trees) = unzip(assignments);
        Ok(Code {
            native: at!(span=> { let (#(#names,)*) = #value; #(#assignments)* }),
            tree: at! {span=> __upsweep::Node::Block(&[
                __upsweep::Node::Let(__upsweep::Pattern::Parts(&[#(#patterns),*]), &#value_tree),
                #(#trees),*
            ])},
        })
    }

    /// The place that an assignment writes. Its indices are computed ahead, by the statements left
    /// in `indices`, since they may read the array that is about to be borrowed.
    fn target(&mut self, expr: &Expr, indices: &mut Vec<TokenStream>) -> Result<Code> {
        let span = expr.span();
        match bare(expr) {
            Expr::Field(field) => {
                let base = self.target(&field.base, indices)?;
                Ok(self.field_of(base, field, &at!(span=> tag_mut), &at!(span=> &mut)))
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.target(&unary.expr, indices)
            }
            Expr::Index(indexed) => {
                let Code { native: base, tree: base_tree } = self.target(&indexed.expr, indices)?;
                let Code { native: index, tree: index_tree } = self.expr(&indexed.index)?;
                let name = private("index", indices.len());
                indices.push(at!(span=> let #name = #index;));
                Ok(Code {
                    native: at!(span=> (*__upsweep::at_mut(&mut #base, #name, host))),
                    tree: at!(span=> __upsweep::Node::Index(&#base_tree, &#index_tree)),
                })
            }
            other => match name_of(other).and_then(|name| Some((name, self.names.variable(name)?)))
            {
                Some((name, variable)) if variable.mutable => Ok(variable.code(name)),
                Some(_) => refuse(expr, "declare this variable `mut` to assign to it"),
                None => refuse(expr, "a function can assign only to its own `let mut` variables"),
            },
        }
    }
}
