//! Parts a plan into what decides the shader, and the buffers and numbers that do not.

use upsweep_spec::port::plan::{self, FuncPlan, SinkPlan, SourcePlan};
use upsweep_spec::port::{Address, Input, Scalar, Type};

use crate::device::buffers::{number_of, offset_of};
use crate::program::{
    Access, Capture, Code, Column, Form, Function, Length, Number, Program, Sink, Source, Symbols,
    Value, Word,
};

/// Positions below this are held in 32 bits, which leaves room to round one up to a whole tile.
const LEAST_WIDE_INDEX: u64 = 1 << 31;

#[derive(Default)]
pub(crate) struct Binder {
    pub(super) program: Program,
    /// An address in the buffer of each binding, or `None` for the argument buffer.
    pub(super) buffers: Vec<Option<Address>>,
    pub(super) words: Vec<u32>,
    pub(super) wide_values: Vec<u32>,
    pub(crate) can_fault: bool,
    greatest_number: u64,
    /// No position is greater than the greatest number plus the starts of all the windows.
    window_starts: u64,
}

impl Binder {
    pub(crate) fn word(&mut self, value: u32) -> Word {
        self.words.push(value);
        Word(self.words.len() - 1)
    }

    pub(crate) fn number(&mut self, value: u64) -> Number {
        self.allow_positions_to(value);
        let (low, high) = (value as u32, (value >> 32) as u32);
        Number { low: self.word(low), high: (high != 0).then(|| self.word(high)) }
    }

    pub(crate) fn allow_positions_to(&mut self, end: u64) {
        self.greatest_number = self.greatest_number.max(end);
    }

    pub(crate) fn needs_wide_index(&self) -> bool {
        self.greatest_number + self.window_starts >= LEAST_WIDE_INDEX
    }

    /// Whether a buffer is bound as atomic words, as one that takes narrow stores is.
    pub(crate) fn shares_words(&self) -> bool {
        self.program.bindings.contains(&Access::Atomic)
    }

    /// A buffer cannot be bound both to be read and to be written, so all its uses share a binding.
    pub(crate) fn binding(&mut self, address: Address, access: Access) -> usize {
        self.binding_of(Some(address), access)
    }

    pub(super) fn argument_binding(&mut self) -> usize {
        self.binding_of(None, Access::Read)
    }

    fn binding_of(&mut self, buffer: Option<Address>, access: Access) -> usize {
        let is_same = |other: &Option<Address>| other.map(number_of) == buffer.map(number_of);
        let binding = self.buffers.iter().position(is_same).unwrap_or_else(|| {
            self.buffers.push(buffer);
            self.program.bindings.push(access);
            self.buffers.len() - 1
        });
        self.program.bindings[binding] = self.program.bindings[binding].max(access);
        binding
    }

    pub(crate) fn column(&mut self, column: plan::Column, access: Access) -> Column {
        let binding = self.binding(column.address, access);
        Column { ty: column.ty, binding, offset: self.word(offset_of(column.address)) }
    }

    fn symbols(&mut self, symbols: plan::Symbols, access: Access) -> Symbols {
        Symbols {
            binding: self.binding(symbols.address, access),
            bits: self.word(symbols.bits),
            last_symbol: self.word((symbols.alphabet - 1) as u32),
        }
    }

