//! Damages the shipped kernels, one edit at a time, and has the suite on the simulator catch each.
//!
//! The tests named `every` try each barrier, wait, release and acquire in turn. They are ignored
//! by default, since each compiles kernels of its own.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use upsweep_conformance::{Tier, Verdict};
use upsweep_conformance_cli::Simulation;

const KERNELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../gpu/kernels");

/// A name, some text, and what takes its place.
type Edit = (&'static str, &'static str, &'static str);

const BARRIER: Edit = ("barrier", "sync_block();", "{}");
const WARP_BARRIER: Edit = ("warp_barrier", "sync_warp();", "{}");
const WAIT: Edit = ("wait", "wait_for_copies();", "{}");
const RELEASE: Edit = ("release", "atomic_add_acq_rel(", "atomic_add<u32>(");
const ACQUIRE: Edit = ("acquire", "load_acquire(", "load_relaxed(");

const SCAN: &str = "inclusive_scan/op=add/item=u32";
const SORT: &str = "sort_pairs/stable/key=u64";

/// A file, an edit to the first match in it, and the cases that must notice.
const EDITS: &[(&str, Edit, &str)] = &[
    ("block/scan.cuh", BARRIER, SCAN),
    ("block/tile.cuh", BARRIER, SCAN),
    ("block/tile.cuh", WAIT, SCAN),
    ("block/tile.cuh", ("guard", "i < span.count ?", "true ?"), SCAN),
    ("block/look_back.cuh", BARRIER, SCAN),
    // The look-back's words vouch for themselves, so this check is its release and its acquire.
    ("block/look_back.cuh", ("epoch", "if (stale == 0) break;", "break;"), SCAN),
    ("block/look_back.cuh", ("ticket", "atomic_add(board.next_tile, 1u)", "block_index()"), SCAN),
    ("device/pack.cuh", ("guard", "if (i < bytes)", ""), "pack/bulk"),
    ("device/scatter.cuh", ("guard", "args.places)) land", "~0ull)) land"), "scatter"),
    ("block/sieve.cuh", ("guard", "capacity - lesser(capacity, first)", "count"), "sink_too_small"),
    ("sort/phase.cuh", RELEASE, SORT),
    ("sort/phase.cuh", ACQUIRE, SORT),
    ("sort/deal.cuh", BARRIER, SORT),
    ("sort/by_spread.cuh", BARRIER, SORT),
    // Without it, the sort would count on the order in which atomics are served.
    ("sort/deal.cuh", ("stability", "sync_block_any(unstable)", "sync_block_any(false)"), SORT),
    ("sort/by_merging.cuh", BARRIER, "sort_pairs/by_less/key=u32"),
];

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for &(file, edit, filter) in EDITS {
        trials.push(trial(format!("{file}/{}", edit.0), file.into(), edit, 0, filter));
    }
    for folder in ["block", "device", "sort", "warp"] {
        for entry in fs::read_dir(Path::new(KERNELS).join(folder)).unwrap() {
            let file = format!("{folder}/{}", entry.unwrap().file_name().display());
            let filter = if file.contains("sort") { "sort*" } else { "*" };
            for edit in [BARRIER, WARP_BARRIER, WAIT, RELEASE, ACQUIRE] {
                for nth in 0..matches(&file, edit) {
                    let name = format!("every/{file}/{}={nth}", edit.0);
                    trials
                        .push(trial(name, file.clone(), edit, nth, filter).with_ignored_flag(true));
                }
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn matches(file: &str, (_, text, _): Edit) -> usize {
    fs::read_to_string(Path::new(KERNELS).join(file)).map_or(0, |all| all.matches(text).count())
}

fn trial(name: String, file: String, edit: Edit, nth: usize, filter: &'static str) -> Trial {
    let (_, from, to) = edit;
    Trial::test(name, move || {
        if matches(&file, edit) <= nth {
            return Err(format!("{file} no longer has `{from}`").into());
        }
        let suite = Simulation::default().suite_with(move |program| {
            for header in program.headers.iter_mut().filter(|header| header.name == file) {
                let (start, _) = header.text.match_indices(from).nth(nth).unwrap();
                header.text.to_mut().replace_range(start..start + from.len(), to);
            }
        });
        // A failure that is expected is not shrunk.
        let suite = suite.known_failures([filter]);
        let cases = suite.select(filter).into_iter();
        for case in cases.filter(|case| Tier::Ordinary.includes(case.tier())) {
            match suite.run(case) {
                Verdict::KnownFailure(why) if why.contains("did not compile") => Err(why)?,
                Verdict::KnownFailure(_) => return Ok(()),
                _ => {}
            }
        }
        Err(Failed::from("no case noticed"))
    })
}
