//! What a `for` loops over: a range or an array, under any adaptors. The native code uses the
//! standard library's iterators.

use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, ExprRange, RangeLimits, Result};

use super::names::Use;
use super::{Code, Translator, bare, refuse, unborrowed};

/// Adaptors that a function lacks. Any other method is taken for one that returns an array.
const MISSING: [&str; 10] = [
    "map",
    "filter",
    "take",
    "skip",
    "chain",
    "windows",
    "chunks",
    "chunks_exact",
    "iter_mut",
    "take_while",
];

const ADVICE: &str = "a function loops over `a..b`, `a..=b` or an array, which `rev`, `step_by`, \
                      `enumerate` and `zip` may follow";

impl Translator {
    pub(super) fn sequence(&mut self, expr: &Expr) -> Result<Code> {
        let span = expr.span();
        match bare(unborrowed(expr)) {
            Expr::Range(range) => self.range(range),
            Expr::MethodCall(call) if let Some(code) = self.adaptor(call)? => Ok(code),
            array => {
                let Code { native, tree } = self.used_as(array, Use::Indexed)?;
                Ok(Code {
                    native: at!(span=> __upsweep::Elements::elements(&#native)),
                    tree: at!(span=> __upsweep::Sequence::Elements(#tree)),
                })
            }
        }
    }

    fn range(&mut self, range: &ExprRange) -> Result<Code> {
        let span = range.span();
        let ExprRange { start: Some(start), limits, end: Some(end), .. } = range else {
            return refuse(range, ADVICE);
        };
        let inclusive = matches!(limits, RangeLimits::Closed(_));
        let Code { native: start, tree: start_tree } = self.expr(start)?;
        let Code { native: end, tree: end_tree } = self.expr(end)?;
        Ok(Code {
            native: at!(span=> ((#start) #limits (#end))),
            tree: at! {span=>
                __upsweep::Sequence::Range { start: #start_tree, end: #end_tree, inclusive: #inclusive }
            },
        })
    }

    /// Translates `call` if it is a method of iterators.
    fn adaptor(&mut self, call: &ExprMethodCall) -> Result<Option<Code>> {
        let (span, method) = (call.method.span(), call.method.to_string());
        let variant = match (&*method, call.args.len()) {
            // A function holds a reference as the value that it refers to.
            ("iter" | "into_iter" | "copied" | "cloned", 0) => {
                return self.sequence(&call.receiver).map(Some);
            }
            ("rev", 0) => at!(span=> Rev),
            ("enumerate", 0) => at!(span=> Enumerate),
            ("step_by", 1) => at!(span=> StepBy),
            ("zip", 1) => at!(span=> Zip),
            _ if MISSING.contains(&&*method) => return refuse(&call.method, ADVICE),
            _ => return Ok(None),
        };
        let Code { native: inner, tree: inner_tree } = self.sequence(&call.receiver)?;
        let (argument, argument_tree) = match call.args.first() {
            Some(other) if method == "zip" => {
                let Code { native, tree } = self.sequence(other)?;
                (Some(native), Some(at!(span=> &#tree)))
            }
            Some(step) => {
                let Code { native, tree } = self.expr(step)?;
                (Some(at!(span=> host.divisor::<usize>(#native))), Some(tree))
            }
            None => (None, None),
        };
        let method = &call.method;
        Ok(Some(Code {
            native: at!(span=> ::core::iter::Iterator::#method(#inner, #argument)),
            tree: at!(span=> __upsweep::Sequence::#variant(&#inner_tree, #argument_tree)),
        }))
    }
}
