//! Prints the parts of a radix sort: the words of a key, and the words of a row.

use super::Printer;
use super::item::Item;
use crate::program::{Column, Form, RadixKey};

impl Printer<'_> {
    pub(super) fn declare_radix_key(&mut self, name: &str, key: &RadixKey, form: &Form) {
        let mut lines = vec!["var bits = vec2<u64>();".to_owned()];
        self.add_key_bits(key, &Item::new("key", form), &mut lines);
        lines.push(
            "return array(u32(bits.x), u32(bits.x >> 32u), u32(bits.y), u32(bits.y >> 32u));"
                .into(),
        );
        let param = self.type_name(form);
        self.declare_function(name, &format!("(key: {param}) -> array<u32, 4>"), &lines);
    }

    fn add_key_bits(&mut self, key: &RadixKey, item: &Item, lines: &mut Vec<String>) {
        match key {
            RadixKey::Number(scalar, position) => {
                let ordered = format!("ordered_bits_{}({})", scalar.name(), item.text);
                let widened = format!("widen_u{}({ordered})", 8 * scalar.size());
                lines.push(format!("bits |= shift_left_u128({widened}, {position}u);"));
            }
            RadixKey::Parts(parts) => {
                for (position, part) in parts.iter().enumerate() {
                    self.add_key_bits(part, &item.part(position), lines);
                }
            }
            RadixKey::Computed(function, key) => {
                let result =
                    self.call(function.code.0, &function.captures, std::slice::from_ref(item));
                let name = format!("key{}", lines.len());
                lines.push(format!("let {name} = {};", result.text));
                self.add_key_bits(key, &Item::new(name, &result.form), lines);
            }
        }
    }

    pub(super) fn declare_load_row_word(&mut self, name: &str, columns: &[Column]) {
        let lines = self
            .by_column(columns, |binding, place| format!("return load_word_b{binding}({place});"));
        self.declare_function(name, "(word: u32, row: u32) -> u32", &lines);
    }

    pub(super) fn declare_store_row_word(&mut self, name: &str, columns: &[Column]) {
        let lines = self.by_column(columns, |binding, place| {
            format!("store_word_b{binding}({place}, bits); return;")
        });
        self.declare_function(name, "(word: u32, row: u32, bits: u32)", &lines);
    }

    /// Has `access` print the statement for whichever column holds `word`, given its binding and the
    /// place of that word of `row`.
    fn by_column(
        &self,
        columns: &[Column],
        access: impl Fn(usize, String) -> String,
    ) -> Vec<String> {
        let (mut lines, mut start) = (Vec::new(), 0);
        for (number, column) in columns.iter().enumerate() {
            let words = column.ty.size() / size_of::<u32>();
            let place = format!("{} + row * {words}u + (word - {start}u)", self.first_word(column));
            let access = access(column.binding, place);
            start += words;
            lines.push(if number + 1 < columns.len() {
                format!("if word < {start}u {{ {access} }}")
            } else {
                access
            });
        }
        lines
    }
}
