//! upsweep beside CUB and Thrust, in one process. docs/performance.md gives the method.

mod bench;
mod column;
mod cpu;
mod error;
mod family;
mod group;
mod host;
mod input;
mod job;
mod measure;
mod nvcc;
mod operands;
mod peers;
mod programs;
mod publish;
mod real;
mod report;
mod row;
mod rows;
mod run;
mod timing;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::{Parser, ValueEnum};

use crate::bench::Bench;
use crate::error::{Result, about};
use crate::family::Family;
use crate::nvcc::Toolkit;
use crate::peers::Peers;
use crate::real::corpus::Corpus;
use crate::report::Report;
use crate::row::Row;

/// upsweep beside CUB and Thrust, in one process
#[derive(Parser)]
enum Command {
    /// Build the peers if they are out of date, and measure rows on the first GPU or on the CPU
    Run {
        #[command(flatten)]
        selection: Selection,
        /// Use this library of peers, and build nothing
        #[arg(long, value_name = "FILE")]
        peers: Option<PathBuf>,
        #[command(flatten)]
        settings: run::Settings,
        #[command(flatten)]
        toolkit: Toolkit,
    },
    /// Only build the peers, and print the library's path
    Build(Toolkit),
    /// Print the names of rows
    List {
        #[command(flatten)]
        selection: Selection,
        /// Also print each row's peers in this library, and fail if it has none
        #[arg(long, value_name = "FILE")]
        peers: Option<PathBuf>,
    },
    /// Put runs in the manual's data file, and make its summaries and charts again
    Publish {
        /// Files that `run --json` wrote. A row takes its figures from the last that has it
        json: Vec<PathBuf>,
        /// The folder of performance.md
        #[arg(long, value_name = "FOLDER", default_value = "docs")]
        docs: PathBuf,
    },
    /// The process that a first-call row starts
    #[command(hide = true)]
    FirstCall { peers: PathBuf, job: String },
}

#[derive(clap::Args)]
struct Selection {
    #[arg(default_values = ["sort", "stream", "transfer"])]
    families: Vec<Family>,
    /// Take every family
    #[arg(long, conflicts_with = "families")]
    all: bool,
    /// Keep only rows whose name contains one of these, in which * is any text
    #[arg(long, value_name = "PATTERN")]
    only: Vec<String>,
    /// Take real text from these files or folders [default: this repository]
    #[arg(long, value_name = "PATH")]
    text: Vec<PathBuf>,
}

impl Selection {
    fn rows(&self) -> Result<Vec<(Family, Row)>> {
        let chosen = |family: &&Family| self.all || self.families.contains(family);
        let needs_text = [Family::SortReal, Family::Cpu].iter().any(|family| chosen(&family));
        let corpus =
            Arc::new(if needs_text { Corpus::read(&self.text)? } else { Corpus::default() });
        let mut rows = Vec::new();
        for &family in Family::value_variants().iter().filter(chosen) {
            rows.extend(rows::of(family, &corpus).into_iter().map(|row| (family, row)));
        }
        if !self.only.is_empty() {
            rows.retain(|(_, row)| self.only.iter().any(|pattern| row.matches(pattern)));
        }
        if rows.is_empty() {
            return Err("no row of those families matches; `list --all` names them all".into());
        }
        Ok(rows)
    }
}

fn main() -> ExitCode {
    match execute(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn read_run(path: &Path) -> Result<Report> {
    let bytes = fs::read(path).map_err(about(path))?;
    Ok(serde_json::from_slice(&bytes).map_err(|error| format!("{}: {error}", path.display()))?)
}

fn execute(command: Command) -> Result<()> {
    let mut out = std::io::stdout();
    match command {
        Command::Run { selection, peers, settings, toolkit } => {
            let rows = selection.rows()?;
            let needs_gpu = rows.iter().any(|&(family, _)| family != Family::Cpu);
            let library =
                needs_gpu.then(|| peers.map_or_else(|| toolkit.build(), Ok)).transpose()?;
            run::run(library.as_deref(), &rows, &settings)?;
        }
        Command::Build(toolkit) => writeln!(out, "{}", toolkit.build()?.display())?,
        Command::List { selection, peers } => {
            let peers = peers.as_deref().map(Peers::load).transpose()?;
            for (family, row) in selection.rows()? {
                write!(out, "{}\t{}\t{}", family.name(), row.name, row.target)?;
                if let (Some(peers), Some(job)) = (&peers, row.job()) {
                    for peer in peers.for_job(&job.peer)? {
                        write!(out, "\t{}", peer.name())?;
                    }
                }
                writeln!(out)?;
            }
        }
        Command::Publish { json, docs } => {
            let runs = json.iter().map(|path| read_run(path)).collect::<Result<Vec<_>>>()?;
            for note in publish::publish(&docs, &runs, &|family| rows::of(family, &Arc::default()))?
            {
                writeln!(out, "{note}")?;
            }
        }
        Command::FirstCall { peers, job: name } => {
            let bench = Bench::with_options(&peers, Duration::ZERO, &Default::default())?;
            writeln!(out, "{}", measure::first_call::call(&bench, &name)?)?;
        }
    }
    Ok(())
}
