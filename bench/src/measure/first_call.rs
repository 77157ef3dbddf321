//! Times the first call of a new process, with an empty kernel cache and with a full one.

use std::path::Path;
use std::process::{Command, Stdio};

use super::primitive;
use crate::bench::Bench;
use crate::error::Result;
use crate::programs::Trial;
use crate::report::Figures;
use crate::row::Work;
use crate::rows;

/// Measures a first-call row. `caches` is a folder that lasts for the whole run, so that a cold row
/// fills the cache for the cached row after it.
pub(crate) fn measure(bench: &Bench, name: &str, cached: bool, caches: &Path) -> Result<Figures> {
    let cache = caches.join(name.replace('/', "-"));
    if cached && !cache.exists() {
        run_process(bench, name, &cache)?;
    }
    Ok(Figures { ours_ms: run_process(bench, name, &cache)?, ..Figures::default() })
}

/// The process checks its result, as any row does, and prints only the time.
fn run_process(bench: &Bench, name: &str, cache: &Path) -> Result<f64> {
    let output = Command::new(std::env::current_exe()?)
        .arg("first-call")
        .arg(&bench.library)
        .arg(name)
        .env("UPSWEEP_CACHE_DIR", cache)
        // NVRTC would otherwise find its earlier work in the driver's own cache.
        .env("CUDA_CACHE_DISABLE", "1")
        .stdin(Stdio::null())
        .output()?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{}: {}", output.status, message.trim()).into());
    }
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

/// What that process does: the first call of this name, and its time in milliseconds.
pub(crate) fn call(bench: &Bench, name: &str) -> Result<f64> {
    for row in rows::first_calls() {
        match row.work {
            Work::FirstCall { job, .. } if job.name() == name => {
                return Ok(primitive::measure(bench, &job)?.first);
            }
            Work::FirstRun { name: own, program, .. } if own == name => {
                return Trial::first_run(&bench.dev, program);
            }
            _ => {}
        }
    }
    Err("no such first call".into())
}
