//! Operators, methods and calls.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprCall, ExprMethodCall, ExprPath, Member, Result};

use super::literal::ascribed;
use super::names::{Use, is_capitalised};
use super::{Code, Translator, bare, refuse, unzip};

/// Methods that are the operation of the same name, under the runtime's trait that has them.
const METHODS: [(&str, &str); 3] = [
    ("Arithmetic", "abs signum clamp div_euclid rem_euclid"),
    (
        "IntegerMath",
        "pow div_ceil abs_diff unsigned_abs saturating_add saturating_sub saturating_mul \
         count_ones count_zeros leading_zeros trailing_zeros rotate_left rotate_right swap_bytes \
         reverse_bits is_power_of_two is_multiple_of",
    ),
    (
        "FloatMath",
        "sqrt mul_add recip copysign floor ceil round round_ties_even trunc fract is_nan is_finite \
         is_infinite is_sign_negative is_sign_positive to_bits from_bits exp exp2 exp_m1 ln log2 \
         log10 ln_1p powf powi cbrt hypot sin cos tan asin acos atan atan2 sinh cosh tanh",
    ),
];

/// A function of the runtime, which has a variant of `Op` to match.
#[derive(Clone, Copy)]
pub(super) struct Operation {
    owner: &'static str,
    name: &'static str,
}

impl Operation {
    pub(super) const CAST: Self = Self { owner: "Cast", name: "cast" };
    const WIDEN: Self = Self { owner: "Widen", name: "cast" };
    pub(super) const NEGATE: Self = Self { owner: "Arithmetic", name: "negate" };
    pub(super) const NOT: Self = Self { owner: "Logic", name: "bit_not" };

    fn of_method(method: &str) -> Option<Self> {
        let (owner, name) = match method {
            "min" => ("Number", "least"),
            "max" => ("Number", "greatest"),
            "wrapping_add" => ("Number", "sum"),
            "wrapping_mul" => ("Number", "product"),
            "wrapping_sub" => ("Arithmetic", "difference"),
            "wrapping_div" => ("Arithmetic", "quotient"),
            "wrapping_rem" => ("Arithmetic", "remainder"),
            "wrapping_neg" => ("Arithmetic", "negate"),
            "wrapping_abs" => ("Arithmetic", "abs"),
            "wrapping_pow" => ("IntegerMath", "pow"),
            "wrapping_shl" => ("IntegerMath", "shift_left"),
            "wrapping_shr" => ("IntegerMath", "shift_right"),
            "into" => return Some(Self::WIDEN),
            _ => METHODS.iter().find_map(|&(owner, names)| {
                Some((owner, names.split(' ').find(|&name| name == method)?))
            })?,
        };
        Some(Self { owner, name })
    }

    /// The operation of a binary operator, and whether the operator also assigns.
    fn of_operator(operator: BinOp) -> Option<(Self, bool)> {
        let text = operator.to_token_stream().to_string();
        let is_comparison = matches!(&*text, "==" | "!=" | "<=" | ">=");
        let plain = text.strip_suffix('=').filter(|_| !is_comparison);
        let (owner, name) = match plain.unwrap_or(&text) {
            "+" => ("Number", "sum"),
            "*" => ("Number", "product"),
            "-" => ("Arithmetic", "difference"),
            "/" => ("Arithmetic", "quotient"),
            "%" => ("Arithmetic", "remainder"),
            "<<" => ("IntegerMath", "shift_left"),
            ">>" => ("IntegerMath", "shift_right"),
            "&" => ("Logic", "bit_and"),
            "|" => ("Logic", "bit_or"),
            "^" => ("Logic", "bit_xor"),
            "==" => ("Compare", "is_equal"),
            "!=" => ("Compare", "is_unequal"),
            "<" => ("Compare", "is_less"),
            "<=" => ("Compare", "is_at_most"),
            ">" => ("Compare", "is_greater"),
            ">=" => ("Compare", "is_at_least"),
            _ => return None,
        };
        Some((Self { owner, name }, plain.is_some()))
    }

