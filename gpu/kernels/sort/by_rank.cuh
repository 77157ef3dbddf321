// Sorts a tile by rank, in a time that does not depend on the width of a key. Ranks are cut to the
// COARSE_BITS leading bits of the range that the tile covers, which leaves few ties to repair.
#pragma once
#include "sort/by_digit.cuh"

// The most words of one bin that sorting stretches, and then shifted stretches, is sure to order.
constexpr u32 FULLEST_BIN = STRETCH / 2 + 1;

// Sorts the stretches that start at `offset`, where no word is out of place by `reach` or more.
DEVICE void sort_stretches(u32 offset, u32 reach, u32 len, TileMemory& memory) {
    NO_UNROLL for (u32 first = offset + thread_index() * STRETCH; first < len; first += THREADS * STRETCH) {
        u32 words[STRETCH];
        UNROLL for (u32 i = 0; i < STRETCH; i++) words[i] = memory.words[first + i];
        NO_UNROLL for (u32 round = 0; round < reach; round += 2) {
            UNROLL for (u32 k = 0; k < STRETCH - 1; k++) {
                u32 i = 2 * k < STRETCH - 1 ? 2 * k : 2 * k - STRETCH + 2, low = lesser(words[i], words[i + 1]);
                words[i + 1] = greater(words[i], words[i + 1]), words[i] = low;
            }
        }
        UNROLL for (u32 i = 0; i < STRETCH; i++) memory.words[first + i] = words[i];
    }
    sync_block();
}

// Sorts words whose coarse ranks, up to `top`, are well spread: it deals them into a tile's worth
// of zeroed bins, and then orders each bin. It gives up if a bin is too full.
DEVICE bool sort_by_dealing(const u32 (&words)[ITEMS], u32 len, u32 top, TileMemory& memory) {
    u32 scale = (TILE << COARSE_BITS) / (top + 1), places[ITEMS];
    auto bin = [&](u32 i) { return (words[i] >> INDEX_BITS) * scale >> COARSE_BITS; };
    auto each_word = [&](auto visit) {
        if (!warp_has_items(len)) return;
        UNROLL for (u32 i = 0; i < ITEMS; i++)
            if (slot(i) < len) visit(i);
    };
    each_word([&](u32 i) { places[i] = atomic_add(&memory.counts[bin(i)], 1u); });
    sync_block();

    // One scan sums the counts in its low half and finds the greatest in its high half.
    u32* counts = memory.counts + thread_index() * ITEMS;
    u32 sum = 0, fullest = 0;
    UNROLL for (u32 i = 0; i < ITEMS; i++) sum += counts[i], fullest = greater(fullest, counts[i]);
    auto scanned = memory.scan.scan(fullest << 16 | sum, [](u32 a, u32 b) { return greater(a, b) + (lesser(a, b) & 0xffff); });
    fullest = scanned.total >> 16;
    if (fullest > FULLEST_BIN) return false;
    u32 start = thread_index() == 0 ? 0 : scanned.before & 0xffff;
    UNROLL for (u32 i = 0; i < ITEMS; i++) {
        u32 count = counts[i];
        counts[i] = start, start += count;
    }
    sync_block();

    each_word([&](u32 i) { places[i] += memory.counts[bin(i)]; });
    sync_block();  // The words take the place of the counts.
    each_word([&](u32 i) { memory.words[places[i]] = words[i]; });
    if (thread_index() < STRETCH) memory.words[len + thread_index()] = ~0u;
    sync_block();

    NO_UNROLL for (u32 offset = 0; offset <= FULLEST_BIN; offset += FULLEST_BIN) sort_stretches(offset, fullest, len, memory);
    return true;
}

// Sorts words whatever their spread, one digit of their coarse ranks at a time.
DEVICE void sort_by_digits(u32 (&words)[ITEMS], u32 len, u32 top, TileMemory& memory) {
    NO_UNROLL for (u32 shift = INDEX_BITS;;) {
        sort_by_digit(words, len, shift, BINS, memory, [](u32, u32, u32) {});
        if ((shift += DIGIT_BITS) >= INDEX_BITS + bit_width(top)) return;
        if (warp_has_items(len)) {
            UNROLL for (u32 i = 0; i < ITEMS; i++) words[i] = memory.words[slot(i)];
        }
        sync_block();
    }
}

