//! Compiles the kernels of many rows in parallel beforehand, so that the timed runs need not
//! compile them one by one.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Condvar, Mutex};

use super::primitive::run_ours;
use crate::bench::Bench;
use crate::error::catching_panics;
use crate::job::Job;
use crate::operands::Operands;

/// Runs upsweep's side of each job once, at its real size, since that decides the kernels.
///
/// Jobs start while those running need under `memory` bytes. Errors are left for the timed runs.
pub(crate) fn warm(bench: &Bench, mut jobs: Vec<&Job>, threads: usize, memory: usize) {
    // Inputs from the host are slow to make, so one of them stands for all of its type and length.
    let mut seen = HashSet::new();
    jobs.retain(|&job| job.uploads.is_empty() || seen.insert((&job.label, job.len)));

    // Shuffle the jobs. Neighbouring rows share kernels, so in order the threads would all wait for
    // one compile.
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    jobs.sort_by_cached_key(|job| hasher.hash_one(job.name()));

    let queue = Mutex::new(Queue { jobs, in_use: 0, memory });
    let freed = Condvar::new();
    let next = || {
        let blocked = |queue: &mut Queue<'_>| !queue.jobs.is_empty() && queue.fitting().is_none();
        let mut queue = freed.wait_while(queue.lock().unwrap(), blocked).unwrap();
        let index = queue.fitting()?;
        queue.in_use += footprint(queue.jobs[index]);
        Some(queue.jobs.remove(index))
    };
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some(job) = next() {
                    let operands = || Operands::new(&bench.dev, &bench.peers, job);
                    let _ = catching_panics(|| run_ours(bench, job, &mut operands()?));
                    queue.lock().unwrap().in_use -= footprint(job);
                    freed.notify_all();
                }
            });
        }
    });
}

struct Queue<'a> {
    jobs: Vec<&'a Job>,
    in_use: usize,
    memory: usize,
}

impl Queue<'_> {
    fn fitting(&self) -> Option<usize> {
        let fits = |job: &&Job| self.in_use == 0 || self.in_use + footprint(job) <= self.memory;
        self.jobs.iter().position(fits)
    }
}

/// Estimates a job's device memory: its inputs, and 1.25 times as much for outputs or scratch.
/// Uploaded inputs are there twice.
fn footprint(job: &Job) -> usize {
    job.len * job.item_bytes() * if job.uploads.is_empty() { 9 } else { 13 } / 4
}
