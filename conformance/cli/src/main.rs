//! Runs the conformance suite on one backend, and says what it still gets wrong.

#![forbid(unsafe_code)]

mod arguments;
mod report;
mod runner;

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use arguments::Arguments;
use clap::Parser;
use upsweep_conformance::{Case, Suite};
use upsweep_conformance_cli::{across_real_tiles, translate};

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

/// Returns whether all went well.
fn run(arguments: &Arguments) -> Result<bool> {
    let adapter = arguments.adapter();
    let mut suite = arguments.suite(&adapter)?;
    if let Some(path) = &arguments.known_failures {
        let text = fs::read_to_string(path).with_context(|| path.display().to_string())?;
        let filters = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
        suite = suite.known_failures(filters.filter(|filter| !filter.is_empty()));
        let unmatched = suite.unmatched_expectations();
        ensure!(unmatched.is_empty(), "these known failures match no case: {unmatched:?}");
    }
    let cases = chosen(&suite, arguments)?;
    if arguments.list {
        let line = |case: &Case| {
            format!("{:8}  {:24}  {}\n", case.tier().name(), case.clause(), case.name())
        };
        // A reader that has seen enough, such as `head`, is no failure.
        let _ = io::stdout().write_all(cases.iter().map(line).collect::<String>().as_bytes());
        return Ok(true);
    }
    // A path that cannot be written should not cost a whole run.
    let create = |path| fs::File::create(path).with_context(|| format!("{path:?}"));
    let json = arguments.json.as_ref().map(create).transpose()?;
    let backend = suite.name().to_owned();
    let report = runner::run(&Arc::new(suite), cases, arguments.jobs(), arguments.timeout());
    if let Some(file) = json {
        serde_json::to_writer_pretty(io::BufWriter::new(file), &report.to_json(&backend))?;
    }
    write!(io::stdout(), "{report}")?;
    if arguments.translate {
        let shaders = adapter.open()?.shaders();
        ensure!(!shaders.is_empty(), "no shader has run, so there is none to translate");
        shaders.iter().try_for_each(|shader| translate(shader))?;
        println!("{} shaders translate to MSL and HLSL", shaders.len());
    }
    Ok(report.is_clean())
}

fn chosen(suite: &Suite, arguments: &Arguments) -> Result<Vec<Case>> {
    let across_tiles = arguments.across_tiles.then(|| across_real_tiles(suite.cases()));
    let in_tiers = |case: &&Case| match &across_tiles {
        Some(chosen) => chosen.iter().any(|other| other.name() == case.name()),
        None => arguments.tier.iter().any(|tier| tier.includes(case.tier())),
    };
    let mut cases = Vec::new();
    if arguments.filters.is_empty() {
        cases.extend(suite.cases().iter().filter(in_tiers));
    }
    for filter in &arguments.filters {
        // A whole name runs its case, whatever the tier.
        let named = suite.select(filter).into_iter().filter(|c| c.name() == filter || in_tiers(c));
        let before = cases.len();
        cases.extend(named);
        ensure!(cases.len() > before, "{filter:?} matches no case of the tiers asked for");
    }
    for filter in &arguments.skip {
        let skipped = suite.select(filter);
        cases.retain(|case| skipped.iter().all(|other| other.name() != case.name()));
    }
    let mut seen = std::collections::HashSet::new();
    cases.retain(|case| seen.insert(case.name()));
    ensure!(!cases.is_empty(), "every case is skipped");
    Ok(cases.into_iter().cloned().collect())
}
