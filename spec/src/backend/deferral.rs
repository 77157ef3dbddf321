//! What a backend with a queue adds, so that a scope need not wait.

use super::{SegmentLengths, SetOperation};
use crate::argument::Item;
use crate::argument::source::Reader;
use crate::error::{Error, Result};
use crate::function::plan::{
    Column, FuncPlan, Length, OperatorPlan, OrderPlan, SinkPlan, SourcePlan, Value,
};
use crate::item::Type;
use crate::memory::Address;

/// What becomes of the calls in a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    /// They are queued. The handle has the device's own memory.
    Deferred,
    /// They are kept, to be replayed. The handle has a memory of its own, in which the device's
    /// addresses are valid too. That memory refuses uploads and downloads, and keeps all that it
    /// allocates for as long as it lives.
    Recorded,
    /// The same, but that memory [accepts](crate::Memory::accepts) the device's vectors too. Only
    /// [`Scoped`](crate::port::Scoped) asks for this, and it keeps them alive itself.
    RecordedOnAnyVectors,
}

/// The plan of a source, with the type of its items and its length.
#[derive(Clone, Debug)]
pub struct Input {
    /// How to find an item.
    pub plan: SourcePlan,
    /// The type of the items.
    pub ty: Type,
    /// How many items there are, or at most how many if there is a `device_len`.
    pub len: usize,
    /// The true length, if only the device has it. No item past it may be read.
    pub device_len: Option<Length>,
}

impl Input {
    /// Describes a source whose length the host knows.
    pub fn of<R: Reader>(reader: R) -> Self {
        let (plan, len) = (reader.plan(), reader.length());
        Self { plan, ty: R::Output::ITEM_TYPE, len, device_len: None }
    }

    /// The same items, of which there are `length`.
    pub(crate) fn with_length(self, length: &Length) -> Self {
        let device_len = length.known().is_none().then(|| length.clone());
        Self { len: length.bound(), device_len, ..self }
    }
}

/// The outputs of a call whose number of results depends on the data.
#[derive(Clone, Copy, Debug)]
pub struct CountedSinks<'a, const N: usize> {
    /// Where the results go.
    pub sinks: [&'a SinkPlan; N],
    /// How many places each sink has. It is a fault if there are more results.
    pub capacity: usize,
    /// Where to store, as a `usize`, how many results were written.
    pub count: Address,
}

/// The first fault of a scope.
#[derive(Debug)]
pub struct Report {
    /// The step that it was raised in.
    pub step: usize,
    /// What was wrong.
    pub failure: Failure,
}

/// What a [`Report`] says was wrong.
#[derive(Debug)]
pub enum Failure {
    /// A fault that the backend can name.
    Error(Error),
    /// The numbers that describe an item which failed [`Deferral::queue_check`].
    Check([u64; 3]),
}

/// How to queue a recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replay {
    /// As ordinary work.
    Queued,
    /// So that it joins a capture of the user's, if there is one.
    Captured,
}

/// The calls of one scope that take a length from the device, or leave a value there.
///
/// Each `queue_` method does what the `run_` method of its name does, and may assume the same, with
/// these differences:
///
/// - It never waits. A fault is kept for [`finish`](Self::finish), and all work goes on as if a
///   missing value were zero, so a result is still written whole.
/// - An input with a `device_len` may prove empty, and its `len` may be zero. Where inputs are read
///   side by side, the first has the length of them all.
/// - A start value is the one item of a source.
/// - One that returns `None` has done nothing, and leaves the call to a composed form.
///
/// # Safety
///
/// As for [`Backend`](super::Backend). The backend's memory is not the host's.
#[allow(missing_docs, clippy::missing_safety_doc, reason = "the trait states both for them all")]
pub unsafe trait Deferral: Send + Sync {
    /// Says that faults of the work from now on belong to this step.
    fn begin_step(&self, step: usize);

    /// Waits if any work so far can fault, and takes out the first fault.
    fn finish(&self) -> Result<Option<Report>>;

    /// Ends a recording, and makes it ready for [`replay`](Self::replay).
    fn end_recording(&self) -> Result<()>;

    /// Queues a recording that has ended. Every address that it uses must be as valid as it was.
    unsafe fn replay(&self, how: Replay) -> Result<()>;

