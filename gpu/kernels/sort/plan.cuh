// Makes a segment of a long bin: cuts it into tiles, samples it, and lists the bins it will have.
#pragma once
#include "sort/level.cuh"

// Drafts the segment and lists its tiles. Leaves in the tile's `origins` where to sample it, and
// returns how many places that is.
DEVICE u32 draft_segment(const Level& level, const Task& task) {
    const Args& args = level.args;
    Shared& shared = level.shared;
    Runs runs = task.runs;

    // A thread walks some neighbouring runs. The items before each run, in all, precede the bin.
    u32 each = (runs.count + THREADS * GROUP - 1) / (THREADS * GROUP) * GROUP;
    u32 first = min(thread_index() * each, runs.count), end = min(first + each, runs.count);
    Extent mine = {};
    runs.walk<3>(first, end, [&](u32, const Run& run) {
        mine.start += run.first, mine.len += run.end - run.first;
    });
    auto sums = shared.scan.scan(
        mine, [](Extent a, Extent b) { return Extent{a.start + b.start, a.len + b.len}; });
    Extent extent =
        level.depth == 0 ? task.extent : Extent{runs.start + sums.total.start, sums.total.len};

    Draft& draft = shared.draft;
    if (thread_index() == 0) {
        draft.number = atomic_add(&level.progress().segments, 1u);
        draft.segment = {runs,
                         extent,
                         {},
                         nullptr,
                         level.progress().tiles.add_tasks(pieces_of(extent.len, level.tile()))};
        draft.goal = Goal::of(f32(extent.len), args.bucket);
    }
    sync_block();

    u32 count = task.settled ? 0 : draft.goal.sample;
    Sampler sampler(
        extent.len, count,
        args.seed + (u64(scramble(args.seed + extent.start + (u64(level.depth) << 48))) << 32));
    if (level.depth == 0) {
        NO_UNROLL
        for (u32 i = thread_index(); i < count; i += THREADS) {
            shared.tile.origins[i] = sampler.position(i);
        }
    }

    Offset at = thread_index() == 0 ? 0 : sums.before.len;
    u32 tile = (u64(at) + TILE - 1) / TILE, sample = sampler.first_near(at);
    u64 position = sampler.position(sample);
    runs.walk<1>(first, end, [&](u32 i, const Run& run) {
        Offset past = at + (run.end - run.first);
        if (u64(tile) * TILE < past) {
            args.tiles[draft.segment.first_tile + tile] = {draft.number, i,
                                                           u32(u64(tile) * TILE - at)},
                                                  tile++;
        }
        NO_UNROLL
        for (; sample < count && position < past; position = sampler.position(++sample)) {
            if (position >= at) {
                shared.tile.origins[sample] = runs.origin(i, run) + Offset(position - at);
            }
        }
        at = past;
    });
    sync_block();
    return count;
}

// Publishes the drafted segment with its split. This thread says whether bin `thread_index()` is
// settled, and gives the splitter that follows that bin, if the split has any.
DEVICE void publish_segment(const Level& level, const Split& split, bool mostly_settled,
                            bool settled, const Splitter& splitter) {
    Draft& draft = level.shared.draft;
    Segment& segment = draft.segment;
    u32 bin = thread_index();
    if (bin == 0) {
        u64 entries = split.bins == 0 ? 0
                                      : u64(pieces_of(segment.extent.len, GROUP * level.tile())) *
                                            GROUP * (split.bins + 1);
        segment.split = split;
        segment.first_bin = level.next().bins.add_tasks(split.bins);
        segment.rows = level.lists().rows + atomic_add(&level.progress().rows, entries);
        level.lists().segments[draft.number] = segment;

        // Most buckets should be gathered from the spare copy, and so land in the input.
        if (level.depth == 0) {
            level.progress().in_place = draft.goal.levels % 2 == 0 && !mostly_settled;
        }
    }
    sync_block();
    if (bin >= split.bins) return;

    level.lists().bins[segment.first_bin + bin] = {draft.number, settled};
    if (split.by_splitters()) level.args.splitters[segment.first_bin + bin] = splitter;
}

// Publishes evenly spaced keys of the sorted sample as splitters, each only once. One that is
// common is followed by a twin, which gives its copies a bin of their own. The last bin has no
// splitter.
DEVICE void publish_splitters(const Level& level, u32 count) {
    TileMemory& memory = level.shared.tile;
    const Goal& goal = level.shared.draft.goal;
    auto key = [&](u32 i) { return level.judge().probe(memory.keys().get(memory.index(i))); };
    auto place = [&](u32 pick) { return (pick + 1) * count / goal.splitters; };
    auto tie = [&](u32 a, u32 b) { return !level.judge().less(key(a), key(min(b, count - 1))); };

    u32 pick = thread_index(), at = place(min(pick, goal.splitters - 2)),
        reach = count / goal.splitters / 2;
    bool is_new = pick + 1 < goal.splitters && (pick == 0 || !tie(place(pick - 1), at));
    bool repeats = is_new && pick + 2 < goal.splitters && tie(at, place(pick + 1));
    bool is_common = repeats || (is_new && (tie(at - reach, at) || tie(at, at + reach)));

    // One sum has three fields. If twins for all common keys are too many, only repeats get them:
    // each takes the bin of the pick that it repeats.
    auto sums = memory.scan.sum(is_new | repeats << 10 | is_common << 20);
    u32 distinct = sums.total & 1023,
        shift = distinct + (sums.total >> 20) < goal.most_bins ? 20 : 10;
    u32 twins = sums.total >> shift & 1023,
        bin = (sums.before & 1023) + (sums.before >> shift & 1023);
    // No tile is being dealt, so the search tree's room can list each bin's splitter and flag.
    Splitters& list = level.shared.splitters;
    if (is_new) list.tree[bin] = {key(at)}, list.twin_of[bin] = false;
    if (shift == 20 ? is_common : repeats) {
        list.tree[bin + 1] = {key(at)}, list.twin_of[bin + 1] = true;
    }
    sync_block();

    Split split = {twins > 0 ? Method::Twins : Method::Splitters, distinct + twins + 1, {}};
    bin = min(thread_index(), split.bins - 2);
    publish_segment(level, split, 2 * (distinct - twins) < goal.splitters,
                    bin == thread_index() && list.twin_of[bin], list.tree[bin]);
}
