// A 16-bit float computes as an `f32`, and rounds each result.

fn value_T(a: T) -> f32 { return value_f32(from_parts_f32(parts_T(a))); }
fn bits_T(x: f32) -> T { return from_parts_T(parts_f32(bits_f32(x))); }

// Rounding the sum to an `f32` first could break a tie the wrong way.
fn mul_add_T(a: T, b: T, c: T) -> T { return software_mul_add_T(a, b, c); }