    unsafe fn queue_copy(&self, input: &Input, output: &SinkPlan) -> Result<()>;

    unsafe fn queue_for_each(&self, input: &Input, effect: &FuncPlan) -> Result<()>;

    /// If there are flags in `keep`, only the items whose flag is set are scattered.
    unsafe fn queue_scatter(
        &self,
        input: &Input,
        indices: &Input,
        keep: Option<&SourcePlan>,
        output: &SinkPlan,
        places: usize,
    ) -> Result<()>;

    /// The target is given both as a source and as a sink.
    unsafe fn queue_scatter_reduce(
        &self,
        input: &Input,
        indices: &Input,
        keep: Option<&SourcePlan>,
        operator: &OperatorPlan,
        target: (&Input, &SinkPlan),
    ) -> Result<Option<()>>;

    /// Writes the total to the first place of `output`.
    unsafe fn queue_reduce(
        &self,
        input: &Input,
        start: &SourcePlan,
        operator: &OperatorPlan,
        output: &SinkPlan,
    ) -> Result<()>;

    /// Stores the least of `failures`, which are `usize`s, at `first`. Unless that is `usize::MAX`
    /// it is a fault, whose numbers are the three `u64`s that `describe` makes of it.
    unsafe fn queue_check(
        &self,
        failures: &Input,
        describe: &FuncPlan,
        first: Address,
    ) -> Result<()>;

    unsafe fn queue_scan(
        &self,
        input: &Input,
        start: Option<&SourcePlan>,
        operator: &OperatorPlan,
        output: &SinkPlan,
    ) -> Result<()>;

    unsafe fn queue_scan_by_key(
        &self,
        keys_and_values: [&Input; 2],
        equality: Option<&FuncPlan>,
        start: Option<&SourcePlan>,
        operator: &OperatorPlan,
        output: &SinkPlan,
    ) -> Result<()>;

    unsafe fn queue_select(
        &self,
        input: &Input,
        keep: &FuncPlan,
        output: CountedSinks<'_, 1>,
    ) -> Result<()>;

    unsafe fn queue_unique(
        &self,
        input: &Input,
        equality: Option<&FuncPlan>,
        output: CountedSinks<'_, 1>,
    ) -> Result<()>;

    unsafe fn queue_reduce_by_key(
        &self,
        keys_and_values: [&Input; 2],
        equality: Option<&FuncPlan>,
        operator: &OperatorPlan,
        output: CountedSinks<'_, 2>,
    ) -> Result<()>;

    /// Writes the position to the first place of `output`. The host knows the length.
    unsafe fn queue_min_index(
        &self,
        keys: &Input,
        less: &FuncPlan,
        output: &SinkPlan,
    ) -> Result<Option<()>>;

    /// Writes the position to the first place of `output`, or `usize::MAX` if no flag is set.
    unsafe fn queue_find(&self, flags: &Input, output: &SinkPlan) -> Result<Option<()>> {
        let _ = (flags, output);
        Ok(None)
    }

    /// The host knows the length of each input.
    unsafe fn queue_set_operation(
        &self,
        inputs: [&Input; 2],
        less: &FuncPlan,
        operation: SetOperation,
        output: CountedSinks<'_, 1>,
    ) -> Result<Option<()>> {
        let _ = (inputs, less, operation, output);
        Ok(None)
    }

    /// Each input has a length of its own, and the output takes items of the given type.
    unsafe fn queue_search(
        &self,
        sorted_and_keys: [&Input; 2],
        less: &FuncPlan,
        upper: bool,
        output: (&SinkPlan, Type),
    ) -> Result<()>;

    /// It must not return `None` for `usize` keys with no values.
    unsafe fn queue_sort(
        &self,
        keys: &Input,
        values: &[Column],
        order: &OrderPlan,
    ) -> Result<Option<()>>;

    /// The host knows the lengths of the input and of the offsets.
    unsafe fn queue_segmented_reduce(
        &self,
        input: &Input,
        segments: (&Input, SegmentLengths),
        init: &Value,
        operator: &OperatorPlan,
        output: &SinkPlan,
    ) -> Result<Option<()>>;
}
