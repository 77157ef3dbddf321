//! The Markdown that sums up a family.

use std::collections::BTreeMap;

use super::{Measured, machines};
use crate::family::Family;
use crate::group::LONG;
use crate::report::geometric_mean;

pub(super) const CHARTS: &str = "charts";

/// The headline families list their rows from this length on.
const HEADLINE_LEN: usize = 1 << 22;

/// The CPU's family lists its rows of this length, which is its longest.
const CPU_HEADLINE_LEN: usize = 1 << 26;

/// The most rows that are listed for being slower than their peers.
const MOST_SLOWER: usize = 5;

pub(super) fn chart_path(family: Family) -> String {
    format!("{CHARTS}/{}.svg", family.name())
}

pub(super) fn of(family: Family, measured: &[Measured]) -> String {
    let mut slower = slower(measured);
    let mut text = format!(
        "![The ratio of each row of {}]({})\n\nThe mean of these {} rows is {}, and {} under 1x. \
         Measured on {}.\n",
        family.name(),
        chart_path(family),
        measured.len(),
        mean(measured, 0),
        match slower.len() {
            0 => "none is".into(),
            1 => "1 is".into(),
            count => format!("{count} are"),
        },
        machines(measured),
    );
    text += &groups(measured);
    let is_headline = |(row, _): &Measured| match family {
        Family::Sort | Family::Stream | Family::Transfer => row.len >= HEADLINE_LEN,
        Family::Cpu => row.len == CPU_HEADLINE_LEN,
        _ => family == Family::ShortCalls,
    };
    text += &rows("Main rows", &Vec::from_iter(measured.iter().copied().filter(is_headline)));
    slower.retain(|row| !is_headline(row));
    slower.truncate(MOST_SLOWER);
    text + &rows("Slowest rows", &slower)
}

/// The rows that are slower than their peers, worst first.
fn slower<'a>(measured: &[Measured<'a>]) -> Vec<Measured<'a>> {
    let mut slower = by_ratio(measured);
    slower.retain(|(_, line)| line.ratio().is_some_and(|ratio| ratio < 1.0));
    slower
}

fn by_ratio<'a>(measured: &[Measured<'a>]) -> Vec<Measured<'a>> {
    let ratio = |(_, line): &Measured| line.ratio().unwrap_or(f64::INFINITY);
    let mut sorted = measured.to_vec();
    sorted.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
    sorted
}

/// The mean ratio of the rows that have at least `least` items.
fn mean(measured: &[Measured], least: usize) -> String {
    let long_enough = measured.iter().filter(|(row, _)| row.len >= least);
    let mean = geometric_mean(long_enough.filter_map(|(_, line)| line.ratio()));
    mean.map(|mean| format!("{mean:.2}x")).unwrap_or_default()
}

fn groups(measured: &[Measured]) -> String {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for &(row, line) in measured {
        if let Some(group) = row.group {
            groups.entry(group).or_default().push((row, line));
        }
    }
    let lines = groups.iter().map(|(group, members)| {
        let (worst, figures) = by_ratio(members)[0];
        format!(
            "{} | {} | {} | {} of {} | `{}` | {}",
            group.title_and_mean().0,
            mean(members, 0),
            mean(members, LONG),
            slower(members).len(),
            members.len(),
            worst.name,
            figures.cells[3],
        )
    });
    table(
        "Group | Mean | Mean from 2^20 | Under 1x | Worst row | Its ratio",
        "---|--:|--:|--:|---|--:",
        lines,
    )
}

fn rows(title: &str, measured: &[Measured]) -> String {
    let lines = measured
        .iter()
        .map(|(row, line)| format!("`{}` | {}", row.name, line.cells[..5].join(" | ")));
    let header = format!("{title} | Peer | Peer, ms | upsweep, ms | Ratio | Share of limit");
    table(&header, "---|---|--:|--:|--:|--:", lines)
}

/// A table with no lines is left out.
fn table(header: &str, alignment: &str, lines: impl Iterator<Item = String>) -> String {
    let body = String::from_iter(lines.map(|line| format!("| {line} |\n")));
    if body.is_empty() { body } else { format!("\n| {header} |\n|{alignment}|\n{body}") }
}
