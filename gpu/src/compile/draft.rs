//! Which kernels may run as a draft, which is a quick build with no optimisation.

use upsweep_spec::port::ir::{Expression, Function, Op, Statement};

use crate::print::Preamble;

/// Whether a draft of this kernel gives the same bits as its optimised build, and soon.
///
/// A loop in a user's function can make the run longer than the compile that a draft saves. An
/// approximate function, such as `exp`, may round differently where an optimiser evaluates it.
pub(super) fn suits(preamble: &Preamble) -> bool {
    preamble.functions().all(is_short_and_exact)
}

fn is_short_and_exact(function: &Function) -> bool {
    all_are_short_and_exact(&function.body)
}

fn all_are_short_and_exact(statements: &[Statement]) -> bool {
    statements.iter().all(|statement| match statement {
        Statement::For(_) => false,
        Statement::If(_, then, otherwise) => {
            all_are_short_and_exact(then) && all_are_short_and_exact(otherwise)
        }
        Statement::Let(_, Expression::Call { function, .. }) => is_short_and_exact(function),
        Statement::Let(_, Expression::Apply(op, _)) => !is_approximate(*op),
        _ => true,
    })
}

fn is_approximate(op: Op) -> bool {
    use Op::*;
    matches!(op, Exp | Exp2 | ExpM1 | Ln | Log2 | Log10 | Ln1p | Powf | Powi | Cbrt | Hypot)
        || matches!(op, Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh)
}

#[cfg(test)]
mod tests {
    use upsweep_spec::func;
    use upsweep_spec::port::{Body, Func};

    use super::*;

    fn may_be_drafted(function: Func<(f32,), f32, impl Body<(f32,), f32>>) -> bool {
        is_short_and_exact(function.body().plan().function)
    }

    #[test]
    fn loops_and_approximate_functions_are_found_wherever_they_are() {
        assert!(may_be_drafted(func!(|x: f32| if x > 0.0 { x.sqrt() } else { x / 3.0 })));

        let exp = func!(|x: f32| x.exp());
        assert!(!may_be_drafted(func!(|x: f32| if x > 0.0 { x } else { exp(x) })));
        assert!(!may_be_drafted(func!(|x: f32| {
            let mut power = x;
            for _ in 0..x as u32 {
                power *= x;
            }
            power
        })));
    }
}
