// Sorts a tile's words stably by one digit.
#pragma once
#include "sort/tile.cuh"

DEVICE constexpr u32 log2_of(u32 power) { return power == 1 ? 0 : 1 + log2_of(power / 2); }
constexpr u32 DIGIT_BITS = log2_of(BINS);

// Counts a row of digits and returns how many like this lane's came before it, in lane order.
DEVICE u32 count_in_order(u16* counts, u32 digit) {
    LaneMask alike = lanes_alike(digit);
    u32 earlier = counts[digit], below = count_ones(alike & lanes_below());
    sync_warp();
    if (below == 0) counts[digit] = earlier + count_ones(alike);
    sync_warp();
    return earlier + below;
}

// The same for a third of the instructions, but lanes that collide are served in no promised order.
DEVICE u32 count_by_atomic(u32* counts, u32 digit) {
    u32 half = digit % 2 * 16;
    return atomic_add(&counts[digit / 2], 1u << half) >> half & 0xffff;
}

// Whether so many lanes have the same digit that atomics would queue up.
DEVICE bool crowded(u32 digit) { return count_ones(ballot(digit == shuffle(digit, lane_index() ^ 1))) > WARP / 4; }

// Turns each warp's count of each digit into the place of its first such word. This thread sums
// digits 2t and 2t + 1, and tells `placed(which, start, count)` of each.
template <class Placed> DEVICE void place_digits(u32 bins, TileMemory& memory, Placed placed) {
    u32 pair = thread_index(), totals = 0;
    if (2 * pair < bins) {
        UNROLL for (u32 warp = 0; warp < WARPS; warp++) totals += memory.warp_counts[warp][pair];
    }
    u32 even = totals & 0xffff, odd = totals >> 16, start = memory.scan.sum(even + odd).before;
    if (2 * pair >= bins) return;
    placed(0, start, even), placed(1, start + even, odd);
    u32 next = start | (start + even) << 16;
    UNROLL for (u32 warp = 0; warp < WARPS; warp++) {
        u32 counts = memory.warp_counts[warp][pair];
        memory.warp_counts[warp][pair] = next;
        next += counts;
    }
}

// Leaves `words`, which are sorted on their bits below `shift`, in memory and sorted on the digit
// at `shift` too. Words past `len` in a warp that has items must have the last digit.
//
// It tries atomics and then checks the result, so stability never rests on the hardware's habits.
template <class Placed>
DEVICE void sort_by_digit(const u32 (&words)[ITEMS], u32 len, u32 shift, u32 bins, TileMemory& memory, Placed placed) {
    auto digit = [&](u32 i) { return words[i] >> shift & (BINS - 1); };
    u32* counts = memory.warp_counts[warp_index()];
    u16* halves = reinterpret_cast<u16*>(counts);
    bool active = warp_has_items(len);

    NO_UNROLL for (bool careful = false;; careful = true) {
        for (u32 pair = lane_index(); 2 * pair < bins; pair += WARP) counts[pair] = 0;
        sync_warp();
        u32 places[ITEMS];
        if (active && (careful || crowded(digit(0)))) {
            UNROLL for (u32 i = 0; i < ITEMS; i++) places[i] = count_in_order(halves, digit(i));
        } else if (active) {
            UNROLL for (u32 i = 0; i < ITEMS; i++) places[i] = count_by_atomic(counts, digit(i));
        }
        sync_block();
        place_digits(bins, memory, placed);
        sync_block();
        if (active) {
            UNROLL for (u32 i = 0; i < ITEMS; i++) places[i] += halves[digit(i)];
        }
        sync_block();  // The words take the place of the counts.
        if (active) {
            UNROLL for (u32 i = 0; i < ITEMS; i++) memory.words[places[i]] = words[i];
        }
        sync_block();
        if (careful) return;

        // Padding that overtook a word of the last digit shows as an index out of range.
        u32 above = 32 - lesser(shift + DIGIT_BITS, 32u);
        bool unstable = thread_index() == 0 && (memory.words[len - 1] & INDEX_MASK) >= len;
        UNROLL for (u32 k = 0; k < ITEMS; k++) {
            u32 i = k * THREADS + thread_index();
            if (i + 1 < len) unstable |= memory.words[i] << above > memory.words[i + 1] << above;
        }
        if (!sync_block_any(unstable)) return;
    }
}
