//! The data file, which has a line of tab-separated figures for each row of the benchmark.

use std::collections::BTreeMap;
use std::fmt;

use clap::ValueEnum;

use crate::error::Result;
use crate::family::Family;
use crate::report::Report;

pub(super) const HEADER: &str =
    "family\trow\tpeer\tpeer ms\tupsweep ms\tratio\tshare of limit\tscratch\tstages, ms\tmachine\n";

/// The figures of a row, as they are shown. One that the row does not have is empty.
pub(super) struct Line {
    family: Family,
    name: String,
    /// The peer's name and time, our time, the ratio, the share of the limit and the scratch.
    pub(super) cells: [String; 6],
    stages: String,
    pub(super) machine: String,
}

impl Line {
    fn parse(text: &str) -> Option<Self> {
        let fields = Vec::from_iter(text.split('\t').map(String::from));
        let [family, name, cells @ .., stages, machine] = <[_; 10]>::try_from(fields).ok()?;
        let family = Family::from_str(&family, false).ok()?;
        Some(Self { family, name, cells, stages, machine }).filter(|line| line.ours_ms().is_some())
    }

    pub(super) fn peer_ms(&self) -> Option<f64> {
        self.cells[1].parse().ok()
    }

    pub(super) fn ours_ms(&self) -> Option<f64> {
        self.cells[2].parse().ok()
    }

    pub(super) fn ratio(&self) -> Option<f64> {
        self.cells[3].strip_suffix('x')?.parse().ok()
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { family, name, cells, stages, machine } = self;
        write!(f, "{}\t{name}\t{}\t{stages}\t{machine}", family.name(), cells.join("\t"))
    }
}

pub(super) struct Data(BTreeMap<(Family, String), Line>);

impl Data {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let mut lines = BTreeMap::new();
        for (number, text) in (1..).zip(text.lines()).skip(1) {
            let line =
                Line::parse(text).ok_or(format!("line {number} of the data file is damaged"))?;
            lines.insert((line.family, line.name.clone()), line);
        }
        Ok(Self(lines))
    }

    /// A row whose last run failed is an error, since an older figure must not stand for it.
    pub(super) fn add(&mut self, runs: &[Report]) -> Result<()> {
        let records =
            runs.iter().flat_map(|run| run.records.iter().map(move |record| (run, record)));
        let by_row =
            records.map(|(run, record)| ((record.family, record.name.clone()), (run, record)));
        for ((family, name), (run, record)) in by_row.collect::<BTreeMap<_, _>>() {
            let figures = record.outcome.as_ref().map_err(|why| format!("{name} failed: {why}"))?;
            let (cells, stages) = (figures.cells(), figures.stage_list());
            let line =
                Line { family, name: name.clone(), cells, stages, machine: run.machine(family) };
            self.0.insert((family, name), line);
        }
        Ok(())
    }

    pub(super) fn get(&self, family: Family, name: &str) -> Option<&Line> {
        self.0.get(&(family, name.into()))
    }
}
