//! Whether a key function costs enough to be worth computing only once for each item.

use upsweep_spec::port::ir::{Expression, Function, Op, Statement};

/// A narrow sort computes each key about six times. Storing the keys beforehand costs as much as
/// doing that with a function of this many instructions.
const BREAK_EVEN_INSTRUCTIONS: usize = 64;

pub(super) fn is_costly(function: &Function) -> bool {
    instructions(&function.body) >= BREAK_EVEN_INSTRUCTIONS
}

/// A rough count. A loop and a random read of memory are each taken to be costly on their own.
fn instructions(body: &[Statement]) -> usize {
    let of_statement = |statement: &Statement| match statement {
        Statement::For(_) | Statement::Let(_, Expression::Read(..)) => BREAK_EVEN_INSTRUCTIONS,
        Statement::If(_, first, second) => instructions(first) + instructions(second),
        Statement::Let(_, Expression::Call { function, .. }) => instructions(&function.body),
        Statement::Let(_, Expression::Apply(op, _)) => instructions_of(*op),
        _ => 0,
    };
    body.iter().map(of_statement).sum()
}

fn instructions_of(op: Op) -> usize {
    use Op::{
        Acos, Asin, Atan, Atan2, Cbrt, Cos, Cosh, DivCeil, DivEuclid, Exp, Exp2, ExpM1, Hypot, Ln,
        Ln1p, Log2, Log10, Pow, Powf, Powi, Quotient, Recip, RemEuclid, Remainder, Sin, Sinh, Sqrt,
        Tan, Tanh,
    };
    match op {
        Quotient | Remainder | DivEuclid | RemEuclid | DivCeil | Recip | Sqrt => 12,
        Pow | Powf | Powi | Exp | Exp2 | ExpM1 | Ln | Log2 | Log10 | Ln1p | Cbrt | Hypot | Sin
        | Cos | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh => 40,
        _ => 1,
    }
}
