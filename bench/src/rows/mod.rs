//! Every row of the benchmark, in families.

mod histograms;
mod queries;
mod shapes;
mod sort;
mod sort_real;
mod streaming;
mod toolbox;
mod top_k;

use std::sync::Arc;

use crate::family::Family;
use crate::job::len_name;
use crate::measure::transfer::Transfer;
use crate::real::corpus::Corpus;
use crate::report::Target;
use crate::row::{FLOOR, Row, Work};

/// The rows of a family.
pub(crate) fn of(family: Family, corpus: &Arc<Corpus>) -> Vec<Row> {
    match family {
        Family::Sort => sort::table(),
        Family::Stream => streaming::table(),
        Family::Toolbox => toolbox::table(),
        Family::Histograms => histograms::table(),
        Family::Shapes => shapes::table(),
        Family::Queries => top_k::rows().into_iter().chain(queries::rows()).collect(),
        Family::Transfer => transfers(),
        Family::SortSweep => sort::sweep(),
        Family::SortReal => sort_real::rows(corpus),
        Family::SortSizes => sort::sizes(),
        Family::StreamSweep => streaming::sweep(),
        Family::Small => streaming::small_calls(),
        Family::ShortCalls => streaming::short_calls(),
        Family::Programs => crate::programs::rows(),
        Family::FirstCall => first_calls(),
        Family::Cpu => crate::cpu::rows(corpus),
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
                    group: None,
                    work: Work::Transfer(Transfer { upload, mirrored, len }),
                });
            }
        }
    }
    rows
}

pub(crate) fn first_calls() -> Vec<Row> {
    let jobs = streaming::first_calls().into_iter().chain(sort::first_calls());
    let mut rows = Vec::new();
    for job in jobs {
        for (cache, cached, millis) in [("cold", false, 1000.0), ("cached", true, 20.0)] {
            rows.push(Row {
                name: format!("{}/{cache}", job.name()),
                len: job.len,
                target: Target::Millis(millis),
                group: None,
                work: Work::FirstCall { job: job.clone(), cached },
            });
        }
    }
    rows.extend(crate::programs::first_runs());
    rows
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use clap::ValueEnum;

    use super::*;

    fn of(family: Family) -> Vec<Row> {
        super::of(family, &Arc::default())
    }

    fn names(family: Family, pattern: &str) -> Vec<String> {
        of(family).into_iter().filter(|row| row.matches(pattern)).map(|row| row.name).collect()
    }

    #[test]
    fn a_name_is_unique_in_its_family() {
        for &family in Family::value_variants() {
            let mut seen = HashSet::new();
            for row in of(family) {
                assert!((1..=1 << 30).contains(&row.len), "{}", row.name);
                assert!(seen.insert(row.name.clone()), "{} is there twice", row.name);
            }
        }
    }

    #[test]
    fn patterns_match_pieces_in_order() {
        assert_eq!(names(Family::Sort, "sort/u32+u32/*2^28"), ["sort/u32+u32/uniform/2^28"]);
        assert_eq!(names(Family::Sort, "2^28*u32"), [""; 0]);
        assert_eq!(names(Family::Stream, "").len(), of(Family::Stream).len());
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
