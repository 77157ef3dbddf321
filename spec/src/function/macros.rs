//! The `func!` macro.

/// Turns a closure into a [`Func`](crate::Func), which runs on any backend.
///
/// On the host it is native code, as fast as the closure. For a GPU it is printed as C++ and
/// becomes part of the primitive's kernel.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// let prices = dev.upload(&[10u32, 25, 40])?;
/// let orders = dev.upload(&[[2u32, 1], [0, 5]])?;
/// let bulk = 3;
/// let cost = func!(|[product, count]: [u32; 2]| {
///     let full = prices[product as usize] * count;
///     if count >= bulk { full - full / 10 } else { full }
/// });
/// assert_eq!(dev.transform(&orders, cost)?.to_vec()?, [40, 45]);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
///
/// # Laws
///
/// A function means what the Rust closure means, and never panics.
///
/// - Integer arithmetic wraps, in debug and release builds alike. So does `MIN / -1`, and shift
///   counts are masked to the width of the type.
/// - Casts and `%` follow Rust: a float saturates as it becomes an integer, and NaN becomes zero.
/// - In `min` and `max`, -0.0 is less than +0.0. `clamp` with its ends crossed gives the upper.
/// - Dividing an integer by zero, or indexing out of range, is an error from the primitive. A step
///   of zero in `step_by` is a division by zero, and so is the logarithm of an integer zero.
/// - The bits of a float result are the same on every backend, and nothing is fused unless you call
///   `mul_add`. The exceptions are the methods listed as approximate, which differ between backends
///   by at most 16 units in the last place, and a device that says that its floats are
///   [not exact](crate::Backend::has_exact_floats).
/// - A NaN that an operator, a cast or a method computes is quiet, and has no sign and no payload.
///   One that is only moved, or that `from_bits` or `copysign` makes, keeps its bits.
/// - With the `half` feature, `f16` and `bf16` convert by `to_f32`, `from_f32` and `as`. Each cast,
///   operator and `mul_add` rounds once, to the nearest.
///
/// A call that can fail waits for the device. These cannot: dividing by a literal or a captured
/// value that is not zero; and indexing an array by a literal, a captured value or a loop counter
/// that is in range, or by one that is evidently so, such as `i % N` or `byte as usize`. Bounds are
/// not followed through 128-bit arithmetic.
///
/// # What a function can hold
///
/// | Kind | Forms |
/// |---|---|
/// | Parameters | One to six [items](crate::Item), by value, though wide ones are never copied. Their types can be left out where the primitive fixes them |
/// | Values | Numbers of up to 128 bits, `bool`, arrays, tuples, and structs with `#[derive(Element)]`. `*b"text"` is an array |
/// | Expressions | Literals, operators, `as`, `from`, `into`, fields, indexing, `len`, and tuple, array and struct literals. Comparisons take arrays and tuples too |
/// | Statements | `let`, `let mut`, assignment, `if`, `match`, `return`, and `for`, with labels, `break` and `continue` |
/// | What a `for` loops over | `a..b`, `a..=b` or an array, under any of `rev`, `step_by`, `enumerate` and `zip`. `iter` and `copied` change nothing |
/// | Patterns | Names, `_`, tuples, arrays, structs, integers, `bool`s, constants, ranges, `@`, alternatives and guards |
/// | Methods of numbers | `min`, `max`, `clamp`, `abs`, `signum`, `div_euclid`, `rem_euclid`, and `to_le_bytes` and `from_le_bytes`, with their `be` and `ne` forms |
/// | Methods of integers | `pow`, `div_ceil`, `abs_diff`, `unsigned_abs`, `midpoint`, `is_positive`, `is_negative`, `is_power_of_two`, `is_multiple_of`, `cast_signed`, `cast_unsigned`, `overflowing_add`, `overflowing_sub`, `wrapping_add_signed`, the `saturating_` forms of `add`, `sub`, `mul`, `neg` and `abs`, and the `wrapping_` forms of the operators |
/// | Methods on the bits of integers | `count_ones`, `count_zeros`, `leading_zeros`, `trailing_zeros`, `leading_ones`, `trailing_ones`, `rotate_left`, `rotate_right`, `unbounded_shl`, `unbounded_shr`, `swap_bytes`, `reverse_bits`, `to_be`, `from_be`, `to_le`, `from_le` |
/// | Methods of unsigned integers | `ilog2`, `ilog10`, `isqrt`, `next_power_of_two`, `next_multiple_of` |
/// | Exact methods of floats | `sqrt`, `mul_add`, `recip`, `powi` (by squaring), `copysign`, `floor`, `ceil`, `round`, `round_ties_even`, `trunc`, `fract`, `is_nan`, `is_finite`, `is_infinite`, `is_sign_negative`, `is_sign_positive`, `to_bits`, `from_bits` |
/// | Approximate methods of floats | `exp`, `exp2`, `exp_m1`, `ln`, `log2`, `log10`, `ln_1p`, `powf`, `cbrt`, `hypot`, `sin`, `cos`, `tan`, `asin`, `acos`, `atan`, `atan2`, `sinh`, `cosh`, `tanh` |
///
/// Anything else is a compile error that says what to write. There is no `while` and no recursion,
/// so every function ends. There is no `Option` either, and so no `checked_` method.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// let checksum = func!(|packet: [u8; 4]| {
///     let mut sum = u32::from_be_bytes(packet).max(1).ilog2();
///     for (i, byte) in packet.into_iter().enumerate().step_by(2) {
///         sum += (i as u32 + 1) * byte as u32;
///     }
///     sum
/// });
/// assert_eq!(dev.transform(&dev.upload(&[[1, 2, 3, 4]])?, checksum)?.to_vec()?, [24 + 1 + 9]);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
///
/// # Names from outside
///
/// - A variable, or a field of one such as `self.width`, is copied when the function is made. It
///   reaches a kernel as an argument, so a new value compiles nothing.
/// - A vector, a packed vector or any other [`Source`](crate::Source) is borrowed, and has
///   `[index]` and `.len()`. It must be on the device that runs the function.
/// - Another `func!` can be called, and so can a function, a method or an operator that has
///   [`#[host_device]`](crate::host_device).
/// - A capitalised name, or a path such as `u32::MAX`, is a constant and is built into the code.
/// - Inside a `macro_rules!`, a name of the macro's and one of its caller's must be spelt apart.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// let square = func!(|x: f32| x * x);
/// let length = func!(|[x, y]: [f32; 2]| (square(x) + square(y)).sqrt());
/// assert_eq!(dev.transform(&dev.upload(&[[3.0, 4.0]])?, length)?.to_vec()?, [5.0]);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
///
/// # Generic code
///
/// Bound a type by [`Number`](crate::Number), [`Integer`](crate::Integer) or
/// [`Float`](crate::Float), and cast literals to it.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// use upsweep_spec::{Func, func::Body};
///
/// fn five_more<T: Number>() -> Func<(T,), T, impl Body<(T,), T>> {
///     func!(|x: T| 5 as T + x)
/// }
/// assert_eq!(dev.transform(Constant::new(7u64, 1), five_more())?.to_vec()?, [12]);
/// assert_eq!(dev.transform(Constant::new(0.5f32, 1), five_more())?.to_vec()?, [5.5]);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
#[doc(alias = "lambda", alias = "functor", alias = "closure")]
#[macro_export]
macro_rules! func {
    ($($closure:tt)*) => {
        $crate::func::runtime::expand_func!($crate $($closure)*)
    };
}

// The macro alone, where `crate::func` would name the module too.
pub use func;

/// Runs the examples of `#[host_device]`, which its own crate cannot.
#[cfg(doctest)]
#[doc = include_str!("../../macros/src/host_device/README.md")]
struct HostDevice;
