//! The statements that no case can run, each under its reason. An entry has a file's name, and text
//! that ends with the statement, in any spacing.

/// A file, and text that ends with the statement. Its spacing does not matter.
pub(crate) const EXCUSED: &[(&str, &str)] = &[
    // This function only gives `decltype` a value to look at, and is never called.
    ("source.cuh", "return *static_cast<const T*>(nullptr);"),
];
