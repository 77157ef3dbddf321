//! Prints a user's function, over the operations in `shaders/scalars/`.

mod loops;

use upsweep_spec::port::ir::{
    AtomicOp, Expression, Function, Op, Operand, Root, Statement, Step, Update,
};
use upsweep_spec::port::{Scalar, Type};

use self::loops::Jump;
use super::Printer;
use super::item::{Item, literal};
use crate::program::{Capture, Form};

impl Printer<'_> {
    /// A call of a function. It is printed once for each set of captures and of forms.
    pub(super) fn call(
        &mut self,
        function: &Function,
        captures: &[Capture],
        arguments: &[Item],
    ) -> Item {
        let forms = Vec::from_iter(arguments.iter().map(|argument| argument.form.clone()));
        let name = self.helper("code", (function.id, captures, &forms), |this, name| {
            this.declare_code(name, function, captures, &forms);
        });
        let arguments = Vec::from_iter(arguments.iter().map(|argument| &*argument.text));
        Item { text: format!("{name}({})", arguments.join(", ")), form: Form::of(function.result) }
    }

    pub(super) fn declare_code(
        &mut self,
        name: &str,
        function: &Function,
        captures: &[Capture],
        params: &[Form],
    ) {
        let param = |(number, form)| format!("p{number}: {}", self.type_name(form));
        let list = Vec::from_iter(params.iter().enumerate().map(param)).join(", ");
        let result = self.type_name(&Form::of(function.result));
        let mut body = Body {
            printer: self,
            function,
            captures,
            params,
            locals: function.locals.iter().copied().map(Form::of).collect(),
            lines: Vec::new(),
            depth: 0,
            loops: Vec::new(),
        };
        body.statements(&function.body);
        if !matches!(function.body.last(), Some(Statement::Return(_))) {
            body.line(format!("return {result}();"));
        }
        let lines = body.lines;
        self.declare_function(name, &format!("({list}) -> {result}"), &lines);
    }
}

struct Body<'a, 'p> {
    printer: &'a mut Printer<'p>,
    function: &'a Function,
    captures: &'a [Capture],
    params: &'a [Form],
    /// The form of each local. One that is never assigned to may stay in memory.
    locals: Vec<Form>,
    lines: Vec<String>,
    depth: usize,
    /// The counter of each enclosing loop, innermost last, and the jumps that leave it for a loop
    /// further out.
    loops: Vec<(usize, Vec<Jump>)>,
}

