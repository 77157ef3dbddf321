//! Binds plans to a launch: sources, sinks, operators, functions and values.
//!
//! Each becomes an [`argument`](Launch::argument). To spell a plan is to write its C++ type and to
//! append the bytes of a value of that type, so every arm here has a twin struct in argument.cuh,
//! source.cuh, sink.cuh, operator.cuh, length.cuh, lent.cuh, host_result.cuh or device_result.cuh.

use upsweep_spec::port::plan::{
    Capture, Column, FuncPlan, Length, OperatorPlan, SinkPlan, SourcePlan, Symbols, Value,
};
use upsweep_spec::port::{Address, CountedSinks, Input, Result, Type};

use crate::call::Call;
use crate::constants::WIDEST_ACCESS_BYTES;
use crate::divisor;
use crate::launch::Launch;
use crate::print::Token;

/// A value over this size goes to device memory, and its address takes its place.
const INLINE_BYTES: usize = 256;
/// So does any value over a word, once the arguments have grown to this size.
const CROWDED_BYTES: usize = 2048;

/// The start value of a scan or a reduction.
#[derive(Clone, Copy)]
pub(crate) enum Start<'a> {
    Host(&'a Value),
    /// The first element of this column.
    Device(Column),
}

/// Where a kernel leaves its total, its count or its position.
#[derive(Clone, Copy)]
pub(crate) enum Destination<'a> {
    /// In the call's host result.
    Host,
    /// In the first place of a sink.
    Sink(&'a SinkPlan),
    /// At an address, as the count of a sink, which may have too little room if `can_overflow`.
    Count { address: Address, capacity: usize, can_overflow: bool },
    /// At an address, as the first position that fails a check. The function describes it.
    Check(Address, &'a FuncPlan),
}

impl Destination<'_> {
    /// For the count of a call that has at most one result for each item of `input`.
    pub(crate) fn count_of<const N: usize>(input: &Input, output: CountedSinks<'_, N>) -> Self {
        let CountedSinks { count: address, capacity, .. } = output;
        Self::Count { address, capacity, can_overflow: capacity < input.len }
    }
}

impl Launch<'_, '_> {
    /// Binds the length of an input to the field `name`. The kernel reads it with `get(faults)`.
    pub(crate) fn length(&mut self, name: &'static str, input: &Input) -> &mut Self {
        let on_host = Length::Host(input.len);
        let length = input.device_len.as_ref().unwrap_or(&on_host);
        self.argument(name, |launch| launch.spell_length(length))
    }

    /// Binds the field `result`, through which the kernel gives a value of this type.
    pub(crate) fn result(&mut self, ty: Type, destination: Destination<'_>) -> Result<&mut Self> {
        let is_for_host = matches!(destination, Destination::Host);
        let host_words = if is_for_host { self.call.open_result(ty.size().max(1))? } else { 0 };
        self.include(if is_for_host { "host_result.cuh" } else { "device_result.cuh" });
        Ok(self.argument("result", |launch| match destination {
            Destination::Host => {
                launch.text("HostResult<").push(Token::Type(ty)).text(">").word(host_words)
            }
            Destination::Sink(sink) => {
                launch.can_fault |= sink.can_fault();
                launch.text("StoredResult<").spell_sink(sink).text(">")
            }
            Destination::Count { address, capacity, can_overflow } => {
                launch.can_fault |= can_overflow;
                launch.text("StoredCount").word(address).word(capacity as u64)
            }
            Destination::Check(address, describe) => {
                launch.may_fault().text("CheckResult<").word(address);
                launch.spell_function(describe).text(">")
            }
        }))
    }

    /// Binds a source to the field `name`.
    pub(crate) fn source(&mut self, name: &'static str, plan: &SourcePlan) -> &mut Self {
        self.can_fault |= plan.can_fault();
        self.argument(name, |launch| launch.spell_source(plan))
    }

    /// Binds a source of `bool`s to the field `name`, with `Always` where there is none.
    pub(crate) fn flags(&mut self, name: &'static str, plan: Option<&SourcePlan>) -> &mut Self {
        self.argument(name, |launch| launch.spell_flags(plan))
    }

    /// Binds a sink to the field `name`.
    pub(crate) fn sink(&mut self, name: &'static str, plan: &SinkPlan) -> &mut Self {
        self.can_fault |= plan.can_fault();
        self.argument(name, |launch| launch.spell_sink(plan))
    }

    /// Binds an operator to the field `name`.
    pub(crate) fn operator(&mut self, name: &'static str, plan: &OperatorPlan) -> &mut Self {
        self.can_fault |= plan.can_fault();
        self.argument(name, |launch| launch.spell_operator(plan))
    }

