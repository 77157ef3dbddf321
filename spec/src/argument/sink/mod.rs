//! Outputs. A sink takes item `i` of a result inside the primitive that makes it.

use std::sync::Arc;

use crate::argument::Item;
use crate::argument::source::Reader;
use crate::error::{Error, Result};
use crate::function::plan::{SinkPlan, Symbols};
use crate::function::{Body, Faults, Func};
use crate::memory::{HasMemory, Memory};
use crate::seal::Seal;

mod column;
mod discard;
mod map;
mod unzip;

#[cfg_attr(not(feature = "port"), doc(hidden))]
pub use column::ColumnWriter;
pub use discard::Discard;
pub use map::Mapped;

/// An output of a primitive: `&mut DeviceVec` or `&mut PackedVec`, which is resized to fit; a
/// [`SliceMut`](crate::SliceMut), whose start takes the result and whose rest is left alone;
/// [`Discard`]; a tuple of sinks, one for each field; or [`after`](Self::after) of any of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a sink for `{T}`",
    note = "use `&mut vector`, `vector.slice_mut(..)` or `Discard::new()`, and for a tuple a tuple of sinks",
    note = "a tuple has at most six columns: nest any more, as in `((a, b, c, d), (e, f, g))`"
)]
pub trait Sink<T: Item>: Sized {
    #[doc(hidden)]
    const SEAL: Seal;

    /// The form in which backends write it.
    type Writer: Writer<T>;

    /// At most how many bytes it allocates for each item.
    #[doc(hidden)]
    const GROWTH: usize;

    /// A sink that passes the function of each item to this one.
    #[doc(alias = "transform_output_iterator")]
    fn after<A: Item, B: Body<(A,), T>>(
        self,
        function: Func<(A,), T, B>,
    ) -> Mapped<Func<(A,), T, B>, Self> {
        Mapped { function, sink: self }
    }

    /// Refuses a sink that is malformed or in another memory. Returns the most items it can take.
    #[doc(hidden)]
    fn room(&self, memory: &Arc<dyn Memory>) -> Result<usize>;

    /// Makes places for `len` items, at most `room`. A vector is empty until `close`.
    #[doc(hidden)]
    fn open(&mut self, len: usize) -> Result<Self::Writer>;

    /// Takes the first `len` items as the result.
    ///
    /// # Safety
    ///
    /// They have been written through the writer of the last `open`.
    #[doc(hidden)]
    unsafe fn close(&mut self, _len: usize) {}

    /// Takes all the items of `input`.
    ///
    /// # Safety
    ///
    /// `input` has passed its check for the backend's memory.
    #[doc(hidden)]
    unsafe fn receive<B: Copier>(self, backend: &B, input: impl Reader<Output = T>) -> Result<()> {
        // SAFETY: the input is checked, and a copy writes every item.
        unsafe {
            write_all(self, backend.vector_memory(), input.length(), |out| {
                backend.copy_items(input, out)
            })
        }
    }
}

/// A sink as backends see it: native code for the host, and a description for other devices.
#[cfg_attr(not(feature = "port"), doc(hidden))]
pub trait Writer<T: Item>: Copy + Send + Sync {
    #[doc(hidden)]
    const SEAL: Seal;

    /// Takes an item on the host.
    ///
    /// # Safety
    ///
    /// The sink is in a host memory, `index` is below the length that the backend was given, and
    /// no other thread is using that index.
    unsafe fn write(&self, index: usize, item: &T, faults: &Faults);

    /// Describes the sink.
    fn plan(&self) -> SinkPlan;
}

/// The two calls of a [`Backend`](crate::Backend) by which a sink takes a whole source. Each is the
/// `run_` method of its name, and assumes the same.
#[doc(hidden)]
#[allow(clippy::missing_safety_doc, reason = "the backend's methods state it")]
pub trait Copier: HasMemory {
    const SEAL: Seal;

    unsafe fn copy_items<R: Reader>(&self, input: R, output: impl Writer<R::Output>) -> Result<()>;
    unsafe fn pack_items(&self, input: impl Reader<Output = u32>, output: Symbols) -> Result<()>;
}

/// Has `run` write exactly `len` items to `sink`. It is not called for none.
///
/// # Safety
///
/// When `run` succeeds, it has written them all.
#[inline]
pub(crate) unsafe fn write_all<T: Item, K: Sink<T>>(
    mut sink: K,
    memory: &Arc<dyn Memory>,
    len: usize,
    run: impl FnOnce(K::Writer) -> Result<()> + Copy,
) -> Result<()> {
    let writer = open_for(&mut sink, memory, len)?;
    if len > 0 {
        run(writer)?;
    }
    // SAFETY: `run` wrote them.
    unsafe { sink.close(len) };
    Ok(())
}

