//! Layer 1: the types that primitives work on, and their arithmetic.

mod atomic;
mod element;
#[cfg(feature = "half")]
mod halves;
mod layout;
pub(crate) mod limits;
pub(crate) mod math;
mod number;
mod numeric;
mod types;

pub use atomic::{Atomic, AtomicInteger, Update};
pub use element::{Element, bytes_of};
pub use layout::Layout;
pub use limits::{MAX_ACCUMULATOR_BYTES, MAX_ITEM_BYTES, MAX_LEN};
pub use number::{Bits, Float, Index, Integer, Number};
pub use numeric::{Combine, Numeric};
pub use types::{Scalar, Type};
