//! A scope that is kept, to be run again.

use std::fmt;

use super::{DeferOps, Log, Scope, Vectors};
use crate::backend::{Backend, Deferral, Replay, ScopeKind};
use crate::error::Result;

type Body<B, V> =
    Box<dyn for<'s> Fn(&Scope<'_, B>, <V as Vectors>::Slices<'s>) -> Result<()> + Send>;

/// What [`record`](super::DeferOps::record) makes: some calls, their vectors and their scratch. On
/// an NVIDIA GPU it is a CUDA graph.
///
/// # Laws
///
/// - A replay does what the body would do in a [deferred scope](super), with what the vectors hold
///   then. Nothing else passes from one replay to the next, even after an error.
/// - Captured values are those of the recording. To change one, keep it in a vector.
/// - A bad argument is an error from `record`, or else from each replay.
///
/// A loop runs until the device says stop by reading a value between batches of replays. The body
/// should then do no harm when it runs after that.
///
/// ```
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// let mut halve = dev.record(dev.upload(&[1000u32])?, |dev, number| {
///     dev.transform_in_place(number, func!(|x: u32| x / 2))
/// })?;
/// while halve.vectors().get(0)? > 0 {
///     halve.replay_times(4)?;
/// }
/// assert_eq!(halve.into_vectors().to_vec()?, [0]);
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
///
/// The vectors cannot be freed or resized while it lives:
///
/// ```compile_fail,E0505
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// let mut numbers = dev.zeros::<u32>(9)?;
/// let mut fill = dev.record(&mut numbers, |dev, numbers| dev.fill(numbers, 7))?;
/// drop(numbers);
/// fill.replay()?;
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
///
/// Nor can the body use any other:
///
/// ```compile_fail,E0373
/// # use upsweep_spec::{prelude::*, Reference};
/// # let dev = Reference::new();
/// let other = dev.zeros::<u32>(9)?;
/// dev.record(dev.zeros::<u32>(9)?, |dev, numbers| dev.copy(&other, numbers))?;
/// # Ok::<(), upsweep_spec::Error>(())
/// ```
pub struct Recording<'a, B, V: Vectors> {
    backend: &'a B,
    form: Form<B, V>,
    vectors: V,
}

enum Form<B, V: Vectors> {
    /// The handle that the body's calls were made on, which keeps them.
    Recorded { handle: B, log: Log },
    /// The backend records nothing, so the body runs again.
    Repeated(Body<B, V>),
}

fn deferral_of(handle: &impl Backend) -> &dyn Deferral {
    handle.deferral().expect("the handle of a scope has a deferral")
}

/// Has `handle` keep the calls of `body`, and returns their log.
fn record_on<B: Backend>(
    handle: &B,
    body: impl FnOnce(&Scope<'_, B>) -> Result<()>,
) -> Result<Log> {
    let log = Log::default();
    let outcome = body(&Scope::new(handle, &log));
    log.finish(None).and(outcome)?;
    deferral_of(handle).end_recording()?;
    Ok(log)
}

/// Replays what `handle` has kept, with at most one wait.
///
/// # Safety
///
/// Every vector that the calls use is alive, and is borrowed as they need it.
unsafe fn replay_on(handle: &impl Backend, log: &Log, times: usize) -> Result<()> {
    let deferral = deferral_of(handle);
    // SAFETY: the caller's promise is the same.
    let queued = (0..times).try_for_each(|_| unsafe { deferral.replay(Replay::Queued) });
    log.finish(Some(deferral)).and(queued)
}

/// Records `body`, which may use any vector of the device, and replays it once.
///
/// # Safety
///
/// Each of those vectors is borrowed, and is not resized, until this returns.
pub(super) unsafe fn replay_once<B: Backend>(
    backend: &B,
    body: &dyn Fn(&Scope<'_, B>) -> Result<()>,
) -> Result<()> {
    let Some(handle) = backend.open_scope(ScopeKind::RecordedOnAnyVectors)? else {
        return backend.defer(body);
    };
    // SAFETY: the caller vouches for the device's vectors, and the handle keeps its own.
    unsafe { replay_on(&handle, &record_on(&handle, body)?, 1) }
}

impl<'a, B: Backend, V: Vectors> Recording<'a, B, V> {
    pub(super) fn new(backend: &'a B, mut vectors: V, body: Body<B, V>) -> Result<Self> {
        vectors.check_vectors(backend.memory())?;
        let Some(handle) = backend.open_scope(ScopeKind::Recorded)? else {
            return Ok(Self { backend, form: Form::Repeated(body), vectors });
        };
        // The handle's memory is its own, so its calls refuse any vector that is not lent to it or
        // made by it. All that the recording uses thus lives as long as it does.
        // SAFETY: the vectors are checked, and the device's addresses are valid in that memory.
        let log = record_on(&handle, |dev| body(dev, unsafe { vectors.lend(handle.memory()) }))?;
        Ok(Self { backend, form: Form::Recorded { handle, log }, vectors })
    }

    /// Lends the vectors, to be read or given new contents by any call.
    pub fn vectors(&mut self) -> V::Slices<'_> {
        // SAFETY: they were checked for this memory.
        unsafe { self.vectors.lend(self.backend.memory()) }
    }

    /// Ends the recording, and gives the vectors back.
    pub fn into_vectors(self) -> V {
        self.vectors
    }

    /// Runs the calls once. It waits only if one of them can fail on its data.
    pub fn replay(&mut self) -> Result<()> {
        self.replay_times(1)
    }

    /// Runs the calls `times` times, with at most one wait, and returns the first error.
    pub fn replay_times(&mut self, times: usize) -> Result<()> {
        match &self.form {
            // SAFETY: the vectors are held, and none is lent.
            Form::Recorded { handle, log } => unsafe { replay_on(handle, log, times) },
            Form::Repeated(body) => (0..times).try_for_each(|_| {
                let log = Log::default();
                // SAFETY: the vectors were checked for this memory.
                let slices = unsafe { self.vectors.lend(self.backend.memory()) };
                let outcome = body(&Scope::new(self.backend, &log), slices);
                log.finish(None).and(outcome)
            }),
        }
    }

    /// Puts one replay on the device's stream while you are capturing that into a CUDA graph of
    /// your own. It allocates nothing, and waits for nothing. Faults are kept for
    /// [`check`](Self::check). Where there is no capture, the replay simply runs.
    ///
    /// # Safety
    ///
    /// - The recording outlives every launch of your graph.
    /// - Each launch is on the device's stream, or is ordered with it both ways, and is made while
    ///   no slice from [`vectors`](Self::vectors) is alive.
    /// - You order the work with any other stream that uses a vector which is shared with cudarc.
    pub unsafe fn replay_in_capture(&mut self) -> Result<()> {
        match &self.form {
            // SAFETY: the caller's promises make each launch as safe as a replay.
            Form::Recorded { handle, .. } => unsafe {
                deferral_of(handle).replay(Replay::Captured)
            },
            Form::Repeated(_) => self.replay(),
        }
    }

    /// Waits for the launches of a graph that holds a [replay](Self::replay_in_capture), if they
    /// can fail on their data, and returns the first fault since the last check.
    pub fn check(&mut self) -> Result<()> {
        self.replay_times(0)
    }
}

impl<B: Backend, V: Vectors> fmt::Debug for Recording<'_, B, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Recording").field(&self.backend.memory().name()).finish()
    }
}
