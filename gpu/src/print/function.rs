//! Prints a user's function as C++, over the operations of arithmetic.cuh and function.cuh.

use upsweep_spec::Type;
use upsweep_spec::port::ir::{Expression, Function, Loop, Op, Operand, Root, Statement, Step};

use super::constant::{Constant, aggregate, constant};
use super::hoisted_checks::reads_at_counter;
use super::nan_bits::{NanBits, Seen, holds_float};
use super::outline::{is_outlined, is_passed_by_value, is_too_long_to_unroll};
use super::types::type_name;
use crate::divisor;

/// The functions of one kernel. Each is a struct, whose static `call` takes the faults, the
/// captures and the parameters. If its result has floats, a caller that cannot see the bits of their
/// NaNs says so with the template argument `SEEN`.
///
/// The text depends on the code and its types alone, so it is the same in every process.
#[derive(Default)]
pub(super) struct Functions {
    pub(super) text: String,
    known: Vec<&'static Function>,
    nan_bits: NanBits,
}

impl Functions {
    /// The name of the function's struct, which is printed the first time that this is asked.
    pub(super) fn name_of(&mut self, function: &'static Function) -> String {
        let number = self.known.iter().position(|known| known.id == function.id);
        let name = format!("Code{}", number.unwrap_or(self.known.len()));
        if number.is_none() {
            self.known.push(function);
            // The structs that it calls are added while it is printed, and so come before it.
            let text = Printer::print(self, function, &name);
            self.text += &text;
        }
        name
    }
}

/// The function, or one that it calls and that has captures, and where those start among the
/// captures of the whole.
#[derive(Clone, Copy, PartialEq)]
struct Member {
    function: &'static Function,
    first_capture: usize,
}

struct Printer<'a> {
    functions: &'a mut Functions,
    text: String,
    depth: usize,
    members: Vec<Member>,
    current: usize,
    /// The counter of each enclosing loop, innermost last, and whether an inner loop jumps to it.
    loops: Vec<(usize, bool)>,
    /// The current member's locals that are checked copies of a captured divisor, with its number.
    divisors: Vec<(Root, usize)>,
    /// The locals that are read at an index which their loop has checked.
    unchecked: Vec<usize>,
}

