//! Prints items: their types, their parts, and the code that loads, stores and compares them.

use upsweep_spec::port::{Scalar, Type};

use super::Printer;
use crate::program::{Form, Value, Word};

/// A WGSL expression for an item.
#[derive(Clone, Debug)]
pub(super) struct Item {
    pub(super) text: String,
    pub(super) form: Form,
}

impl Item {
    pub(super) fn new(text: impl Into<String>, form: &Form) -> Self {
        Self { text: text.into(), form: form.clone() }
    }

    /// The item at a byte offset in a buffer. Only a scalar is loaded at once.
    fn stored(ty: Type, binding: usize, offset: String) -> Self {
        match ty {
            Type::Scalar(scalar) => Self {
                text: format!("load_part_{}_b{binding}({offset})", 8 * scalar.size()),
                form: Form::Scalar(scalar),
            },
            _ => Self { text: offset, form: Form::Stored(ty, binding) },
        }
    }

    /// A field of a record, or an element of an array.
    pub(super) fn part(&self, position: usize) -> Self {
        match self.form {
            Form::Record(ref fields) => {
                Self::new(format!("{}.f{position}", self.text), &fields[position])
            }
            Form::Stored(Type::Record(fields), binding) => {
                let offset = format!("({} + {}u)", self.text, Type::offset(fields, position));
                Self::stored(fields[position], binding, offset)
            }
            _ => self.element(&format!("{position}u")),
        }
    }

    /// The element of an array at a `u32` that is in range.
    pub(super) fn element(&self, index: &str) -> Self {
        match self.form {
            Form::Array(ref element, _) => Self::new(format!("{}[{index}]", self.text), element),
            Form::Stored(Type::Array(&element, _), binding) => Self::stored(
                element,
                binding,
                format!("({} + {index} * {}u)", self.text, element.size()),
            ),
            _ => unreachable!("rustc checked the types"),
        }
    }

    /// Has `line` print a statement for each part. The lines of an array are a loop over `k`.
    fn for_each_part(&self, mut line: impl FnMut(&dyn Fn(&Self) -> Self) -> String) -> Vec<String> {
        match self.form.loaded() {
            Form::Record(fields) => {
                (0..fields.len()).map(|at| line(&|whole| whole.part(at))).collect()
            }
            Form::Array(_, len) => {
                vec![format!(
                    "for (var k = 0u; k < {len}u; k++) {{ {} }}",
                    line(&|whole| whole.element("k"))
                )]
            }
            _ => unreachable!("a scalar has no parts"),
        }
    }
}

/// The type that holds the bits of a scalar.
pub(super) fn scalar_type(scalar: Scalar) -> &'static str {
    match scalar.size() {
        16 => "vec2<u64>",
        8 => "u64",
        _ => "u32",
    }
}

pub(super) fn literal(scalar: Scalar, bits: u128) -> String {
    match scalar.size() {
        16 => format!("vec2({}lu, {}lu)", bits as u64, bits >> 64),
        8 => format!("{bits}lu"),
        _ => format!("{bits}u"),
    }
}