    /// Binds a function to the field `name`.
    pub(crate) fn function(&mut self, name: &'static str, plan: &FuncPlan) -> &mut Self {
        self.can_fault |= plan.can_fault;
        self.argument(name, |launch| launch.spell_function(plan))
    }

    /// As [`function`](Self::function), with the built-in equality where there is none.
    pub(crate) fn equality(&mut self, name: &'static str, plan: Option<&FuncPlan>) -> &mut Self {
        match plan {
            Some(plan) => self.function(name, plan),
            None => self.argument(name, |launch| launch.empty("Equal")),
        }
    }

    /// Binds a start value as [`value`](Self::value) does, with `Absent` where there is none.
    pub(crate) fn optional(&mut self, name: &'static str, start: Option<Start<'_>>) -> &mut Self {
        match start {
            Some(Start::Host(value)) => self.value(name, value),
            Some(Start::Device(place)) => self.argument(name, |launch| launch.spell_staged(place)),
            None => self.argument(name, |launch| launch.empty("Absent")),
        }
    }

    /// Binds a value to the field `name`. The kernel reads it with `get()`.
    pub(crate) fn value(&mut self, name: &'static str, value: &Value) -> &mut Self {
        self.argument(name, |launch| launch.spell_value(value))
    }

    pub(crate) fn spell_source(&mut self, plan: &SourcePlan) -> &mut Self {
        match plan {
            SourcePlan::Column(column) => self.text("Column<").spell_column(column),
            SourcePlan::Constant(value) => self.text("Constant<").spell_value(value),
            SourcePlan::Counting(start) => self.text("Counting<").spell_value(start),
            SourcePlan::Packed(symbols) => self.text("Packed<").spell_symbols(symbols),
            SourcePlan::Map(source, function) => {
                self.text("Map<").spell_source(source).text(", ").spell_function(function)
            }
            SourcePlan::Zip(sources) => self.text("Zip<").spell_each(sources, Self::spell_source),
            SourcePlan::Rev(source, len) => self.text("Rev<").spell_source(source).word(*len),
            SourcePlan::Window(source, start) => {
                self.text("Window<").spell_source(source).word(*start)
            }
            SourcePlan::Gather { source, len, indices } => {
                self.text("Gather<").spell_checked(source, *len).text(", ").spell_source(indices)
            }
            SourcePlan::Bounded(source, length) => {
                self.text("Bounded<").spell_source(source).text(", ").spell_length(length)
            }
        }
        .text(">")
    }

    pub(crate) fn spell_flags(&mut self, plan: Option<&SourcePlan>) -> &mut Self {
        self.can_fault |= plan.is_some_and(SourcePlan::can_fault);
        match plan {
            Some(plan) => self.spell_source(plan),
            None => self.empty("Always"),
        }
    }

    fn spell_length(&mut self, length: &Length) -> &mut Self {
        self.can_fault |=
            matches!(length, Length::Prefix(..) | Length::Same(..) | Length::Fitting(..));
        match length {
            Length::Host(len) | Length::Fetched(len) => {
                return self.text("HostLength").word(*len as u64);
            }
            Length::Prefix(count, whole) => {
                self.text("PrefixLength<").spell_source(count).text(", ").spell_length(whole)
            }
            Length::Stored(count, bound) => {
                self.text("StoredLength<").spell_source(count).word(*bound as u64)
            }
            Length::Same(left, right) => {
                self.text("SameLength<").spell_length(left).text(", ").spell_length(right)
            }
            Length::Fitting(needed, capacity) => {
                self.text("FittingLength<").spell_length(needed).word(*capacity as u64)
            }
            Length::Saved(length, address) => {
                self.text("SavedLength<").spell_length(length).word(*address)
            }
        }
        .text(">")
    }

    /// A column that is not aligned for the widest access claims only the alignment that all of its
    /// items share, so that slices at all such offsets use one kernel.
    fn spell_column(&mut self, &Column { ty, address }: &Column) -> &mut Self {
        let widest = WIDEST_ACCESS_BYTES as Address;
        let offsets =
            if address.is_multiple_of(widest) { widest } else { address | ty.size() as u64 };
        self.push(Token::Type(ty)).text(", ").push(Token::Number(1 << offsets.trailing_zeros()));
        self.word(address)
    }

    fn spell_checked(&mut self, source: &SourcePlan, len: u64) -> &mut Self {
        match source {
            SourcePlan::Bounded(..) => self.spell_source(source),
            _ => self.text("Checked<").spell_source(source).word(len).text(">"),
        }
    }