impl Printer<'_> {
    fn print(functions: &mut Functions, function: &'static Function, name: &str) -> String {
        let (text, members) = (String::new(), vec![Member { function, first_capture: 0 }]);
        let (loops, divisors, unchecked) = (Vec::new(), Vec::new(), Vec::new());
        let mut printer =
            Printer { functions, text, depth: 0, members, current: 0, loops, divisors, unchecked };
        printer.line("#include \"function.cuh\"");
        printer.open(&format!("struct {name}"));
        while printer.current < printer.members.len() {
            printer.member();
            printer.current += 1;
        }
        printer.close("};");
        printer.text
    }

    fn member(&mut self) {
        let function = self.members[self.current].function;
        let (Function { params, result, body, .. }, is_outlined) =
            (function, is_outlined(function));
        let param = |(number, ty)| {
            let reference = if is_outlined && is_passed_by_value(ty) { "" } else { "&" };
            format!(", const {}{reference} p{number}", type_name(ty))
        };
        let linkage = if is_outlined { "OUTLINED" } else { "DEVICE" };
        let params: String = params.iter().enumerate().map(param).collect();
        let seen = if holds_float(result) { "bool SEEN = true, " } else { "" };
        let (result, name) = (type_name(result), member_name(self.current));
        self.line(&format!("template <{seen}class C>"));
        self.open(&format!(
            "static {linkage} {result} {name}(const Faults& faults, const C& captures{params})"
        ));
        self.divisors.clear();
        self.statements(body);
        self.close("}");
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match statement {
                Statement::Let(local, expression) => self.define(*local, expression),
                Statement::Declare(local) => {
                    self.line(&format!("{} v{local};", type_name(&self.type_of(*local))));
                }
                Statement::Assign(target, value) => {
                    self.line(&format!("{} = {};", self.operand(target), self.operand(value)));
                }
                Statement::If(condition, then, otherwise) => {
                    self.open(&format!("if ({})", self.operand(condition)));
                    self.statements(then);
                    if !otherwise.is_empty() {
                        self.depth -= 1;
                        self.open("} else");
                        self.statements(otherwise);
                    }
                    self.close("}");
                }
                Statement::For(repeat) => self.versioned_loop(repeat),
                Statement::Break(counter) => self.jump("break", *counter),
                Statement::Continue(counter) => self.jump("continue", *counter),
                Statement::Return(value) => self.line(&format!("return {};", self.operand(value))),
            }
        }
    }

    fn define(&mut self, local: usize, expression: &Expression) {
        let ty = self.type_of(local);
        let name = type_name(&ty);
        let value = match expression {
            Expression::Copy(operand) => self.operand(operand),
            Expression::Constant(bytes) => match constant(ty, bytes) {
                // As a plain local, a table would be copied to each thread's stack.
                Constant { text, is_constexpr: true } => {
                    return self.line(&format!("static constexpr {name} v{local} = {text};"));
                }
                Constant { text, .. } => text,
            },
            Expression::Apply(Op::Canonical, operands) => {
                let number = self.operand(&operands[0]);
                match self.seen(local) {
                    Seen::Never => number,
                    Seen::InResult => format!("SEEN ? op::canonical({number}) : {number}"),
                    Seen::Always => format!("op::canonical({number})"),
                }
            }
            Expression::Apply(op @ (Op::Quotient | Op::Remainder), operands)
                if let Some(&(_, capture)) =
                    self.divisors.iter().find(|it| it.0 == operands[1].root) =>
            {
                format!("{}.{}({})", self.capture(capture), op.name(), self.operand(&operands[0]))
            }
            Expression::Apply(op @ (Op::Cast | Op::FromBits), operands) => {
                format!("op::{}<{name}>({})", op.name(), self.operands(operands).join(", "))
            }
            Expression::Apply(op, operands) => {
                format!("op::{}({})", op.name(), self.operands(operands).join(", "))
            }
            Expression::Aggregate(parts) => aggregate(ty, &self.operands(parts)),
            Expression::Repeat(element) => {
                self.line(&format!("{name} v{local};"));
                return self.line(&format!("op::fill(v{local}, {});", self.operand(element)));
            }
            Expression::Divisor(divisor) => {
                self.divisors
                    .extend(divisor::as_capture(divisor).map(|it| (Root::Local(local), it)));
                format!("op::divisor(faults, {})", self.operand(divisor))
            }
            Expression::NonNegative(index) => {
                format!("op::non_negative(faults, {})", self.operand(index))
            }
            Expression::Position(index, len) => {
                format!("op::position(faults, {}, {len})", self.operand(index))
            }
            Expression::Len(source) => format!("{}.length(faults)", self.capture(*source)),
            Expression::Read(source, index) => {
                // A reference, so that a wide item is not copied just to be looked at.
                let at = if self.unchecked.contains(&local) { "unchecked_at" } else { "at" };
                let item =
                    format!("{}.{at}(faults, {})", self.capture(*source), self.operand(index));
                return self.line(&format!("const {name}& v{local} = {item};"));
            }
            Expression::Atomic(op, vector, operands) => {
                let operands = self.operands(operands).join(", ");
                format!("{}.{}(faults, {operands})", self.capture(*vector), op.name())
            }
            &Expression::Call { function, first_capture, ref arguments } => {
                let callee = self.callee(function, first_capture);
                let seen = match self.seen(local) {
                    Seen::Never if holds_float(&ty) => "<false>",
                    Seen::InResult => "<SEEN>",
                    Seen::Never | Seen::Always => "",
                };
                let arguments = self.operands(arguments).into_iter().map(|it| format!(", {it}"));
                format!("{callee}{seen}(faults, captures{})", arguments.collect::<String>())
            }
        };
        self.line(&format!("{name} v{local} = {value};"));
    }

    /// The name by which the current member calls `function`.
    fn callee(&mut self, function: &'static Function, first_capture: usize) -> String {
        if function.captures.is_empty() {
            return format!("{}::call", self.functions.name_of(function));
        }
        let first_capture = self.members[self.current].first_capture + first_capture;
        let callee = Member { function, first_capture };
        let number = self.members.iter().position(|&member| member == callee);
        member_name(number.unwrap_or_else(|| {
            self.members.push(callee);
            self.members.len() - 1
        }))
    }

    /// Prints the loop twice if one check before it can replace some within it.
    fn versioned_loop(&mut self, repeat: &Loop) {
        let reads = reads_at_counter(repeat, &self.members[self.current].function.locals);
        if reads.is_empty() {
            return self.for_loop(repeat);
        }
        let range = format!("{}, {}", self.operand(&repeat.start), self.operand(&repeat.end));
        let covers = |capture| format!("covers(faults, {}, {range})", self.capture(capture));
        let condition = Vec::from_iter(reads.iter().map(|read| covers(read.capture))).join(" && ");
        self.open(&format!("if ({condition})"));
        self.unchecked.extend(reads.iter().map(|read| read.local));
        // Lanes make different numbers of rounds, so unrolling would cost more than it saves.
        self.line("NO_UNROLL");
        self.for_loop(repeat);
        self.unchecked.clear();
        self.depth -= 1;
        self.open("} else");
        self.line("NO_UNROLL");
        self.for_loop(repeat);
        self.close("}");
    }

    fn for_loop(&mut self, repeat: &Loop) {
        let &Loop { counter, inclusive, reversed, .. } = repeat;
        let (ty, i) = (type_name(&self.type_of(counter)), format!("v{counter}"));
        let (mut start, end) = (self.operand(&repeat.start), self.operand(&repeat.end));
        if is_too_long_to_unroll(repeat) {
            start = format!("op::sum({start}, {ty}(opaque(0)))");
        }
        // An inclusive range may end at the limit of its type, so its counter must wrap.
        let head = match (inclusive, reversed) {
            (false, false) => format!("{i} = {start}; {i} < {end}; {i}++"),
            (false, true) => format!("{i} = {end}; {i} > {start} && ({i}--, true);"),
            (true, _) => {
                let (first, last, step) =
                    if reversed { (&end, &start, "difference") } else { (&start, &end, "sum") };
                format!(
                    "{i} = {first}, more = {start} <= {end}; more; \
                     more = {i} != {last}, {i} = op::{step}({i}, {ty}(1))"
                )
            }
        };
        self.open(&format!("for ({ty} {head})"));
        let body_start = self.text.len();
        self.loops.push((counter, false));
        self.statements(&repeat.body);
        let labelled = self.loops.pop().is_some_and(|(_, labelled)| labelled);
        if labelled {
            // A goto may not pass a declaration that is still in scope at its label.
            self.text.insert_str(body_start, &format!("{}{{\n", "    ".repeat(self.depth)));
            self.line(&format!("}} continue{counter}:;"));
        }
        self.close(&if labelled { format!("}} break{counter}:;") } else { "}".into() });
    }

    fn jump(&mut self, keyword: &str, counter: usize) {
        let mut outer = self.loops.iter_mut().rev().skip(1);
        if let Some((_, labelled)) = outer.find(|(other, _)| *other == counter) {
            *labelled = true;
            return self.line(&format!("goto {keyword}{counter};"));
        }
        self.line(&format!("{keyword};"));
    }

    fn operand(&self, operand: &Operand) -> String {
        let root = match operand.root {
            Root::Unit => "record()".into(),
            Root::Literal(bits) => constant(operand.ty, &bits.to_le_bytes()).text,
            Root::Param(number) => format!("p{number}"),
            Root::Capture(number) => format!("{}.get()", self.capture(number)),
            Root::Local(number) => format!("v{number}"),
        };
        operand.path.iter().fold(root, |whole, step| match step {
            Step::Field(position) => format!("field<{position}>({whole})"),
            Step::Element(index) => format!("{whole}.at[{}]", self.operand(index)),
        })
    }

    fn operands(&self, operands: &[Operand]) -> Vec<String> {
        operands.iter().map(|operand| self.operand(operand)).collect()
    }

    fn capture(&self, number: usize) -> String {
        format!("field<{}>(captures)", self.members[self.current].first_capture + number)
    }

    fn seen(&mut self, local: usize) -> Seen {
        self.functions.nan_bits.of(self.members[self.current].function).locals[local]
    }

    fn type_of(&self, local: usize) -> Type {
        self.members[self.current].function.locals[local]
    }

    fn line(&mut self, line: &str) {
        self.text.extend([&"    ".repeat(self.depth), line, "\n"]);
    }

    fn open(&mut self, head: &str) {
        self.line(&format!("{head} {{"));
        self.depth += 1;
    }

    fn close(&mut self, tail: &str) {
        self.depth -= 1;
        self.line(tail);
    }
}

