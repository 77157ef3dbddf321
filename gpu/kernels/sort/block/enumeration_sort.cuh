// Block enumeration sort, for a tile of short segments (Knuth, "The Art of Computer Programming",
// volume 3: comparison counting). A pair's rank is the number of keys in its segment that precede
// its own.
#pragma once
#include "sort/block/segments.cuh"

// Sorts the tile's tags, unless a thread would have too many keys to compare. It returns whether it
// did, and ends with a barrier either way.
template <class Tile>
DEVICE bool block_enumeration_sort(Tile& tile, u32 len, const typename Tile::Comparator& comparator,
                                   const TileSegments<Tile>& segments) {
    // The most words that a thread compares, which takes about as long as the other block sorts do.
    constexpr u32 MAX_COMPARED_WORDS = 640;
    u32 words_per_thread = (len + Tile::THREADS - 1) / Tile::THREADS * Tile::Comparator::WORDS;
    u32 compared_words = segments.length_bound(len) * words_per_thread;
    if (sync_block_any(compared_words > MAX_COMPARED_WORDS)) return false;

    auto comparand = [&](u32 slot) { return comparator.comparand(tile.key(slot)); };
    NO_UNROLL
    for (u32 slot = thread_index(); slot < len; slot += Tile::THREADS) {
        SlotRange segment = segments.segment_of(slot);
        auto key = comparand(slot);
        u32 rank = segment.start;
        for (u32 other = segment.start; other < segment.start + segment.len; other++) {
            rank += comparator.precedes(comparand(other), key, other < slot);
        }
        tile.tags[rank] = slot;
    }
    sync_block();
    return true;
}
