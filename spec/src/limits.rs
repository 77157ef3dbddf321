//! The sizes past which a call is refused at once, on every backend.

use crate::{Error, Item, Result};

/// The most items in a vector or a source.
pub const MAX_LEN: usize = 1 << 40;

/// The most bytes in an item.
pub const MAX_ITEM_BYTES: usize = 64 << 10;

/// The most bytes in an item that an operator combines.
pub const MAX_ACCUMULATOR_BYTES: usize = 256;

/// Refuses `len` items of type `T` if they are too many or too large. Past this check, their size
/// in bytes or bits cannot overflow.
#[inline]
pub(crate) fn check_items<T: Item>(len: usize) -> Result<()> {
    let bytes = const { T::ITEM_TYPE.size() };
    if bytes > MAX_ITEM_BYTES {
        return Err(Error::ItemTooLarge { bytes, limit: MAX_ITEM_BYTES });
    }
    if len > MAX_LEN {
        return Err(Error::TooLong { len, limit: MAX_LEN });
    }
    Ok(())
}

#[inline]
pub(crate) fn check_accumulator<T: Item>() -> Result<()> {
    let bytes = const { T::ITEM_TYPE.size() };
    if bytes > MAX_ACCUMULATOR_BYTES {
        return Err(Error::AccumulatorTooLarge { bytes, limit: MAX_ACCUMULATOR_BYTES });
    }
    Ok(())
}

#[inline]
pub(crate) fn check_same_len(left: usize, right: usize) -> Result<()> {
    if left == right { Ok(()) } else { Err(Error::LengthMismatch { left, right }) }
}
