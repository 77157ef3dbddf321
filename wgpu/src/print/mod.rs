//! Prints a program as WGSL. The text depends on the program alone, and so holds no name and no
//! value of the user's.
//!
//! Each part of the program becomes some declarations. `link` then gathers, from those and from the
//! files in `shaders/`, all that the kernel can reach.

mod function;
mod item;
mod link;
mod plans;
mod radix;

use std::collections::HashMap;

use upsweep_spec::port::{FaultKind, Result};

use crate::device::limits::{Limits, NO_ITEM};
use crate::program::{Access, Column, Number, Part, Program, Word};

/// The shader whose entry point `main` runs `function`.
pub(crate) fn shader(program: &Program, function: &str, limits: &Limits) -> Result<String> {
    let mut printer = Printer { program, declarations: HashMap::new(), names: HashMap::new() };
    printer.interface();
    for (name, part) in &program.parts {
        printer.part(name, part);
    }
    printer.entry_point(function);
    link::link(program, &printer.declarations, limits)
}

struct Printer<'a> {
    program: &'a Program,
    /// The text of each declaration, by its name.
    declarations: HashMap<String, String>,
    /// The name of each helper, by a description of what it does.
    names: HashMap<String, String>,
}

impl Printer<'_> {
    fn declare(&mut self, name: &str, text: String) {
        self.declarations.insert(name.into(), text);
    }

    /// Declares a function whose body is these lines.
    fn declare_function(&mut self, name: &str, signature: &str, lines: &[String]) {
        let body: String = lines.iter().map(|line| format!("    {line}\n")).collect();
        self.declare(name, format!("fn {name}{signature} {{\n{body}}}\n"));
    }

    /// The name of a helper, which `print` declares the first time that it is asked for.
    fn helper(
        &mut self,
        kind: &str,
        about: impl std::fmt::Debug,
        print: impl FnOnce(&mut Self, &str),
    ) -> String {
        let description = format!("{kind} {about:?}");
        if let Some(name) = self.names.get(&description) {
            return name.clone();
        }
        let name = format!("{kind}{}", self.names.len());
        self.names.insert(description, name.clone());
        print(self, &name);
        name
    }

    /// Declares the bindings, the arguments, the type of positions and the way to raise a fault.
    fn interface(&mut self) {
        let program = self.program;
        for (binding, access) in program.bindings.iter().enumerate() {
            let words = format!("words_b{binding}");
            let (name, mode, element) = match *access {
                Access::Read => (&*words, "read", "u32"),
                Access::Write => (&*words, "read_write", "u32"),
                Access::Atomic => (&*words, "read_write", "atomic<u32>"),
                Access::Atomic64 => (&*words, "read_write", "atomic<u64>"),
                Access::Scratch(name, element) => (name, "read_write", element),
            };
            let variable = format!("var<storage, {mode}> {name}: array<{element}>");
            self.declare(name, format!("@group(0) @binding({binding}) {variable};\n"));
        }
        let members: String =
            (0..program.immediate_words).map(|word| format!("    w{word}: u32,\n")).collect();
        self.declare("Arguments", format!("struct Arguments {{\n{members}}}\n"));
        self.declare("arguments", "var<immediate> arguments: Arguments;\n".into());

        let index = if program.has_wide_index { "u64" } else { "u32" };
        self.declare("Index", format!("alias Index = {index};\n"));

        self.part("NO_ITEM", &Part::Constant(NO_ITEM as usize));
        for kind in FaultKind::ALL {
            self.part(fault_name(kind), &Part::Constant(kind as usize));
        }
        let report = program.faults.map(|(binding, step)| {
            format!(
                "report_fault_b{binding}(kind, {}, array(number, limit, detail));",
                self.word(step)
            )
        });
        self.declare_function(
            "raise",
            "(kind: u32, number: u64, limit: u64, detail: u64)",
            report.as_slice(),
        );
    }

    fn entry_point(&mut self, function: &str) {
        let bindings = self.program.bindings.iter().enumerate();
        let atomic = bindings.filter(|&(_, &access)| access == Access::Atomic);
        let flushes: String =
            atomic.map(|(binding, _)| format!("    flush_b{binding}();\n")).collect();
        let text = format!(
            "@compute @workgroup_size(THREADS)
fn main(
    @builtin(local_invocation_index) local_index: u32,
    @builtin(workgroup_id) id: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
) {{
    thread = local_index;
    workgroup_index = id.x;
    workgroup_count = grid.x;
    {function}();
{flushes}}}
"
        );
        self.declare("main", text);
    }

    fn part(&mut self, name: &str, part: &Part) {
        match part {
            Part::Constant(value) => self.declare(name, format!("const {name} = {value}u;\n")),
            Part::Alias(form) => {
                let ty = self.type_name(form);
                self.declare(name, format!("alias {name} = {ty};\n"));
            }
            Part::Word(word) => {
                self.declare_function(name, "() -> u32", &[format!("return {};", self.word(*word))])
            }
            Part::Length(length) => {
                let length = self.length(length);
                self.declare_function(name, "() -> Index", &[format!("return {length};")]);
            }
            Part::Source(source) => self.declare_source(name, source),
            Part::Sink(sink, form) => self.declare_sink(name, sink, form),
            Part::Function(function, params) => {
                self.declare_code(name, function.code.0, &function.captures, params)
            }
            Part::Update(column, method) => {
                let word = format!("{} + word", self.first_word(column));
                let update = format!("return atomic_{method}_b{}({word}, bits);", column.binding);
                self.declare_function(name, "(word: u32, bits: u32) -> u32", &[update]);
            }
            Part::LoadRowWord(columns) => self.declare_load_row_word(name, columns),
            Part::StoreRowWord(columns) => self.declare_store_row_word(name, columns),
            Part::RadixKey(key, form) => self.declare_radix_key(name, key, form),
        }
    }

    fn word(&self, Word(word): Word) -> String {
        match (word.checked_sub(self.program.immediate_words), self.program.argument_buffer) {
            (Some(past), Some((binding, first))) => format!("words_b{binding}[{}u]", first + past),
            _ => format!("arguments.w{word}"),
        }
    }

    /// The number, as an `Index`.
    fn number(&self, number: Number) -> String {
        match number.high.filter(|_| self.program.has_wide_index) {
            Some(high) => {
                format!("(u64({}) | (u64({}) << 32u))", self.word(number.low), self.word(high))
            }
            None => format!("Index({})", self.word(number.low)),
        }
    }

    fn first_word(&self, column: &Column) -> String {
        format!("{} / 4u", self.word(column.offset))
    }
}

fn fault_name(kind: FaultKind) -> &'static str {
    match kind {
        FaultKind::DivisionByZero => "FAULT_DIVISION_BY_ZERO",
        FaultKind::Index => "FAULT_INDEX",
        FaultKind::Symbol => "FAULT_SYMBOL",
        FaultKind::Count => "FAULT_COUNT",
        FaultKind::LengthMismatch => "FAULT_LENGTH_MISMATCH",
        FaultKind::SinkTooSmall => "FAULT_SINK_TOO_SMALL",
        FaultKind::Check => "FAULT_CHECK",
        FaultKind::NegativeIndex => "FAULT_NEGATIVE_INDEX",
    }
}