    fn value(&mut self, value: &plan::Value) -> Value {
        let words = value
            .bytes
            .chunks(4)
            .map(|bytes| bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)));
        if Form::stays_stored(value.ty) {
            let offset = self.wide_values.len() * size_of::<u32>();
            self.wide_values.extend(words);
            return Value::Stored(value.ty, offset, self.argument_binding());
        }
        let first = Word(self.words.len());
        self.words.extend(words);
        Value::InWords(value.ty, first)
    }

    pub(crate) fn function(&mut self, plan: &FuncPlan) -> Function {
        self.can_fault |= plan.can_fault;
        let capture = |capture: &plan::Capture| match *capture {
            plan::Capture::Value(ref value) => Capture::Value(self.value(value)),
            plan::Capture::Source(ref source, len) => {
                let (source, len) = self.indexed(source, len);
                Capture::Source(source, len)
            }
            plan::Capture::Lent(_, 0) => Capture::NoneLent,
            plan::Capture::Lent(column, len) => {
                let access = if column.ty.size() == 8 { Access::Atomic64 } else { Access::Atomic };
                Capture::Lent(self.column(column, access), self.number(len))
            }
        };
        Function {
            code: Code(plan.function),
            captures: plan.captures.iter().map(capture).collect(),
        }
    }

    /// A source that is read at any index, and its true length.
    fn indexed(&mut self, plan: &SourcePlan, len: u64) -> (Source, Length) {
        match plan {
            SourcePlan::Bounded(source, length) => (self.source(source), self.length(length)),
            _ => (self.source(plan), Length::Host(self.number(len))),
        }
    }

    pub(crate) fn source(&mut self, plan: &SourcePlan) -> Source {
        match plan {
            SourcePlan::Column(column) => Source::Column(self.column(*column, Access::Read)),
            SourcePlan::Constant(value) => Source::Constant(self.value(value)),
            SourcePlan::Counting(value) => Source::Counting(self.value(value)),
            SourcePlan::Packed(symbols) => Source::Packed(self.symbols(*symbols, Access::Read)),
            SourcePlan::Map(source, function) => {
                Source::Map(self.source(source).into(), self.function(function))
            }
            SourcePlan::Zip(sources) => {
                Source::Zip(sources.iter().map(|source| self.source(source)).collect())
            }
            SourcePlan::Rev(source, len) => {
                Source::Rev(self.source(source).into(), self.number(*len))
            }
            SourcePlan::Window(source, start) => {
                self.window_starts += start;
                let start = Number {
                    low: self.word(*start as u32),
                    high: Some(self.word((start >> 32) as u32)),
                };
                Source::Window(self.source(source).into(), start)
            }
            SourcePlan::Gather { source, len, indices } => {
                self.can_fault = true;
                let (source, len) = self.indexed(source, *len);
                Source::Gather {
                    source: source.into(),
                    len: len.into(),
                    indices: self.source(indices).into(),
                }
            }
            SourcePlan::Bounded(source, _) => self.source(source),
        }
    }

    pub(crate) fn length_of(&mut self, input: &Input) -> Length {
        match &input.device_len {
            Some(length) => self.length(length),
            None => Length::Host(self.number(input.len as u64)),
        }
    }

    fn length(&mut self, plan: &plan::Length) -> Length {
        use plan::Length::{Fetched, Fitting, Host, Prefix, Same, Saved, Stored};
        self.can_fault |= matches!(plan, Prefix(..) | Same(..) | Fitting(..));
        match plan {
            Host(len) | Fetched(len) => Length::Host(self.number(*len as u64)),
            Prefix(count, whole) => Length::Prefix(self.source(count), self.length(whole).into()),
            Stored(count, bound) => Length::Stored(self.source(count), self.number(*bound as u64)),
            Same(left, right) => Length::Same(self.length(left).into(), self.length(right).into()),
            Fitting(needed, capacity) => {
                Length::Fitting(self.length(needed).into(), self.number(*capacity as u64))
            }
            &Saved(ref length, address) => {
                let place = plan::Column { ty: Type::Scalar(Scalar::U64), address };
                Length::Saved(self.length(length).into(), self.column(place, Access::Write))
            }
        }
    }

    pub(crate) fn sink(&mut self, plan: &SinkPlan) -> Sink {
        self.can_fault |= plan.can_fault();
        match plan {
            SinkPlan::Column(column) => {
                let access =
                    if has_narrow_part(column.ty) { Access::Atomic } else { Access::Write };
                Sink::Column(self.column(*column, access))
            }
            SinkPlan::Discard => Sink::Discard,
            SinkPlan::Packed(symbols) => Sink::Packed(self.symbols(*symbols, Access::Atomic)),
            SinkPlan::Map(function, sink) => {
                Sink::Map(self.function(function), self.sink(sink).into())
            }
            SinkPlan::Unzip(sinks) => {
                Sink::Unzip(sinks.iter().map(|sink| self.sink(sink)).collect())
            }
        }
    }
}

/// Whether it has a scalar that shares its word.
pub(crate) fn has_narrow_part(ty: Type) -> bool {
    match ty {
        Type::Scalar(scalar) => scalar.size() < size_of::<u32>(),
        Type::Array(element, _) => has_narrow_part(*element),
        Type::Record(fields) => fields.iter().copied().any(has_narrow_part),
    }
}
