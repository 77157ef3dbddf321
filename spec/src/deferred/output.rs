//! How a deferred call makes room for a result whose length may be on the device.

use std::sync::Arc;

use super::composed::Queued;
use super::{Bounded, Scope};
use crate::argument::sink::{write_all, write_counted};
use crate::argument::{Columns, Item, ResultLength, Sink};
use crate::backend::Backend;
use crate::error::{Error, Result};
use crate::function::plan::Length;
use crate::memory::{Address, DeviceVec, Memory};

/// The sink of a call.
pub(super) struct Output<K> {
    sink: K,
    /// Whether it fills new vectors, which become [`Bounded`]. No other vector may be left with
    /// uninitialised elements.
    is_new: bool,
}

/// The sink that a program gave to an `_into` form.
pub(super) fn given<K>(sink: K) -> Output<K> {
    Output { sink, is_new: false }
}

/// The sink of new vectors, which the caller then makes [`Bounded`].
pub(super) fn new_vecs<K>(sink: K) -> Output<K> {
    Output { sink, is_new: true }
}

impl<K> Output<K> {
    /// Refuses a vector of the program's, which would be resized to a length on the device.
    fn check_fixed<T: Item>(&self) -> Result<()>
    where
        K: Sink<T>,
    {
        if self.is_new || K::GROWTH == 0 {
            return Ok(());
        }
        Err(Error::LengthOnDevice { needed_by: "a sink that is resized to fit, unlike a slice," })
    }

    /// Checks that it can take a result whose length is on the device, and returns its capacity.
    pub(super) fn room<T: Item>(&mut self, memory: &Arc<dyn Memory>) -> Result<usize>
    where
        K: Sink<T>,
    {
        self.check_fixed()?;
        self.sink.room(memory)
    }
}

/// How many results a call had.
pub(super) enum Counted {
    Fetched(usize),
    Device(DeviceVec<usize>),
}

impl From<Counted> for ResultLength {
    fn from(count: Counted) -> Self {
        match count {
            Counted::Fetched(_) => Self::Fetched,
            Counted::Device(count) => Self::Device(Arc::new(count)),
        }
    }
}

impl<B: Backend> Scope<'_, B> {
    /// New vectors, which `write` fills.
    pub(super) fn collected<T: Item, L: Into<ResultLength>>(
        &self,
        write: impl FnOnce(Output<T::VecsSink<'_>>) -> Result<L>,
    ) -> Result<Bounded<T>> {
        let mut vecs = T::new_vecs(self.memory());
        let length = write(new_vecs(T::vecs_sink(&mut vecs)))?;
        Ok(vecs.bounded(&length.into()))
    }

    /// The count as a vector of one element.
    pub(super) fn stored(&self, count: Counted) -> Result<DeviceVec<usize>> {
        match count {
            Counted::Fetched(count) => DeviceVec::upload_to(self.memory(), &[count]),
            Counted::Device(count) => Ok(count),
        }
    }

    /// Has `run` write an item for each of `length`. It is not called if that is known to be zero.
    ///
    /// # Safety
    ///
    /// When `run` succeeds, it has gone by the length that it is given, and written that many.
    pub(super) unsafe fn write_each<T: Item, K: Sink<T>>(
        &self,
        mut output: Output<K>,
        length: Length,
        run: impl FnOnce(&Length, K::Writer) -> Result<()> + Copy,
    ) -> Result<ResultLength> {
        let (length, result) = match length {
            Length::Host(_) => (length, ResultLength::Host),
            Length::Fetched(_) => output.check_fixed().map(|()| (length, ResultLength::Fetched))?,
            _ => {
                let capacity = output.room(self.memory())?;
                self.length_of_result(length, capacity, output.is_new)?
            }
        };
        if let Some(len) = length.known() {
            // SAFETY: the caller's promise is the same.
            unsafe { write_all(output.sink, self.memory(), len, |writer| run(&length, writer))? };
        } else {
            run(&length, output.sink.open(length.bound())?)?;
            // SAFETY: only new vectors are closed past what was written, and they become bounded.
            unsafe { output.sink.close(length.bound()) };
        }
        Ok(result)
    }

    /// A length on the device, held to a sink's capacity. A new vector gets a copy of its own,
    /// since the program may go on to change the count that it came from.
    fn length_of_result(
        &self,
        mut length: Length,
        capacity: usize,
        is_new: bool,
    ) -> Result<(Length, ResultLength)> {
        if capacity < length.bound() {
            length = Length::Fitting(Box::new(length), capacity);
        }
        if !is_new {
            return Ok((length, ResultLength::Host));
        }
        let count = self.queued().expect("the length is on a device").room::<usize>(1)?;
        Ok((Length::Saved(Box::new(length), count.address()), Counted::Device(count).into()))
    }

    /// Has `queue`, or else `run`, write at most one item for each of `length`. Each gets a writer
    /// and its capacity. `queue` stores its count at an address, and `run` returns it.
    ///
    /// # Safety
    ///
    /// Each has written as many of the items that it counts as fit.
    pub(super) unsafe fn write_some<T: Item, K: Sink<T>>(
        &self,
        mut output: Output<K>,
        length: &Length,
        queue: impl FnOnce(Queued<'_>, K::Writer, usize, Address) -> Result<()>,
        run: impl Fn(K::Writer, usize) -> Result<usize>,
    ) -> Result<Counted> {
        output.check_fixed()?;
        let Some(queued) = self.queued() else {
            // SAFETY: the caller's promise is the same.
            let count = unsafe { write_counted(output.sink, self.memory(), length.bound(), run)? };
            return Ok(Counted::Fetched(count));
        };
        let capacity = output.sink.room(self.memory())?.min(length.bound());
        let writer = output.sink.open(capacity)?;
        if length.known() == Some(0) {
            return DeviceVec::zeros_in(self.memory(), 1).map(Counted::Device);
        }
        let count = queued.room::<usize>(1)?;
        queue(queued, writer, capacity, count.address())?;
        // SAFETY: only new vectors are closed past what was written, and they become bounded.
        unsafe { output.sink.close(capacity) };
        Ok(Counted::Device(count))
    }
}
