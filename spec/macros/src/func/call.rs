//! Operators, methods and calls.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprCall, ExprMethodCall, ExprPath, Member, Result};

use super::literal::INTEGERS;
use super::names::{Use, is_capitalised, name_of};
use super::{Callee, Code, Translator, bare, refuse};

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

/// An operation on numbers. The runtime has a type of its name, in camel case, in `operation`.
#[derive(Clone, Copy)]
pub(super) struct Operation {
    owner: &'static str,
    name: &'static str,
}

impl Operation {
    pub(super) const CAST: Self = Self { owner: "Cast", name: "cast" };
    pub(super) const NEGATE: Self = Self { owner: "Arithmetic", name: "negate" };
    pub(super) const NOT: Self = Self { owner: "Logic", name: "bit_not" };

    pub(super) fn of_method(method: &str) -> Option<Self> {
        let (owner, name) = match method {
            "min" => ("Number", "least"),
            "max" => ("Number", "greatest"),
            "wrapping_add" => ("Number", "sum"),
            "wrapping_mul" => ("Number", "product"),
            "wrapping_sub" => ("Arithmetic", "difference"),
            "wrapping_div" => ("Arithmetic", "quotient"),
            "wrapping_rem" => ("Arithmetic", "remainder"),
            "wrapping_div_euclid" => ("Arithmetic", "div_euclid"),
            "wrapping_rem_euclid" => ("Arithmetic", "rem_euclid"),
            "wrapping_neg" => ("Arithmetic", "negate"),
            "wrapping_abs" => ("Arithmetic", "abs"),
            "wrapping_pow" => ("IntegerMath", "pow"),
            "wrapping_shl" => ("IntegerMath", "shift_left"),
            "wrapping_shr" => ("IntegerMath", "shift_right"),
            "into" => return Some(Self::CAST),
            "from" => ("Cast", "widen"),
            "from_f32" => ("Cast", "from_f32"),
            "to_f32" => ("Cast", "to_f32"),
            _ => METHODS.iter().find_map(|&(owner, names)| {
                Some((owner, names.split(' ').find(|&name| name == method)?))
            })?,
        };
        Some(Self { owner, name })
    }

    /// The operation of a binary operator, and whether the operator also assigns.
    pub(super) fn of_operator(text: &str) -> Option<(Self, bool)> {
        let is_comparison = matches!(text, "==" | "!=" | "<=" | ">=");
        let plain = text.strip_suffix('=').filter(|_| !is_comparison);
        let (owner, name) = match plain.unwrap_or(text) {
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
                let (operation, assigns) = Self::of_operator(&symbol(binary.op))?;
                return (!assigns).then_some(operation);
            }
            Expr::MethodCall(call) => &call.method,
            Expr::Call(call) => match bare(&call.func) {
                Expr::Path(path) if owner_of(path).is_some() => &path.path.segments.last()?.ident,
                _ => return None,
            },
            _ => return None,
        };
        Self::of_method(&name.to_string())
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
            "Number" | "Arithmetic" | "Cast" => true,
            "FloatMath" => {
                let moves_bits = matches!(self.name, "to_bits" | "from_bits" | "copysign");
                !(moves_bits || self.name.starts_with("is_"))
            }
            _ => false,
        }
    }

    pub(super) fn compares(self) -> bool {
        self.owner == "Compare"
    }

    /// The name of its type in the runtime.
    pub(super) fn type_name(self) -> String {
        let capitalise = |word: &str| word[..1].to_uppercase() + &word[1..];
        self.name.split('_').map(capitalise).collect()
    }
}

impl Translator {
    /// `as` or `into`, by the `cast` of the runtime's trait `conversion`.
    pub(super) fn convert(&mut self, span: Span, conversion: &TokenStream, value: Code) -> Code {
        let Code { native, tree } = value;
        let (native, witness) =
            self.witnessed(span, &at!(span=> __upsweep::#conversion::cast(#native)));
        let tree = at!(span=> __upsweep::Node::Apply(__upsweep::Op::Cast, #witness.ty(), &[#tree]));
        Code { native, tree }
    }

    pub(super) fn binary(&mut self, binary: &ExprBinary) -> Result<Code> {
        let ExprBinary { left, op, right, .. } = binary;
        let (span, symbol) = (op.span(), symbol(*op));
        match Operation::of_operator(&symbol) {
            Some((_, true)) => self.assign(span, left, Some(&Callee::binary(&symbol)), right),
            Some((_, false)) => self.invoke(span, &Callee::binary(&symbol), [&**left, right]),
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
        if let Some(turbofish) = &call.turbofish {
            return refuse(turbofish, TURBOFISH);
        }
        if call.method == "into" && call.args.is_empty() {
            let value = self.raw_expr(&call.receiver)?;
            return Ok(self.convert(span, &at!(span=> Widen), value));
        }
        let arguments = [&*call.receiver].into_iter().chain(&call.args);
        self.invoke(span, &Callee::method(&call.method), arguments)
    }

    pub(super) fn call(&mut self, call: &ExprCall) -> Result<Code> {
        let (span, callee) = (call.func.span(), bare(&call.func));
        let own_name = self.item.as_ref().and_then(|item| item.free_name.as_ref());
        if own_name.is_some() && name_of(callee) == own_name {
            return refuse(callee, "every function must end, so none can call itself: use a `for`");
        }
        if self.is_capture(callee) {
            return self.call_helper(callee, self.item.is_none(), &call.args);
        }
        if let Expr::Path(path) = callee
            && let Some(last) = path.path.segments.last()
        {
            if is_capitalised(&last.ident) {
                let members = (0..call.args.len()).map(Member::from);
                let fields = members.zip(&call.args).collect();
                return self.record(span, &path.to_token_stream(), fields, None);
            }
            match owner_of(path) {
                Some(_) if !last.arguments.is_none() => return refuse(&last.arguments, TURBOFISH),
                Some(owner) => {
                    let callee = Callee::method(&last.ident).called_through(owner);
                    return self.invoke(last.ident.span(), &callee, &call.args);
                }
                None if name_of(callee).is_none() => {
                    return self.call_helper(callee, false, &call.args);
                }
                None => {}
            }
        }
        refuse(callee, "a function can call a `#[host_device]` one, or a `func!` from outside it")
    }
}

const TURBOFISH: &str = "leave out these types, and give the type of the result in a `let`";

fn symbol(operator: BinOp) -> String {
    operator.to_token_stream().to_string()
}

/// The `T` of `T::function` or `<T>::function`, if that is a type and not a module.
fn owner_of(path: &ExprPath) -> Option<TokenStream> {
    let segments = Vec::from_iter(&path.path.segments);
    let (function, owner) = segments.split_last()?;
    if let Some(qualified) = &path.qself {
        let ty = &qualified.ty;
        return Some(quote!(<#ty>));
    }
    // A macro cannot look a name up, so it goes by Rust's naming rules. An alias in lower case is
    // still known by its conversions.
    let name = &owner.last()?.ident;
    let is_number = INTEGERS.iter().chain(&["f16", "bf16", "f32", "f64"]).any(|ty| name == ty);
    let function = function.ident.to_string();
    let converts = matches!(&*function, "from" | "from_bits" | "from_f32");
    let leading = path.path.leading_colon;
    (is_capitalised(name) || is_number || converts).then(|| quote!(#leading #(#owner)::*))
}