    /// The operation that a binary operator, a method or an associated function gives the result
    /// of.
    pub(super) fn of_expr(expr: &Expr) -> Option<Self> {
        let name = match expr {
            Expr::Binary(binary) => {
                let (operation, assigns) = Self::of_operator(binary.op)?;
                return (!assigns).then_some(operation);
            }
            Expr::MethodCall(call) => &call.method,
            Expr::Call(call) => match bare(&call.func) {
                Expr::Path(path) if owner_of(path).is_some() => &path.path.segments.last()?.ident,
                _ => return None,
            },
            _ => return None,
        };
        match &*name.to_string() {
            "from" | "from_f32" | "to_f32" => Some(Self::CAST),
            method => Self::of_method(method),
        }
    }

    /// Whether its result can depend on the bits of a NaN. `powf` and `hypot` ignore a quiet NaN in
    /// some cases where they do not ignore a signalling one.
    pub(super) fn sees_bits(self) -> bool {
        matches!(
            self.name,
            "to_bits" | "copysign" | "is_sign_negative" | "is_sign_positive" | "powf" | "hypot"
        )
    }

    /// Whether its result can be a NaN whose bits the hardware or the compiler chose.
    pub(super) fn computes_floats(self) -> bool {
        match self.owner {
            "Number" | "Arithmetic" | "Cast" | "Widen" => true,
            "FloatMath" => {
                let moves_bits = matches!(self.name, "to_bits" | "from_bits" | "copysign");
                !(moves_bits || self.name.starts_with("is_"))
            }
            _ => false,
        }
    }