impl Body<'_, '_> {
    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match statement {
                Statement::Let(local, expression) => self.define(*local, expression),
                Statement::Declare(local) => self.declare(*local),
                Statement::Assign(target, value) => {
                    let (target, value) = (self.operand(target).text, self.loaded(value));
                    self.line(format!("{target} = {value};"));
                }
                Statement::If(condition, then, otherwise) => {
                    let condition = self.loaded(condition);
                    self.open(format!("if {condition} != 0u"));
                    self.statements(then);
                    if !otherwise.is_empty() {
                        self.depth -= 1;
                        self.open("} else".into());
                        self.statements(otherwise);
                    }
                    self.close();
                }
                Statement::For(repeat) => self.for_loop(repeat),
                Statement::Break(counter) => self.jump(("break", *counter)),
                Statement::Continue(counter) => self.jump(("continue", *counter)),
                Statement::Return(value) => {
                    let value = self.loaded(value);
                    self.line(format!("return {value};"));
                }
            }
        }
    }

    /// Declares a local that starts as zero.
    fn declare(&mut self, local: usize) {
        let zero = self.printer.zero(&self.locals[local]);
        self.line(format!("var v{local} = {zero};"));
    }

    fn define(&mut self, local: usize, expression: &Expression) {
        let ty = self.function.locals[local];
        let computed = |text| Item { text, form: Form::of(ty) };
        let mut item = match expression {
            Expression::Copy(operand) => self.operand(operand),
            Expression::Constant(bytes) => self.printer.assemble(ty, 0, &|_, scalar, offset| {
                let bytes = &bytes[offset..][..scalar.size()];
                literal(scalar, bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte)))
            }),
            Expression::Apply(op, operands) => computed(self.apply(*op, ty, operands)),
            Expression::Aggregate(parts) if matches!(ty, Type::Record(_)) => {
                let (texts, forms): (Vec<_>, _) = parts
                    .iter()
                    .map(|part| self.operand(part))
                    .map(|part| (part.text, part.form))
                    .unzip();
                self.printer.aggregate(Form::Record(forms), &texts)
            }
            Expression::Aggregate(parts) => {
                let parts = Vec::from_iter(parts.iter().map(|part| self.loaded(part)));
                self.printer.aggregate(Form::of(ty), &parts)
            }
            Expression::Repeat(element) => {
                let (element, Type::Array(_, len)) = (self.loaded(element), ty) else {
                    unreachable!("it is an array")
                };
                self.declare(local);
                return self.line(format!(
                    "for (var k = 0u; k < {len}u; k++) {{ v{local}[k] = {element}; }}"
                ));
            }
            Expression::Divisor(divisor) => {
                computed(format!("divisor_{}({})", name_of(ty), self.loaded(divisor)))
            }
            Expression::NonNegative(index) => {
                computed(format!("non_negative_{}({})", name_of(ty), self.loaded(index)))
            }
            Expression::Position(index, len) => {
                let index = self.loaded(index);
                computed(format!("select(0lu, {index}, in_range({index}, {len}lu))"))
            }
            Expression::Len(capture) => computed(self.len_of(*capture)),
            Expression::Read(capture, index) => {
                let Capture::Source(source, _) = &self.captures[*capture] else {
                    unreachable!("it is a source")
                };
                self.locals[local] = source.form();
                let index = self.open_if_in_range(local, *capture, index);
                let item = self.printer.item(source, &format!("Index({index})"));
                self.line(format!("v{local} = {};", item.text));
                return self.close();
            }
            Expression::Atomic(op, capture, operands) => {
                return self.atomic(local, *op, *capture, operands);
            }
            Expression::Call { function, first_capture, arguments } => {
                let captures = &self.captures[*first_capture..][..function.captures.len()];
                let arguments =
                    Vec::from_iter(arguments.iter().map(|argument| self.operand(argument)));
                self.printer.call(function, captures, &arguments)
            }
        };
        let is_assigned = any_statement(
            &self.function.body,
            &|statement| matches!(statement, Statement::Assign(target, _) if target.root == Root::Local(local)),
        );
        if is_assigned {
            item = self.printer.loaded(item);
        }
        // Only a variable can be indexed without being copied first.
        let keyword =
            if is_assigned || !matches!(item.form, Form::Scalar(_)) { "var" } else { "let" };
        self.line(format!("{keyword} v{local} = {};", item.text));
        self.locals[local] = item.form;
    }

    fn apply(&mut self, op: Op, result: Type, operands: &[Operand]) -> String {
        let Type::Scalar(scalar) = operands[0].ty else { return self.compare(op, operands) };
        let (from, mut arguments) =
            (scalar.name(), Vec::from_iter(operands.iter().map(|it| self.loaded(it))));
        match (op, result) {
            (Op::FromBits, _) => return arguments.remove(0),
            (Op::Cast, Type::Scalar(to)) => return cast(&arguments[0], scalar, to),
            (Op::ShiftLeft | Op::ShiftRight, _) => {
                arguments[1] =
                    format!("narrow_u32(widen_{}({}))", name_of(operands[1].ty), arguments[1]);
            }
            _ => {}
        }
        let call = format!("{}_{from}({})", op.name(), arguments.join(", "));
        if op.name().starts_with("is_") { format!("u32({call})") } else { call }
    }

    /// Compares two arrays or two records.
    fn compare(&mut self, op: Op, operands: &[Operand]) -> String {
        let (a, b) = (self.operand(&operands[0]), self.operand(&operands[1]));
        let (a, b) = if matches!(op, Op::IsGreater | Op::IsAtLeast) { (b, a) } else { (a, b) };
        let test = match op {
            Op::IsEqual => "== EQUAL",
            Op::IsUnequal => "!= EQUAL",
            Op::IsLess | Op::IsGreater => "== LESS",
            _ => "<= EQUAL",
        };
        format!("u32({} {test})", self.printer.compare(&a, &b))
    }

    fn atomic(&mut self, local: usize, op: AtomicOp, capture: usize, operands: &[Operand]) {
        let index = self.open_if_in_range(local, capture, &operands[0]);
        let Capture::Lent(column, _) = self.captures[capture] else { return self.close() };
        let (place, size, binding) =
            (self.printer.place(&column, &index), column.ty.size(), column.binding);
        let values: String =
            operands[1..].iter().map(|value| format!(", {}", self.loaded(value))).collect();
        let is_signed = matches!(column.ty, Type::Scalar(scalar) if scalar.is_signed_integer());
        let call = match op {
            AtomicOp::Load if size < 4 => format!("load_{}_b{binding}({place})", 8 * size),
            AtomicOp::Store if size < 4 => {
                format!("atomic_store_{}_b{binding}({place}{values})", 8 * size)
            }
            AtomicOp::Update(Update::FetchMin | Update::FetchMax) if is_signed => {
                format!("atomic_signed_{}_b{binding}({place} / {size}u{values})", op.name())
            }
            _ => format!("atomic_{}_b{binding}({place} / {size}u{values})", op.name()),
        };
        self.line(if op == AtomicOp::Store {
            format!("{call};")
        } else {
            format!("v{local} = {call};")
        });
        self.close();
    }

    /// Declares a local as zero, and opens a block that runs if `index` is within a capture.
    fn open_if_in_range(&mut self, local: usize, capture: usize, index: &Operand) -> String {
        let (index, len) = (self.loaded(index), self.len_of(capture));
        self.declare(local);
        self.line(format!("let index{local} = {index};"));
        self.open(format!("if in_range(index{local}, {len})"));
        format!("index{local}")
    }

    fn len_of(&mut self, capture: usize) -> String {
        let len = match &self.captures[capture] {
            Capture::Source(_, length) => self.printer.length(length),
            Capture::Lent(_, len) => self.printer.number(*len),
            Capture::NoneLent => "0u".into(),
            Capture::Value(_) => unreachable!("a value has no length"),
        };
        format!("u64({len})")
    }

    fn operand(&mut self, operand: &Operand) -> Item {
        let root = match (operand.root, operand.ty) {
            (Root::Literal(bits), Type::Scalar(scalar)) => {
                Item::new(literal(scalar, bits), &Form::Scalar(scalar))
            }
            (Root::Unit | Root::Literal(_), _) => Item::new("0u", &Form::Record(Vec::new())),
            (Root::Param(number), _) => Item::new(format!("p{number}"), &self.params[number]),
            (Root::Local(number), _) => Item::new(format!("v{number}"), &self.locals[number]),
            (Root::Capture(number), _) => {
                let Capture::Value(value) = &self.captures[number] else {
                    unreachable!("it is a value")
                };
                self.printer.value(value)
            }
        };
        operand.path.iter().fold(root, |whole, step| match step {
            Step::Field(position) => whole.part(*position),
            // naga refuses to cut a 64-bit literal down to a `u32`.
            Step::Element(Operand { root: Root::Literal(position), .. }) => {
                whole.part(*position as usize)
            }
            Step::Element(index) => whole.element(&format!("u32({})", self.loaded(index))),
        })
    }

    /// The operand, with no part left in memory.
    fn loaded(&mut self, operand: &Operand) -> String {
        let item = self.operand(operand);
        self.printer.loaded(item).text
    }

    fn line(&mut self, line: String) {
        self.lines.push("    ".repeat(self.depth) + &line);
    }

    fn open(&mut self, head: String) {
        self.line(head + " {");
        self.depth += 1;
    }

    fn close(&mut self) {
        self.depth -= 1;
        self.line("}".into());
    }
}

fn cast(number: &str, from: Scalar, to: Scalar) -> String {
    let (source, target) = (from.name(), to.name());
    if from.is_float() || to.is_float() {
        format!("from_parts_{target}(parts_{source}({number}))")
    } else {
        format!("narrow_{target}(widen_{source}({number}))")
    }
}

fn name_of(ty: Type) -> &'static str {
    let Type::Scalar(scalar) = ty else { unreachable!("it is a number") };
    scalar.name()
}

/// Whether any of the statements passes the test, or any statement within them.
fn any_statement(statements: &[Statement], test: &dyn Fn(&Statement) -> bool) -> bool {
    statements.iter().any(|statement| match statement {
        _ if test(statement) => true,
        Statement::If(_, then, otherwise) => {
            any_statement(then, test) || any_statement(otherwise, test)
        }
        Statement::For(repeat) => any_statement(&repeat.body, test),
        _ => false,
    })
}
