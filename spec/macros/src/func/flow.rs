//! Blocks, branches, loops and jumps.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Block, ExprForLoop, ExprIf, ExprMatch, Lifetime, Local, Pat, Result, Stmt};

use super::pattern::Binding;
use super::{Code, Translator, refuse, unzip};

impl Translator {
    /// Runs `translate`, and then forgets the variables that it declared.
    fn scoped<T>(&mut self, translate: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.names.variables.len();
        let result = translate(self);
        self.names.variables.truncate(outer);
        result
    }

    pub(super) fn block(&mut self, block: &Block) -> Result<Code> {
        let span = block.span();
        let (statements, mut trees) = self.scoped(|this| {
            let statements = block.stmts.iter().map(|statement| this.statement(statement));
            Ok(unzip(statements.collect::<Result<Vec<_>>>()?))
        })?;
        if let Some(Stmt::Expr(_, Some(_))) = block.stmts.last() {
            trees.push(at!(span=> __upsweep::Node::Block(&[])));
        }
        Ok(Code {
            native: at!(span=> { #(#statements)* }),
            tree: at!(span=> __upsweep::Node::Block(&[#(#trees),*])),
        })
    }

    fn statement(&mut self, statement: &Stmt) -> Result<Code> {
        match statement {
            Stmt::Local(local) => self.local(local),
            Stmt::Expr(expr, semicolon) => {
                let Code { native, tree } = self.expr(expr)?;
                Ok(Code { native: at!(expr.span()=> #native #semicolon), tree })
            }
            Stmt::Item(item) => refuse(item, "declare this outside the function"),
            Stmt::Macro(call) => {
                refuse(call, "a function cannot hold a macro: write out what it stands for")
            }
        }
    }

    fn local(&mut self, local: &Local) -> Result<Code> {
        let span = local.span();
        if let Some(attribute) = local.attrs.first() {
            return refuse(attribute, "put this attribute outside the function");
        }
        let value = match &local.init {
            Some(init) if init.diverge.is_none() => &init.expr,
            Some(_) => return refuse(local, "write a `match` in place of `let ... else`"),
            None => return refuse(local, "give this variable a value where it is declared"),
        };
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, typed.ty.to_token_stream()),
            untyped => (untyped, at!(span=> _)),
        };
        let may_be_raw = matches!(pattern, Pat::Ident(name) if name.subpat.is_none())
            && self.fits_raw_variable(value)
            && !self.exact.contains(&self.lets);
        let position = self.lets;
        self.lets += 1;
        let Code { native: value, tree: value_tree } =
            if may_be_raw { self.raw_expr(value)? } else { self.expr(value)? };
        let number = self.names.declared;
        let Code { native: pattern, tree } = self.pattern(pattern, Binding::Owned)?;
        if may_be_raw && self.names.declared > number {
            self.raw.insert(number, position);
        }
        let inferences = self.inferences();
        Ok(Code {
            native: at!(span=> let #pattern: #ty = #value; #inferences),
            tree: at!(span=> __upsweep::Node::Let(#tree, &#value_tree)),
        })
    }

    pub(super) fn branch(&mut self, branch: &ExprIf) -> Result<Code> {
        let span = branch.span();
        let Code { native: condition, tree: condition_tree } = self.expr(&branch.cond)?;
        let Code { native: then, tree: then_tree } = self.block(&branch.then_branch)?;
        let otherwise = branch.else_branch.as_ref().map(|(_, otherwise)| &**otherwise);
        let Code { native: other, tree: other_tree } = self.expr_or_unit(span, otherwise)?;
        let other = otherwise.map(|_| at!(span=> else #other));
        Ok(Code {
            native: at!(span=> if (#condition) #then #other),
            tree: at!(span=> __upsweep::Node::If(&#condition_tree, &#then_tree, &#other_tree)),
        })
    }

    pub(super) fn choice(&mut self, choice: &ExprMatch) -> Result<Code> {
        let span = choice.span();
        let Code { native: subject, tree: subject_tree } = self.expr(&choice.expr)?;
        let arms = choice.arms.iter().map(|arm| self.scoped(|this| this.arm(arm)));
        let (arms, trees) = unzip(arms.collect::<Result<Vec<_>>>()?);
        Ok(Code {
            native: at!(span=> match (#subject) { #(#arms)* }),
            tree: at!(span=> __upsweep::Node::Match(&#subject_tree, &[#(#trees),*])),
        })
    }

    fn arm(&mut self, arm: &syn::Arm) -> Result<Code> {
        let span = arm.span();
        if let Some(attribute) = arm.attrs.first() {
            return refuse(attribute, "put this attribute outside the function");
        }
        self.check_guard(arm)?;
        let Code { native: pattern, tree: pattern_tree } =
            self.pattern(&arm.pat, Binding::Owned)?;
        let inferences = self.inferences();
        let (guard, guard_tree) = match &arm.guard {
            Some((_, guard)) => {
                let Code { native, tree } = self.expr(guard)?;
                (at!(span=> if #native), at!(span=> ::core::option::Option::Some(#tree)))
            }
            None => (TokenStream::new(), at!(span=> ::core::option::Option::None)),
        };
        let Code { native: body, tree: body_tree } = self.expr(&arm.body)?;
        Ok(Code {
            native: at!(span=> #pattern #guard => { #inferences #body }),
            tree: at! {span=>
                __upsweep::Arm { pattern: #pattern_tree, guard: #guard_tree, body: #body_tree }
            },
        })
    }

    pub(super) fn for_loop(&mut self, repeat: &ExprForLoop) -> Result<Code> {
        let span = repeat.expr.span();
        let Code { native: sequence, tree: sequence_tree } = self.sequence(&repeat.expr)?;

        let label = &repeat.label;
        self.names.loops.push(label.as_ref().map(|label| label.name.clone()));
        let (pattern, body) = self.scoped(|this| {
            let pattern = this.pattern(&repeat.pat, Binding::Owned)?;
            Ok(((pattern, this.inferences()), this.block(&repeat.body)?))
        })?;
        self.names.loops.pop();
        let (Code { native: pattern, tree: pattern_tree }, inferences) = pattern;
        let Code { native: body, tree: body_tree } = body;
        Ok(Code {
            native: at!(span=> #label for #pattern in #sequence { #inferences #body }),
            tree: at! {span=> __upsweep::Node::For(&__upsweep::Loop {
                pattern: #pattern_tree,
                sequence: #sequence_tree,
                body: #body_tree,
            })},
        })
    }

    /// A `break` or a `continue`.
    pub(super) fn jump(
        &mut self,
        jump: &impl ToTokens,
        label: Option<&Lifetime>,
        node: &TokenStream,
    ) -> Result<Code> {
        let span = jump.span();
        let mut loops = self.names.loops.iter().rev();
        let Some(depth) = loops.position(|other| label.is_none() || other.as_ref() == label) else {
            return refuse(jump, "this is not inside such a loop of the function's own");
        };
        Ok(Code { native: at!(span=> (#jump)), tree: at!(span=> __upsweep::Node::#node(#depth)) })
    }
}
