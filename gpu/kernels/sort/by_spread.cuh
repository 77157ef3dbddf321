// Sorts a tile whose ranks are well spread, in a time that does not depend on the width of a key.
// A ruler cuts each rank to a coarse one. The words are dealt into as many bins as a tile has
// slots, each bin is sorted in registers, and the few that tie are put right by their keys.
#pragma once
#include "sort/deal.cuh"
#include "sort/ruler.cuh"

// The bits of a coarse rank that tell apart the words of one bin.
constexpr u32 FINE_BITS = 32 - INDEX_BITS - (log2_of(TILE - 1) + 1);
static_assert((WARP - 2) * STRETCH >= Slots::SHARE && STRETCH <= 32);

// A thread's neighbouring words. A warp's first and last lanes only borrow those of the next
// warps, so that it has the whole of every bin that its other lanes touch.
struct Stretch {
    i32 first = (warp_index() * (WARP - 2) + lane_index() - 1) * STRETCH;
    alignas(8) u32 words[STRETCH];

    DEVICE bool is_own(u32 len) const { return lane_index() - 1 < WARP - 2 && first < i32(len); }

    DEVICE void load(u32 len, const TileMemory& memory) {
        UNROLL
        for (u32 i = 0; i < STRETCH; i++) words[i] = first < 0 ? 0 : ~0u;
        if (u32(first) >= len) return;
        UNROLL
        for (u32 i = 0; i < STRETCH; i += 2) move_aligned<8>(words + i, memory.words + first + i);
    }
    DEVICE void store(TileMemory& memory) const {
        UNROLL
        for (u32 i = 0; i < STRETCH; i += 2) move_aligned<8>(memory.words + first + i, words + i);
    }

    // Rounds of swapping neighbours: as many as a bin has words are enough to sort it.
    DEVICE void sort(u32 rounds) {
        auto order = [](u32& left, u32& right) {
            u32 low = min(left, right);
            right = max(left, right), left = low;
        };
        NO_UNROLL
        for (u32 round = 0; round < rounds; round += 2) {
            UNROLL
            for (u32 i = 0; i < STRETCH; i += 2) order(words[i], words[i + 1]);
            u32 before = shuffle_up(words[STRETCH - 1], 1), after = from_above(words[0]);
            UNROLL
            for (u32 i = 1; i + 1 < STRETCH; i += 2) order(words[i], words[i + 1]);
            if (lane_index() > 0) order(before, words[0]);
            if (lane_index() < WARP - 1) order(words[STRETCH - 1], after);
        }
    }

    // Bit `i` says that word `i` has the coarse rank of the next one.
    DEVICE u32 ties(u32 len) const {
        u32 ties = 0, after = from_above(words[0]);
        UNROLL
        for (u32 i = 0; i < STRETCH; i++) {
            if ((words[i] ^ (i + 1 < STRETCH ? words[(i + 1) % STRETCH] : after)) <= INDEX_MASK) {
                ties |= 1u << i;
            }
        }
        return u32(first) >= len ? 0 : ties & u32((1ull << min(len - 1 - first, STRETCH)) - 1);
    }

    static DEVICE u32 from_above(u32 value) { return shuffle(value, (lane_index() + 1) % WARP); }
};

// Sorts each run of ties that starts in this thread's stretch, by insertion.
DEVICE void break_ties(const Judge& judge, u32 first, u32 starts, u64 ties, TileMemory& memory) {
    auto probe = [&](u32 word) { return judge.probe(memory.keys().get(word & INDEX_MASK)); };
    NO_UNROLL
    for (; starts != 0; starts &= starts - 1) {
        u32 at = trailing_zeros(starts), last = trailing_zeros(~(ties >> at));
        u32* run = memory.words + first + at;
        NO_UNROLL
        for (u32 next = 1; next <= last; next++) {
            u32 word = run[next], place = next;
            Probe key = probe(word);
            NO_UNROLL
            for (; place > 0 && judge.less(key, probe(run[place - 1])); place--) {
                run[place] = run[place - 1];
            }
            run[place] = word;
        }
    }
}

// Leaves the sorted order in the index bits of the words, or returns false if a bin is too full.
// It needs a tile's worth of zeroed counters, and `fullest` zeroed.
DEVICE bool sort_by_spread(const Judge& judge, const Slots& slots, const Range& range,
                           TileMemory& memory) {
    // Each word of padding has one of the last bins to itself.
    constexpr u32 SHIFT = INDEX_BITS + FINE_BITS;
    u32 spare = TILE - slots.padded_len(), len = slots.len;
    Ruler ruler = Ruler::over(range, (len + spare) << FINE_BITS);
    Words words = {}, places = {};
    slots.each([&](u32 i) {
        u32 coarse = ruler.part(judge.rank(memory.keys().get(slots[i])));
        words[i] =
            ((slots.is_padding(i) ? (slots[i] + spare) << FINE_BITS : coarse) << INDEX_BITS) +
            slots[i];
    });

    u32 fullest = warp_max(count_words<SHIFT, ITEMS>(words, slots, THREADS, memory).fullest);
    if (lane_index() == 0) atomic_max(&memory.fullest, fullest);
    sync_block();
    fullest = memory.fullest;
    if (fullest > STRETCH) return false;
    take_places<SHIFT>(words, slots, places,
                       [&](u32 counter) { return atomic_add(&memory.counts[counter], 1u); });
    place_words(words, slots, places, memory);

    Stretch stretch;
    bool active = warp_index() * (WARP - 2) * STRETCH < len;
    stretch.load(len, memory);
    sync_block();
    if (active) stretch.sort(fullest);
    if (stretch.is_own(len)) stretch.store(memory);
    sync_block();
    if (ruler.tells_all_apart()) return true;

    if (active) {
        u32 ties = stretch.ties(len), continued = ties << 1 | shuffle_up(ties, 1) >> (STRETCH - 1);
        u64 reach = u64(Stretch::from_above(ties)) << STRETCH | ties;
        if (stretch.is_own(len)) break_ties(judge, stretch.first, ties & ~continued, reach, memory);
    }
    sync_block();
    return true;
}
