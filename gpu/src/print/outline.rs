//! Which functions are compiled once and called, and which are inlined.
//!
//! A kernel applies a function at dozens of places, since it unrolls the loop over a thread's
//! items. If the compiler also unrolls the function's own loops, the time to compile is the product
//! of the two. A function with that much code runs for long enough that a call adds only a few
//! percent.

use upsweep_spec::port::Type;
use upsweep_spec::port::ir::{Expression, Function, Loop, Op, Operand, Statement, Step};

use crate::constants::WIDE_BYTES;
use crate::primitives::cost::{fixed_rounds, instructions_of};

/// What a call takes, beside one instruction for each word that it passes or returns.
const CALL_INSTRUCTIONS: usize = 10;
/// A function is outlined if it has this many times the instructions of a call.
const CALLS_WORTH: usize = 16;
/// What a loop counts as, unless it is sure to be unrolled and to do all of that work.
const FEW_ROUNDS: usize = 4;

/// The most instructions that a loop may be unrolled to.
const MOST_UNROLLED: usize = 4096;

/// The compiler unrolls a loop of many thousand rounds if it can count them, which takes it
/// seconds. The start of such a loop is therefore hidden from it.
pub(super) fn is_too_long_to_unroll(repeat: &Loop) -> bool {
    let round = 1 + unrolled_size(&repeat.body);
    fixed_rounds(repeat).is_some_and(|rounds| rounds.saturating_mul(round) > MOST_UNROLLED)
}

pub(super) fn is_outlined(function: &Function) -> bool {
    unrolled_size(&function.body) >= least_outlined_size(function)
}

fn least_outlined_size(function: &Function) -> usize {
    let words = |ty: &Type| ty.size().min(WIDE_BYTES).div_ceil(size_of::<u32>());
    let passed: usize = function.params.iter().chain([&function.result]).map(words).sum();
    CALLS_WORTH * (CALL_INSTRUCTIONS + passed)
}

/// Whether an outlined function takes this in registers. A reference would put it on the stack.
pub(super) fn is_passed_by_value(ty: &Type) -> bool {
    ty.size() < WIDE_BYTES
}

/// A rough count of the instructions in the compiled code.
fn unrolled_size(body: &[Statement]) -> usize {
    let of_statement = |statement: &Statement| match statement {
        Statement::For(repeat) => rounds(repeat).saturating_mul(1 + unrolled_size(&repeat.body)),
        Statement::If(_, then, otherwise) => {
            unrolled_size(then).saturating_add(unrolled_size(otherwise))
        }
        Statement::Let(_, Expression::Call { function, .. }) => {
            // Measuring the callee twice would double the time with each level of calls.
            let size = unrolled_size(&function.body);
            if size >= least_outlined_size(function) { CALL_INSTRUCTIONS } else { size }
        }
        Statement::Let(_, Expression::Apply(Op::Cast, _)) => 0,
        Statement::Let(_, Expression::Apply(op, _)) => instructions_of(*op),
        _ => 0,
    };
    // The limit leaves room for the caller's sums.
    body.iter().map(of_statement).fold(0, usize::saturating_add).min(u32::MAX as usize)
}

fn rounds(repeat: &Loop) -> usize {
    // A loop over captured vectors whose ends are data is not worth unrolling, and in an outlined
    // function it would load their addresses again in every round.
    let reads = holds(&repeat.body, &|it| matches!(it, Statement::Let(_, Expression::Read(..))));
    let rounds = fixed_rounds(repeat).unwrap_or(if reads { 1 } else { FEW_ROUNDS });
    // A search or a comparison of arrays often ends at once, and a call would then be most of it.
    let ends_early = |it: &Statement| matches!(it, Statement::Break(_) | Statement::Return(_));
    let is_search = holds(&repeat.body, &ends_early) && holds(&repeat.body, &reads_at_an_index);
    if is_search { rounds.min(FEW_ROUNDS) } else { rounds }
}

/// Whether any statement of `body`, at any depth, passes the test.
fn holds(body: &[Statement], test: &dyn Fn(&Statement) -> bool) -> bool {
    body.iter().any(|statement| match statement {
        Statement::For(repeat) => holds(&repeat.body, test),
        Statement::If(_, then, otherwise) => holds(then, test) || holds(otherwise, test),
        other => test(other),
    })
}

fn reads_at_an_index(statement: &Statement) -> bool {
    let is_element = |it: &Operand| it.path.iter().any(|step| matches!(step, Step::Element(_)));
    match statement {
        Statement::Let(_, Expression::Read(..) | Expression::Atomic(..)) => true,
        Statement::Let(_, Expression::Copy(operand)) => is_element(operand),
        Statement::Let(_, Expression::Apply(_, operands)) => operands.iter().any(is_element),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use upsweep_spec::func::{Body, less_of};
    use upsweep_spec::{Ascending, Counting, func, host_device};

    macro_rules! is_outlined {
        ($function:expr) => {
            super::is_outlined($function.body().plan().function)
        };
    }

    #[test]
    fn a_function_that_unrolls_to_much_code_is_outlined_and_its_caller_is_not() {
        let churn = func!(|mut x: u32| {
            for _ in -32..32 {
                x = x * 5 + 1;
            }
            x
        });
        let escape = func!(|mut z: f32| {
            for step in 0..64 {
                if z > 2.0 {
                    return step;
                }
                z = z * z + 0.25;
            }
            64
        });
        assert!(is_outlined!(churn) && is_outlined!(escape));
        assert!(!is_outlined!(func!(|x: u32| churn(churn(x)))));
    }

    #[test]
    fn a_deep_chain_of_calls_is_measured_at_once() {
        macro_rules! chain {
            ($last:ident) => {
                #[host_device]
                fn $last(x: u32) -> u32 {
                    x
                }
            };
            ($caller:ident $callee:ident $($rest:ident)*) => {
                #[host_device]
                fn $caller(x: u32) -> u32 {
                    $callee(x) ^ 1
                }
                chain!($callee $($rest)*);
            };
        }
        chain!(a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7
            c8 c9);
        assert!(!is_outlined!(func!(|x: u32| a0(x))));
    }

    #[test]
    fn only_a_loop_of_very_many_rounds_is_kept_from_unrolling() {
        let sums = func!(|mut x: u32| {
            for i in 0..64 {
                x = x * 5 + i;
            }
            for i in 0..20_000 {
                x = x * 5 + i;
            }
            x
        });
        let loops = sums.body().plan().function.body.iter().filter_map(|it| match it {
            super::Statement::For(repeat) => Some(super::is_too_long_to_unroll(repeat)),
            _ => None,
        });
        assert_eq!(Vec::from_iter(loops), [false, true]);
    }

    #[test]
    fn short_functions_searches_and_comparisons_are_inlined() {
        let table = Counting::new(0u32, 9);
        assert!(!is_outlined!(func!(|x: f32| x.sin() / x.exp())));
        assert!(!is_outlined!(func!(|bytes| u64::from_be_bytes(bytes))));
        assert!(!is_outlined!(less_of::<[u8; 256]>(Ascending)));
        assert!(!is_outlined!(func!(|key: u32| {
            for i in 0..64 {
                if table[i] * 3 >= key {
                    return i;
                }
            }
            64
        })));
    }
}
