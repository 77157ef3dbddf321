// The first k keys of a stable sort, found by one warp.
//
// The warp keeps the best entries so far as a sorted list in its registers, after WarpSelect
// (Johnson, Douze and Jégou, "Billion-scale similarity search with GPUs"). The kth is the
// threshold, and nearly all keys are dropped after one comparison with it. The positions of the
// others wait in a queue, and are merged into the list a row at a time.
//
// The list would take many merges to get a good threshold, so the first one comes from delegates
// (Gaihre et al., "Dr. Top-k"). The last keys are divided into about 2k groups, and the best of
// each is its delegate. At least k keys reach the kth delegate, and usually few more do.
#pragma once
#include "draft.cuh"
#include "warp/bitonic.cuh"
#include "warp/ranking.cuh"
#include "warp/scan.cuh"
#include "warp/top_one.cuh"

// MOST_K is a power of two. A tile has ITEMS keys for each lane, and the delegates stand for up to
// SAMPLED keys. Every lane makes each call.
template <class Ranking, u32 MOST_K, u32 ITEMS, u32 SAMPLED>
struct WarpTopK {
    using Entry = typename Ranking::Entry;
    using Comparand = typename Ranking::Comparand;
    using Position = decltype(Entry::position);
    static constexpr u32 ROWS = max(MOST_K / WARP, 1u);
    static constexpr u32 LEN = ROWS * WARP;
    static constexpr u32 TILE = ITEMS * WARP;
    static constexpr u32 DELEGATE_ROWS = min(max(2 * MOST_K / WARP, 1u), ITEMS);
    using List = Entry[LEN];
    // This is in shared memory. It has room for a tile, and for what is left of the tiles before.
    using Queue = Position[TILE + WARP];

    const Ranking& ranking;
    const u32 k;
    const u32 lane = lane_index();
    Entry rows[ROWS];

    DEVICE WarpTopK(const Ranking& ranking, u32 k) : ranking(ranking), k(k) {}

    DEVICE void clear() {
        UNROLL
        for (Entry& entry : rows) entry = Ranking::empty();
    }

    // Makes the list of the keys `start..end`.
    template <class Source>
    DEVICE void select(const Source& source, Position start, Position end, Queue& queue) {
        clear();
        if (start == end) return;
        Entry threshold = first_threshold(source, start, end);
        auto keys = ranking.template load_tile<ITEMS>(source, start, end);
        u32 queued = 0;
        NO_UNROLL
        for (Position first = start; first < end; first += TILE) {
            u32 flags = flag_better(keys, own_count(first, end), threshold);
            bool is_last = end - first <= TILE;
            if (!is_last) keys = ranking.template load_tile<ITEMS>(source, first + TILE, end);
            if (ballot(flags != 0) != 0) queued = enqueue(queue, queued, flags, first);

            // Take whole rows from the queue, and after the last tile all that is left.
            NO_UNROLL
            while (queued >= (is_last ? 1 : WARP)) {
                u32 taken = min(queued, WARP);
                queued -= taken;
                Entry entry = Ranking::empty();
                if (lane < taken) entry = ranking.entry_of(source, queue[queued + lane]);
                sync_warp();
                if (ballot(ranking.precedes(entry, threshold)) == 0) continue;
                merge_row(entry);
                Entry kth = item_of_list(rows, k - 1);
                put_in_order(threshold, kth, ranking.order());
            }
        }
    }

    DEVICE void store(Entry* list) const {
        UNROLL
        for (u32 row = 0; row < ROWS; row++) list[row * WARP + lane] = rows[row];
    }

    // Keeps the best of this list and of one that a warp has stored. The better of each entry and
    // its mirror image make a bitonic sequence.
    OUTLINED_IN_DRAFT void merge(const Entry* list) {
        UNROLL
        for (u32 row = 0; row < ROWS; row++) {
            Entry other = list[LEN - 1 - row * WARP - lane];
            put_in_order(rows[row], other, ranking.order());
        }
        bitonic_merge<LEN>(rows, lane, ranking.order());
    }