/// This is apart from its caller so that a program compiles it once for each type of sink.
#[inline]
fn open_for<T: Item, K: Sink<T>>(
    sink: &mut K,
    memory: &Arc<dyn Memory>,
    len: usize,
) -> Result<K::Writer> {
    let capacity = sink.room(memory)?;
    if capacity < len {
        return Err(Error::SinkTooSmall { capacity, needed: len });
    }
    sink.open(len)
}

/// Has `run` write a result of up to `most` items to `sink`, and returns their count. `run` gets
/// a writer and its capacity. It is not called if `most` is zero.
///
/// A lazy input can be far longer than memory, so the worst case is allocated only up to a
/// budget. A result that outgrows it is computed again, at its exact length.
///
/// # Safety
///
/// `run` has written as many of the items that it counts as fit.
pub(crate) unsafe fn write_counted<T: Item, K: Sink<T>>(
    mut sink: K,
    memory: &Arc<dyn Memory>,
    most: usize,
    run: impl Fn(K::Writer, usize) -> Result<usize>,
) -> Result<usize> {
    // SAFETY: the caller's promises are the same.
    unsafe { fill_counted(&mut sink, memory, most, &run) }
}

/// The body of [`write_counted`], which a program thus compiles once for each type of sink.
unsafe fn fill_counted<T: Item, K: Sink<T>>(
    sink: &mut K,
    memory: &Arc<dyn Memory>,
    most: usize,
    run: &dyn Fn(K::Writer, usize) -> Result<usize>,
) -> Result<usize> {
    let rooms = [Room::of(sink, memory)?, Room::NONE];
    let [count, _] = until_it_fits(rooms, most, &mut |[capacity, _]| {
        let writer = sink.open(capacity)?;
        Ok([if most == 0 { 0 } else { run(writer, capacity)? }, 0])
    })?;
    // SAFETY: the last attempt had room for all `count` items.
    unsafe { sink.close(count) };
    Ok(count)
}

/// How many items a sink can take, and how many bytes it allocates for each.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    items: usize,
    growth: usize,
}

impl Room {
    /// The second room of a call that has one sink.
    const NONE: Self = Self { items: 0, growth: 0 };

    pub(crate) fn of<T: Item, K: Sink<T>>(sink: &K, memory: &Arc<dyn Memory>) -> Result<Self> {
        Ok(Self { items: sink.room(memory)?, growth: K::GROWTH })
    }
}

/// Calls `attempt` with a capacity for each of two sinks, and returns the counts that it finds.
///
/// The first capacities are the worst case, as far as a budget allows. If a count is over its
/// capacity, a second attempt gets the exact counts. If the worst case does not fit in memory, the
/// first attempt only counts.
pub(crate) fn until_it_fits(
    rooms: [Room; 2],
    most: usize,
    attempt: &mut dyn FnMut([usize; 2]) -> Result<[usize; 2]>,
) -> Result<[usize; 2]> {
    const BUDGET_BYTES: usize = 4 << 30;

    let budget = |room: Room| BUDGET_BYTES.checked_div(room.growth).unwrap_or(most);
    let guesses = rooms.map(|room| most.min(room.items).min(budget(room)));
    let (counts, capacities) = match attempt(guesses) {
        Err(Error::OutOfMemory { .. }) if rooms.iter().any(|room| room.growth > 0) => {
            (attempt([0; 2])?, [0; 2])
        }
        outcome => (outcome?, guesses),
    };
    if let Some((room, needed)) = rooms.iter().zip(counts).find(|(room, n)| *n > room.items) {
        return Err(Error::SinkTooSmall { capacity: room.items, needed });
    }
    let outgrown = counts.iter().zip(capacities).any(|(&count, capacity)| count > capacity);
    if outgrown && attempt(counts)? != counts {
        return Err(Error::Inconsistent);
    }
    Ok(counts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_attempt_must_find_what_the_first_counted() {
        // The budget has room for four items of this size.
        let room = Room { items: usize::MAX, growth: 1 << 30 };
        let second_finds = |count| {
            until_it_fits([room, Room::NONE], 9, &mut |[capacity, _]| {
                Ok([if capacity == 4 { 7 } else { count }, 0])
            })
        };
        assert_eq!([second_finds(7), second_finds(6)], [Ok([7, 0]), Err(Error::Inconsistent)]);
    }
}
