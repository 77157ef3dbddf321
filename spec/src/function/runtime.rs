//! Everything that the output of `func!`, `#[host_device]` and `derive(Element)` names.
//!
//! It is public only so that the macros can reach it. They keep native code and its tree in
//! step, so whatever could make them disagree is sealed or `unsafe`.

pub use upsweep_macros::{expand_effect, expand_func};

pub use super::callee::{Action, Argument, Callee, Depth, Name, Outermost, Owner, Site, on_host};
pub use super::capture::{Helper, Lookup, NothingKept, check_name, value};
pub use super::closure::{FromMacro, func};
pub use super::effect::{EffectHelper, Lent, with_effects};
pub use super::generated::generated;
pub use super::ir::{AtomicOp, Op, Update};
pub use super::native::{Compare, Elements, Host, Indexed, Logic, at_mut};
pub use super::syntax::{Arm, HasField, Loop, Node, Pattern, Sequence, Witness, signature};
pub use super::{Body, Func, Params, operation};
use crate::item::Type;
pub use crate::item::math::{Cast, Widen};
pub use crate::item::{Combine, Layout};

/// A constant in a pattern, as a number that has room for the bits of any integer.
pub fn ordinal<T: Logic + Cast>(constant: T) -> i128 {
    Cast::cast(constant)
}

/// Whether the scalars of `fields` fill a `T`.
#[must_use]
pub const fn is_gapless<T>(fields: &'static [Type]) -> bool {
    size_of::<T>() == Type::Record(fields).key_bytes()
}

/// Whether a `T` with `fields` at `offsets` is laid out as C would do it.
#[must_use]
pub const fn has_c_layout<T>(fields: &'static [Type], offsets: &[usize]) -> bool {
    let mut index = 0;
    while index < fields.len() && offsets[index] == Type::offset(fields, index) {
        index += 1;
    }
    index == fields.len() && align_of::<T>() == Type::Record(fields).alignment()
}
