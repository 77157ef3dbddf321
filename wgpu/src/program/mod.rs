//! All that decides the text of a shader, and nothing else, so that it can key the kernel cache.
//!
//! These are `upsweep-spec`'s plans, with each address replaced by a binding, and each number by
//! the place of an argument.

mod form;

use std::fmt;
use std::hash::{Hash, Hasher};

pub(crate) use form::Form;
use upsweep_spec::port::{Scalar, Type, ir};

/// A file in `shaders/`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct File {
    pub(crate) name: &'static str,
    pub(crate) text: &'static str,
}

/// The file with this path within `shaders/`, less its extension.
macro_rules! wgsl {
    ($name:literal) => {
        $crate::program::File {
            name: $name,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl")),
        }
    };
}
pub(crate) use wgsl;

/// The code of a user's function.
#[derive(Clone, Copy)]
pub(crate) struct Code(pub(crate) &'static ir::Function);

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Code").field(&self.0.id).finish()
    }
}

/// Has a type compare and hash by one short key, and not by all its text.
macro_rules! known_by {
    ($ty:ty, $($key:tt).+) => {
        impl PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                self.$($key).+ == other.$($key).+
            }
        }

        impl Eq for $ty {}

        impl Hash for $ty {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.$($key).+.hash(state);
            }
        }
    };
}
known_by!(File, name);
known_by!(Code, 0.id);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Program {
    /// A declaration in a later file replaces one of the same name in an earlier file.
    pub(crate) files: Vec<File>,
    /// What the files use and do not declare, by name.
    pub(crate) parts: Vec<(&'static str, Part)>,
    pub(crate) bindings: Vec<Access>,
    /// Whether a position needs 64 bits.
    pub(crate) has_wide_index: bool,
    /// How many words of arguments travel with the dispatch. Any more are in the argument buffer.
    pub(crate) immediate_words: usize,
    /// The binding of the argument buffer, and how many words of wide values start it.
    pub(crate) argument_buffer: Option<(usize, usize)>,
    /// The binding of the status, and the step of the scope, if anything can fault.
    pub(crate) faults: Option<(usize, Word)>,
}

/// How a buffer is bound. Each of the first four serves for those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Access {
    Read,
    Write,
    Atomic,
    Atomic64,
    /// As an array with this name, of this WGSL type.
    Scratch(&'static str, &'static str),
}

/// Something that is printed as a WGSL declaration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    /// `const name: u32`
    Constant(usize),
    /// `alias name`
    Alias(Form),
    /// `fn name() -> u32`
    Word(Word),
    /// `fn name() -> Index`
    Length(Length),
    /// `fn name(i: Index) -> Item`
    Source(Source),
    /// `fn name(i: Index, item: Item)`, for items of this form.
    Sink(Sink, Form),
    /// A function whose parameters have these forms.
    Function(Function, Vec<Form>),
    /// `fn name(word: u32, bits: u32) -> u32`, which does the atomic operation of this name on a
    /// word of the column.
    Update(Column, &'static str),
    /// `fn name(word: u32, row: u32) -> u32`, for rows whose words are spread over these columns.
    LoadRowWord(Vec<Column>),
    /// `fn name(word: u32, row: u32, bits: u32)`, likewise.
    StoreRowWord(Vec<Column>),
    /// `fn name(key: Key) -> array<u32, 4>`, for keys of this form. The words come least significant
    /// first.
    RadixKey(RadixKey, Form),
}

/// The argument with this number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Word(pub(crate) usize);

/// A length or a position among the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Number {
    pub(crate) low: Word,
    pub(crate) high: Option<Word>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Column {
    pub(crate) ty: Type,
    pub(crate) binding: usize,
    /// Where it starts in the buffer, in bytes.
    pub(crate) offset: Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbols {
    pub(crate) binding: usize,
    pub(crate) bits: Word,
    pub(crate) last_symbol: Word,
}

/// An item that the host passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    /// Its bytes are the arguments from this one on.
    InWords(Type, Word),
    /// It is at this byte offset in the argument buffer, which has this binding.
    Stored(Type, usize, usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Function {
    pub(crate) code: Code,
    pub(crate) captures: Vec<Capture>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Capture {
    Value(Value),
    Source(Source, Length),
    Lent(Column, Number),
    /// A lent vector that is empty. Those of all types share a buffer, which has only one type.
    NoneLent,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Column(Column),
    Constant(Value),
    Counting(Value),
    Packed(Symbols),
    Map(Box<Source>, Function),
    Zip(Vec<Source>),
    Rev(Box<Source>, Number),
    Window(Box<Source>, Number),
    Gather {
        source: Box<Source>,
        len: Box<Length>,
        indices: Box<Source>,
    },
    /// The elements of a column, which stay in memory however narrow they are.
    Referenced(Column),
    /// The same items, with no part left in memory.
    Loaded(Box<Source>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Length {
    Host(Number),
    Prefix(Source, Box<Length>),
    Stored(Source, Number),
    Same(Box<Length>, Box<Length>),
    Fitting(Box<Length>, Number),
    Saved(Box<Length>, Column),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sink {
    Column(Column),
    Discard,
    Packed(Symbols),
    Map(Function, Box<Sink>),
    Unzip(Vec<Sink>),
}

/// Where in a key the numbers are by which it sorts, most significant first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RadixKey {
    /// The key is this number. It fills the bits from this position on, counted from the least
    /// significant.
    Number(Scalar, usize),
    /// They are in its fields or its elements.
    Parts(Vec<RadixKey>),
    /// They are in this function of it.
    Computed(Function, Box<RadixKey>),
}
