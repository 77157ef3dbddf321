//! Finds the kernels that a call would take at other lengths, by making it on a device that has no
//! memory and runs nothing.
//!
//! The primitives' own host logic makes the choices, so no threshold is written down twice. This
//! needs one thing of that logic: no answer of a [`query`](crate::launch::Launch::query) decides
//! which kernel comes next, since a dry run compiles nothing and so makes its answers up.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

use upsweep_spec::port::driver::{Driver, KERNEL_CONSTANTS, Kernel, Limits, Mapped, Program};
use upsweep_spec::port::{
    ALIGNMENT, Address, Error, Input, Item, Memory, Reader, Result, SegmentLengths,
};

use crate::gpu::Gpu;
use crate::print::Preamble;
use crate::shared::lock;

/// Stands for every kernel. Its constants are valid offsets for any argument, since each `Args` has
/// a `Faults` of 24 bytes, and they are also plausible sizes.
const PLACEHOLDER: Kernel =
    Kernel { handle: 0, resident_blocks: 1, constants: [16; KERNEL_CONSTANTS] };

/// What a dry run takes the lengths of a call's arguments to be. None is zero.
#[derive(Clone, Copy, Default)]
pub(super) struct Lengths {
    /// For the inputs.
    pub(super) items: usize,
    /// For the places of a scatter, or the sorted input of a search. With none, it is unchanged.
    pub(super) places: Option<usize>,
    /// For the longest segment. With none, it is unchanged.
    pub(super) longest: Option<usize>,
}

/// Which kernels one dry run took, in order, as indices into its list of them all.
pub(super) type Launches = Vec<usize>;

/// The state of some dry runs of one call.
#[derive(Default)]
pub(crate) struct DryRun(Mutex<Notes>);

#[derive(Default)]
struct Notes {
    lengths: Lengths,
    /// Whether any run has had a use for `places` or `longest`.
    has_second_length: bool,
    kernels: Vec<Preamble>,
    launches: Launches,
}

impl DryRun {
    /// Makes `call`, which must be on a handle that has this dry run.
    pub(super) fn launches_at(&self, lengths: Lengths, call: impl FnOnce()) -> Launches {
        lock(&self.0).lengths = lengths;
        call();
        std::mem::take(&mut lock(&self.0).launches)
    }

    pub(super) fn has_second_length(&self) -> bool {
        lock(&self.0).has_second_length
    }

    /// The kernels of all runs so far, in the order that they were first taken.
    pub(super) fn take_kernels(&self) -> Vec<Preamble> {
        std::mem::take(&mut lock(&self.0).kernels)
    }

    /// Notes that a launch asks for this kernel, and returns something to take its place.
    pub(crate) fn note(&self, preamble: &Preamble) -> Arc<Kernel> {
        let Notes { kernels, launches, .. } = &mut *lock(&self.0);
        let known = kernels.iter().position(|known| known.key() == preamble.key());
        launches.push(known.unwrap_or(kernels.len()));
        if known.is_none() {
            kernels.push(preamble.clone());
        }
        Arc::new(PLACEHOLDER)
    }

    fn items(&self) -> usize {
        lock(&self.0).lengths.items
    }

    fn second_lengths(&self) -> Lengths {
        let mut notes = lock(&self.0);
        notes.has_second_length = true;
        notes.lengths
    }
}

/// The arguments of a call, with the lengths of the dry run if this handle is in one, and otherwise
/// with their own.
impl Gpu {
    pub(crate) fn input<R: Reader>(&self, reader: R) -> Input {
        let len = self.items(reader.length());
        Input { plan: reader.plan(), ty: R::Output::ITEM_TYPE, len, device_len: None }
    }

    /// As [`input`](Self::input), for one that is a plan already.
    pub(crate) fn resized(&self, input: &Input) -> Input {
        Input { len: self.items(input.len), ..input.clone() }
    }

    /// The length of an input.
    pub(crate) fn items(&self, len: usize) -> usize {
        self.dry_run().map_or(len, DryRun::items)
    }

    /// The length of an argument that is indexed, and so need not be as long as the inputs.
    pub(crate) fn places(&self, len: usize) -> usize {
        self.dry_run().and_then(|run| run.second_lengths().places).unwrap_or(len)
    }

    /// An input whose length is a number of [`places`](Self::places).
    pub(crate) fn indexed(&self, input: Input) -> Input {
        Input { len: self.places(input.len), ..input }
    }

    /// The offsets of segments, and what is known of their lengths.
    pub(crate) fn segments(
        &self,
        offsets: Input,
        lengths: SegmentLengths,
    ) -> (Input, SegmentLengths) {
        let Some(run) = self.dry_run() else { return (offsets, lengths) };
        let Lengths { items, longest, .. } = run.second_lengths();
        let longest = longest.unwrap_or(lengths.longest()).clamp(1, items);
        // One segment more than the items need leaves room for a short one among the long ones.
        let segments = items.div_ceil(longest) + 1;
        (Input { len: segments + 1, ..offsets }, SegmentLengths::at_most(items, longest))
    }
}

/// The driver of a dry run. Its addresses lead nowhere, and all its memory reads as zero.
pub(crate) struct DryDriver {
    limits: Limits,
    mapped: Mutex<Vec<Arc<[AlignedWords]>>>,
}

#[derive(Default)]
#[repr(C, align(16))]
struct AlignedWords([AtomicU64; 2]);

impl DryDriver {
    pub(crate) fn new(limits: Limits) -> Self {
        Self { limits, mapped: Mutex::default() }
    }
}

// SAFETY: no address is ever followed, and zeros are valid for every element. The vectors of a dry
// run never leave it, and its results are dropped.
unsafe impl Memory for DryDriver {
    fn name(&self) -> &'static str {
        "a dry run"
    }

    fn accepts(&self, _: &Arc<dyn Memory>) -> bool {
        true
    }

    /// It refuses what the real device could never hold, so such a call costs no compile.
    fn allocate(&self, bytes: usize) -> Result<Address> {
        if bytes > self.limits.memory {
            return Err(Error::OutOfMemory { device: self.name().into(), bytes });
        }
        Ok(ALIGNMENT as Address)
    }

    unsafe fn free(&self, _: Address, _: usize) {}

    unsafe fn upload(&self, _: Address, _: *const u8, _: usize) -> Result<()> {
        Ok(())
    }

    unsafe fn download(&self, to: *mut u8, _: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller gives room for that many bytes.
        unsafe { to.write_bytes(0, bytes) };
        Ok(())
    }

    unsafe fn copy(&self, _: Address, _: Address, _: usize) -> Result<()> {
        Ok(())
    }

    unsafe fn zero(&self, _: Address, _: usize) -> Result<()> {
        Ok(())
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }
}

// SAFETY: it runs no kernel, and its mapped bytes are zeroed atomics that last as long as it does.
unsafe impl Driver for DryDriver {
    fn limits(&self) -> Limits {
        self.limits
    }

    fn compile(&self, _: &Program) -> Result<Kernel> {
        Ok(PLACEHOLDER)
    }

    unsafe fn launch(&self, _: &Kernel, _: u32, _: &[u8]) -> Result<()> {
        Ok(())
    }

    fn allocate_mapped(&self, bytes: usize) -> Result<Mapped> {
        let len = bytes.div_ceil(size_of::<AlignedWords>());
        let words: Arc<[AlignedWords]> = (0..len).map(|_| AlignedWords::default()).collect();
        let host = std::ptr::NonNull::from(&*words).cast();
        lock(&self.mapped).push(words);
        Ok(Mapped { host, address: ALIGNMENT as Address })
    }
}
