//! Lazy inputs. A source is a length and a way to find item `i`, so a chain of them runs inside
//! the primitive that reads it, with no pass and no buffer of its own.

use std::ops::RangeBounds;
use std::sync::Arc;

use crate::argument::Item;
use crate::error::Result;
use crate::function::plan::{Length, SourcePlan};
use crate::function::{Body, Faults, Func};
use crate::item::limits::{check_items, check_size};
use crate::item::{Index, Layout};
use crate::memory::Memory;
use crate::seal::Seal;

/// Most of `Reader`, for a source that gives a name to the one that its method `composed` builds.
/// That one has a `func!` in it, and so has no name of its own.
macro_rules! read_as_composed {
    () => {
        const SEAL: $crate::seal::Seal = $crate::seal::Seal;

        #[inline]
        fn check(&self, memory: &std::sync::Arc<dyn $crate::Memory>) -> $crate::Result<()> {
            self.composed().check(memory)
        }

        #[inline(always)]
        unsafe fn read(&self, index: usize, faults: &$crate::Faults) -> Self::Output {
            // SAFETY: the check is that source's, and it has at least as many items.
            unsafe { self.composed().read(index, faults) }
        }

        fn plan(&self) -> $crate::plan::SourcePlan {
            self.composed().plan()
        }
    };
}
pub(super) use read_as_composed;

mod captured;
mod column;
mod constant;
mod counting;
mod descents;
mod enumerate;
mod gather;
mod map;
mod non_negative;
mod random;
mod rev;
mod shuffled;
pub(crate) mod take;
mod window;
pub(crate) mod with_length;
mod zip;

pub use constant::Constant;
pub use counting::Counting;
pub(crate) use descents::Descents;
pub use enumerate::Enumerate;
pub use gather::Gather;
pub use map::Map;
pub(crate) use non_negative::NonNegative;
pub use random::Random;
pub use rev::Rev;
pub use shuffled::Shuffled;
pub use take::Take;
pub use window::Window;
pub use zip::Zip;

/// An input of a primitive: `&DeviceVec`, a [`Slice`](crate::Slice), [`Constant`], [`Counting`],
/// [`Random`], `&PackedVec`, `&Expansion`, a tuple of sources of one length, or what the methods
/// here make of any of them.
///
/// Building a source never fails. What is wrong with it is an error from the call that reads it.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// let letters = dev.upload(b"abcd")?;
/// let picks = dev.upload(&[3u32, 0, 0])?;
/// assert_eq!(dev.collect(letters.rev().gather(&picks).slice(..2))?.to_vec()?, b"ad");
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a source, or a tuple of up to six",
    note = "borrow a device vector, as in `&vector`; put host data on the device with `upload`",
    note = "a tuple has at most six columns: nest any more, as in `((a, b, c, d), (e, f, g))`"
)]
pub trait Source: Copy {
    #[doc(hidden)]
    const SEAL: Seal;

    /// The type of its items.
    type Item: Item;

    /// The form in which backends read it.
    type Reader: Reader<Output = Self::Item>;

    /// Turns it into the form in which backends read it.
    #[cfg_attr(not(feature = "port"), doc(hidden))]
    fn reader(self) -> Self::Reader;

    /// How many items it has. If its length is on the device, this may be only a bound.
    fn len(self) -> usize {
        self.reader().length()
    }

    /// Whether it has none.
    #[allow(clippy::wrong_self_convention, reason = "sources are Copy")]
    fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The function of each item.
    #[doc(alias = "transform_iterator")]
    #[allow(clippy::type_complexity, reason = "a concrete Func lets parameter types be inferred")]
    fn map<R: Item, B: Body<(Self::Item,), R>>(
        self,
        function: Func<(Self::Item,), R, B>,
    ) -> Map<Self::Reader, Func<(Self::Item,), R, B>> {
        Map { source: self.reader(), function }
    }

    /// Its items paired with those of a source of the same length.
    #[doc(alias = "zip_iterator")]
    fn zip<S: Source>(self, other: S) -> Zip<(Self::Reader, S::Reader)> {
        (self, other).reader()
    }

