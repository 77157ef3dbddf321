//! Every row of the benchmark, in families.

mod sort;
mod streaming;
mod toolbox;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::job::{Job, len_name};
use crate::measure::transfer::Transfer;
use crate::report::Target;

/// No combination of a sweep should fall under this.
const FLOOR: Target = Target::Ratio(0.95);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Family {
    /// The headline sorts
    Sort,
    /// The headline transforms, scans, reductions and packing
    Stream,
    /// The other primitives: searches, merges, histograms, segments and so on
    Toolbox,
    /// Uploads and downloads
    Transfer,
    /// Sorts over key types, distributions, odd sizes and offsets
    SortSweep,
    /// Sorts at each power of two, for the chart
    SortSizes,
    /// Streaming over item types, operators, run lengths, symbol widths and offsets
    StreamSweep,
    /// Calls of 2^12 to 2^20 items, against CUB and against Thrust
    Small,
    /// The first call of a process, with the kernel cache empty and full
    FirstCall,
    /// The CPU backend beside std, rayon, rdst and bitpacking; it needs no GPU and no nvcc
    Cpu,
}

impl Family {
    pub(crate) fn rows(self) -> Vec<Row> {
        match self {
            Self::Sort => sort::table(),
            Self::Stream => streaming::table(),
            Self::Toolbox => toolbox::table(),
            Self::Transfer => transfers(),
            Self::SortSweep => sort::sweep(),
            Self::SortSizes => sort::sizes(),
            Self::StreamSweep => streaming::sweep(),
            Self::Small => streaming::small_calls(),
            Self::FirstCall => first_calls(),
            Self::Cpu => crate::cpu::rows(),
        }
    }

    pub(crate) fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }
}

pub(crate) struct Row {
    pub(crate) name: String,
    pub(crate) len: usize,
    pub(crate) target: Target,
    pub(crate) work: Work,
}

pub(crate) enum Work {
    Primitive(Job),
    Transfer(Transfer),
    FirstCall { job: Job, cached: bool },
    Cpu(crate::cpu::Measure),
}

impl Row {
    fn new(job: Job, target: Target) -> Self {
        Self { name: job.name(), len: job.len, target, work: Work::Primitive(job) }
    }

    pub(crate) fn job(&self) -> Option<&Job> {
        match &self.work {
            Work::Primitive(job) | Work::FirstCall { job, .. } => Some(job),
            Work::Transfer(_) | Work::Cpu(_) => None,
        }
    }

    /// Whether its name contains `pattern`, in which `*` stands for any text.
    pub(crate) fn matches(&self, pattern: &str) -> bool {
        let mut pieces = pattern.split('*');
        pieces.try_fold(&*self.name, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
    }
}

fn transfers() -> Vec<Row> {
    let mut rows = Vec::new();
    for len in [1 << 28, 1 << 22, 1 << 12] {
        for (direction, upload) in [("upload", true), ("download", false)] {
            for (host, mirrored, ratio) in [("slice", false, 2.0), ("mirror", true, 4.0)] {
                rows.push(Row {
                    name: format!("{direction}/u32:{host}/uniform/{}", len_name(len)),
                    len,
                    target: if len == 1 << 28 { Target::Ratio(ratio) } else { FLOOR },
                    work: Work::Transfer(Transfer { upload, mirrored, len }),
                });
            }
        }
    }
    rows
}

fn first_calls() -> Vec<Row> {
    let streaming = streaming::first_calls().into_iter().map(|job| (job, 1000.0));
    let sorts = sort::first_calls().into_iter().map(|job| (job, 3000.0));
    let mut rows = Vec::new();
    for (job, cold_ms) in streaming.chain(sorts) {
        for (cache, cached, millis) in [("cold", false, cold_ms), ("cached", true, 20.0)] {
            rows.push(Row {
                name: format!("{}/{cache}", job.name()),
                len: job.len,
                target: Target::Millis(millis),
                work: Work::FirstCall { job: job.clone(), cached },
            });
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn names(family: Family, pattern: &str) -> Vec<String> {
        family.rows().into_iter().filter(|row| row.matches(pattern)).map(|row| row.name).collect()
    }

    #[test]
    fn a_name_is_unique_in_its_family() {
        for family in Family::value_variants() {
            let mut seen = HashSet::new();
            for row in family.rows() {
                assert!((1..=1 << 30).contains(&row.len), "{}", row.name);
                assert!(seen.insert(row.name.clone()), "{} is there twice", row.name);
            }
        }
    }

    #[test]
    fn patterns_match_pieces_in_order() {
        assert_eq!(names(Family::Sort, "sort/u32+u32/*2^28"), ["sort/u32+u32/uniform/2^28"]);
        assert_eq!(names(Family::Sort, "2^28*u32"), [""; 0]);
        assert_eq!(names(Family::Stream, "").len(), Family::Stream.rows().len());
    }

    #[test]
    fn the_sort_sweep_covers_each_distribution_at_odd_sizes() {
        assert_eq!(names(Family::SortSweep, "2^"), [""; 0]);
        let wanted = "uniform sorted reversed equal few zipf narrow normal timestamps prefix words";
        for distribution in wanted.split(' ') {
            assert!(names(Family::SortSweep, &format!("/{distribution}/")).len() > 1);
            assert!(!names(Family::SortSweep, &format!("/{distribution}/*@")).is_empty());
        }
    }

    #[test]
    fn the_streaming_sweep_covers_each_symbol_width() {
        for bits in 1..=32 {
            assert_eq!(names(Family::StreamSweep, &format!("pack:{bits}/")).len(), 2);
        }
    }
}