// The words that tie on their coarse rank and belong elsewhere.
struct Repairs {
    static constexpr u32 MOST = TILE / 12, LONGEST_TIE = 8;
    u32 count;
    u32 moves[MOST];  // The place over the index.
};

// Orders each short run of tied words by their keys. A long run is usually one key many times, so
// it is only checked. Returns whether that was enough.
DEVICE bool repair_ties(const Judge& judge, const Keys& keys, u32 len, TileMemory& memory, Repairs& repairs) {
    auto tied = [&](u32 i, u32 other) { return other < len && (memory.words[i] ^ memory.words[other]) <= INDEX_MASK; };
    auto probe = [&](u32 i) { return judge.probe(keys.get(memory.words[i] & INDEX_MASK)); };

    // Ties are rare, so finding them first keeps the lanes together in the slow part.
    u32 rows = 0;
    NO_UNROLL for (u32 row = 0, i = thread_index(); i < len; row++, i += THREADS) rows |= u32(tied(i, i - 1) | tied(i, i + 1)) << row;

    bool stuck = false;
    for (; rows != 0 && !stuck; rows &= rows - 1) {
        u32 i = trailing_zeros(rows) * THREADS + thread_index(), first = i, end = i + 1;
        if (tied(i, i - Repairs::LONGEST_TIE)) first -= Repairs::LONGEST_TIE;
        while (end - first <= Repairs::LONGEST_TIE && tied(i, first - 1)) first--;
        while (end - first <= Repairs::LONGEST_TIE && tied(i, end)) end++;
        bool too_long = end - first > Repairs::LONGEST_TIE;
        if (too_long) first = i - (first < i), end = i + 1;

        u32 place = i;
        NO_UNROLL for (u32 other = first; other < end; other++)
            if (other != i && judge.less(probe(greater(i, other)), probe(lesser(i, other)))) place += other < i ? -1 : 1;
        if (place == i) continue;
        u32 move = too_long ? Repairs::MOST : atomic_add(&repairs.count, 1u);
        if (move < Repairs::MOST) repairs.moves[move] = place << INDEX_BITS | (memory.words[i] & INDEX_MASK);
        else stuck = true;
    }
    if (sync_block_any(stuck)) return false;

    for (u32 move = thread_index(); move < repairs.count; move += THREADS)
        memory.words[repairs.moves[move] >> INDEX_BITS] = repairs.moves[move];
    sync_block();
    return true;
}

// Leaves the sorted order in the index bits of the words, or returns false if ranks tell too little.
DEVICE bool sort_by_rank(const Judge& judge, const Keys& keys, u32 len, TileMemory& memory, Repairs& repairs) {
    UNROLL for (u32 i = 0; i < ITEMS; i++) memory.counts[i * THREADS + thread_index()] = 0;
    if (thread_index() == 0) repairs.count = 0;
    Bounds bounds = bounds_of(judge, keys, len, memory);
    u32 dropped = greater(bit_width(bounds.high - bounds.low), COARSE_BITS) - COARSE_BITS;
    u32 top = (bounds.high - bounds.low) >> dropped;

    if (top == 0) {
        keep_order(len, memory);
    } else {
        u32 words[ITEMS];
        if (warp_has_items(len)) {
            UNROLL for (u32 i = 0; i < ITEMS; i++) {
                u32 coarse = (judge.rank(keys.get(lesser(slot(i), len - 1))) - bounds.low) >> dropped;
                words[i] = (slot(i) < len ? coarse << INDEX_BITS : ~INDEX_MASK) | slot(i);
            }
        }
        bool spread = top >= len / 2;
        if (!spread || !sort_by_dealing(words, len, top, memory)) sort_by_digits(words, len, top, memory);
    }
    return (EXACT && dropped == 0) || repair_ties(judge, keys, len, memory, repairs);
}