    /// Its items, each after its position.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let letters = dev.upload(b"a b c")?;
    /// let (spaces, _) = dev.select(letters.enumerate(), func!(|(_, c): (usize, u8)| c == b' '))?;
    /// assert_eq!(spaces.to_vec()?, [1, 3]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn enumerate(self) -> Enumerate<Self::Reader> {
        Enumerate(self.reader())
    }

    /// Its items in a random order, which depends only on `seed` and on the length, and is the same
    /// on every backend. The start of a shuffle is a sample without replacement, and costs only as
    /// much as its own length.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let mut deck = dev.collect(Counting::new(0u8, 52).shuffled(7))?;
    /// assert!(!dev.is_sorted(&deck, Ascending)?);
    /// dev.sort(&mut deck, Ascending)?;
    /// assert_eq!(deck.to_vec()?, Vec::from_iter(0..52));
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "shuffle", alias = "shuffle_copy", alias = "shuffle_iterator")]
    fn shuffled(self, seed: u64) -> Shuffled<Self::Reader> {
        Shuffled::new(self.reader(), seed)
    }

    /// Its items, last first.
    #[doc(alias = "reverse_iterator")]
    fn rev(self) -> Rev<Self::Reader> {
        Rev(self.reader())
    }

    /// Its item at each of `indices`. An index out of range is an error.
    #[doc(alias = "permutation_iterator")]
    fn gather<I: Source<Item: Index>>(self, indices: I) -> Gather<Self::Reader, I::Reader> {
        Gather { source: self.reader(), indices: indices.reader() }
    }

    /// A range of its items. A range that does not fit is an error.
    fn slice(self, range: impl RangeBounds<usize>) -> Window<Self::Reader> {
        Window::new(self.reader(), range)
    }
}

/// A source as backends see it: native code for the host, and a description for other devices.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a source, or a tuple of up to six",
    note = "borrow a device vector, as in `&vector`; put host data on the device with `upload`",
    note = "a tuple has at most six columns: nest any more, as in `((a, b, c, d), (e, f, g))`"
)]
#[cfg_attr(not(feature = "port"), doc(hidden))]
pub trait Reader: Copy + Send + Sync {
    #[doc(hidden)]
    const SEAL: Seal;

    /// Whether it is a packed vector with no adaptor, so that its plan is `SourcePlan::Packed`.
    #[doc(hidden)]
    const IS_PACKED: bool = false;

    /// The type of its items.
    type Output: Item;

    /// How many items it has, or a bound if only the device knows.
    fn length(&self) -> usize;

    /// Where its length is. A backend's `run_` methods get only lengths that the host knows.
    #[doc(hidden)]
    #[inline]
    fn length_plan(&self) -> Length {
        Length::Host(self.length())
    }

    /// Refuses a source that is malformed, or that reads from another memory.
    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()>;

    /// Finds an item on the host.
    ///
    /// # Safety
    ///
    /// `check` has passed for a host memory, and `index` is below the length.
    unsafe fn read(&self, index: usize, faults: &Faults) -> Self::Output;

    /// Describes the source.
    fn plan(&self) -> SourcePlan;
}

impl<R: Reader> Source for R {
    const SEAL: Seal = Seal;

    type Item = R::Output;
    type Reader = Self;

    #[doc(hidden)]
    #[inline]
    fn reader(self) -> Self {
        self
    }
}

/// The reader of `source`, once it is known to be fit for a call on `memory`.
#[inline]
pub(crate) fn checked<S: Source>(source: S, memory: &Arc<dyn Memory>) -> Result<S::Reader> {
    let reader = source.reader();
    reader.check(memory)?;
    check_length_on_host(const { S::Item::LAYOUT.size() }, reader.length(), reader.length_plan())?;
    Ok(reader)
}

#[inline]
fn check_length_on_host(item_bytes: usize, len: usize, length: Length) -> Result<()> {
    check_size(item_bytes, len)?;
    length.check_on_host("this call")
}

/// As [`checked`], but its length may be on the device. Items past that may be uninitialised, so
/// the caller must go by [`Reader::length_plan`].
#[inline]
pub(crate) fn checked_with_any_length<S: Source>(
    source: S,
    memory: &Arc<dyn Memory>,
) -> Result<S::Reader> {
    let reader = source.reader();
    reader.check(memory)?;
    check_items::<S::Item>(reader.length())?;
    Ok(reader)
}
