//! Prints sources, sinks and lengths.

use super::Printer;
use super::item::Item;
use crate::program::{Column, Form, Length, Sink, Source, Symbols};

impl Printer<'_> {
    pub(super) fn declare_source(&mut self, name: &str, source: &Source) {
        let form = source.form();
        let lines = match source {
            Source::Gather { source, len, indices } => vec![
                format!("let index = u64({});", self.item(indices, "i").text),
                format!("if in_range(index, u64({})) {{", self.length(len)),
                format!("    return {};", self.item(source, "Index(index)").text),
                "}".into(),
                format!("return {};", self.zero(&form)),
            ],
            _ => vec![format!("return {};", self.item(source, "i").text)],
        };
        let result = self.type_name(&form);
        self.declare_function(name, &format!("(i: Index) -> {result}"), &lines);
    }

    fn source_function(&mut self, source: &Source) -> String {
        self.helper("source", source, |this, name| this.declare_source(name, source))
    }

    fn first_item(&mut self, source: &Source) -> String {
        format!("{}(Index(0))", self.source_function(source))
    }

    /// The item of a source at `index`, which is an expression that has no effects.
    pub(super) fn item(&mut self, source: &Source, index: &str) -> Item {
        let text = match source {
            Source::Column(column) => {
                return self.load(column.ty, column.binding, self.place(column, index));
            }
            Source::Referenced(column) => self.place(column, index),
            Source::Constant(value) => return self.value(value),
            Source::Counting(start) => {
                let Item { text, form: Form::Scalar(scalar) } = self.value(start) else {
                    unreachable!("only integers are counted");
                };
                format!("sum_{0}({text}, narrow_{0}(vec2(u64({index}), 0lu)))", scalar.name())
            }
            &Source::Packed(Symbols { binding, bits, .. }) => {
                format!("load_symbol_b{binding}({index}, {})", self.word(bits))
            }
            Source::Map(source, function) => {
                let argument = self.item(source, index);
                return self.call(function.code.0, &function.captures, &[argument]);
            }
            Source::Zip(sources) => {
                let fields =
                    Vec::from_iter(sources.iter().map(|source| self.item(source, index).text));
                return self.aggregate(source.form(), &fields);
            }
            Source::Rev(source, len) => {
                return self.item(source, &format!("({} - Index(1) - {index})", self.number(*len)));
            }
            Source::Window(source, start) => {
                return self.item(source, &format!("({} + {index})", self.number(*start)));
            }
            Source::Gather { .. } => {
                format!("{}({index})", self.source_function(source))
            }
            Source::Loaded(source) => {
                let item = self.item(source, index);
                return self.loaded(item);
            }
        };
        Item { text, form: source.form() }
    }

    /// The byte offset of an element of a column.
    pub(super) fn place(&self, column: &Column, index: &str) -> String {
        let (size, start) = (column.ty.size(), self.word(column.offset));
        format!("({start} + u32({index}) * {size}u)")
    }

    pub(super) fn declare_sink(&mut self, name: &str, sink: &Sink, form: &Form) {
        let mut lines = Vec::new();
        self.put(sink, &Item::new("item", form), &mut lines);
        let param = self.type_name(form);
        self.declare_function(name, &format!("(i: Index, item: {param})"), &lines);
    }

    fn put(&mut self, sink: &Sink, item: &Item, lines: &mut Vec<String>) {
        match sink {
            Sink::Column(column) => {
                lines.push(self.store(column.ty, column.binding, &self.place(column, "i"), item))
            }
            Sink::Discard => {}
            &Sink::Packed(Symbols { binding, bits, last_symbol }) => {
                let (bits, last) = (self.word(bits), self.word(last_symbol));
                lines.push(format!("store_symbol_b{binding}(i, {bits}, {last}, {});", item.text));
            }
            Sink::Map(function, sink) => {
                let result =
                    self.call(function.code.0, &function.captures, std::slice::from_ref(item));
                let name = format!("mapped{}", lines.len());
                lines.push(format!("let {name} = {};", result.text));
                self.put(sink, &Item::new(name, &result.form), lines);
            }
            Sink::Unzip(sinks) => {
                for (position, sink) in sinks.iter().enumerate() {
                    self.put(sink, &item.part(position), lines);
                }
            }
        }
    }

    /// The length, as an `Index`. Whatever the device's memory holds, it is within its bound.
    pub(super) fn length(&mut self, length: &Length) -> String {
        match length {
            Length::Host(number) => self.number(*number),
            Length::Prefix(count, whole) => {
                format!(
                    "held_to(FAULT_COUNT, u64({}), {})",
                    self.first_item(count),
                    self.length(whole)
                )
            }
            Length::Stored(count, bound) => {
                format!("Index(min(u64({}), u64({})))", self.first_item(count), self.number(*bound))
            }
            Length::Same(left, right) => {
                format!("same_len({}, {})", self.length(left), self.length(right))
            }
            Length::Fitting(needed, capacity) => {
                format!(
                    "held_to(FAULT_SINK_TOO_SMALL, u64({}), {})",
                    self.length(needed),
                    self.number(*capacity)
                )
            }
            Length::Saved(inner, place) => {
                let save = self.helper("saved_len", length, |this, name| {
                    let lines = [
                        format!("let len = {};", this.length(inner)),
                        "if workgroup_index == 0u && thread == 0u {".into(),
                        format!(
                            "    store_64_b{}({}, u64(len));",
                            place.binding,
                            this.word(place.offset)
                        ),
                        "}".into(),
                        "return len;".into(),
                    ];
                    this.declare_function(name, "() -> Index", &lines);
                });
                format!("{save}()")
            }
        }
    }
}
