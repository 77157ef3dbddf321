//! A function as text, for people: in failure reports, and while writing a port's printer.

use std::fmt::{self, Display, Formatter};

use super::hazard::Bounds;
use super::ir::{CaptureType, Expression, Function, Operand, Root, Statement, Step};
use crate::item::{Scalar, Type};

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

impl Function {
    fn write(&self, f: &mut Formatter<'_>, depth: usize) -> fmt::Result {
        let params = self.params.iter().enumerate().map(|(n, &ty)| format!("p{n}: {}", name(ty)));
        let captures = self.captures.iter().enumerate().map(|(n, &capture)| match capture {
            CaptureType::Value(ty) => format!("c{n}: {}", name(ty)),
            CaptureType::Source(ty) => format!("c{n}: [{}]", name(ty)),
            CaptureType::Lent(ty) => format!("c{n}: atomic [{}]", name(ty)),
        });
        write!(f, "fn({}) -> {} ", list(params), name(self.result))?;
        if !self.captures.is_empty() {
            write!(f, "using {} ", list(captures))?;
        }
        self.block(f, &self.body, depth)
    }

    fn block(&self, f: &mut Formatter<'_>, body: &[Statement], depth: usize) -> fmt::Result {
        writeln!(f, "{{")?;
        for statement in body {
            write!(f, "{}", "    ".repeat(depth + 1))?;
            self.statement(f, statement, depth + 1)?;
            writeln!(f)?;
        }
        write!(f, "{}}}", "    ".repeat(depth))
    }

    fn statement(&self, f: &mut Formatter<'_>, statement: &Statement, depth: usize) -> fmt::Result {
        match statement {
            Statement::Let(local, expression) => {
                write!(f, "let v{local}: {} = ", name(self.locals[*local]))?;
                write_expression(f, expression, depth)
            }
            Statement::Declare(local) => write!(f, "let v{local}: {}", name(self.locals[*local])),
            Statement::Assign(target, value) => write!(f, "{target} = {value}"),
            Statement::If(condition, then, otherwise) => {
                write!(f, "if {condition} ")?;
                self.block(f, then, depth)?;
                if otherwise.is_empty() {
                    return Ok(());
                }
                write!(f, " else ")?;
                self.block(f, otherwise, depth)
            }
            Statement::For(repeat) => {
                let dots = if repeat.inclusive { "..=" } else { ".." };
                let way = if repeat.reversed { " reversed" } else { "" };
                write!(f, "for v{} in {}{dots}{}{way} ", repeat.counter, repeat.start, repeat.end)?;
                self.block(f, &repeat.body, depth)
            }
            Statement::Break(counter) => write!(f, "break v{counter}"),
            Statement::Continue(counter) => write!(f, "continue v{counter}"),
            Statement::Return(value) => write!(f, "return {value}"),
        }
    }
}

fn write_expression(f: &mut Formatter<'_>, expression: &Expression, depth: usize) -> fmt::Result {
    match expression {
        Expression::Copy(operand) => write!(f, "{operand}"),
        Expression::Constant(bytes) => write!(f, "bytes {bytes:02x?}"),
        Expression::Apply(op, operands) => write!(f, "{}({})", op.name(), list(operands)),
        Expression::Aggregate(parts) => write!(f, "{{{}}}", list(parts)),
        Expression::Repeat(element) => write!(f, "[{element}; _]"),
        Expression::Divisor(divisor) => write!(f, "check {divisor} != 0"),
        Expression::NonNegative(index) => write!(f, "check {index} >= 0"),
        Expression::Position(index, len) => write!(f, "check {index} < {len}"),
        Expression::Len(source) => write!(f, "c{source}.len()"),
        Expression::Read(source, index) => write!(f, "c{source}.read({index})"),
        Expression::Atomic(op, vector, operands) => {
            write!(f, "c{vector}.{}({})", op.name(), list(operands))
        }
        Expression::Call { function, first_capture, arguments } => {
            write!(f, "call({}) from c{first_capture} ", list(arguments))?;
            function.write(f, depth)
        }
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.root {
            Root::Unit => write!(f, "()"),
            Root::Literal(bits) => match (self.ty, Bounds::of(self.ty)) {
                (Type::Scalar(Scalar::Bool), _) => write!(f, "{}", bits != 0),
                (Type::Scalar(Scalar::F32), _) => write!(f, "{:?}", f32::from_bits(bits as u32)),
                (Type::Scalar(Scalar::F64), _) => write!(f, "{:?}", f64::from_bits(bits as u64)),
                (_, Some(all)) => write!(f, "{}", all.literal(bits).low),
                (_, None) => write!(f, "{bits:#x}"),
            },
            Root::Param(number) => write!(f, "p{number}"),
            Root::Capture(number) => write!(f, "c{number}"),
            Root::Local(number) => write!(f, "v{number}"),
        }?;
        self.path.iter().try_for_each(|step| match step {
            Step::Field(position) => write!(f, ".{position}"),
            Step::Element(index) => write!(f, "[{index}]"),
        })
    }
}

fn name(ty: Type) -> String {
    match ty {
        Type::Scalar(scalar) => scalar.name().into(),
        Type::Array(&element, len) => format!("[{}; {len}]", name(element)),
        Type::Record(fields) => format!("({})", list(fields.iter().map(|&field| name(field)))),
    }
}

fn list(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
