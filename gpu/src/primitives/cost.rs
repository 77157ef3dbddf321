//! Rough counts of the instructions that the user's functions take for one item.

use upsweep_spec::port::ir::{Expression, Loop, Op, Root, Statement};
use upsweep_spec::port::plan::{FuncPlan, SinkPlan, SourcePlan};

/// What a read at a random place counts as.
const READ_INSTRUCTIONS: usize = 64;
/// The rounds of a loop whose ends are not literals.
const UNKNOWN_ROUNDS: usize = 128;
/// Nothing depends on how far a count is above this, so a loop counts as no more.
const MOST_INSTRUCTIONS: usize = 1 << 16;

pub(super) fn of_function(plan: &FuncPlan) -> usize {
    instructions(&plan.function.body)
}

pub(super) fn of_source(plan: &SourcePlan) -> usize {
    match plan {
        SourcePlan::Map(source, function) => of_source(source) + of_function(function),
        SourcePlan::Zip(sources) => sources.iter().map(of_source).sum(),
        SourcePlan::Rev(source, _)
        | SourcePlan::Window(source, _)
        | SourcePlan::Bounded(source, _) => of_source(source),
        SourcePlan::Gather { source, indices, .. } => of_source(source) + of_source(indices),
        SourcePlan::Column(_)
        | SourcePlan::Constant(_)
        | SourcePlan::Counting(_)
        | SourcePlan::Packed(_) => 0,
    }
}

pub(super) fn of_sink(plan: &SinkPlan) -> usize {
    match plan {
        SinkPlan::Map(function, sink) => of_function(function) + of_sink(sink),
        SinkPlan::Unzip(sinks) => sinks.iter().map(of_sink).sum(),
        SinkPlan::Column(_) | SinkPlan::Discard | SinkPlan::Packed(_) => 0,
    }
}

fn instructions(body: &[Statement]) -> usize {
    let of_statement = |statement: &Statement| match statement {
        Statement::For(each) => {
            let rounds = fixed_rounds(each).unwrap_or(UNKNOWN_ROUNDS);
            rounds.saturating_mul(1 + instructions(&each.body)).min(MOST_INSTRUCTIONS)
        }
        Statement::If(_, first, second) => instructions(first) + instructions(second),
        Statement::Let(_, Expression::Read(..)) => READ_INSTRUCTIONS,
        Statement::Let(_, Expression::Call { function, .. }) => instructions(&function.body),
        Statement::Let(_, Expression::Apply(op, _)) => instructions_of(*op),
        _ => 0,
    };
    body.iter().map(of_statement).sum()
}

/// The rounds of a loop whose ends are literals.
pub(crate) fn fixed_rounds(each: &Loop) -> Option<usize> {
    let (Root::Literal(start), Root::Literal(end)) = (each.start.root, each.end.root) else {
        return None;
    };
    // The bits of a negative start are extended by zeros, so the difference wraps in the loop's
    // type.
    let mask = u128::MAX >> (128 - 8 * each.start.ty.size());
    Some(usize::try_from(end.wrapping_sub(start) & mask).unwrap_or(usize::MAX))
}

pub(crate) fn instructions_of(op: Op) -> usize {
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
