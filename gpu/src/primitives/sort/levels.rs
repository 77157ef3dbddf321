//! Sorts inputs of many tiles with device/sort_levels.cuh. kernels/sort/README.md has the design.
//!
//! Every choice that depends on the keys is made on the device, so the host only makes room for the
//! worst case.

use upsweep_spec::port::driver::Limits;
use upsweep_spec::port::{Address, Result, Type};

use super::job::Job;
use super::merge;
use super::shape::Shape;
use super::table::bind_pairs;
use super::unsorted::Unsorted;
use crate::call::Call;
use crate::constants::{INTERLEAVED_TILES, SORT_MAX_BINS_PER_BUCKET, SORT_MIN_BINS};
use crate::launch::Launch;
use crate::print::Kind;
use crate::tile_status::COUNTER_BYTES;
use crate::tuning::SortTuning;

/// The most levels that split segments. The kernel asserts that their counters fit.
const MAX_LEVELS: usize = 61;

/// The ranges of a job that are each to be sorted.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'a> {
    /// Their `Extent`s, or null if the whole job is the one range.
    pub(super) list: Address,
    /// The `u32` that says how many are listed.
    pub(super) count: Address,
    /// At least as many items as they have together.
    pub(super) items: usize,
    /// Where their pairs are, if not yet in the job's tables.
    pub(super) unsorted: Option<&'a Unsorted>,
}

impl Inputs<'_> {
    pub(super) fn whole(job: &Job<'_>) -> Self {
        Self { list: 0, count: 0, items: job.len, unsorted: None }
    }
}

pub(super) unsafe fn sort(call: &mut Call<'_>, job: &Job<'_>, inputs: Inputs<'_>) -> Result<()> {
    let (len, tuning) = (inputs.items, &call.tuning().sort);
    let shape_of = if len <= tuning.short_len { Shape::short } else { Shape::of };
    let shape = shape_of(job, tuning, call.limits());
    let plan = Plan::new(inputs, shape, tuning, call.limits());
    let alternate = job.alternate(call, len)?;
    let is_whole = inputs.list == 0;
    // SAFETY: it is called only for a whole job, for which the alternate buffer has room.
    let sort_by_merging = |call: &mut Call<'_>| unsafe {
        inputs.unsorted.map_or(Ok(()), |unsorted| unsorted.copy_to(call, job))?;
        merge::sort(call, job, &alternate)
    };
    if is_whole && len <= tuning.merged_len {
        return sort_by_merging(call);
    }
    let (counters, seed) = (call.counters()?, call.gpu.next_seed());

    let mut launch = call.kernel("sort_levels");
    shape.define(&mut launch);
    job.bind(&mut launch);
    job.bind_alternate(&mut launch, &alternate);
    let unsorted = inputs.unsorted.map_or(job.pairs(), Unsorted::pairs);
    bind_pairs(&mut launch, "unsorted", unsorted, job.pairs());
    launch
        .ty("Offset", Type::Scalar(shape.offset))
        .constant("BINS", shape.bins)
        .constant("TIES_DIFFER", job.ties_can_differ())
        .constant("KEY_TIES_DIFFER", job.order.ties_can_differ())
        .constant("BLOCKS", shape.blocks)
        .sizes([
            ("LEVELS", tuning.levels.min(MAX_LEVELS)),
            ("COUNTER_BYTES", COUNTER_BYTES),
            ("FAN_OUT_PER_MILLE", tuning.fan_out_per_mille),
            ("SAMPLES_PER_BIN", tuning.samples_per_bin),
            ("SAMPLES_PER_TILE", tuning.samples_per_tile),
            ("MAX_IMBALANCE_PERCENT", tuning.max_imbalance_percent),
            ("SAFE_BIN_PERCENT", tuning.safe_bin_percent),
        ])
        .pointer("inputs", inputs.list)
        .pointer("input_count", inputs.count)
        .number("len", len)
        .number("seed", seed)
        .number("bucket_len", plan.bucket_len as u32)
        .number("first_tile_len", plan.first_tile_len as u32)
        .pointer("counters", counters);
    let lists = Lists::bind(&mut launch, &plan);
    if is_whole && !launch.is_worth_waiting_for()? {
        drop(launch);
        return sort_by_merging(call);
    }
    lists.allocate(&mut launch)?;

    // SAFETY: the alternate buffer has room for the inputs, and each list for the most that `Plan`
    // finds.
    unsafe { launch.run_with(|resident| resident.min(plan.parts.max(1))) }
}

