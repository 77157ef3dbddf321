// The functions from which approximate.wgsl makes the rest, as WGSL's own. They take only `f32`.

fn exp_value_T(x: F) -> F { return exp(x); }
fn ln_value_T(x: F) -> F { return log(x); }
fn sin_value_T(x: F) -> F { return sin(x); }
fn cos_value_T(x: F) -> F { return cos(x); }
fn atan_value_T(x: F) -> F { return atan(x); }

fn exp2_T(a: T) -> T { return bits_T(exp2(value_T(a))); }
fn log2_T(a: T) -> T { return with_logarithm_limits_T(a, log2(value_T(a))); }
