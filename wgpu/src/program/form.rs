//! How a shader holds an item.

use upsweep_spec::port::{Scalar, Type};

use super::{Source, Value};

/// An array or a record of more bytes than this stays in memory until a part of it is needed.
const MOST_LOADED_BYTES: usize = 32;

/// How a shader holds an item. A scalar is held as its bits, in a `u32`, a `u64` or a `vec2<u64>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Scalar(Scalar),
    Array(Box<Form>, usize),
    Record(Vec<Form>),
    /// As the byte offset of an item of this type, in the buffer with this binding.
    Stored(Type, usize),
}

impl Form {
    /// The form that holds the whole of an item.
    pub(crate) fn of(ty: Type) -> Self {
        match ty {
            Type::Scalar(scalar) => Self::Scalar(scalar),
            Type::Array(element, len) => Self::Array(Self::of(*element).into(), len),
            Type::Record(fields) => Self::Record(fields.iter().copied().map(Self::of).collect()),
        }
    }

    pub(crate) fn stays_stored(ty: Type) -> bool {
        ty.size() > MOST_LOADED_BYTES
    }

    /// The form in which an item is read from a buffer.
    pub(crate) fn in_buffer(ty: Type, binding: usize) -> Self {
        if Self::stays_stored(ty) { Self::Stored(ty, binding) } else { Self::of(ty) }
    }

    /// The same item, with no part left in memory.
    pub(crate) fn loaded(&self) -> Self {
        match self {
            Self::Stored(ty, _) => Self::of(*ty),
            Self::Record(fields) => Self::Record(fields.iter().map(Self::loaded).collect()),
            Self::Scalar(_) | Self::Array(..) => self.clone(),
        }
    }

    /// The bytes that WGSL gives it. An empty array or record takes the room of one part.
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Scalar(_) | Self::Stored(..) => self.alignment(),
            Self::Array(element, len) => element.size() * len.max(&1),
            Self::Record(fields) => {
                let end = |end: usize, field: &Self| {
                    end.next_multiple_of(field.alignment()) + field.size()
                };
                fields.iter().fold(0, end).max(1).next_multiple_of(self.alignment())
            }
        }
    }

    fn alignment(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size().max(4),
            Self::Stored(..) => 4,
            Self::Array(element, _) => element.alignment(),
            Self::Record(fields) => fields.iter().map(Self::alignment).max().unwrap_or(4),
        }
    }
}

impl Value {
    pub(crate) fn form(&self) -> Form {
        match *self {
            Self::InWords(ty, _) => Form::of(ty),
            Self::Stored(ty, _, binding) => Form::Stored(ty, binding),
        }
    }
}

impl Source {
    /// The form of its items.
    pub(crate) fn form(&self) -> Form {
        match self {
            Self::Column(column) => Form::in_buffer(column.ty, column.binding),
            Self::Constant(value) | Self::Counting(value) => value.form(),
            Self::Packed(_) => Form::Scalar(Scalar::U32),
            Self::Map(_, function) => Form::of(function.code.0.result),
            Self::Zip(sources) => Form::Record(sources.iter().map(Self::form).collect()),
            Self::Rev(source, _) | Self::Window(source, _) | Self::Gather { source, .. } => {
                source.form()
            }
            Self::Referenced(column) => Form::Stored(column.ty, column.binding),
            Self::Loaded(source) => source.form().loaded(),
        }
    }
}
