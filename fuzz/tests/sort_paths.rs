//! Shows that short inputs reach every strategy of the sort, and every path within one. The trace
//! of launches names only kernels, so this also looks at their preambles and their coverage.

use std::cell::RefCell;
use std::collections::BTreeMap;

use fastrand::Rng;
use upsweep_gpu::{Gpu, Options};
use upsweep_sim::{Config, Coverage, Line, Profile, Sim};
use upsweep_spec::port::driver::Driver;

/// What shows that a path was taken, in a kernel that ran.
enum Sign {
    /// Its preamble has this text.
    Preamble(&'static str),
    /// It ran the line of this file that has this text. A branch must start on that line.
    Ran(&'static str, &'static str),
}
use Sign::{Preamble, Ran};

/// A name, a kernel, and the signs that one build of that kernel must all show.
type Path = (&'static str, &'static str, &'static [Sign]);

const LEVELS: &str = "sort_levels";

const PATHS: &[Path] = &[
    ("an enumeration sort", "sort_enumeration", &[]),
    ("a block enumeration sort", LEVELS, &[Ran("sort/block/enumeration_sort.cuh", "u32 other =")]),
    ("a block bucket sort", LEVELS, &[Ran("sort/block/bucket_sort.cuh", "next <= last")]),
    ("a block radix sort", LEVELS, &[Ran("sort/block/radix_sort.cuh", "shift = trailing_zeros(")]),
    ("a block merge sort", LEVELS, &[Ran("sort/block/merge_sort.cuh", "rank < last")]),
    ("a guaranteed ranking", LEVELS, &[Ran("sort/block/stable_rank.cuh", "if (peers_below == 0)")]),
    ("linear binning", LEVELS, &[Ran("sort/levels/classifier.cuh", "binning.clamped_bin")]),
    ("splitters", LEVELS, &[Ran("sort/levels/classifier.cuh", "u32 step = first_step")]),
    ("equality buckets", LEVELS, &[Ran("sort/levels/classifier.cuh", "bool may_be_equal")]),
    (
        "several levels",
        LEVELS,
        &[
            Preamble("LEVELS = 6"),
            Ran("sort/levels/plan_segment.cuh", "if (sample_position >= position)"),
        ],
    ),
    ("levels that run out", LEVELS, &[Ran("sort/levels/fallback.cuh", "bool b_is_less")]),
    ("64-bit offsets", LEVELS, &[Preamble("Offset = u64")]),
    (
        "Onesweep",
        "sort_onesweep",
        &[Ran("device/sort_onesweep.cuh", "> aggregate_state) return prefix")],
    ),
    ("a counting sort", "sort_fill", &[]),
    ("new key prefixes in a tile", LEVELS, &[Ran("sort/wide/break_ties.cuh", "rank < len; rank")]),
    ("new key prefixes in a level", LEVELS, &[Ran("sort/levels/level.cuh", "i < ITEMS")]),
    ("gathered rows", "sort_gather", &[Preamble("Gathered>")]),
    (
        "rows permuted in place",
        "sort_gather",
        &[Ran("sort/wide/cycle_leader.cuh", "start = group * ")],
    ),
    ("64-bit row indices", "sort_gather", &[Preamble("RowIndex = u64")]),
    ("short segments", "sort_segments", &[]),
    ("long segments", LEVELS, &[Ran("sort/levels/plan_segment.cuh", "i < tiles_in(")]),
];

thread_local! {
    /// All that each kernel has run in this test.
    static KERNELS: RefCell<BTreeMap<u64, Coverage>> = RefCell::default();
}

fn record(run: Coverage) {
    KERNELS.with_borrow_mut(|kernels| {
        kernels.entry(run.kernel()).and_modify(|all| all.add(&run)).or_insert(run);
    });
}

fn paths_not_taken() -> Vec<&'static str> {
    let kernels = KERNELS.take();
    // Finding a kernel's lines runs binutils, so it is done once, and only where it is needed.
    let mut lines: BTreeMap<u64, Vec<(Line, bool)>> = BTreeMap::new();
    let mut shows = |kernel: &Coverage, sign: &Sign| match *sign {
        Preamble(text) => kernel.program().text.contains(text),
        Ran(file, text) => {
            let header = kernel.program().headers.iter().find(|header| header.name == file);
            let index = header.and_then(|it| it.text.lines().position(|line| line.contains(text)));
            let number = 1 + index.unwrap_or_else(|| panic!("{file} no longer has `{text}`"));
            let blocks = lines.entry(kernel.kernel()).or_insert_with(|| kernel.blocks().unwrap());
            let is_there = |line: &Line| line.file == file && line.number as usize == number;
            blocks.iter().any(|(line, ran)| *ran && is_there(line))
        }
    };
    let mut is_taken = |&(_, name, signs): &Path| {
        let mut builds = kernels.values().filter(|kernel| kernel.program().name == name);
        builds.any(|kernel| signs.iter().all(|sign| shows(kernel, sign)))
    };
    PATHS.iter().filter(|path| !is_taken(path)).map(|path| path.0).collect()
}

#[test]
fn small_tiles_reach_every_path() {
    let config = Config { profile: Profile::TINY, coverage: true, ..Config::default() };
    let sim = Sim::new(config).unwrap();
    let options = Options { seed: 1, ..Options::for_limits(&sim.limits()) };
    let gpu =
        upsweep_fuzz::UnderTest::Gpu(Gpu::with_options(sim.clone(), options.with_small_tiles()));
    let mut rng = Rng::with_seed(1);
    let any = u64::MAX;
    // Each is a sort, a length, and the bits of its numbers that are random.
    for (name, len, bits) in [
        ("u64 pairs", 150, any),
        ("u64 pairs", 300, 0xff00_0000_0000_0003),
        ("u64 pairs", 300, 0x0300_0300),
        ("u64 pairs", 4500, any),
        ("by comparator", 400, 31),
        ("by invalid comparator", 400, 0xffff_ffff),
        ("i8", 300, any),
        ("i16 pairs", 600, any),
        ("wide keys", 200, any),
        ("wide values", 5001, any),
        ("strings", 900, 0x8380_0000_0000_0f0f),
        ("segments", 300, 0xffff_0000_ffff_ffff),
        ("segments", 300, 0xffff_ffff),
    ] {
        let (_, sort) = upsweep_fuzz::SORTS.iter().find(|sort| sort.0 == name).unwrap();
        let numbers = Vec::from_iter((0..len).map(|_| rng.u64(..) & bits));
        sort(&gpu, &numbers).unwrap_or_else(|failure| panic!("{name}: {failure}"));
    }
    sim.coverage().into_iter().for_each(record);
    assert_eq!(paths_not_taken(), [""; 0]);
}

/// This is also the replay of that corpus.
#[test]
fn the_corpus_reaches_every_path() {
    upsweep_fuzz::observe(record);
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/sort");
    upsweep_fuzz::replay(folder.as_ref(), upsweep_fuzz::sort).unwrap();
    assert_eq!(paths_not_taken(), [""; 0]);
}