impl Printer<'_> {
    /// WGSL has no empty array and no empty struct, so each of those gets one unused part.
    pub(super) fn type_name(&mut self, form: &Form) -> String {
        match form {
            Form::Scalar(scalar) => scalar_type(*scalar).into(),
            Form::Stored(..) => "u32".into(),
            Form::Record(fields) if fields.is_empty() => "u32".into(),
            Form::Array(element, len) => {
                format!("array<{}, {}>", self.type_name(element), len.max(&1))
            }
            Form::Record(fields) => {
                let member = |(at, field)| format!("    f{at}: {},\n", self.type_name(field));
                let members: String = fields.iter().enumerate().map(member).collect();
                self.helper("Record", &members, |this, name| {
                    this.declare(name, format!("struct {name} {{\n{members}}}\n"));
                })
            }
        }
    }

    /// The item whose every number is zero.
    pub(super) fn zero(&mut self, form: &Form) -> String {
        match form {
            Form::Stored(..) => "NO_ITEM".into(),
            Form::Record(fields) if *form != form.loaded() => {
                let parts = Vec::from_iter(fields.iter().map(|field| self.zero(field)));
                self.aggregate(form.clone(), &parts).text
            }
            _ => format!("{}()", self.type_name(form)),
        }
    }

    /// An array or a record of these parts.
    pub(super) fn aggregate(&mut self, form: Form, parts: &[String]) -> Item {
        Item { text: format!("{}({})", self.type_name(&form), parts.join(", ")), form }
    }

    /// An item whose scalars `scalar_at` prints, given their byte offsets from `offset` on.
    pub(super) fn assemble(
        &mut self,
        ty: Type,
        offset: usize,
        scalar_at: &dyn Fn(&Self, Scalar, usize) -> String,
    ) -> Item {
        let places = match ty {
            Type::Scalar(scalar) => {
                return Item { text: scalar_at(self, scalar, offset), form: Form::of(ty) };
            }
            Type::Array(&element, len) => {
                Vec::from_iter((0..len).map(|at| (element, at * element.size())))
            }
            Type::Record(fields) => {
                Vec::from_iter((0..fields.len()).map(|at| (fields[at], Type::offset(fields, at))))
            }
        };
        let part = |(ty, start)| self.assemble(ty, offset + start, scalar_at).text;
        let parts = Vec::from_iter(places.into_iter().map(part));
        self.aggregate(Form::of(ty), &parts)
    }

    pub(super) fn value(&mut self, value: &Value) -> Item {
        match *value {
            Value::Stored(ty, offset, binding) => Item::stored(ty, binding, format!("{offset}u")),
            Value::InWords(ty, Word(first)) => self.assemble(ty, 0, &|this, scalar, offset| {
                let word = |at: usize| this.word(Word(first + offset / 4 + at));
                let long = |at| format!("(u64({}) | (u64({}) << 32u))", word(at), word(at + 1));
                match scalar.size() {
                    16 => format!("vec2({}, {})", long(0), long(2)),
                    8 => long(0),
                    4 => word(0),
                    bytes => {
                        format!("extractBits({}, {}u, {}u)", word(0), offset % 4 * 8, bytes * 8)
                    }
                }
            }),
        }
    }

    /// The item at a byte offset in a buffer, in the form in which a source gives it.
    pub(super) fn load(&mut self, ty: Type, binding: usize, offset: String) -> Item {
        if let Type::Scalar(scalar) = ty {
            return Item::new(
                format!("load_{}_b{binding}({offset})", 8 * scalar.size()),
                &Form::of(ty),
            );
        }
        let item = Item::stored(ty, binding, offset);
        if Form::stays_stored(ty) { item } else { self.loaded(item) }
    }

    /// The same item, with no part left in memory.
    pub(super) fn loaded(&mut self, item: Item) -> Item {
        let form = item.form.loaded();
        if form == item.form {
            return item;
        }
        let load = self.helper("load", &item.form, |this, name| {
            let (whole, copy) = (Item::new("whole", &item.form), Item::new("loaded", &form));
            let (param, result) = (this.type_name(&item.form), this.type_name(&form));
            let mut lines = vec![format!("var loaded: {result};")];
            lines.extend(whole.for_each_part(|part| {
                format!("{} = {};", part(&copy).text, this.loaded(part(&whole)).text)
            }));
            lines.push("return loaded;".into());
            this.declare_function(name, &format!("(whole: {param}) -> {result}"), &lines);
        });
        Item { text: format!("{load}({})", item.text), form }
    }

    /// The statement that stores an item as a `ty`, at a byte offset in a buffer.
    pub(super) fn store(&mut self, ty: Type, binding: usize, offset: &str, item: &Item) -> String {
        if let Type::Scalar(scalar) = ty {
            return format!("store_{}_b{binding}({offset}, {});", 8 * scalar.size(), item.text);
        }
        let store = self.helper("store", (ty, binding, &item.form), |this, name| {
            let whole = Item::new("whole", &item.form);
            let lines = match ty {
                Type::Array(&element, len) => {
                    let offset = format!("at + k * {}u", element.size());
                    let store = this.store(element, binding, &offset, &whole.element("k"));
                    vec![format!("for (var k = 0u; k < {len}u; k++) {{ {store} }}")]
                }
                Type::Record(fields) => Vec::from_iter((0..fields.len()).map(|at| {
                    this.store(
                        fields[at],
                        binding,
                        &format!("at + {}u", Type::offset(fields, at)),
                        &whole.part(at),
                    )
                })),
                Type::Scalar(_) => unreachable!("a scalar needs no helper"),
            };
            let param = this.type_name(&item.form);
            this.declare_function(name, &format!("(at: u32, whole: {param})"), &lines);
        });
        format!("{store}({offset}, {});", item.text)
    }

    /// An expression that is `LESS`, `EQUAL`, `GREATER` or `UNORDERED`. Arrays and records go by
    /// their first parts that are not equal.
    pub(super) fn compare(&mut self, a: &Item, b: &Item) -> String {
        let compare = match a.form {
            Form::Scalar(scalar) => format!("compare_{}", scalar.name()),
            _ => self.helper("compare", (&a.form, &b.form), |this, name| {
                let (a, b) = (Item::new("a", &a.form), Item::new("b", &b.form));
                let mut lines = a.for_each_part(|part| {
                    let outcome = this.compare(&part(&a), &part(&b));
                    format!(
                        "{{ let outcome = {outcome}; if outcome != EQUAL {{ return outcome; }} }}"
                    )
                });
                lines.push("return EQUAL;".into());
                let (a, b) = (this.type_name(&a.form), this.type_name(&b.form));
                this.declare_function(name, &format!("(a: {a}, b: {b}) -> u32"), &lines);
            }),
        };
        format!("{compare}({}, {})", a.text, b.text)
    }
}
