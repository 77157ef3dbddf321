//! The first `k` keys of each segment, for a small `k`: one launch for the long segments, and one
//! for the others. A `top_k` has one segment.

use upsweep_spec::port::plan::{OrderPlan, SinkPlan};
use upsweep_spec::port::{Result, Scalar, Type};

use super::sort::order::Order;
use super::{Input, shape};
use crate::call::Call;
use crate::launch::Launch;
use crate::print::Kind;
use crate::tile_status::COUNTER_BYTES;

/// The sizes that the two kernels share.
#[derive(Clone, Copy)]
struct Shape {
    /// The keys of a tile that each lane holds, which is a power of two.
    items: usize,
    position: Scalar,
    /// The most threads that a block has shared memory for, which is a power of two.
    most_threads: usize,
    /// The threads that should share a multiprocessor.
    busy_threads: usize,
}

impl Shape {
    /// There is none if a warp's list would not fit in its registers.
    fn new(call: &Call<'_>, keys: &Input, order: &Order<'_>, k: usize) -> Option<Self> {
        let (limits, tuning) = (call.limits(), &call.tuning().top_k);
        // Keys are compared in their normalized form, if they have one.
        let compared = Some(order.normalized_bytes()).filter(|&bytes| bytes > 0);
        let compared = compared.unwrap_or(shape::size(&keys.ty));
        if k > tuning.most_k || compared > tuning.most_key_bytes || shape::is_wide(&keys.ty) {
            return None;
        }
        let position = if keys.len <= 1 << 31 { Scalar::U32 } else { Scalar::U64 };
        let entry_bytes = 2 * compared.next_power_of_two().max(position.size());
        let rows = k.div_ceil(limits.warp as usize).next_power_of_two();
        let held = compared.max(shape::source_register_bytes(&keys.plan)).max(size_of::<u32>());
        let items: usize = 1 << (tuning.thread_bytes / held).max(1).ilog2();

        // A thread's share of a queue, and then of a list, passes through shared memory.
        let list_bytes = rows * entry_bytes;
        let shared_bytes = list_bytes.max((items + 1) * position.size());
        let is_heavy = list_bytes > tuning.light_list_bytes;
        Some(Self {
            items,
            position,
            most_threads: 1 << (limits.shared_per_block / shared_bytes).ilog2(),
            busy_threads: tuning.busy_threads >> u32::from(is_heavy),
        })
    }

    fn blocks_per_multiprocessor(&self, threads: usize) -> usize {
        (self.busy_threads / threads).max(1)
    }

    /// There are as many chunks as run at once, but each has a tile for every warp, and a counter.
    fn chunk_len(&self, len: usize, threads: usize, multiprocessors: usize) -> usize {
        let resident = multiprocessors * self.blocks_per_multiprocessor(threads);
        let most_chunks = resident.min(COUNTER_BYTES / size_of::<u32>());
        len.div_ceil(most_chunks).next_multiple_of(threads * self.items)
    }
}

/// The output takes pairs of a key and a position of type `index`.
pub(crate) unsafe fn run(
    mut call: Call<'_>,
    keys: &Input,
    (offsets, longest): (&Input, usize),
    k: usize,
    order: &OrderPlan,
    (output, index): (&SinkPlan, Type),
) -> Result<Option<()>> {
    let order = Order::new(order, keys.ty);
    let Some(shape) = Shape::new(&call, keys, &order, k) else { return Ok(None) };
    let (limits, tuning, segments) = (call.limits(), &call.tuning().top_k, offsets.len - 1);
    let (multiprocessors, warp) = (limits.multiprocessors as usize, limits.warp as usize);

    // Small blocks waste less on each piece of a segment, but leave more lists for one to merge.
    let [small, large] = tuning.chunk_threads.map(|threads| threads.min(shape.most_threads));
    let chunk_len = |threads| shape.chunk_len(keys.len, threads, multiprocessors);
    let chunk_threads = if longest <= tuning.few_pieces * chunk_len(small) { small } else { large };
    let chunk_len = chunk_len(chunk_threads);
    let [least, most] = tuning.warp_segment;
    let most_for_warp = (chunk_len / tuning.warp_segments_per_chunk).clamp(least, most);

    let bind = |launch: &mut Launch<'_, '_>, threads: usize, items: usize| {
        order.bind(launch);
        launch
            .sizes([("THREADS", threads), ("ITEMS", items), ("SAMPLED", tuning.sampled_keys)])
            .sizes([("MOST_K", k.next_power_of_two())])
            .sizes([("BLOCKS", shape.blocks_per_multiprocessor(threads))])
            .ty("Position", Type::Scalar(shape.position))
            .ty("Index", index)
            .source("keys", &keys.plan)
            .source("offsets", &offsets.plan)
            .sink("sink", output)
            .number("segments", segments)
            .number("most_for_warp", most_for_warp);
    };

    if longest > most_for_warp {
        let (chunks, arrivals) = (keys.len.div_ceil(chunk_len), call.counters()?);
        let mut launch = call.kernel("top_k_chunks");
        bind(&mut launch, chunk_threads, shape.items);
        launch.number("k", k).number("len", keys.len).number("chunk_len", chunk_len);
        launch.pointer("arrivals", arrivals).later("lists", Kind::Pointer);
        let [list_bytes] = launch.query(["sizeof(ChunkLists)"])?;
        let lists = launch.call.scratch(chunks * list_bytes)?;
        // SAFETY: the offsets divide the keys, the output has `k` places for each segment, and each
        // chunk has its lists and a counter.
        unsafe { launch.set("lists", lists).run(chunks)? };
    }

    // No segment is shorter than this, even if all the others are as long as can be.
    let shortest = keys.len.saturating_sub((segments - 1).saturating_mul(longest));
    if shortest <= most_for_warp {
        // A warp has about `least` keys, or fewer where that would leave multiprocessors idle.
        let busy_warps = multiprocessors * shape.busy_threads / warp;
        let per_warp =
            (least / keys.len.div_ceil(segments)).min(segments / busy_warps).clamp(1, warp);
        // A tile that most segments would leave half empty is halved.
        let is_too_long = keys.len / segments <= shape.items * warp / 2;
        let items = if is_too_long { shape.items.div_ceil(2) } else { shape.items };
        let threads = tuning.segment_threads.min(shape.most_threads);
        let mut launch = call.kernel("top_k_segments");
        bind(&mut launch, threads, items);
        launch.sizes([("MOST_LANE_K", tuning.most_lane_k), ("SHORT", tuning.short_segment)]);
        launch.number("k", k as u32).number("per_warp", per_warp as u32);
        // SAFETY: the offsets divide the keys, and the output has `k` places for each segment.
        unsafe { launch.run(segments.div_ceil(per_warp * threads / warp))? };
    }
    call.finish().map(Some)
}
