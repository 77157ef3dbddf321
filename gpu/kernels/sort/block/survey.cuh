// Finds which bits of a tile's normalized keys a radix sort has to look at.
//
// Bits are numbered from the most significant one of a key's first word.
#pragma once
#include "sort/block/segments.cuh"

// Zeroes what `survey_keys` needs zeroed. A barrier must follow.
template <class Tile>
DEVICE void prepare_survey(Tile& tile) {
    if (thread_index() < Tile::Comparator::WORDS) tile.varying_bits[thread_index()] = {};
    if (thread_index() == 0) tile.longest_match = 0;
    if (thread_index() == 0) tile.longest_in_every_warp = ~0u;
}

// The deciding bits of one word that lie within the first `key_bits` bits of the key.
template <class Tile>
DEVICE typename Tile::RadixKey deciding_bits_of(const Tile& tile, u32 word, u32 key_bits) {
    using Word = typename Tile::RadixKey;
    return tile.varying_bits[word].deciding() &
           leading_ones<Word>(key_bits - 8 * sizeof(Word) * word);
}

// How many those are, over all words.
template <class Tile>
DEVICE u32 deciding_bits_within(const Tile& tile, u32 key_bits) {
    u32 count = 0;
    UNROLL
    for (u32 word = 0; word < Tile::Comparator::WORDS; word++) {
        count += count_ones(deciding_bits_of(tile, word, key_bits));
    }
    return count;
}

// How many leading bits two different keys share. It is zero for equal ones.
template <class Word, u32 WORDS>
DEVICE u32 matching_bits(const Array<Word, WORDS>& a, const Array<Word, WORDS>& b) {
    u32 bits = 0;
    UNROLL
    for (u32 word = WORDS; word > 0; word--) {
        Word difference = a.at[word - 1] ^ b.at[word - 1];
        if (difference != 0) bits = 8 * sizeof(Word) * (word - 1) + leading_zeros(difference);
    }
    return bits;
}

// Finds the deciding bits of the tile's keys, and returns how many leading bits are likely to tell
// all different keys apart. It contains one barrier.
//
// The estimate comes from about `len` pairs of keys. All pairs are the square of that, and so need
// about twice as many deciding bits. But if every warp has met an equally close pair, the keys are
// so few that all pairs have been seen. A few repeated keys thus take one pass, however long they
// are.
template <class Segments, class Tile>
DEVICE u32 survey_keys(Tile& tile, u32 len, const typename Tile::Comparator& comparator,
                       u32 digit_bits) {
    using Word = typename Tile::RadixKey;
    constexpr u32 WORDS = Tile::Comparator::WORDS;
    constexpr u32 WORD_BITS = 8 * sizeof(Word);
    typename Tile::Slots slots(len);

    // Compare each of this thread's keys with the one before, starting from a key that all share.
    VaryingBits<Word> varying[WORDS] = {};
    u32 longest_match = 0;
    auto previous = comparator.comparand(tile.key(0));
    slots.for_each([&](u32 i) {
        auto key = comparator.comparand(tile.key(slots[i]));
        UNROLL
        for (u32 word = 0; word < WORDS; word++)
            varying[word].add(key.at[word] ^ previous.at[word]);
        if (Segments::IS_ONE) longest_match = max(longest_match, matching_bits(key, previous));
        previous = key;
    });
    UNROLL
    for (u32 word = 0; word < WORDS; word++) varying[word].merge_into(tile.varying_bits[word]);
    longest_match = warp_max(longest_match);
    if (lane_index() == 0) atomic_max(&tile.longest_match, longest_match);
    bool warp_is_full = (warp_index() + 1) * slots.WARP_ITEMS <= len;
    if (lane_index() == 0 && warp_is_full) atomic_min(&tile.longest_in_every_warp, longest_match);
    sync_block();

    // Pairs from different segments say nothing of those within one.
    u32 key_bits = WORDS * WORD_BITS;
    if (!Segments::IS_ONE) return key_bits;

    // The last digit may as well be a whole one.
    constexpr u32 MARGIN_BITS = 3;
    constexpr u32 FEWEST_WARPS = 4;
    bool has_seen_all =
        tile.longest_in_every_warp == tile.longest_match && len >= FEWEST_WARPS * slots.WARP_ITEMS;
    u32 matched = deciding_bits_within(tile, tile.longest_match);
    u32 wanted = has_seen_all ? matched + 1 : 2 * matched + MARGIN_BITS;
    wanted = (wanted + digit_bits - 1) / digit_bits * digit_bits;
    key_bits = 0;
    NO_UNROLL
    for (u32 word = 0; word < WORDS && key_bits == word * WORD_BITS; word++) {
        Word deciding = tile.varying_bits[word].deciding();
        key_bits += prefix_holding(deciding, wanted);
        wanted -= min(wanted, count_ones(deciding));
    }
    return key_bits;
}
