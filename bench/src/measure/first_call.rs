//! Times the first call of a new process, with an empty kernel cache and with a full one.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::bench::Bench;
use crate::error::Result;
use crate::job::Job;
use crate::report::Figures;

/// Measures a first-call row. `caches` is a folder that lasts for the whole run, so that a cold row
/// fills the cache for the cached row after it.
pub(crate) fn measure(bench: &Bench, job: &Job, cached: bool, caches: &Path) -> Result<Figures> {
    let cache = caches.join(job.name().replace('/', "-"));
    if cached && !cache.exists() {
        run_process(bench, job, &cache)?;
    }
    Ok(Figures { ours_ms: run_process(bench, job, &cache)?, ..Figures::default() })
}

/// The process checks its result against the peers, as any row does, and prints only the time.
fn run_process(bench: &Bench, job: &Job, cache: &Path) -> Result<f64> {
    let output = Command::new(std::env::current_exe()?)
        .arg("first-call")
        .arg(&bench.library)
        .arg(job.name())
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
