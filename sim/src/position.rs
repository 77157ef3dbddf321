//! Positions in the source of a kernel.

/// A place in the text of a program.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The name that the file is included by. The program's own text is the file `NAME.cu`.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted in bytes, from 1.
    pub column: u32,
}