    fn spell_symbols(&mut self, symbols: &Symbols) -> &mut Self {
        self.push(Token::Number(symbols.bits)).word(symbols.address).word(symbols.alphabet)
    }

    fn spell_sink(&mut self, plan: &SinkPlan) -> &mut Self {
        match plan {
            SinkPlan::Column(column) => self.text("Column<").spell_column(column),
            SinkPlan::Discard => return self.empty("Discard"),
            SinkPlan::Unzip(sinks) if sinks.is_empty() => return self.empty("Discard"),
            SinkPlan::Unzip(sinks) => self.text("Zip<").spell_each(sinks, Self::spell_sink),
            SinkPlan::Packed(symbols) => self.text("Packed<").spell_symbols(symbols),
            SinkPlan::Map(function, sink) => {
                self.text("Mapped<").spell_function(function).text(", ").spell_sink(sink)
            }
        }
        .text(">")
    }

    fn spell_operator(&mut self, plan: &OperatorPlan) -> &mut Self {
        match plan {
            OperatorPlan::Add => self.empty("Add"),
            OperatorPlan::Mul => self.empty("Mul"),
            OperatorPlan::Min => self.empty("Min"),
            OperatorPlan::Max => self.empty("Max"),
            OperatorPlan::BitAnd => self.empty("BitAnd"),
            OperatorPlan::BitOr => self.empty("BitOr"),
            OperatorPlan::BitXor => self.empty("BitXor"),
            OperatorPlan::Func(function) => self.spell_function(function),
            OperatorPlan::Fields(operators) => {
                self.text("FieldByField<").spell_each(operators, Self::spell_operator).text(">")
            }
        }
    }

    pub(crate) fn spell_function(&mut self, plan: &FuncPlan) -> &mut Self {
        self.text("Closure<").push(Token::Function(plan.function.into()));
        if plan.captures.is_empty() {
            self.word(0);
        }
        for (number, capture) in plan.captures.iter().enumerate() {
            match capture {
                Capture::Value(value) if divisor::divides_by(plan.function, number) => {
                    self.text(", InvariantDivisor<").push(Token::Type(value.ty)).text(">");
                    divisor::words(value).into_iter().fold(&mut *self, Self::word)
                }
                Capture::Value(value) => self.text(", ").spell_value(value),
                Capture::Source(source, len) => self.text(", ").spell_checked(source, *len),
                Capture::Lent(Column { ty, address }, len) => {
                    self.text(", Lent<").push(Token::Type(*ty)).text(">").word(*address).word(*len)
                }
            };
        }
        self.text(">")
    }

    fn spell_value(&mut self, value: &Value) -> &mut Self {
        let limit = if self.argument_bytes() < CROWDED_BYTES { INLINE_BYTES } else { 8 };
        if value.bytes.len() <= limit {
            // C++ gives even an empty record a byte.
            let bytes = if value.bytes.is_empty() { &[0] } else { &value.bytes[..] };
            return self.text("Inline<").push(Token::Type(value.ty)).text(">").bytes(bytes);
        }
        let address = stage(self.call, &value.bytes).unwrap_or_else(|error| {
            self.outcome = Err(error);
            0
        });
        self.spell_staged(Column { ty: value.ty, address })
    }

    fn spell_staged(&mut self, Column { ty, address }: Column) -> &mut Self {
        self.text("Staged<").push(Token::Type(ty)).text(">").word(address)
    }

    /// Spells a list of template arguments.
    pub(crate) fn spell_each<T>(
        &mut self,
        parts: &[T],
        spell: for<'l> fn(&'l mut Self, &T) -> &'l mut Self,
    ) -> &mut Self {
        for (index, part) in parts.iter().enumerate() {
            spell(if index > 0 { self.text(", ") } else { self }, part);
        }
        self
    }

    /// Spells a struct with no fields, which still takes a word.
    pub(crate) fn empty(&mut self, name: &'static str) -> &mut Self {
        self.text(name).word(0)
    }
}

/// Puts `bytes` in scratch. They travel as launch arguments, because an upload would have to wait.
fn stage(call: &mut Call<'_>, bytes: &[u8]) -> Result<Address> {
    const PIECE: usize = 3072;
    let start = call.scratch(bytes.len())?;
    for (to, piece) in (start..).step_by(PIECE).zip(bytes.chunks(PIECE)) {
        let mut launch = call.kernel("stage");
        launch.sizes([("PIECE", PIECE)]).pointer("to", to).number("len", piece.len());
        let mut padded = [0; PIECE];
        padded[..piece.len()].copy_from_slice(piece);
        // SAFETY: the piece lies within the scratch.
        unsafe { launch.byte_array("bytes", &padded).run(1)? };
    }
    Ok(start)
}