    // Writes the first k entries as the result of a segment.
    template <class Index, class Source, class Sink>
    DEVICE void write(const Source& source, const Sink& sink, u64 segment) const {
        UNROLL
        for (u32 row = 0; row < ROWS; row++) {
            u32 i = row * WARP + lane;
            if (i < k) ranking.template write<Index>(rows[row], source, sink, segment * k + i);
        }
    }

private:
    // The kth delegate, with no position, or else the empty entry. A user's comparator gets none,
    // since fewer than k keys might reach it if the comparator is no order.
    template <class Source>
    DEVICE Entry first_threshold(const Source& source, Position start, Position end) const {
        Entry threshold = Ranking::empty();
        if constexpr (Ranking::HAS_RADIX_KEY && DELEGATE_ROWS >= ROWS && !IS_DRAFT) {
            if (end - start <= LEN) return threshold;
            auto less = [&](const Comparand& a, const Comparand& b) {
                return ranking.comparator.less(a, b);
            };
            Comparand delegates[DELEGATE_ROWS];
            UNROLL
            for (Comparand& delegate : delegates) delegate = threshold.key;

            // With the last keys, even keys that keep getting better meet a good threshold.
            start = end - min<Position>(end - start, SAMPLED);
            ranking.template for_each_tile<ITEMS>(
                source, start, end, [&](Position first, auto& keys) {
                    u32 count = own_count(first, end);
                    UNROLL
                    for (u32 i = 0; i < ITEMS; i++) {
                        Comparand& delegate = delegates[i % DELEGATE_ROWS];
                        delegate = (i < count) & less(keys[i], delegate) ? keys[i] : delegate;
                    }
                });
            bitonic_sort(delegates, lane, less);
            threshold.key = item_of_list(delegates, k - 1);
        }
        return threshold;
    }

    // How many keys this lane has in the tile that starts at `first`.
    DEVICE u32 own_count(Position first, Position end) const {
        return (u32(min<Position>(end - first, TILE)) + WARP - 1 - lane) / WARP;
    }

    // A flag for each of the first `count` keys that goes before the threshold. If that has a
    // position, it is in an earlier tile, and so wins ties.
    template <class Keys>
    DEVICE u32 flag_better(const Keys& keys, u32 count, const Entry& threshold) const {
        bool loses_ties = threshold.position == Ranking::NOWHERE;
        u32 flags = u32((1ull << count) - 1);
        if (!Ranking::HAS_RADIX_KEY && loses_ties) return flags;
        u32 better = 0;
        UNROLL
        for (u32 i = 0; i < ITEMS; i++) {
            Comparand key = ranking.comparator.comparand(keys[i]);
            if (ranking.comparator.precedes(key, threshold.key, loses_ties)) better |= 1u << i;
        }
        return flags & better;
    }

    // Appends the positions of the flagged keys of a tile, and returns the queue's new length.
    DEVICE u32 enqueue(Queue& queue, u32 queued, u32 flags, Position first) const {
        u32 end = queued + warp_inclusive_sum(count_ones(flags));
        for (u32 slot = end; flags != 0; flags &= flags - 1) {
            queue[--slot] = first + lane + trailing_zeros(flags) * WARP;
        }
        sync_warp();
        return shuffle(end, WARP - 1);
    }

    // Keeps the best of this list and of one entry from each lane.
    DEVICE void merge_row(const Entry& entry) {
        Entry worst_first[1] = {entry};
        bitonic_sort(worst_first, lane,
                     [&](const Entry& a, const Entry& b) { return ranking.precedes(b, a); });
        put_in_order(rows[ROWS - 1], worst_first[0], ranking.order());
        bitonic_merge<LEN>(rows, lane, ranking.order());
    }
};

// The list for any `k` up to MOST_K.
template <class Ranking, u32 MOST_K, u32 ITEMS, u32 SAMPLED>
using WarpList =
    Choose<MOST_K == 1, WarpTopOne<Ranking, ITEMS>, WarpTopK<Ranking, MOST_K, ITEMS, SAMPLED>>;
