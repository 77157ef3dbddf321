//! The results of a run, as a table by clause and as JSON.

use std::fmt;
use std::time::Duration;

use serde_json::{Value, json};
use upsweep_conformance::{Case, Clause, Verdict};

const OUTCOMES: [&str; 5] = ["pass", "fail", "unsupported", "known failure", "stale"];

pub(crate) struct Entry {
    pub(crate) case: Case,
    pub(crate) verdict: Verdict,
    pub(crate) time: Duration,
}

impl Entry {
    /// The message to print at once, if this entry fails the run.
    pub(crate) fn complaint(&self, suite: &str) -> Option<String> {
        // A suite's name is that of its backend, and then any mode, as in `cpu-replayed`.
        let backend = suite.replacen('-', " --mode ", 1);
        let (name, (outcome, detail)) = (self.case.name(), self.outcome());
        let again = format!("upsweep-conformance --backend {backend} {name}");
        let heading = outcome.to_uppercase();
        self.verdict.is_error().then(|| format!("{heading} {name}\n{detail}\nagain: {again}"))
    }

    /// One of [`OUTCOMES`], and the details.
    fn outcome(&self) -> (&'static str, &str) {
        let [pass, fail, unsupported, known_failure, stale] = OUTCOMES;
        match &self.verdict {
            Verdict::Pass => (pass, ""),
            Verdict::Fail(detail) => (fail, detail),
            Verdict::Unsupported(detail) => (unsupported, detail),
            Verdict::KnownFailure(detail) => (known_failure, detail),
            Verdict::Stale => (stale, "it is listed as a known failure, but no longer fails"),
        }
    }
}

pub(crate) struct Report {
    pub(crate) entries: Vec<Entry>,
    /// How many cases a timeout kept from starting.
    pub(crate) not_run: usize,
    pub(crate) time: Duration,
}

impl Report {
    pub(crate) fn is_clean(&self) -> bool {
        self.entries.iter().all(|entry| !entry.verdict.is_error())
    }

    pub(crate) fn to_json(&self, backend: &str) -> Value {
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by_key(|entry| entry.case.name());
        let case = |entry: &Entry| {
            json!({
                "name": entry.case.name(),
                "clause": entry.case.clause().name(),
                "tier": entry.case.tier().name(),
                "outcome": entry.outcome().0,
                "detail": entry.outcome().1,
                "seconds": entry.time.as_secs_f64(),
            })
        };
        json!({
            "backend": backend,
            "seconds": self.time.as_secs_f64(),
            "totals": Value::from_iter(OUTCOMES.into_iter().zip(self.counts(None))),
            "not run": self.not_run,
            "cases": Value::from_iter(entries.into_iter().map(case)),
        })
    }

    /// How many cases of a clause, or of all, had each of the outcomes.
    fn counts(&self, clause: Option<Clause>) -> [usize; 5] {
        let wanted = |entry: &&Entry| clause.is_none_or(|clause| clause == entry.case.clause());
        let entries = self.entries.iter().filter(wanted);
        OUTCOMES.map(|name| entries.clone().filter(|entry| entry.outcome().0 == name).count())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut row = |label: &str, cells: [String; 5]| {
            write!(f, "{label:24}")?;
            for (cell, heading) in cells.iter().zip(OUTCOMES) {
                write!(f, "{cell:>width$}", width = heading.len() + 2)?;
            }
            writeln!(f)
        };
        row("clause", OUTCOMES.map(String::from))?;
        for clause in Clause::ALL.iter().copied().map(Some).chain([None]) {
            let counts = self.counts(clause);
            if counts != [0; 5] {
                row(clause.map_or("total", Clause::name), counts.map(|count| count.to_string()))?;
            }
        }
        if self.not_run > 0 {
            writeln!(f, "{} cases did not run", self.not_run)?;
        }
        writeln!(f, "{} in {:.1?}", if self.is_clean() { "ok" } else { "FAILED" }, self.time)
    }
}
