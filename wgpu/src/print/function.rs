//! Prints a user's function, over the operations in `shaders/scalars/`.

use upsweep_spec::port::ir::{
    AtomicOp, Expression, Function, Loop, Op, Operand, Root, Statement, Step, Update,
};
use upsweep_spec::port::{Scalar, Type};

use super::Printer;
use super::item::{Item, literal};
use crate::program::{Capture, Form};

const UNROLLED_COPIES: usize = 16;
const LEAST_UNROLLED_ROUNDS: u128 = 2048;
const MOST_UNROLLED_STATEMENTS: usize = 16;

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

/// A keyword, and the counter of the loop that it is for.
type Jump = (&'static str, usize);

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
        let ty = self.printer.type_name(&self.locals[local]);
        self.line(format!("var v{local} = {ty}();"));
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
        let Capture::Lent(column, _) = self.captures[capture] else { unreachable!("it is lent") };
        let index = self.open_if_in_range(local, capture, &operands[0]);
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
            Capture::Value(_) => unreachable!("a value has no length"),
        };
        format!("u64({len})")
    }

    fn for_loop(&mut self, repeat: &Loop) {
        let &Loop { counter, inclusive, reversed, .. } = repeat;
        let (ty, i) = (name_of(self.function.locals[counter]), format!("v{counter}"));
        let (start, end) = (self.loaded(&repeat.start), self.loaded(&repeat.end));
        let step = |from: &str| {
            format!("{}_{ty}({from}, one_{ty}())", if reversed { "difference" } else { "sum" })
        };
        let is_fixed =
            matches!((repeat.start.root, repeat.end.root), (Root::Literal(_), Root::Literal(_)));
        let is_less = format!("is_{}less_{ty}", if is_fixed { "plainly_" } else { "" });
        let first_line = self.lines.len();
        match (inclusive, reversed) {
            (false, false) => self.open(format!(
                "for (var {i} = {start}; {is_less}({i}, {end}); {i} = {})",
                step(&i)
            )),
            (false, true) => {
                self.open(format!("for (var {i} = {end}; {is_less}({start}, {i});)"));
                self.line(format!("{i} = {};", step(&i)));
            }
            // An inclusive range may end at the limit of its type, so its counter must wrap.
            (true, _) => {
                let (first, last) = if reversed { (&end, &start) } else { (&start, &end) };
                self.line(format!("var more{counter} = !{is_less}({end}, {start});"));
                self.open(format!("for (var {i} = {first}; more{counter}; {i} = {})", step(&i)));
                self.line(format!("more{counter} = is_unequal_{ty}({i}, {last});"));
            }
        }
        self.loops.push((counter, Vec::new()));
        if is_unrolled(repeat) {
            for copy in 0..UNROLLED_COPIES {
                if copy > 0 {
                    self.line(format!("{i} = {};", step(&i)));
                    self.line(format!("if !{is_less}({i}, {end}) {{ break; }}"));
                }
                self.open(String::new());
                self.statements(&repeat.body);
                self.close();
            }
        } else {
            self.statements(&repeat.body);
        }
        self.close();

        // WGSL has no labels, so a jump out of several loops sets a flag and leaves them in turn.
        for jump @ (keyword, target) in self.loops.pop().map(|(_, jumps)| jumps).unwrap_or_default()
        {
            let flag = format!("{keyword}{target}_from{counter}");
            self.lines
                .insert(first_line, format!("{}var {flag} = false;", "    ".repeat(self.depth)));
            self.open(format!("if {flag}"));
            self.jump(jump);
            self.close();
        }
    }

    fn jump(&mut self, jump @ (keyword, target): Jump) {
        let (innermost, jumps) = self.loops.last_mut().expect("a jump is within its loop");
        if *innermost == target {
            return self.line(format!("{keyword};"));
        }
        if !jumps.contains(&jump) {
            jumps.push(jump);
        }
        let flag = format!("{keyword}{target}_from{innermost}");
        self.line(format!("{flag} = true;"));
        self.line("break;".into());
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

/// Whether it is a long, plain loop with a short body, as that which compares two wide keys is.
/// lavapipe ends a thread's loops after 65,535 rounds in all, and a sort compares many times.
fn is_unrolled(repeat: &Loop) -> bool {
    let is_long = matches!(repeat.end.root, Root::Literal(end) if end >= LEAST_UNROLLED_ROUNDS);
    let is_nested =
        any_statement(&repeat.body, &|statement| matches!(statement, Statement::For(_)));
    is_long
        && !is_nested
        && !repeat.inclusive
        && !repeat.reversed
        && repeat.body.len() <= MOST_UNROLLED_STATEMENTS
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
