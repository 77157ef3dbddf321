//! The kernel files, built into the library.

use upsweep_spec::driver::{Header, Program};

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../kernels/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = files![
    "host_result.cuh",
    "argument.cuh",
    "arithmetic.cuh",
    "atomic.cuh",
    "fault.cuh",
    "function.cuh",
    "half.cuh",
    "item.cuh",
    "operator.cuh",
    "sink.cuh",
    "source.cuh",
    "thread/bits.cuh",
    "thread/bytes.cuh",
    "thread/merge_path.cuh",
    "thread/scramble.cuh",
    "thread/vector_access.cuh",
    "warp/fold.cuh",
    "warp/scan.cuh",
    "warp/search.cuh",
    "warp/shuffle.cuh",
    "warp/team.cuh",
    "block/heads.cuh",
    "block/look_back.cuh",
    "block/prefetch.cuh",
    "block/scan.cuh",
    "block/sieve.cuh",
    "block/grid_stride.cuh",
    "block/tile.cuh",
    "block/turns.cuh",
    "device/copy.cuh",
    "device/copy_wide.cuh",
    "device/merge.cuh",
    "device/merge_cuts.cuh",
    "device/min_index.cuh",
    "device/pack.cuh",
    "device/partition.cuh",
    "device/positions.cuh",
    "device/reduce.cuh",
    "device/reduce_by_key.cuh",
    "device/scan.cuh",
    "device/scan_by_key.cuh",
    "device/scatter.cuh",
    "device/scatter_claimed.cuh",
    "device/scatter_reduce.cuh",
    "device/search.cuh",
    "device/segmented_chunks.cuh",
    "device/segmented_reduce.cuh",
    "device/segmented_sort.cuh",
    "device/select.cuh",
    "device/stage.cuh",
    "sort/bins.cuh",
    "sort/by_digits.cuh",
    "sort/by_merging.cuh",
    "sort/by_spread.cuh",
    "sort/choose.cuh",
    "sort/cycles.cuh",
    "sort/deal.cuh",
    "sort/fallback.cuh",
    "sort/level.cuh",
    "sort/order.cuh",
    "sort/phase.cuh",
    "sort/plan.cuh",
    "sort/rows.cuh",
    "sort/ruler.cuh",
    "sort/runs.cuh",
    "sort/split.cuh",
    "sort/table.cuh",
    "sort/tile.cuh",
    "sort/tiles.cuh",
    "sort/within_tile.cuh",
    "device/sort_count.cuh",
    "device/sort_fill.cuh",
    "device/sort_gather.cuh",
    "device/sort_label.cuh",
    "device/sort_levels.cuh",
    "device/sort_pass.cuh",
    "device/sort_starts.cuh",
    "device/sort_tile.cuh",
];

/// The program that puts `preamble` between the vocabulary and the kernel template `name`.
pub(crate) fn program(name: &'static str, preamble: String) -> Program {
    let text = format!(
        "#include \"operator.cuh\"\n#include \"sink.cuh\"\n\n{preamble}\n#include \"device/{name}.cuh\"\n"
    );
    let mut headers = Vec::new();
    add_included(&text, &mut headers);
    Program { name, text, headers }
}

/// Adds only the files that `text` reaches, so that editing one kernel leaves the others cached.
fn add_included(text: &str, headers: &mut Vec<Header>) {
    let included =
        text.lines().filter_map(|line| line.strip_prefix("#include \"")?.strip_suffix('"'));
    for &(name, text) in included.filter_map(|name| FILES.iter().find(|file| file.0 == name)) {
        if headers.iter().all(|header| header.name != name) {
            headers.push(Header { name, text: text.into() });
            add_included(text, headers);
        }
    }
}
