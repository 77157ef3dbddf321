//! Every kind of expression: where it is translated, or why it is refused.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, Member, Result, UnOp};

use super::literal::signed_literal;
use super::names::name_of;
use super::{Callee, Code, Translator, dereferenced, refuse, unzip};
use crate::field_key;

impl Translator {
    pub(super) fn exprs<'a>(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
    ) -> Result<Vec<Code>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    /// Translates an expression that is neither a capture nor a named constant.
    pub(super) fn inside(&mut self, expr: &Expr) -> Result<Code> {
        let span = expr.span();
        if let Some((_, literal)) = signed_literal(expr) {
            return self.literal(expr, literal);
        }
        if let Some(name) = name_of(expr)
            && let Some(variable) = self.names.variable(name)
        {
            return Ok(variable.code(name));
        }
        match expr {
            Expr::Unary(unary) => match unary.op {
                UnOp::Neg(_) => self.invoke(span, &Callee::unary("-"), [&*unary.expr]),
                UnOp::Not(_) => self.invoke(span, &Callee::unary("!"), [&*unary.expr]),
                _ if name_of(dereferenced(expr)).is_some() => self.raw_expr(&unary.expr),
                _ => refuse(unary.op, "leave out the `*`: this is already a value"),
            },
            Expr::Binary(binary) => self.binary(binary),
            Expr::Cast(cast) => self.cast(cast),
            Expr::MethodCall(call) => self.method(call),
            Expr::Call(call) => self.call(call),
            Expr::Field(field) => self.field(field),
            Expr::Index(indexed) => self.index(indexed),
            Expr::Assign(assign) => self.assign(span, &assign.left, None, &assign.right),

            Expr::Tuple(tuple) => {
                let (parts, trees) = unzip(self.exprs(&tuple.elems)?);
                Ok(self.aggregate(span, &at!(span=> (#(#parts,)*)), &trees))
            }
            Expr::Array(array) => {
                let (parts, trees) = unzip(self.exprs(&array.elems)?);
                Ok(self.aggregate(span, &at!(span=> [#(#parts),*]), &trees))
            }
            Expr::Repeat(repeat) => {
                let (Code { native, tree }, len) = (self.expr(&repeat.expr)?, &repeat.len);
                let (native, witness) = self.witnessed(span, &at!(span=> [#native; #len]));
                Ok(Code {
                    native,
                    tree: at!(span=> __upsweep::Node::Repeat(#witness.ty(), &#tree)),
                })
            }
            Expr::Struct(record) => {
                let fields = record.fields.iter().map(|field| (field.member.clone(), &field.expr));
                let path = record.path.to_token_stream();
                self.record(span, &path, fields.collect(), record.rest.as_deref())
            }

            Expr::Block(block) if block.label.is_none() => self.block(&block.block),
            Expr::If(branch) => self.branch(branch),
            Expr::Match(choice) => self.choice(choice),
            Expr::ForLoop(repeat) => self.for_loop(repeat),
            Expr::Break(jump) if jump.expr.is_none() => {
                self.jump(jump, jump.label.as_ref(), &at!(span=> Break))
            }
            Expr::Continue(jump) => self.jump(jump, jump.label.as_ref(), &at!(span=> Continue)),
            Expr::Return(exit) => {
                let assigned = self.item.as_ref().and_then(|item| item.assigned.clone());
                let result = exit.expr.as_deref().or(assigned.as_ref());
                let Code { native, tree } = self.expr_or_unit(span, result)?;
                let tree = at!(span=> __upsweep::Node::Return(&#tree));
                Ok(Code { native: at!(span=> (return #native)), tree })
            }
            _ => refuse(expr, advice(expr)),
        }
    }

    pub(super) fn expr_or_unit(&mut self, span: Span, expr: Option<&Expr>) -> Result<Code> {
        let unit = Code { native: at!(span=> {}), tree: at!(span=> __upsweep::Node::Block(&[])) };
        expr.map_or(Ok(unit), |expr| self.expr(expr))
    }

    /// A tuple or an array.
    fn aggregate(&mut self, span: Span, native: &TokenStream, trees: &[TokenStream]) -> Code {
        let (native, witness) = self.witnessed(span, native);
        let positions = 0..trees.len();
        let tree = at! {span=> __upsweep::Node::Aggregate(
            #witness.ty(), &[#((#positions, #trees)),*], ::core::option::Option::None,
        )};
        Code { native, tree }
    }

    /// A struct with these fields, and the others from `rest`.
    pub(super) fn record(
        &mut self,
        span: Span,
        path: &TokenStream,
        fields: Vec<(Member, &Expr)>,
        rest: Option<&Expr>,
    ) -> Result<Code> {
        let (members, values): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
        let (values, trees) = unzip(self.exprs(values)?);
        let (rest, rest_tree) = match rest.map(|rest| self.expr(rest)).transpose()? {
            Some(Code { native, tree }) => {
                (at!(span=> ..#native), at!(span=> ::core::option::Option::Some(&#tree)))
            }
            None => (TokenStream::new(), at!(span=> ::core::option::Option::None)),
        };
        let literal = at!(span=> #path { #(#members: #values,)* #rest });
        let (native, witness) = self.witnessed(span, &literal);
        let keys = members.iter().map(field_key);
        let tree = at! {span=> __upsweep::Node::Aggregate(
            #witness.ty(), &[#((#witness.field::<#keys>(), #trees)),*], #rest_tree,
        )};
        Ok(Code { native, tree })
    }
}

/// What to write in place of an expression that no function can hold.
pub(super) fn advice(expr: &Expr) -> &'static str {
    match expr {
        Expr::While(_) | Expr::Loop(_) => {
            "every function must end: write `for _ in 0..limit`, and `break` when done"
        }
        Expr::Reference(_) | Expr::RawAddr(_) => {
            "leave out the `&`: a function works on values, and wide ones are not copied"
        }
        Expr::Closure(_) => "write this as a `func!` in a variable outside, and call that",
        Expr::Macro(_) => "a function cannot hold a macro: write out what it stands for",
        Expr::Range(_) => "a range can only be what a `for` loops over, or a pattern",
        Expr::Let(_) => "write a `match` in place of a `let` in a condition",
        Expr::Block(_) | Expr::Break(_) => "only a `for` can be left by `break`, with no value",
        Expr::Unsafe(_) => "a function cannot hold unsafe code",
        _ => "a function cannot hold this: compute it in a `let` outside, and use that variable",
    }
}
