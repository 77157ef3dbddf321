//! Damages the shipped kernels, one edit at a time, and has the suite on the simulator catch each.
//!
//! The tests named `every` take out each barrier, wait, release and acquire in turn. They are
//! ignored by default, since each compiles kernels of its own, and `.ci/run` runs them.

mod kernel_text;

use std::ops::Range;
use std::process::ExitCode;

use kernel_text::{File, find};
use libtest_mimic::{Arguments, Failed, Trial};
use upsweep_conformance::{Tier, Verdict};
use upsweep_conformance_cli::Simulation;
use upsweep_conformance_cli::Tiles::{self, Real, Small, SmallWithOneLevel};
use upsweep_sim::{Profile, Sim};

/// A name, some tokens in any spacing, and the text that takes their place.
type Edit = (&'static str, &'static str, &'static str);

const BARRIER: Edit = ("barrier", "sync_block()", "void()");
const WAIT: Edit = ("wait", "wait_for_copies()", "void()");
const RELEASE: Edit = ("release", "atomic_add_acq_rel(", "atomic_add<u32>(");
const ACQUIRE: Edit = ("acquire", "load_acquire(", "load_relaxed(");

/// The edits that are made wherever they fit.
const EVERYWHERE: &[Edit] = &[BARRIER, WAIT, RELEASE, ACQUIRE];

/// The edits that `cargo test` makes, each to the first match in its file.
const CHOSEN: &[(&str, Edit)] = &[
    // The host goes on at the first store, and clears the word for its next call before the second.
    ("host_result.cuh", ("late_store", "store_for_host(", "for (int n = 2; n--;) store_for_host(")),
    ("block/scan.cuh", BARRIER),
    ("block/tile.cuh", BARRIER),
    ("block/tile.cuh", WAIT),
    ("block/tile.cuh", ("guard", "i < span.count ?", "true ?")),
    ("block/look_back.cuh", BARRIER),
    // The epoch in each word of a tile status takes the place of a release and an acquire.
    ("block/look_back.cuh", ("epoch", "if (stale == 0) break;", "break;")),
    ("block/look_back.cuh", ("ticket", "atomic_add(status.next_tile, 1u)", "block_index()")),
    ("device/pack.cuh", ("guard", "if (i < bytes)", "")),
    ("device/scatter.cuh", ("guard", "positions[i], args.places)", "positions[i], ~0ull)")),
    ("block/tile_output.cuh", ("guard", "capacity - min(capacity, first)", "count")),
    ("sort/levels/task_queue.cuh", RELEASE),
    ("sort/levels/task_queue.cuh", ACQUIRE),
    ("sort/block/rank.cuh", BARRIER),
    ("sort/block/bucket_sort.cuh", BARRIER),
    // Without it, the sort would count on the order in which atomics are served.
    ("sort/block/partition.cuh", ("stability", "unstable && is_first", "false")),
    (
        "sort/block/radix_sort.cuh",
        ("stability", "sync_block_any(out_of_order)", "sync_block_any(false)"),
    ),
    ("sort/block/merge_sort.cuh", BARRIER),
];

const SCAN: (Tiles, &str) = (Small, "inclusive_scan/op=add/item=u32");
const SELECT: (Tiles, &str) = (Small, "select/item=u32");
const SORT: (Tiles, &str) = (Small, "sort_pairs/stable/key=u64");
const SORT_BY_LESS: (Tiles, &str) = (Small, "sort_pairs/by_less/key=u32");
const SORT_SEGMENTS: (Tiles, &str) = (Small, "segmented_sort_pairs/key=u32");
const SORT_STRINGS: (Tiles, &str) = (Small, "argsort/key=string/prefix=0/len=1501");
const SORT_BYTES: (Tiles, &str) = (Small, "sort/ascending/key=i8");

/// The ordinary cases that use the files whose names start in some way, likeliest to notice an edit
/// first. The first row that fits a file counts.
const USERS: &[(&str, &[(Tiles, &str)])] = &[
    ("host_result", &[(Small, "reduce/back_to_back")]),
    ("block/tile_output", &[(Small, "sink_too_small")]),
    ("block/tile_loop", &[SELECT, (Small, "reduce_by_key/runs")]),
    ("block/", &[SCAN, SELECT, SORT]),
    ("device/find", &[(Small, "find/item=u32")]),
    ("device/merge", &[(Small, "merge_pairs/key=u32"), (Small, "merge*")]),
    ("device/pack", &[(Small, "pack/bulk")]),
    ("device/reduce_by_key", &[(Small, "run_lengths/key=u16"), (Small, "reduce_by_key/runs")]),
    ("device/scan_by_key", &[(Small, "scan_by_key")]),
    ("device/scan", &[SCAN]),
    ("device/scatter_reduce_ordered", &[(Small, "scatter_reduce/op=compose")]),
    ("device/scatter_reduce", &[(Small, "scatter_reduce")]),
    ("device/scatter", &[(Small, "scatter")]),
    ("scatter/cache", &[(Small, "scatter_reduce")]),
    ("device/search", &[(Small, "bounds/key=u32")]),
    ("device/set_operation", &[(Small, "set_operations/order=by_less")]),
    ("device/top_k", &[(Small, "segmented_top_k/key=u32/k=3")]),
    ("device/sort_segments", &[SORT_SEGMENTS]),
    ("device/sort_histogram", &[SORT_BYTES]),
    ("device/sort_fill", &[SORT_BYTES]),
    ("device/sort_prefixes", &[(Small, "sort_pairs/wide_keys/bytes=256")]),
    ("device/sort_onesweep", &[(Small, "sort_pairs/descending/key=f16")]),
    ("device/sort_enumeration", &[(Small, "sort_pairs/stable/key=u64/len=91"), SORT_BY_LESS]),
    ("device/sort_", &[SORT]),
    ("sort/block/merge_sort", &[SORT_BY_LESS, (Small, "sort_pairs/invalid_comparator")]),
    // A small tile is one warp's work there, so no warp reads what another stores.
    ("sort/block/bucket_sort", &[(Real, "sort_pairs/stable/key=u64/len=4097"), SORT]),
    ("sort/block/enumeration_sort", &[SORT_SEGMENTS, SORT_STRINGS]),
    ("sort/levels/fallback", &[(SmallWithOneLevel, "sort_pairs/stable/key=u64/len=12289")]),
    ("sort/wide/", &[SORT_STRINGS]),
    ("sort/", &[SORT, SORT_BY_LESS, SORT_STRINGS]),
];

fn main() -> ExitCode {
    let files = kernel_text::files();
    let mut trials = Vec::new();
    for &(name, edit) in CHOSEN {
        let test = format!("{name}/{}", edit.0);
        let file = files.iter().find(|file| file.name == name);
        let first = file.and_then(|file| Some((file, find(&file.text, edit.1).first()?.clone())));
        trials.push(match first {
            Some((file, place)) => trial(test, file, place, edit),
            None => unmatched(test, edit),
        });
    }
    for &edit in EVERYWHERE {
        if files.iter().all(|file| find(&file.text, edit.1).is_empty()) {
            trials.push(unmatched(format!("every/{}", edit.0), edit));
        }
    }
    for file in &files {
        for &edit in EVERYWHERE {
            for (nth, place) in find(&file.text, edit.1).into_iter().enumerate() {
                let test = format!("every/{}/{}={nth}", file.name, edit.0);
                trials.push(trial(test, file, place, edit).with_ignored_flag(true));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn unmatched(test: String, (_, pattern, _): Edit) -> Trial {
    Trial::test(test, move || Err(format!("`{pattern}` matches nothing").into()))
}

fn trial(test: String, file: &File, place: Range<usize>, (_, _, replacement): Edit) -> Trial {
    let line = file.text[..place.start].split('\n').count();
    let (name, mut edited) = (file.name.clone(), file.text.clone());
    edited.replace_range(place, replacement);
    Trial::test(test, move || {
        let users = USERS.iter().find(|(start, _)| name.starts_with(start));
        for &(tiles, filter) in users.ok_or(format!("USERS has no row for {name}"))?.1 {
            if is_noticed(&name, &edited, tiles, filter)? {
                return Ok(());
            }
        }
        Err(format!("no case noticed the edit at {name}:{line}").into())
    })
}

/// Whether a case that `filter` matches fails when the file has this text, and only then.
fn is_noticed(name: &str, text: &str, tiles: Tiles, filter: &str) -> Result<bool, Failed> {
    let simulation = match tiles {
        Real => Simulation::card(Profile::SMALL, 32),
        _ => Simulation { tiles, ..Simulation::default() },
    };
    let (name, text) = (name.to_owned(), text.to_owned());
    let damaged = simulation.clone().suite_around("sim", move |config, run| {
        let (sim, name, text) = (Sim::new(config)?, name.clone(), text.clone());
        sim.before_compile(move |program| {
            for header in program.headers.iter_mut().filter(|header| header.name == name) {
                header.text = text.clone().into();
            }
            Ok(())
        });
        run(&sim)
    });
    // A failure that is expected is not shrunk.
    let damaged = damaged.known_failures([filter]);
    let mut cases = damaged.select(filter);
    cases.retain(|case| Tier::Ordinary.includes(case.tier()));
    if cases.is_empty() {
        return Err(format!("{filter} matches no ordinary case").into());
    }
    // Most edits show only where there are several tiles, so the short inputs go late. The random
    // ones go last, as their failures are always shrunk.
    cases.sort_by_key(|case| (!case.takes_input(), case.items() < 1000));
    for case in cases {
        match damaged.run(case) {
            Verdict::KnownFailure(why) if why.contains("did not compile") => Err(why)?,
            Verdict::KnownFailure(_) => {
                return match simulation.suite().run(case) {
                    Verdict::Pass => Ok(true),
                    _ => Err(format!("{} fails without the edit too", case.name()).into()),
                };
            }
            _ => {}
        }
    }
    Ok(false)
}
