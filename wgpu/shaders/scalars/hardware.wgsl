// Float arithmetic by the device's own instructions, on the WGSL type `F`. Its results are within
// WGSL's bounds, and need not have the bits that Rust's have.

fn sum_T(a: T, b: T) -> T { return bits_T(value_T(a) + value_T(b)); }
fn product_T(a: T, b: T) -> T { return bits_T(value_T(a) * value_T(b)); }
fn quotient_T(a: T, b: T) -> T { return bits_T(value_T(a) / value_T(b)); }
fn sqrt_T(a: T) -> T { return bits_T(sqrt(value_T(a))); }
fn mul_add_T(a: T, b: T, c: T) -> T { return bits_T(fma(value_T(a), value_T(b), value_T(c))); }

fn value_T(a: T) -> F { return bitcast<F>(a); }
fn bits_T(x: F) -> T { return bitcast<T>(x); }
