//! GPU sorts, scans and reductions with Rust closures as operators.
