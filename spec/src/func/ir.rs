//! The typed description of a function's body.

use crate::Type;

/// The code of a function, without the values that it captured.
#[derive(Debug)]
pub struct Function {
    /// Differs between any two functions of this process that differ in code or types.
    pub id: u64,
    /// The type that it returns.
    pub result: Type,
}
