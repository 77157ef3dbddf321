//! How a public trait is kept closed.

/// A closed trait requires a constant of this type. No other crate can name it, so only this crate
/// can write an impl.
///
/// A private supertrait would not be enough for a generic trait. The orphan rule lets a user
/// implement `Sink<Theirs>` for any of our types that has the supertrait.
pub struct Seal;
