// The first key of a stable sort, found by one warp. It has the methods of top_k.cuh's `WarpTopK`,
// for a list of one entry, which every lane holds.
#pragma once
#include "warp/bitonic.cuh"
#include "warp/ranking.cuh"

template <class Ranking, u32 ITEMS>
struct WarpTopOne {
    using Entry = typename Ranking::Entry;
    using Position = decltype(Entry::position);
    using List = Entry[1];
    struct Queue {};

    const Ranking& ranking;
    Entry best = Ranking::empty();

    DEVICE WarpTopOne(const Ranking& ranking, u32) : ranking(ranking) {}

    DEVICE void clear() { best = Ranking::empty(); }

    template <class Source>
    DEVICE void select(const Source& source, Position start, Position end, Queue&) {
        if (start == end) return clear();

        // Find each lane's best. All start from the first key, so that each has a candidate.
        u32 lane = lane_index();
        best = ranking.entry_of(source, start);
        ranking.template for_each_tile<ITEMS>(source, start, end, [&](Position first, auto& keys) {
            u32 index = ITEMS;
            UNROLL
            for (u32 i = 0; i < ITEMS; i++) {
                bool is_better = ranking.comparator.less(keys[i], best.key);
                best.key = is_better ? keys[i] : best.key;
                index = is_better ? i : index;
            }
            if (index < ITEMS) best.position = min<Position>(first + lane + index * WARP, end - 1);
        });

        // Find the best of those, by a butterfly.
        UNROLL
        for (u32 distance = WARP / 2; distance > 0; distance /= 2) {
            Entry other = shuffle_item(best, lane ^ distance);
            put_in_order(best, other, ranking.order());
        }
    }

    DEVICE void store(Entry* list) const {
        if (lane_index() == 0) *list = best;
    }

    DEVICE void merge(const Entry* list) {
        Entry other = *list;
        put_in_order(best, other, ranking.order());
    }

    template <class Index, class Source, class Sink>
    DEVICE void write(const Source& source, const Sink& sink, u64 segment) const {
        if (lane_index() == 0) ranking.template write<Index>(best, source, sink, segment);
    }
};
