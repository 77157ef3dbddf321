//! The groups of the rows that sort real inputs, and their targets.

use serde::{Deserialize, Serialize};

use crate::report::Target;

/// A group's mean has a target only over rows of at least this length. Shorter rows on a GPU are
/// mostly the time of a launch, on both sides.
pub(crate) const LONG: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Group {
    Keys32,
    Keys64,
    Narrow,
    Text,
    Strings,
    Tables,
    PackedTables,
    ComputedKey,
    Segmented,
    Uniform,
    Cpu,
}

impl Group {
    /// Its title, and the geometric mean that its long rows should reach.
    pub(crate) fn title_and_mean(self) -> (&'static str, Option<f64>) {
        match self {
            Self::Keys32 => ("32-bit keys", Some(1.6)),
            Self::Keys64 => ("64-bit keys", Some(2.5)),
            Self::Narrow => ("8 to 24 significant bits", None),
            Self::Text => ("32- and 64-byte text", Some(4.0)),
            Self::Strings => ("Strings of any length", None),
            Self::Tables => ("Tables of 24-byte rows", Some(2.0)),
            Self::PackedTables => ("Tables, packed by hand for CUB", None),
            Self::ComputedKey => ("A computed 56-byte key", None),
            Self::Segmented => ("Segments", Some(4.0)),
            Self::Uniform => ("Uniform keys", None),
            Self::Cpu => ("Real keys on the CPU", Some(4.0)),
        }
    }

    /// The target of one of its GPU rows.
    pub(crate) fn row_target(self, len: usize) -> Target {
        if self == Self::Narrow && len >= LONG { Target::Ratio(1.2) } else { Target::Parity }
    }
}
