//! Ranges of addresses in the host process.

/// A range of addresses.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Span {
    pub start: usize,
    pub bytes: usize,
}

impl Span {
    #[inline]
    pub(crate) fn holds(self, address: usize, bytes: usize) -> bool {
        self.bytes.checked_sub(address.wrapping_sub(self.start)).is_some_and(|left| bytes <= left)
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.start < other.start + other.bytes && other.start < self.start + self.bytes
    }
}
