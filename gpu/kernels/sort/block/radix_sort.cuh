// Block LSD radix sort, for keys that are spread in any way (Satish, Harris and Garland, "Designing
// Efficient Sorting Algorithms for Manycore GPUs").
//
// It goes through the words of the normalized keys from last to first, and then the numbers of the
// segments. Its digits cover only the bits that survey.cuh has found to decide the order.
#pragma once
#include "sort/block/stable_rank.cuh"
#include "sort/block/survey.cuh"

template <class Tile, class Segments>
struct BlockRadixSort {
    // Each step makes its own, so that their addresses do not stay in registers.
    using Slots = typename Tile::Slots;
    using Word = typename Tile::RadixKey;
    static constexpr u32 KEY_WORDS = Tile::Comparator::WORDS;
    // Few groups leave room for long digits.
    using Groups = WarpGroups<Tile, 3>;
    static constexpr u32 MAX_DIGIT_BITS = floor_log2(Tile::LEN / Groups::COUNT);

    Tile& tile;
    u32 len;
    const typename Tile::Comparator& comparator;
    const Segments& segments;

    // Sorts the tile's tags by the first `key_bits` bits of each key, and returns whether that has
    // sorted the keys stably. No thread may still be using the tags or the counters.
    DEVICE bool try_to_sort(u32 key_bits, Ranking ranking) const {
        Slots slots(len);
        slots.for_each([&](u32 i) { tile.tags[slots[i]] = slots[i]; });
        sync_block();
        NO_UNROLL
        for (u32 step = 0; step < KEY_WORDS + !Segments::IS_ONE; step++) {
            // The number of the segment counts as the word after the last.
            u32 word = step < KEY_WORDS ? KEY_WORDS - 1 - step : KEY_WORDS;
            Word bits = word < KEY_WORDS ? deciding_bits_of(tile, word, key_bits)
                                         : (1u << bit_width(segments.number(len - 1))) - 1;
            sort_by_word(word, bits, ranking);
        }
        return is_stably_sorted();
    }

private:
    // Calls `visit(word_of)`, where `word_of(slot)` is a word to sort by. Each word has its own
    // copy of `visit`, so that a key is indexed only by constants.
    template <class Visit>
    DEVICE void with_word(u32 word, Visit visit) const {
        UNROLL
        for (u32 w = 0; w < KEY_WORDS; w++) {
            if (w != word && (KEY_WORDS > 1 || !Segments::IS_ONE)) continue;
            visit([&](u32 slot) { return comparator.comparand(tile.key(slot)).at[w]; });
        }
        if (!Segments::IS_ONE && word == KEY_WORDS) {
            visit([&](u32 slot) { return Word(segments.number(slot)); });
        }
    }

    // Reading a key by its slot is a random access, so each read serves up to two passes. The
    // second digit travels in the tag.
    DEVICE void sort_by_word(u32 word, Word unsorted_bits, Ranking ranking) const {
        u32 shift = 0;
        u32 digit_bits = 0;
        bool digit_is_in_tags = false;
        NO_UNROLL
        while (unsorted_bits != 0) {
            Slots slots(len);
            u32 tags[Tile::ITEMS] = {};
            u32 digits[Tile::ITEMS] = {};
            slots.for_each([&](u32 i) { tags[i] = tile.tags[slots.clamped(i)]; });
            if (digit_is_in_tags) {
                shift += digit_bits;
                slots.for_each([&](u32 i) { digits[i] = tags[i] >> INDEX_BITS; });
            } else {
                shift = trailing_zeros(unsorted_bits);
                digit_bits = even_digit_bits(unsorted_bits >> shift);
                u32 mask = (1 << digit_bits) - 1;
                with_word(word, [&](auto word_of) {
                    slots.for_each([&](u32 i) {
                        u32 slot = tags[i] & INDEX_MASK;
                        u32 bits = word_of(slot) >> shift;
                        digits[i] = bits & mask;
                        tags[i] = (bits >> digit_bits & mask) << INDEX_BITS | slot;
                    });
                });
            }
            pass(tags, digits, 1 << digit_bits, ranking);

            Word rest = unsorted_bits >> shift >> digit_bits;
            unsorted_bits = rest << digit_bits << shift;
            digit_is_in_tags = !digit_is_in_tags && (rest & ((1 << digit_bits) - 1)) != 0;
        }
    }

    // The width of the digits that start at the lowest of `bits`. A pass pays for each of its bins,
    // so the fewest passes share the bits evenly, up to the first gap that is wide enough to skip.
    static DEVICE u32 even_digit_bits(Word bits) {
        constexpr u32 MIN_GAP = 8;
        UNROLL
        for (u32 distance = 1; distance < MIN_GAP; distance *= 2) bits |= bits >> distance;
        u32 width = trailing_zeros(Word(~bits));
        u32 passes = (width + MAX_DIGIT_BITS - 1) / MAX_DIGIT_BITS;
        return (width + passes - 1) / passes;
    }

    // Sorts the tags stably by their digits. It overwrites `digits`.
    DEVICE void pass(const typename Tile::PerSlot& tags, typename Tile::PerSlot& digits, u32 bins,
                     Ranking ranking) const {
        constexpr u32 MAX_PER_THREAD =
            ((Groups::COUNT << MAX_DIGIT_BITS) - 1) / Tile::THREADS + 1 | 1;
        Slots slots(len);
        u32 counters = bins * Groups::COUNT;
        u32 per_thread = (counters - 1) / Tile::THREADS + 1 | 1;
        u32 group = Groups(len).own_group();
        slots.for_each([&](u32 i) {
            digits[i] = counter_for<Tile>(slots, i, digits[i] * Groups::COUNT + group);
        });

        sync_block();  // The counters overwrite the tags.
        tile.clear_counters(min(counters + per_thread, Tile::LEN));
        sync_block();
        count_items(tile, slots, [&](u32 i) { return digits[i]; });
        CounterScan<MAX_PER_THREAD, Tile> scan(tile, counters, per_thread);
        scan.scan_across_block(tile);
        scan.store_ranks();

        slots.for_each([&](u32 i) { digits[i] = opaque(digits[i]); });
        rank_stably<Groups>(tile, slots, ranking, digits);
        scatter_tags(tile, slots, tags, digits);
    }

    // Whether the tags list each segment's own keys in order, and equal keys in the order of their
    // slots. Each thread checks some consecutive ranks.
    DEVICE bool is_stably_sorted() const {
        auto comparand = [&](u32 slot) { return comparator.comparand(tile.key(slot)); };
        u32 first = thread_index() * Tile::ITEMS;
        bool out_of_order = false;
        if (first < len) {
            u32 left_slot = tile.slot_of(first);
            auto left = comparand(left_slot);
            UNROLL
            for (u32 i = 1; i <= Tile::ITEMS; i++) {
                u32 rank = min(first + i, len - 1);
                u32 right_slot = tile.slot_of(rank);
                auto right = comparand(right_slot);
                out_of_order |= comparator.precedes(right, left, right_slot < left_slot) &
                                !segments.is_head(rank);
                out_of_order |= segments.number(right_slot) != segments.number(rank);
                left_slot = right_slot;
                left = right;
            }
        }
        return !sync_block_any(out_of_order);
    }
};
