//! Measures the chosen rows, and shows each as it finishes.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use upsweep::prelude::*;

use crate::bench::Bench;
use crate::error::{Result, about, catching_panics};
use crate::family::Family;
use crate::host::Host;
use crate::measure::{first_call, primitive, short_calls, transfer, warm};
use crate::programs::{self, Trial};
use crate::report::{Record, Report, groups, summary, text};
use crate::row::{Row, Work};

#[derive(clap::Args)]
pub(crate) struct Settings {
    /// Write the figures here, again after each row
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Show only rows that fail or miss their target
    #[arg(long)]
    misses: bool,
    /// Repeat each side of a row for this long, from 3 to 101 times
    #[arg(long, value_name = "MS", default_value_t = 30)]
    budget: u64,
    /// Compile kernels beforehand on this many threads, or with 0 as rows need them
    #[arg(long, value_name = "N", default_value_t = cores())]
    warm_threads: usize,
    /// The device memory that those threads may take together
    #[arg(long, value_name = "GIB", default_value_t = 40)]
    warm_memory: u16,
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Without a `library` of peers, the GPU is left alone.
pub(crate) fn run(
    library: Option<&Path>,
    rows: &[(Family, Row)],
    settings: &Settings,
) -> Result<()> {
    let (start, budget) = (Instant::now(), Duration::from_millis(settings.budget));
    let bench = library.map(|library| Bench::open(library, budget)).transpose()?;
    let needs_host = rows.iter().any(|&(family, _)| family == Family::Cpu);
    let host = needs_host.then(|| Host::open(budget)).transpose()?;

    let mut report = Report { cpu: host.as_ref().map(Host::heading), ..Report::default() };
    let mut checks = Vec::new();
    if let Some(bench) = &bench {
        checks = programs::check_all(&bench.dev, rows.iter().map(|(_, row)| row));
        let jobs = rows.iter().filter_map(|(_, row)| match &row.work {
            Work::Primitive(job) => Some(job),
            _ => None,
        });
        let memory = usize::from(settings.warm_memory) << 30;
        warm::warm(bench, jobs.collect(), settings.warm_threads, memory);
        report.device = bench.dev.memory().name().into();
        report.cub_version = bench.peers.cub_version();
        report.copy_bytes_per_ms = bench.copy_rate()?;
    }
    let gpu = || bench.as_ref().ok_or("the GPU is not open");
    println!("{}; warm after {:.1?}\n{}", report.heading(), start.elapsed(), text::header());
    let caches = tempfile::tempdir()?;
    for (index, &(family, ref row)) in rows.iter().enumerate() {
        let outcome = catching_panics(|| match &row.work {
            Work::Primitive(job) => {
                Ok(primitive::measure(gpu()?, job)?.figures(report.copy_bytes_per_ms))
            }
            Work::Transfer(transfer) => transfer::measure(gpu()?, *transfer),
            Work::FirstCall { job, cached } => {
                first_call::measure(gpu()?, &job.name(), *cached, caches.path())
            }
            Work::FirstRun { name, cached, .. } => {
                first_call::measure(gpu()?, name, *cached, caches.path())
            }
            Work::ShortCalls { job, body, recorded } => {
                short_calls::measure(gpu()?, job, *body, *recorded)
            }
            Work::Program(program) => {
                let bench = gpu()?;
                checks[index].clone()?;
                Trial::measure(bench, *program)
            }
            Work::Cpu(measure) => measure(host.as_ref().ok_or("the CPU is not open")?),
        });
        let outcome = outcome.map_err(|error| error.to_string());
        let record = Record {
            family,
            name: row.name.clone(),
            len: row.len,
            target: row.target,
            group: row.group,
            outcome,
        };
        if !(settings.misses && record.meets_target()) {
            println!("{}", text::line(&record));
        }
        report.records.push(record);
        if let Some(path) = &settings.json {
            std::fs::write(path, serde_json::to_vec(&report)?).map_err(about(path))?;
        }
    }

    for (family, records) in report.families() {
        println!("{}: {}", family.name(), summary(&records));
        print!("{}", groups::table(&records));
    }
    println!("done in {:.1?}", start.elapsed());
    match report.records.iter().filter(|record| record.outcome.is_err()).count() {
        0 => Ok(()),
        failed => Err(format!("{failed} of {} rows failed", rows.len()).into()),
    }
}
