//! What a call can return instead of a result.

use std::panic::Location;

/// The result of every fallible call in upsweep.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
///
/// After any error but [`DeviceLost`](Self::DeviceLost), read-only inputs are intact, a sort's
/// target holds the same pairs, other outputs are initialised but unspecified, and the device
/// still works.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what its fields mean")]
pub enum Error {
    /// Two inputs that are read side by side differ in length.
    #[error("lengths differ: one input has {left} items and the other has {right}")]
    LengthMismatch { left: usize, right: usize },

    /// A sink of fixed length cannot hold the result.
    #[error("the sink has room for {capacity} items, but the result has {needed}")]
    SinkTooSmall { capacity: usize, needed: usize },

    /// A vector was handed to a device that does not hold it.
    #[error("the vector is on another device ({found}) than the call ({expected})")]
    WrongDevice { expected: String, found: String },

    /// The device side of a `HostDeviceVec` was asked for before it had a device.
    #[error("the vector has no device: call set_device first")]
    Detached,

    /// A slice was taken outside what it slices. The call that uses the slice reports it.
    #[error("the range {start}..{end} does not fit a length of {len}")]
    BadRange { start: u128, end: u128, len: usize },

    /// A `top_k` asked for more keys than there are.
    #[error("k is {k}, but there are only {len} keys")]
    TooFewKeys { k: usize, len: usize },

    /// A gather, a scatter or a function indexed past the end.
    #[error("index {index} is out of range for a length of {len}")]
    IndexOutOfRange { index: u64, len: u64 },

    /// A signed index, or the signed count of a `take`, is below zero.
    #[error("an index or a count is {index}, but cannot be negative")]
    NegativeIndex { index: i64 },

    /// The first wrong offset of some segments or strings is below zero.
    #[error("offset {index} is {offset}, but cannot be negative")]
    NegativeOffset { index: usize, offset: i64 },

    /// The offsets of segments do not divide their input. This is the first that is wrong.
    #[error(
        "offset {index} is {offset}, but offsets must start at 0, never fall, and end at {len}"
    )]
    BadOffset { index: usize, offset: u64, len: usize },

    /// An input has items, and there are no offsets to put them in segments.
    #[error("there are no offsets, but they must start at 0 and end at {len}")]
    NoOffsets { len: usize },

    /// The offsets of strings fall, or pass the end of their bytes. This is the first that does.
    #[error(
        "offset {index} of the strings is {offset}, but must be from {least} to {len}: offsets \
         never fall, and never pass the end of the bytes"
    )]
    BadStringOffset { index: usize, offset: u64, least: u64, len: usize },

    /// The bins of a histogram cannot be made.
    #[error("cannot make the bins of a histogram: {reason}")]
    BadBins { reason: String },

    /// A symbol is not in the alphabet of a packed vector.
    #[error("symbol {symbol} is out of range for an alphabet of {alphabet}")]
    SymbolOutOfRange { symbol: u64, alphabet: u64 },

    /// An alphabet is empty or too large.
    #[error("an alphabet has 1 to 4294967296 symbols, not {alphabet}")]
    BadAlphabet { alphabet: u64 },

    /// The bytes of a packed vector are too few or too many.
    #[error("{len} symbols of {bits} bits take {expected} bytes, not {found}")]
    PackedLength { len: usize, bits: u32, expected: usize, found: usize },

    /// The unused bits of a packed vector's last byte are set.
    #[error("the bits after the last of {len} symbols are not zero: is the length right?")]
    PackedPadding { len: usize },

    /// A function divided an integer by zero, or took a remainder by zero.
    #[error("a function divided by zero")]
    DivisionByZero,

    /// An item is over [`MAX_ITEM_BYTES`](crate::MAX_ITEM_BYTES).
    #[error("an item of {bytes} bytes is over the limit of {limit}")]
    ItemTooLarge { bytes: usize, limit: usize },

    /// An operator's type is over [`MAX_ACCUMULATOR_BYTES`](crate::MAX_ACCUMULATOR_BYTES).
    #[error("an accumulator of {bytes} bytes is over the limit of {limit}")]
    AccumulatorTooLarge { bytes: usize, limit: usize },

    /// A length is over [`MAX_LEN`](crate::MAX_LEN), or over what a call's type of index can hold.
    #[error("a length of {len} is over the limit of {limit}")]
    TooLong { len: usize, limit: usize },

    /// An allocation failed. `bytes` is zero if the driver wanted the memory for itself, as it does
    /// to load or launch a kernel, since it does not say how much.
    #[error("out of memory on {device}: {}", shortage(*bytes))]
    OutOfMemory { device: String, bytes: usize },

    /// The CUDA driver is missing, too old, or has no such device.
    #[error("no usable CUDA device: {reason}")]
    NoDriver { reason: String },

    /// NVRTC is missing or too old.
    #[error("no usable NVRTC: {reason}")]
    NoNvrtc { reason: String },

    /// ROCm is missing or too old, or has no such device.
    #[error("no usable HIP device: {reason}")]
    NoHip { reason: String },

    /// wgpu has no such adapter, or none that can run upsweep's shaders.
    #[error("no usable wgpu adapter: {reason}")]
    NoAdapter { reason: String },

    /// A call needs more of something than its device has. Nothing was changed.
    #[error("{device} allows at most {limit} {what}, but the call needs {needed}")]
    OverDeviceLimit { device: String, what: &'static str, needed: u64, limit: u64 },

    /// A setting, such as an environment variable, has a value with no meaning.
    #[error("{name} is {value:?}, but must be {expected}")]
    BadSetting { name: &'static str, value: String, expected: &'static str },

    /// A kernel did not compile.
    #[error("kernel {kernel} did not compile:\n{log}")]
    Compile { kernel: String, log: String },

    /// The driver refused a transfer or a launch.
    #[error("{operation} failed: {reason}")]
    Driver { operation: &'static str, reason: String },

    /// A function gave one item different answers. No `func!` can, so this guards against a fault
    /// in a compiler or a backend.
    #[error("a function gave different answers for the same item")]
    Inconsistent,

    /// A stream that the call would use is being captured into a CUDA graph.
    #[error("a stream is being captured into a CUDA graph, which only a recording can join")]
    StreamCapture,

    /// A call failed in a deferred scope or a recording. `number` counts the scope's calls from 1.
    #[error("{call} at {location}, call {number} of its scope: {error}")]
    InScope {
        call: &'static str,
        number: usize,
        location: &'static Location<'static>,
        error: Box<Error>,
    },

    /// A source or a result has its length on the device, where the host would have to know it.
    #[error("a length is on the device, but {needed_by} needs it on the host")]
    LengthOnDevice { needed_by: &'static str },

    /// The body of a recording asked for something that cannot be replayed.
    #[error("a recording cannot {what}")]
    NotRecordable { what: &'static str },

    /// The backend does not offer this call.
    #[error("this backend does not support {what}")]
    Unsupported { what: String },

    /// The device no longer works. This may surface in a later call than the one that caused it.
    #[error("the device is lost: {reason}")]
    DeviceLost { reason: String },
}

impl Error {
    /// The error itself, without the call that [`InScope`](Self::InScope) names.
    #[must_use]
    pub fn without_call(self) -> Self {
        match self {
            Self::InScope { error, .. } => error.without_call(),
            error => error,
        }
    }
}

fn shortage(bytes: usize) -> String {
    match bytes {
        0 => "the driver has no room for its own needs".into(),
        _ => format!("could not allocate {bytes} bytes"),
    }
}
