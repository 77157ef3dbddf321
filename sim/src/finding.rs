//! The reports that the simulator makes of an error in a kernel or its host.

use std::fmt;

use crate::config::Policy;

/// A mistake, with all that is needed to find it and to see it again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The kind of mistake.
    pub kind: Kind,
    /// What happened, in words.
    pub detail: String,
    /// The thread that made it, unless the host did.
    pub place: Option<Place>,
    /// The other party to a race or a divergence.
    pub other: Option<Place>,
    /// The seed that replays it.
    pub seed: u64,
    /// The policy that replays it.
    pub policy: Policy,
}

/// The kinds of [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// An access outside an allocation, an array, or the memory that the operation takes.
    OutOfBounds,
    /// An access at an address that its width does not divide.
    Misaligned,
    /// A use of bytes that nothing has written.
    Uninitialised,
    /// Two accesses that nothing orders, of which one writes and one is not atomic.
    Race,
    /// An access to the target of `copy_async` before `wait_for_copies`.
    CopyInFlight,
    /// A barrier or a warp operation that some threads do not reach.
    Divergence,
    /// Every running thread waits, and nothing that they wait for can change.
    Deadlock,
    /// A shift by the width or more, or an integer division by zero.
    Arithmetic,
    /// A use of an allocation that was freed, or a second free.
    UseAfterFree,
    /// Host memory was changed or copied while a transfer or a kernel was using it.
    HostBufferInFlight,
    /// An allocation is still live when none should be.
    Leak,
    /// The host has too little memory to simulate a launch.
    Exhausted,
}

/// One thread at one point of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The kernel's name.
    pub kernel: &'static str,
    /// The block's index.
    pub block: u32,
    /// The thread's index in its block.
    pub thread: u32,
    /// The line, then those that called it. Empty if the thread has returned, or if `addr2line`
    /// is not installed.
    pub lines: Vec<Line>,
}

/// A line of a program. The program's own text is the file `NAME.cu`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// The name that the file is included by.
    pub file: String,
    /// Counted from 1.
    pub number: u32,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfBounds => "out of bounds",
            Self::Misaligned => "misaligned",
            Self::Uninitialised => "uninitialised",
            Self::Race => "race",
            Self::CopyInFlight => "copy in flight",
            Self::Divergence => "divergence",
            Self::Deadlock => "deadlock",
            Self::Arithmetic => "undefined arithmetic",
            Self::UseAfterFree => "use after free",
            Self::HostBufferInFlight => "host buffer in flight",
            Self::Leak => "leak",
            Self::Exhausted => "exhausted",
        })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "kernel {}, block {}, thread {}", self.kernel, self.block, self.thread)?;
        for (depth, Line { file, number }) in self.lines.iter().enumerate() {
            write!(f, "{} {file}:{number}", if depth == 0 { ", at" } else { "\n    from" })?;
        }
        Ok(())
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, self.detail)?;
        if let Some(place) = &self.place {
            write!(f, "\n  in {place}")?;
        }
        if let Some(other) = &self.other {
            write!(f, "\n  and {other}")?;
        }
        write!(f, "\n  replay with seed {} and policy {:?}", self.seed, self.policy)
    }
}

impl std::error::Error for Finding {}

/// A finding whose source lines have not been looked up yet.
#[derive(Debug)]
pub(crate) struct RawFinding {
    pub kind: Kind,
    pub detail: String,
    pub place: Option<RawPlace>,
    pub other: Option<RawPlace>,
}

/// A [`Place`] whose lines are still return addresses, as offsets into the kernel's image.
#[derive(Clone, Debug)]
pub(crate) struct RawPlace {
    pub block: u32,
    pub thread: u32,
    pub calls: Vec<usize>,
}

/// The result of a check. The error is boxed so that a check that passes returns in a register.
pub(crate) type Checked<T = ()> = Result<T, Box<RawFinding>>;

impl Kind {
    #[cold]
    pub(crate) fn because(self, detail: impl fmt::Display) -> Box<RawFinding> {
        Box::new(RawFinding { kind: self, detail: detail.to_string(), place: None, other: None })
    }
}