fn member_name(number: usize) -> String {
    if number == 0 { "call".into() } else { format!("helper{number}") }
}

#[cfg(test)]
mod tests {
    use upsweep_spec::func::Body;
    use upsweep_spec::{Counting, func, host_device};

    use super::{Function, Functions, Printer};

    fn code(function: &'static Function, name: &str) -> String {
        Printer::print(&mut Functions::default(), function, name)
    }

    #[test]
    fn a_kernel_has_a_function_once_and_without_its_name() {
        #[host_device]
        fn scramble(secret: u32) -> u32 {
            secret.swap_bytes()
        }
        let mut functions = Functions::default();
        functions.name_of(func!(|x: u32| scramble(scramble(x))).body().plan().function);
        functions.name_of(func!(|a: u32, b: u32| scramble(a) ^ b).body().plan().function);
        let count = |text| functions.text.matches(text).count();
        assert_eq!([count("swap_bytes"), count("Code1::call(")], [1, 3]);
        assert_eq!([count("scramble"), count("secret")], [0, 0]);
    }

    #[test]
    fn a_nan_is_made_canonical_only_where_its_bits_can_be_seen() {
        #[host_device]
        fn halve(x: f32) -> f32 {
            x / 2.0
        }
        let checks = |function: &'static Function| {
            let text = code(function, "Code");
            ["= op::canonical(", "SEEN ? op::canonical(", "<false>"]
                .map(|it| text.matches(it).count())
        };
        let compared = func!(|x: f32| halve(x + 1.0) > 0.0);
        assert_eq!(checks(compared.body().plan().function), [0, 0, 1]);
        let returned = func!(|x: f32| {
            let square = x * x;
            [square + 1.0]
        });
        assert_eq!(checks(returned.body().plan().function), [0, 1, 0]);
        let read_a_round_later = func!(|x: f32| {
            let (mut old, mut new, mut bits) = (x, x, 0);
            for _ in 0..3 {
                bits ^= old.to_bits();
                old = new;
                new = x - x;
            }
            bits
        });
        assert_eq!(checks(read_a_round_later.body().plan().function), [1, 0, 0]);
    }

    #[test]
    fn a_comparator_reads_wide_keys_in_place() {
        let width = 10;
        let less = func!(|a: [u32; 8192], b: [u32; 8192]| a[0] / width > b[0] / 10);
        insta::assert_snapshot!(code(less.body().plan().function, "Less"));
    }

    #[test]
    fn loops_helpers_and_tables() {
        const WEIGHTS: [f32; 2] = [0.5, -2.0];
        let (table, scale) = (Counting::new(0i8, 9), 3.0f32);
        let weigh = func!(|x: i8, side: usize| x as f32 * scale * WEIGHTS[side]);
        let function = func!(|(rows, mut total): (usize, f32)| {
            'rows: for row in (0..=rows).rev() {
                for side in 0..2 {
                    if row >= table.len() {
                        continue 'rows;
                    }
                    total += weigh(table[row], side);
                }
            }
            ([total.sqrt(); 2], (total, rows) < (1.0, 2))
        });
        insta::assert_snapshot!(code(function.body().plan().function, "Code"));
    }
}