/// The lengths that a sort aims at, and the most entries that one level can put in each list.
struct Plan {
    bucket_len: usize,
    first_tile_len: usize,
    parts: usize,
    segments: usize,
    tiles: usize,
    bins: usize,
    /// For the even levels, which include the first, and for the odd levels.
    bin_offsets: [usize; 2],
}

impl Plan {
    fn new(inputs: Inputs<'_>, shape: Shape, tuning: &SortTuning, limits: &Limits) -> Self {
        let (len, tile_len) = (inputs.items, shape.tile_len());

        // A short input gets shorter buckets, so that every block has some of them.
        let blocks = (limits.multiprocessors * shape.blocks) as usize;
        let full_bucket_len = tile_len * tuning.bucket_percent / 100;
        let bucket_len = len.div_ceil(blocks).max(tuning.least_bucket).min(full_bucket_len);

        // The first level's tiles are shortened until every block has the same number of them.
        let even_len = len.div_ceil(len.div_ceil(tile_len).next_multiple_of(blocks));
        let first_tile_len =
            even_len.max(tuning.least_tile).next_multiple_of(limits.warp as usize).min(tile_len);

        // Every segment is longer than a tile, and can end with a part of one. Two neighbouring
        // parts of a segment are together longer than a bucket.
        let segments = len / tile_len;
        let tiles = len / first_tile_len + segments;
        let parts = 2 * len / bucket_len + segments;

        // `SplitGoal` gives a segment the greater of two numbers of bins. Segments of different
        // lengths can take different ones, so each number counts as a rate for every item.
        let bins =
            (SORT_MIN_BINS * len / tile_len).max(SORT_MAX_BINS_PER_BUCKET * len / bucket_len);

        // A tile has one more offset than bins, and each segment rounds its tiles up to a group.
        let per_tile = bins.min(shape.bins as usize) + 1;
        let bin_offsets = [first_tile_len, tile_len]
            .map(|tile_len| len / tile_len * per_tile + INTERLEAVED_TILES * (bins + segments));
        Self { bucket_len, first_tile_len, parts, segments, tiles, bins, bin_offsets }
    }
}

/// The kernel's lists. Each has a field of `Args`, the size of an entry, and the number of entries.
struct Lists([(&'static str, &'static str, usize); 9]);

impl Lists {
    /// The sizes of the entries come from the compiled kernel, so everything else must be bound by
    /// now.
    fn bind(launch: &mut Launch<'_, '_>, plan: &Plan) -> Self {
        let lists = [
            ("parts", "sizeof(Part)", plan.parts),
            ("segments", "sizeof(Segment)", plan.segments),
            ("tiles", "sizeof(ListedTile)", plan.tiles),
            ("bins", "sizeof(Bin)", plan.bins),
            ("splitters", "sizeof(Splitter)", plan.bins),
            ("bin_offsets[0]", "sizeof(u16)", plan.bin_offsets[0]),
            ("bin_offsets[1]", "sizeof(u16)", plan.bin_offsets[1]),
            ("copy_backs[0]", "sizeof(Extent)", plan.parts + plan.tiles),
            ("copy_backs[1]", "sizeof(Extent)", plan.parts + plan.tiles),
        ];
        for (field, ..) in lists {
            launch.later(field, Kind::Pointer);
        }
        launch.ask(lists.map(|(_, entry_size, _)| entry_size));
        Self(lists)
    }

    fn allocate(self, launch: &mut Launch<'_, '_>) -> Result<()> {
        let mut sizes: [usize; 9] = launch.answers()?;
        for (bytes, (.., entries)) in sizes.iter_mut().zip(self.0) {
            *bytes *= entries;
        }
        let addresses = launch.call.scratch_for_each(sizes)?;
        for ((field, ..), address) in self.0.into_iter().zip(addresses) {
            launch.set(field, address);
        }
        Ok(())
    }
}
