//! The record of what a device was asked to do.

use std::fmt;

/// A call that a device accepted. It holds no address, so a trace is the same on every run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant is the driver's method of the same name")]
pub enum Event {
    Allocate {
        bytes: usize,
    },
    AllocateMapped {
        bytes: usize,
    },
    Free {
        bytes: usize,
    },
    Upload {
        bytes: usize,
    },
    Download {
        bytes: usize,
    },
    Copy {
        bytes: usize,
    },
    Zero {
        bytes: usize,
    },
    Compile {
        kernel: &'static str,
    },
    Launch {
        kernel: &'static str,
        blocks: u32,
    },
    /// The launch of a graph of this many commands.
    Graph {
        commands: usize,
    },
    Wait,
}

/// The calls that can be counted, and made to fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// `allocate` or `allocate_mapped`.
    Allocation,
    /// `upload`, `download`, `copy` or `zero`.
    Transfer,
    /// `compile`.
    Compile,
    /// `launch`, of a kernel or of a graph.
    Launch,
}

impl Operation {
    /// Every operation.
    pub const ALL: [Self; 4] = [Self::Allocation, Self::Transfer, Self::Compile, Self::Launch];
}

impl Event {
    /// The operation that this call counts as, if it can fail.
    #[must_use]
    pub fn operation(self) -> Option<Operation> {
        match self {
            Self::Allocate { .. } | Self::AllocateMapped { .. } => Some(Operation::Allocation),
            Self::Upload { .. } | Self::Download { .. } | Self::Copy { .. } | Self::Zero { .. } => {
                Some(Operation::Transfer)
            }
            Self::Compile { .. } => Some(Operation::Compile),
            Self::Launch { .. } | Self::Graph { .. } => Some(Operation::Launch),
            Self::Free { .. } | Self::Wait => None,
        }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Allocate { bytes } => write!(f, "allocate {bytes}"),
            Self::AllocateMapped { bytes } => write!(f, "allocate mapped {bytes}"),
            Self::Free { bytes } => write!(f, "free {bytes}"),
            Self::Upload { bytes } => write!(f, "upload {bytes}"),
            Self::Download { bytes } => write!(f, "download {bytes}"),
            Self::Copy { bytes } => write!(f, "copy {bytes}"),
            Self::Zero { bytes } => write!(f, "zero {bytes}"),
            Self::Compile { kernel } => write!(f, "compile {kernel}"),
            Self::Launch { kernel, blocks } => write!(f, "launch {kernel} x{blocks}"),
            Self::Graph { commands } => write!(f, "graph of {commands}"),
            Self::Wait => write!(f, "wait"),
        }
    }
}
