//! Where the items of a sort start and end.

use std::ops::Range;

use upsweep_spec::Faults;
use upsweep_spec::sink::Writer;
use upsweep_spec::source::Reader;
use upsweep_spec::target::Slots;

use crate::scratch::Places;

/// Items that can be read and overwritten by index.
///
/// Each method needs its indices to be in range, and no other thread to be writing them.
pub(super) trait Home: Copy + Send + Sync {
    type Item: Copy + Send + Sync;

    unsafe fn read(&self, index: usize) -> Self::Item;

    unsafe fn write(&self, index: usize, item: &Self::Item);

    /// Copies the items of `range` to the first places of `to`.
    #[inline]
    unsafe fn load(self, range: Range<usize>, to: Places<Self::Item>) {
        for offset in 0..range.len() {
            // SAFETY: the caller has both ranges to itself.
            unsafe { to.set(offset, &self.read(range.start + offset)) };
        }
    }

    /// The reverse of `load`.
    #[inline]
    unsafe fn store(self, range: Range<usize>, from: Places<Self::Item>) {
        for offset in 0..range.len() {
            // SAFETY: the caller has both ranges to itself.
            unsafe { self.write(range.start + offset, from.get(offset)) };
        }
    }
}

impl<T: Copy + Send + Sync> Home for Places<T> {
    type Item = T;

    #[inline]
    unsafe fn read(&self, index: usize) -> T {
        // SAFETY: the caller's promises are the same.
        unsafe { *self.get(index) }
    }

    #[inline]
    unsafe fn write(&self, index: usize, item: &T) {
        // SAFETY: the caller's promises are the same.
        unsafe { self.set(index, item) }
    }
}

/// The keys and values of a call, which have been checked.
#[derive(Clone, Copy)]
pub(super) struct Pairs<'a, K, V> {
    pub(super) keys: K,
    pub(super) values: V,
    pub(super) faults: &'a Faults,
}

impl<KR, KW, VR, VW> Home for Pairs<'_, Slots<KR, KW>, Slots<VR, VW>>
where
    KR: Reader,
    KW: Writer<KR::Output>,
    VR: Reader,
    VW: Writer<VR::Output>,
{
    type Item = (KR::Output, VR::Output);

    #[inline]
    unsafe fn read(&self, index: usize) -> Self::Item {
        let Self { keys, values, faults } = self;
        // SAFETY: both are checked, and the caller vouches for the index.
        unsafe { (keys.reader.read(index, faults), values.reader.read(index, faults)) }
    }

    #[inline]
    unsafe fn write(&self, index: usize, (key, value): &Self::Item) {
        // SAFETY: both are checked, and the caller vouches for the index.
        unsafe {
            self.keys.writer.write(index, key, self.faults);
            self.values.writer.write(index, value, self.faults);
        }
    }
}
