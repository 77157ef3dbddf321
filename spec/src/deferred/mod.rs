//! Programs that do not wait for the host between calls.
//!
//! A [`Scope`] has the [primitives](crate::primitives), under the same names and with the same
//! laws, but none of them waits. [`defer`](DeferOps::defer) runs a closure in one, and
//! [`record`](DeferOps::record) makes a [`Recording`] of it, which CUDA replays as a graph.
//!
//! ```
//! # use upsweep_spec::{prelude::*, Reference};
//! # let dev = Reference::new();
//! let sales = dev.upload(&[7u32, 0, 3, 7, 0, 3, 7])?;
//! let shares = dev.defer(|dev| {
//!     let mut sold = dev.select(&sales, func!(|item: u32| item > 0))?;
//!     dev.sort(&mut sold, Ascending)?;
//!     let (_, counts) = dev.run_lengths(&sold)?;
//!     let total = dev.reduce(&counts, 0, Add)?;
//!     dev.transform(&counts, func!(|count: usize| 100 * count / total[0]))
//! })?;
//! assert_eq!(shares.to_vec()?, [40, 60]);
//! # Ok::<(), upsweep_spec::Error>(())
//! ```
//!
//! # Values and lengths
//!
//! - A total or a count comes as a vector of one element. A function captures it as `total[0]`, a
//!   scan or a reduction can [`Start`] from it, and [`take`](Scope::take) makes it a length.
//! - A result whose length can depend on the data is a [`BoundedVec`](crate::BoundedVec), with room
//!   for the most that the call could give. The work of a later call follows its true length.
//! - Such a length passes through `map`, `zip`, `gather`, `enumerate` and `shuffled`, and is the
//!   length of a captured source. Lengths that must be equal are compared on the device.
//! - `rev`, `slice`, merges, set operations, `top_k`, `fill`, packing, segments, histograms of
//!   intervals, the target of a scatter, and the input of any call outside a scope need their
//!   lengths on the host. So does a sink that is resized to fit. Any other is
//!   [`LengthOnDevice`](crate::Error::LengthOnDevice).
//! - An output of positions or counts needs a type that is wide enough for the bound. Only a
//!   backend with no queue accepts one that just holds the true length.
//! - An `_into` form returns its count only if that depends on the data. A sink with too little
//!   room is [`SinkTooSmall`](crate::Error::SinkTooSmall), with the count needed.
//!
//! # Laws
//!
//! - A call gives the result that it gives outside a scope. Scans and reductions of floats give the
//!   same bits too, wherever their length is; the segmented ones and `scatter_reduce` repeat their
//!   own.
//! - A scope waits for the device at most once, at its end, and only if some call can fail on its
//!   data. The closure itself waits if it reads a vector, and so does the freeing of memory that
//!   the device's pool has no room for.
//! - A scope fails if any of its calls does, even if the closure ignores that. The error is
//!   [`InScope`](crate::Error::InScope), which names the first call that failed. A call may also
//!   return its error at once.
//! - The calls after a fault may still run. Their outputs are initialised but unspecified, as those
//!   of the call that failed are, and a sort's target holds the same pairs. So in a scope, bad
//!   offsets do not keep a call from writing.
//! - A backend with no queue makes each call at once, and gives the same results and errors.

mod checks;
mod composed;
mod copy;
mod counted;
mod expand;
mod find;
mod for_each;
mod histogram;
mod join;
mod log;
mod output;
mod recording;
mod reduce;
mod scan;
mod scatter;
mod scope;
pub(crate) mod scoped;
mod search;
mod segmented;
mod sets;
mod sort;
mod start;
mod top_k;
mod vectors;

pub use recording::Recording;
pub use scope::Scope;
pub use start::Start;
pub use vectors::Vectors;

pub use crate::argument::Count;
use crate::argument::{Columns, Item};
use crate::backend::{Backend, ScopeKind};
use crate::error::Result;
use log::Log;

/// What a deferred call returns items of type `T` in: a [`BoundedVec`](crate::BoundedVec), or a
/// tuple of them.
pub type Bounded<T> = <<T as Item>::Vecs as Columns<T>>::Bounded;

/// Running calls without waiting for them. The [module](self) has the laws.
pub trait DeferOps: Backend {
    /// Runs `body` in a deferred scope, and returns its result or else the scope's first error.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Error, Reference};
    /// # let dev = Reference::new();
    /// let (letters, picks) = (dev.upload(b"abc")?, dev.upload(&[2u32, 7])?);
    /// let error = dev.defer(|dev| dev.gather(&letters, &picks)).unwrap_err();
    /// assert!(matches!(error, Error::InScope { call: "gather", number: 1, .. }));
    /// assert_eq!(error.without_call(), Error::IndexOutOfRange { index: 7, len: 3 });
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    fn defer<R>(&self, body: impl FnOnce(&Scope<'_, Self>) -> Result<R>) -> Result<R> {
        let (handle, log) = (self.open_scope(ScopeKind::Deferred)?, Log::default());
        let backend = handle.as_ref().unwrap_or(self);
        let outcome = body(&Scope::new(backend, &log));
        log.finish(backend.deferral()).and(outcome)
    }

    /// Records what `body` does to `vectors`, to be replayed any number of times. Nothing runs yet.
    ///
    /// The body gets the vectors as slices, and may make more of its own. It can capture only plain
    /// values, so that nothing which the recording uses can be freed or moved. It must not read a
    /// vector on the host, and must make the same calls each time: a GPU runs it once, now, and a
    /// backend with no graphs runs it at each replay.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// let vectors = (dev.zeros::<u32>(4)?, dev.zeros::<u32>(1)?);
    /// let mut sum_of_odd = dev.record(vectors, |dev, (numbers, sum)| {
    ///     let odd = dev.select(&numbers, func!(|x: u32| x % 2 == 1))?;
    ///     dev.reduce_into(&odd, 0, Add, sum)
    /// })?;
    /// for (numbers, sum) in [([1, 2, 3, 4], 4), ([5, 7, 9, 0], 21)] {
    ///     sum_of_odd.vectors().0.copy_from_slice(&numbers)?;
    ///     sum_of_odd.replay()?;
    ///     assert_eq!(sum_of_odd.vectors().1.get(0)?, sum);
    /// }
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[doc(alias = "graph", alias = "capture")]
    fn record<V: Vectors, F>(&self, vectors: V, body: F) -> Result<Recording<'_, Self, V>>
    where
        F: Fn(&Scope<'_, Self>, V::Slices<'_>) -> Result<()> + Copy + Send + 'static,
    {
        Recording::new(self, vectors, Box::new(body))
    }
}

impl<B: Backend> DeferOps for B {}
