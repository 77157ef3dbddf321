// Lists the parts that a segment leaves for the next level. It packs the bins greedily: a part is
// as many neighbouring bins as fit in a bucket, or else one long bin.
#pragma once
#include "sort/levels/level.cuh"

// Thread b gets the start of bin b within the segment. A tile adds to the lengths of the bins as
// soon as it has counted them, so this need not wait for any tile to be stored.
DEVICE Offset wait_for_bin_starts(const Level& level, const Segment& segment) {
    bool has_bin = thread_index() < segment.classifier.bins;
    const Bin* bin = level.args.bins + segment.first_bin + (has_bin ? thread_index() : 0);
    NO_UNROLL
    while (true) {
        Scanned<Offset> sums = level.sum(has_bin ? load_relaxed(&bin->len) : 0);
        if (sums.total == segment.part.extent.len) return sums.before;
        backoff();
        sync_block();
    }
}

// Where a part that starts at bin `first` ends. `starts` has one more entry than there are bins.
DEVICE u32 end_of_part(const Offset* starts, u32 bins, u32 first, u32 max_len) {
    u32 end = min(first + 1, bins);
    NO_UNROLL
    for (u32 step = 1 << floor_log2(BINS); step > 0; step /= 2) {
        if (end + step <= bins && starts[end + step] - starts[first] <= max_len) end += step;
    }
    return end;
}

DEVICE void pack_bins(const Level& level, const Segment& segment) {
    u32 bins = segment.classifier.bins;
    if (bins == 0) return;
    const Extent& extent = segment.part.extent;
    u32 own = thread_index();

    Offset* starts = level.shared.tile.origins;
    Offset start = wait_for_bin_starts(level, segment);
    if (own < bins) starts[own] = start;
    if (own == 0) starts[bins] = extent.len;
    sync_block();

    // Greedy packing leaves buckets shorter than `max_len`, so it is 1.4 times the wanted mean,
    // `bucket_len`. The host's count of parts needs `max_len` to be at least `bucket_len`.
    auto& jumps = level.shared.bin_jumps;
    u32 max_len = min(level.args.bucket_len + level.args.bucket_len * 2 / 5, TILE);
    if (segment.omits_keys) max_len = 0;
    if (own < bins) jumps[0][own] = end_of_part(starts, bins, own, max_len);
    if (own == 0) jumps[0][bins] = jumps[1][bins] = bins;

    // Thread p finds the bins of part p, by pointer jumping. In round r, a jump passes 2^r parts.
    u32 first = 0;
    u32 end = 0;
    NO_UNROLL
    for (u32 round = 0; round < bit_width(bins); round++) {
        sync_block();
        const u16* jump = jumps[round % 2];
        if (own >> round & 1) first = jump[first];
        if ((own + 1) >> round & 1) end = jump[end];
        if (own < bins) jumps[1 - round % 2][own] = jump[jump[own]];
    }

    // List those that have items.
    bool has_part = own < bins && starts[end] > starts[first];
    LaneMask listed = ballot(has_part);
    u32 ticket = 0;
    if (lane_index() == 0 && listed != 0) {
        ticket = level.next_counters().parts.add_tasks(count_ones(listed));
    }
    ticket = shuffle(ticket, 0) + count_ones(listed & lanes_below());
    if (!has_part) return;
    Fragments fragments = {segment.bin_offsets + first * INTERLEAVED_TILES,
                           extent.start,
                           tiles_in(extent.len, level.tile_len()),
                           u16(end - first),
                           u16(bins + 1),
                           level.tile_len()};
    const Bin& first_bin = level.args.bins[segment.first_bin + first];
    if (starts[end] - starts[first] > TILE || segment.target == Buffer::Primary) {
        store_relaxed(&level.next_counters().leaves_work, 1u);
    }
    level.args.parts[ticket] = {
        fragments,
        {extent.start + starts[first], starts[end] - starts[first], extent.shift},
        segment.target,
        /*all_equal=*/end == first + 1 && first_bin.all_equal,
        /*is_sorted=*/false,
        first_bin.radix_key,
    };
}
