//! A table that sums up each group of rows.

use std::collections::BTreeMap;

use super::{Record, geometric_mean};
use crate::group::LONG;

const HEADER: &str = "\
    | Group | Rows | Mean | Mean from 2^20 | Its target | Lose | Miss | Worst | Its target | At |\n\
    |---|--:|--:|--:|--:|--:|--:|--:|--:|---|\n";

/// A Markdown table, or nothing if no row is in a group. A row loses if it is slower than its peer,
/// and misses if it is short of its target or has failed.
pub(crate) fn table(records: &[&Record]) -> String {
    let mut groups = BTreeMap::<_, Vec<&Record>>::new();
    for record in records {
        if let Some(group) = record.group {
            groups.entry(group).or_default().push(record);
        }
    }
    let times = |ratio: Option<f64>| ratio.map(|ratio| format!("{ratio:.2}x")).unwrap_or_default();
    let mut text = String::new();
    for (group, records) in groups {
        let (title, mean_target) = group.title_and_mean();
        let ratios = || records.iter().filter_map(|record| Some((record, record.ratio()?)));
        let mean = |least| {
            let long_enough = ratios().filter(|(record, _)| record.len >= least);
            times(geometric_mean(long_enough.map(|(_, ratio)| ratio)))
        };
        let (worst, worst_ratio) = ratios().min_by(|a, b| a.1.total_cmp(&b.1)).unzip();
        let cells = [
            title.into(),
            records.len().to_string(),
            mean(0),
            mean(LONG),
            mean_target.map(|target| format!("{target}x")).unwrap_or_default(),
            ratios().filter(|&(_, ratio)| ratio < 1.0).count().to_string(),
            records.iter().filter(|record| !record.meets_target()).count().to_string(),
            times(worst_ratio),
            worst.map(|record| record.target.to_string()).unwrap_or_default(),
            worst.map(|record| format!("`{}`", record.name)).unwrap_or_default(),
        ];
        text += &format!("| {} |\n", cells.join(" | "));
    }
    if text.is_empty() { text } else { format!("\n{HEADER}{text}") }
}