    pub(super) fn native(self, span: Span, operands: &[TokenStream]) -> TokenStream {
        let ident = |name| Ident::new(name, Span::mixed_site().located_at(span));
        let (owner, name) = (ident(self.owner), ident(self.name));
        let divides = ["quotient", "remainder", "div_euclid", "rem_euclid", "div_ceil"];
        match operands {
            [a, b] if divides.contains(&self.name) => {
                at!(span=> __upsweep::#owner::#name(#a, host.divisor(#b)))
            }
            _ if self.owner == "Compare" => at!(span=> __upsweep::#owner::#name(#(&#operands),*)),
            _ => at!(span=> __upsweep::#owner::#name(#(#operands),*)),
        }
    }

    pub(super) fn op(self, span: Span) -> TokenStream {
        let capitalise = |word: &str| word[..1].to_uppercase() + &word[1..];
        let variant: String = self.name.split('_').map(capitalise).collect();
        let variant = Ident::new(&variant, Span::mixed_site());
        at!(span=> __upsweep::Op::#variant)
    }
}

impl Translator {
    pub(super) fn apply(&mut self, span: Span, operation: Operation, operands: Vec<Code>) -> Code {
        let (operands, trees) = unzip(operands);
        let (native, witness) = self.witnessed(span, &operation.native(span, &operands));
        let op = operation.op(span);
        Code {
            native,
            tree: at!(span=> __upsweep::Node::Apply(#op, #witness.ty(), &[#(#trees),*])),
        }
    }

    pub(super) fn binary(&mut self, binary: &ExprBinary) -> Result<Code> {
        let ExprBinary { left, op, right, .. } = binary;
        let span = op.span();
        match Operation::of_operator(*op) {
            Some((operation, true)) => self.assign(span, left, Some(operation), right),
            Some((operation, false)) => {
                let operands = self.operands(operation, [&**left, right])?;
                Ok(self.apply(span, operation, operands))
            }
            None => {
                let Code { native: left, tree: left_tree } = self.expr(left)?;
                let Code { native: right, tree: right_tree } = self.expr(right)?;
                let node = match op {
                    BinOp::And(_) => at!(span=> And),
                    BinOp::Or(_) => at!(span=> Or),
                    _ => return refuse(op, "a function cannot use this operator"),
                };
                Ok(Code {
                    native: at!(span=> ((#left) #op (#right))),
                    tree: at!(span=> __upsweep::Node::#node(&#left_tree, &#right_tree)),
                })
            }
        }
    }

    pub(super) fn method(&mut self, call: &ExprMethodCall) -> Result<Code> {
        let span = call.method.span();
        if let Some(code) = self.atomic(call)? {
            return Ok(code);
        }
        if call.method == "len" && call.args.is_empty() {
            let Code { native, tree } = self.used_as(&call.receiver, Use::Indexed)?;
            return Ok(Code {
                native: at!(span=> __upsweep::Indexed::length(&#native)),
                tree: at!(span=> __upsweep::Node::Len(&#tree)),
            });
        }
        if call.method == "to_f32" && call.args.is_empty() {
            let half = self.raw_expr(&call.receiver)?;
            return Ok(ascribed(
                span,
                &at!(span=> f32),
                self.apply(span, Operation::WIDEN, vec![half]),
            ));
        }
        let operation = known_method(&call.method)?;
        let operands = self.operands(operation, [&*call.receiver].into_iter().chain(&call.args))?;
        Ok(self.apply(span, operation, operands))
    }

    pub(super) fn call(&mut self, call: &ExprCall) -> Result<Code> {
        let (span, callee) = (call.func.span(), bare(&call.func));
        if self.is_capture(callee) {
            let Code { native: helper, tree } = self.names.capture(callee, Use::Called);
            let (arguments, trees) = unzip(self.exprs(&call.args)?);
            return Ok(Code {
                native: at!(span=> host.call(&#helper, (#(&#arguments,)*))),
                tree: at!(span=> __upsweep::Node::Call(&#tree, &[#(#trees),*])),
            });
        }
        if let Expr::Path(path) = callee
            && let Some(last) = path.path.segments.last()
        {
            if is_capitalised(&last.ident) {
                let members = (0..call.args.len()).map(Member::from);
                let fields = members.zip(&call.args).collect();
                return self.record(span, &path.to_token_stream(), fields, None);
            }
            if let Some(ty) = owner_of(path) {
                return self.associated(&ty, &last.ident, call);
            }
        }
        refuse(callee, "a function can call only a `func!` that is in a variable outside it")
    }

    /// `u64::from(x)`, `f32::from_bits(x)`, or a method written as `u32::min(a, b)`.
    fn associated(&mut self, ty: &TokenStream, name: &Ident, call: &ExprCall) -> Result<Code> {
        let span = name.span();
        let (inferred, single) = (at!(span=> _), at!(span=> f32));
        let (operation, first, result) = match &*name.to_string() {
            "from" => (Operation::WIDEN, &inferred, ty),
            "from_f32" => (Operation::CAST, &single, ty),
            "from_bits" => (known_method(name)?, &inferred, ty),
            _ => (known_method(name)?, ty, &inferred),
        };
        let mut operands = self.operands(operation, &call.args)?.into_iter();
        let first = operands.next().map(|operand| ascribed(span, first, operand));
        let operands = first.into_iter().chain(operands).collect();
        Ok(ascribed(span, result, self.apply(span, operation, operands)))
    }
}

/// The `T` of `T::function` or `<T>::function`.
fn owner_of(path: &ExprPath) -> Option<TokenStream> {
    match (&path.qself, path.path.segments.len()) {
        (Some(owner), 1) => Some(owner.ty.to_token_stream()),
        (None, 2) => Some(path.path.segments[0].to_token_stream()),
        _ => None,
    }
}

fn known_method(name: &Ident) -> Result<Operation> {
    let message = format!(
        "a function cannot call `{name}`: write it out with operators, \
         or with the methods that the docs of `func!` list"
    );
    Operation::of_method(&name.to_string()).map_or_else(|| refuse(name, &message), Ok)
}
