//! Functions with effects.

use super::Scope;
use super::composed::planned;
use crate::argument::{Item, Source};
use crate::backend::Backend;
use crate::error::Result;
use crate::function::{Body, Effect};
#[cfg(doc)]
use crate::primitives::*;

impl<B: Backend> Scope<'_, B> {
    /// The deferred form of [`ForEachOps::for_each`].
    ///
    /// This is one level of a breadth-first search. It claims each neighbour of the frontier by its
    /// depth, and appends it to one queue of all the vertices reached, so no count needs a reset.
    ///
    /// ```
    /// # use upsweep_spec::{prelude::*, Reference};
    /// # let dev = Reference::new();
    /// const UNSEEN: u32 = u32::MAX;
    /// // The neighbours of vertex `v` are `targets[offsets[v]..offsets[v + 1]]`.
    /// let (offsets, targets) = (dev.upload(&[0usize, 2, 3, 4, 4])?, dev.upload(&[1usize, 2, 3, 3])?);
    /// let mut depths = dev.upload(&[0, UNSEEN, UNSEEN, UNSEEN])?;
    /// // The queue starts with vertex 0. It has been visited up to `done`, and filled up to `end`.
    /// let queue = (dev.zeros::<usize>(4)?, dev.upload(&[0usize])?, dev.upload(&[1usize])?);
    ///
    /// let vectors = (&offsets, &targets, &mut depths, queue);
    /// let mut level = dev.record(vectors, |dev, (offsets, targets, mut depths, queue)| {
    ///     let (mut queue, mut done, mut end) = queue;
    ///     let (first, size) = dev.transform((&done, &end), func!(|(a, b): (usize, usize)| (a, b - a)))?;
    ///     dev.copy(&end, &mut done)?;
    ///     let frontier = dev.take(Counting::new(0, queue.len()), &size)?;
    ///     dev.for_each(frontier, effect!(|i: usize| {
    ///         let vertex = queue[first[0] + i];
    ///         for edge in offsets[vertex]..offsets[vertex + 1] {
    ///             if depths.compare_and_swap(targets[edge], UNSEEN, depths[vertex] + 1) == UNSEEN {
    ///                 queue.store(end.fetch_add(0, 1), targets[edge]);
    ///             }
    ///         }
    ///     }))
    /// })?;
    /// level.replay_times(3)?;
    /// drop(level);
    /// assert_eq!(depths.to_vec()?, [0, 1, 1, 2]);
    /// # Ok::<(), upsweep_spec::Error>(())
    /// ```
    #[track_caller]
    pub fn for_each<S: Source, U: Item>(
        &self,
        input: S,
        effect: Effect<(S::Item,), U, impl Body<(S::Item,), U>>,
    ) -> Result<()> {
        self.call("for_each", || {
            let ((input, length), Effect(effect)) = (self.input(input)?, effect);
            effect.body().check(self.memory())?;
            // SAFETY: both are checked.
            unsafe {
                match self.queued() {
                    _ if length.known() == Some(0) => Ok(()),
                    Some(queued) => queued
                        .deferral
                        .queue_for_each(&planned(input, &length), &effect.body().plan()),
                    None => self.backend.run_for_each(input, effect),
                }
            }
        })
    }
}
