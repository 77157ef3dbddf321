//! The parts of the contract, by name.

use std::fmt;

macro_rules! clauses {
    ($($variant:ident $name:literal $statement:literal;)*) => {
        /// One promise that every backend makes, under a name that will not change. The conformance
        /// suite has cases for each, and names the one that a failure breaks.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Clause {
            $(#[doc = concat!("`", $name, "`: ", $statement)] $variant,)*
        }

        impl Clause {
            /// All of them.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its stable name.
            #[must_use]
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// What it promises.
            #[must_use]
            pub fn statement(self) -> &'static str {
                match self {
                    $(Self::$variant => $statement,)*
                }
            }
        }
    };
}

clauses! {
    Results "all.results" "Exact results equal those of a sequential loop, at any length.";
    Empty "all.empty" "No items is a normal input.";
    Offsets "all.offsets" "A slice may start at any element, and nothing outside it changes.";
    Lengths "all.lengths" "Lengths and indices are 64-bit.";
    Signed "all.signed" "Indices and offsets may be signed, and a negative one is an error.";
    WideItems "all.wide-items" "An item may have up to 64 KiB, and an accumulator 256 bytes.";
    Sources "all.sources" "Any source can be the input of any primitive.";
    Sinks "all.sinks" "A vector is resized to fit a result, and a slice takes it at its start.";
    Discard "all.discard" "Any output can be discarded, and a discard's position is a cursor.";
    InPlace "all.in-place" "An in-place form gives what the other form gives.";
    Threads "all.threads" "Many threads may use one device and its vectors at once.";
    Errors "errors.typed" "Bad input is a typed error, with its numbers, from the call given it.";
    AfterError "errors.after" "An error leaves inputs intact, pairs whole and the device working.";
    OperandOrder "operator.order" "An operator need only be associative: operands keep order.";
    NoIdentity "operator.no-identity" "No identity is assumed, and a start is used exactly once.";
    Accumulator "operator.accumulator" "The item type is the accumulator type, but halves add in f32.";
    EachNumber "operator.each-number" "Add, Min and Max combine each number of an array or a struct by itself.";
    FloatSums "operator.float-sums" "The error of a float sum grows as log n, and its bits repeat.";
    RealOperands "function.real-operands" "A function sees only real items and their combinations.";
    Integers "function.integers" "Integer arithmetic is Rust's, but wraps, and shifts are masked.";
    Floats "function.floats" "Float arithmetic and casts give Rust's bits, with nothing fused.";
    Nans "function.nans" "A computed NaN is the canonical one, and any other keeps its bits.";
    Control "function.control" "Branches, loops, calls, aggregates and captures mean what they do in Rust.";
    Scatter "scatter.whole" "Where a place is named twice, one of the items lands there, whole.";
    Effects "for-each.once" "An effect runs exactly once for each item.";
    Atomics "for-each.atomics" "Each operation on a lent element is one indivisible step.";
    Runs "runs.neighbours" "A run is a series of neighbours with equal keys, by IEEE for floats.";
    RunEquality "runs.equality" "An equality is applied to neighbours, and a run's key is its first.";
    SortOrder "sort.order" "A sort leaves its keys in the order asked for.";
    SortStable "sort.stable" "Equal keys keep their input order, descending too.";
    SortFloats "sort.floats" "Zeros tie, NaNs tie above infinity, and every key keeps its bits.";
    SortFields "sort.fields" "Arrays, tuples and structs compare field by field.";
    SortDirection "sort.direction" "A direction chosen at run time is the order that it names.";
    SortInvalid "sort.invalid-comparator" "With any comparator a sort ends, and keeps its pairs.";
    Sorted "sorted.copy" "A sorted copy is what a sort in place would give, and leaves its input.";
    Argsort "argsort.positions" "An argsort gives the positions of a stable sort, and leaves its keys.";
    ArgsortStrings "argsort.strings" "Strings compare by unsigned bytes, and a prefix is first.";
    TopK "top-k.prefix" "The top k are the first k of a stable sort, in that order.";
    MinIndex "min-index.first" "The least or greatest key is the first of its ties, and a NaN loses.";
    Find "find.first" "A search finds the first item that passes, and stops soon after it.";
    Random "random.bits" "Random numbers and shuffles are the same on every backend.";
    Expansion "expand.ranks" "An expansion has each rank of each segment, in order.";
    Join "join.pairs" "An equal range has all the ties of a key, and a join every pair that ties.";
    Sets "sets.multiset" "A set operation pairs the copies of a key in the two inputs, in order.";
    Partition "partition.stable" "Both sides of a partition keep their order.";
    Bounds "search.bounds" "A lower bound counts the items before a key, and an upper one its ties too.";
    MergeStable "merge.stable" "A merge is the stable sort of its first input and then its second.";
    Unsorted "search.unsorted" "On unsorted input a search answers in range, and a merge keeps its pairs.";
    ScatterReduce "scatter.reduce" "A place takes what it held and then the items sent to it, in order.";
    Histogram "histogram.outliers" "A sample is counted in the bin that holds it, and an outlier in none.";
    Segments "segments.alone" "Each segment, empty ones too, is treated as if it stood alone.";
    Deferred "deferred.results" "A call in a scope gives what it gives outside one.";
    DeferredFaults "deferred.faults" "A scope returns its first fault, and names the call.";
    DeviceLengths "deferred.lengths" "A length on the device counts as it would on the host.";
    Replays "deferred.replays" "A replay does what the body would, whatever went before.";
    PackedFormat "packed.format" "Symbols follow one another with no gaps, high bit first.";
    PackedWrites "packed.writes" "Many threads may overwrite symbols, with no effect on neighbours.";
    MirrorStates "mirror.states" "A mirrored vector moves between states as its table says.";
    MirrorContents "mirror.contents" "Both sides of a mirrored vector see what was last written.";
    MirrorDevices "mirror.devices" "A mirrored vector carries its contents from device to device.";
}

impl fmt::Display for Clause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
