//! Runs cases side by side, each on a thread of its own, so that one that hangs can be named.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use upsweep_conformance::{Case, Suite, Tier, Verdict};

use crate::report::{Entry, Report};

pub(crate) fn run(suite: &Arc<Suite>, cases: Vec<Case>, jobs: usize, timeout: Duration) -> Report {
    let (started, total) = (Instant::now(), cases.len());
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}");
    let bar = ProgressBar::new(total as u64).with_style(style.expect("the template is valid"));
    let mut entries = Vec::new();
    let mut record = |entry: Entry| {
        if let Some(complaint) = entry.complaint(suite.name()) {
            bar.suspend(|| eprintln!("{complaint}\n"));
        }
        bar.set_message(entry.case.name().to_owned());
        bar.inc(1);
        entries.push(entry);
    };

    let (sender, receiver) = mpsc::channel();
    let mut waiting = interleaved(cases).into_iter().peekable();
    // The oldest comes first.
    let mut running: Vec<(Case, Instant)> = Vec::new();
    loop {
        let room = |case: &Case| if case.tier() == Tier::Large { 1 } else { jobs };
        if let Some(case) = waiting.next_if(|case| running.len() < room(case)) {
            running.push((case.clone(), Instant::now()));
            let (suite, sender) = (Arc::clone(suite), sender.clone());
            thread::spawn(move || {
                let verdict = suite.run(&case);
                // If this thread held the last handle, it could close the GPU while the process
                // exits.
                drop(suite);
                sender.send((verdict, case)).is_ok()
            });
            continue;
        }
        let Some((_, oldest)) = running.first() else { break };
        let Ok((verdict, done)) = receiver.recv_timeout(timeout.saturating_sub(oldest.elapsed()))
        else {
            // A thread cannot be stopped, and its device may be stuck, so the run ends here.
            for (case, since) in running {
                let time = since.elapsed();
                let verdict = Verdict::Fail(format!("still running after {time:.0?}"));
                record(Entry { case, verdict, time });
            }
            break;
        };
        for (case, since) in running.extract_if(.., |(case, _)| case.name() == done.name()) {
            record(Entry { case, verdict: verdict.clone(), time: since.elapsed() });
        }
    }
    bar.finish_and_clear();
    Report { not_run: total - entries.len(), entries, time: started.elapsed() }
}

/// Interleaves the families: the first case of each, then the second of each, and so on, with the
/// large cases last. The cases of a family share their kernels, so if they ran together they would
/// all wait for one compile.
fn interleaved(cases: Vec<Case>) -> Vec<Case> {
    let mut seen = HashMap::<String, usize>::new();
    let mut round = |case: &Case| {
        let count = seen.entry(case.family().into()).or_default();
        *count += 1;
        (case.tier() == Tier::Large, *count)
    };
    let mut rounds: Vec<_> = cases.into_iter().map(|case| (round(&case), case)).collect();
    rounds.sort_by_key(|(round, _)| *round);
    rounds.into_iter().map(|(_, case)| case).collect()
}
