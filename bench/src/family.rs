//! The families of rows, which the command line selects and the reports group by.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Family {
    /// The headline sorts
    Sort,
    /// The headline transforms, scans, reductions and packing
    Stream,
    /// The other primitives: searches, merges, segments and so on
    Toolbox,
    /// Histograms and sums by place, over numbers of places and skews
    Histograms,
    /// Items of odd widths, costly functions, fused sources and scattered writes
    Shapes,
    /// Top-k, finds, random numbers, expansions, joins and set operations
    Queries,
    /// Uploads and downloads
    Transfer,
    /// Sorts over key types, distributions, odd sizes and offsets
    SortSweep,
    /// Sorts of the numbers, text, tables and segments that people have
    SortReal,
    /// Sorts at each power of two, for the chart
    SortSizes,
    /// Streaming over item types, operators, run lengths, symbol widths and offsets
    StreamSweep,
    /// Calls of 2^12 to 2^20 items, against CUB and against Thrust
    Small,
    /// A hundred short calls with one wait, queued and recorded
    ShortCalls,
    /// Whole programs, beside baselines in CUDA C++
    Programs,
    /// The first call of a process, with the kernel cache empty and full
    FirstCall,
    /// The CPU backend beside std, rayon, rdst and bitpacking; it needs no GPU and no nvcc
    Cpu,
}

impl Family {
    pub(crate) fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }
}
