//! The sizes past which a call is refused at once, on every backend.

use crate::error::{Error, Result};
use crate::item::{Index, Layout};

/// The most items in a vector or a source.
pub const MAX_LEN: usize = 1 << 40;

/// The most bytes in an item.
pub const MAX_ITEM_BYTES: usize = 64 << 10;

/// The most bytes in an item that an operator combines.
pub const MAX_ACCUMULATOR_BYTES: usize = 256;

/// Refuses `len` items of type `T` if they are too many or too large. Past this check, their size
/// in bytes or bits cannot overflow.
#[inline]
pub(crate) fn check_items<T: Layout>(len: usize) -> Result<()> {
    check_size(const { T::LAYOUT.size() }, len)
}

/// The same for items of this many bytes.
#[inline]
pub(crate) fn check_size(bytes: usize, len: usize) -> Result<()> {
    if bytes > MAX_ITEM_BYTES {
        return Err(Error::ItemTooLarge { bytes, limit: MAX_ITEM_BYTES });
    }
    check_len(len, MAX_LEN)
}

#[inline]
pub(crate) fn check_accumulator<T: Layout>() -> Result<()> {
    let bytes = const { T::LAYOUT.size() };
    if bytes > MAX_ACCUMULATOR_BYTES {
        return Err(Error::AccumulatorTooLarge { bytes, limit: MAX_ACCUMULATOR_BYTES });
    }
    Ok(())
}

/// Refuses an input of `len` items unless an `I` can hold any count of them.
#[inline]
pub(crate) fn check_counts<I: Index>(len: usize) -> Result<()> {
    check_len(len, I::GREATEST)
}

/// Refuses an input of `len` items unless an `I` can hold the position of each.
#[inline]
pub(crate) fn check_positions<I: Index>(len: usize) -> Result<()> {
    check_len(len, I::GREATEST.saturating_add(1))
}

#[inline]
fn check_len(len: usize, limit: usize) -> Result<()> {
    if len <= limit { Ok(()) } else { Err(Error::TooLong { len, limit }) }
}

#[inline]
pub(crate) fn check_same_len(left: usize, right: usize) -> Result<()> {
    if left == right { Ok(()) } else { Err(Error::LengthMismatch { left, right }) }
}
