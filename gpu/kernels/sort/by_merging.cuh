// Sorts a tile by comparing keys: a merge sort along merge paths, which works for any order.
#pragma once
#include "sort/tile.cuh"

// One half of every word. A round of merging reads indices from one and writes them to the other.
struct HalfWords {
    u16* halves;
    DEVICE u16& operator[](u32 i) const { return halves[2 * i]; }
};

// Writes places [first, last) of the merge of the sorted runs [start, middle) and [middle, end).
// A comparator that is no order can make threads' paths overlap, but cannot take one off the runs.
DEVICE void merge_part(const Judge& judge, const Keys& keys, HalfWords from, HalfWords to,
                       u32 start, u32 middle, u32 end, u32 first, u32 last) {
    auto probe = [&](u32 index) { return judge.probe(keys.get(index)); };

    // How far the first run has been used when place `first` is reached.
    u32 a = first - min(first - start, end - middle), most = min(first, middle);
    while (a < most) {
        u32 guess = (a + most) / 2;
        if (judge.less(probe(from[middle + first - guess - 1]), probe(from[guess]))) {
            most = guess;
        } else {
            a = guess + 1;
        }
    }
    u32 b = middle + first - a;

    u32 a_index = from[min(a, end - 1)], b_index = from[min(b, end - 1)];
    Probe a_probe = probe(a_index), b_probe = probe(b_index);
    NO_UNROLL
    for (u32 place = first; place < last; place++) {
        bool second = b < end && (a >= middle || judge.less(b_probe, a_probe));
        to[place] = second ? b_index : a_index;
        u32 index = from[min(second ? ++b : ++a, end - 1)];
        Probe next = probe(index);
        if (second) {
            b_index = index, b_probe = next;
        } else {
            a_index = index, a_probe = next;
        }
    }
}

// Whether the low halves of the words name every index once. The high halves are overwritten.
DEVICE bool is_permutation(u32 len, TileMemory& memory) {
    NO_UNROLL
    for (u32 i = thread_index(); i < len; i += THREADS) memory.words[i] &= INDEX_MASK;
    sync_block();
    bool repeated = false;
    NO_UNROLL
    for (u32 i = thread_index(); i < len; i += THREADS) {
        u32 index = atomic_or(&memory.words[i], 0u) & INDEX_MASK;
        repeated |= atomic_or(&memory.words[index], 1u << 31) >> 31;
    }
    return !sync_block_any(repeated);
}

// Leaves the sorted order in the index bits of the words. Nothing may be using the words before.
DEVICE void sort_by_merging(const Judge& judge, const Keys& keys, u32 len, TileMemory& memory) {
    u32 grain = (len + THREADS - 1) / THREADS | 1, rounds = bit_width((len - 1) / grain);
    u32 first = min(thread_index() * grain, len), last = min(first + grain, len);
    u16* halves = reinterpret_cast<u16*>(memory.words);
    auto half = [&](u32 round) { return HalfWords{halves + (rounds - round) % 2}; };

    NO_UNROLL
    for (u32 index = first; index < last; index++) {
        Probe probe = judge.probe(keys.get(index));
        HalfWords run = half(0);
        u32 place = index;
        memory.words[index] = 0;
        for (; place > first && judge.less(probe, judge.probe(keys.get(run[place - 1]))); place--) {
            run[place] = run[place - 1];
        }
        run[place] = index;
    }
    sync_block();

    NO_UNROLL
    for (u32 round = 0; round < rounds; round++) {
        u32 run = grain << round, start = (thread_index() & ~0u << (round + 1)) * grain;
        if (first < last) {
            merge_part(judge, keys, half(round), half(round + 1), start, min(start + run, len),
                       min(start + 2 * run, len), first, last);
        }
        sync_block();
    }

    if constexpr (!RANKED) {
        if (!is_permutation(len, memory)) keep_order(len, memory);
    }
}
