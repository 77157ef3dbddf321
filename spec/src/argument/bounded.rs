//! A vector whose length may live on the device.

use std::fmt;
use std::sync::Arc;

use super::sink::ColumnWriter;
use super::source::take::Knowledge;
use super::source::{Reader, Take};
use super::target::Slots;
use super::{Constant, Source, Target};
use crate::error::Result;
use crate::function::Faults;
use crate::function::plan::SourcePlan;
use crate::item::Element;
use crate::memory::{DeviceVec, Memory, Slice};
use crate::seal::Seal;

/// A result of a call in a [`Scope`](crate::Scope). It has room for as many elements as the call
/// could give, and its true length may be known only to the device.
///
/// `&vector` is a [`Source`] and `&mut vector` a [`Target`], each of the true length.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// let odd = dev.defer(|dev| dev.select(Counting::new(0u32, 6), func!(|x: u32| x % 2 == 1)))?;
/// let odd: DeviceVec<u32> = odd.into_vec()?;
/// assert_eq!(odd.to_vec()?, [1, 3, 5]);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
pub struct BoundedVec<T> {
    /// As many elements as the bound. Those past the true length are uninitialised.
    elements: DeviceVec<T>,
    len: ResultLength,
}

/// Where the length of a result is.
#[derive(Clone)]
pub enum ResultLength {
    /// The host knew it beforehand.
    Host,
    /// It depends on the data, but the backend defers nothing, so the host knows it now.
    Fetched,
    /// It is the one element of this vector, which nothing changes, and is within the bound.
    Device(Arc<DeviceVec<usize>>),
}

impl<T: Element> BoundedVec<T> {
    pub(crate) fn new(elements: DeviceVec<T>, len: ResultLength) -> Self {
        Self { elements, len }
    }

    /// Its length, as a source of one item.
    pub fn count(&self) -> Count<'_> {
        let stored = match &self.len {
            ResultLength::Device(count) => Some(DeviceVec::slice(count, ..)),
            ResultLength::Host | ResultLength::Fetched => None,
        };
        Count { stored, known: self.elements.len() }
    }

    /// The same elements in an ordinary vector. This copies none, but waits if it has to read the
    /// length from the device.
    pub fn into_vec(mut self) -> Result<DeviceVec<T>> {
        let len = self.len()?;
        self.elements.truncate(len);
        self.elements.buffer.trim(len * size_of::<T>());
        Ok(self.elements)
    }

    /// Copies the elements to the host.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        DeviceVec::slice(&self.elements, ..self.len()?).to_vec()
    }

    /// Its true length. This waits if it has to read that from the device.
    pub fn len(&self) -> Result<usize> {
        let Count { stored, known } = self.count();
        stored.map_or(Ok(known), |count| count.get(0))
    }

    /// Whether it has no elements. This waits as [`len`](Self::len) does.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.len()? == 0)
    }
}

impl<T: Element> From<DeviceVec<T>> for BoundedVec<T> {
    fn from(elements: DeviceVec<T>) -> Self {
        Self::new(elements, ResultLength::Host)
    }
}

impl<T: Element> fmt::Debug for BoundedVec<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at most {:?}", self.elements)
    }
}

impl<'a, T: Element> Source for &'a BoundedVec<T> {
    const SEAL: Seal = Seal;

    type Item = T;
    type Reader = Take<Slice<'a, T>, Count<'a>>;

    fn reader(self) -> Self::Reader {
        let knowledge = match self.len {
            ResultLength::Host => Knowledge::Whole,
            ResultLength::Fetched => Knowledge::Fetched(self.elements.len()),
            ResultLength::Device(_) => Knowledge::InRange,
        };
        Take { source: DeviceVec::slice(&self.elements, ..), count: self.count(), knowledge }
    }
}

impl<'a, T: Element> Target for &'a mut BoundedVec<T> {
    const SEAL: Seal = Seal;

    type Item = T;
    type Reader = Take<Slice<'a, T>, Count<'a>>;
    type Writer = ColumnWriter<T>;

    fn slots(self) -> Slots<Self::Reader, Self::Writer> {
        let vector: &'a BoundedVec<T> = self;
        Slots { reader: vector.reader(), writer: ColumnWriter::at(vector.elements.address()) }
    }
}

/// What [`BoundedVec::count`] gives: a source whose one item is the vector's length.
#[derive(Clone, Copy, Debug)]
#[must_use = "a source does nothing until a primitive reads it"]
pub struct Count<'a> {
    stored: Option<Slice<'a, usize>>,
    /// The length, if none is stored.
    known: usize,
}

impl Reader for Count<'_> {
    const SEAL: Seal = Seal;

    type Output = usize;

    #[inline]
    fn length(&self) -> usize {
        1
    }

    fn check(&self, memory: &Arc<dyn Memory>) -> Result<()> {
        self.stored.map_or(Ok(()), |count| count.check(memory))
    }

    #[inline]
    unsafe fn read(&self, index: usize, faults: &Faults) -> usize {
        // SAFETY: the check and the length are the slice's.
        self.stored.map_or(self.known, |count| unsafe { count.read(index, faults) })
    }

    fn plan(&self) -> SourcePlan {
        self.stored.map_or_else(|| Constant::new(self.known, 1).plan(), |count| count.plan())
    }
}
