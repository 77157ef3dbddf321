// The segments of a tile: ranges of slots that a block sort orders each on its own, all at once.
#pragma once
#include "sort/block/tile.cuh"

struct SlotRange {
    u32 start, len;
};

// A tile that is sorted as a whole.
struct OneSegment {
    static constexpr bool IS_ONE = true;

    DEVICE u32 number(u32) const { return 0; }
    DEVICE bool is_head(u32) const { return false; }
};

// The shared memory that divides a tile into segments, with a head flag for each slot. Slot 0 needs
// none. To build it, call `clear`, then `flag` for each head, then `index`, with barriers between.
template <class Tile>
struct TileSegments {
    static constexpr bool IS_ONE = false;

    // A number that is the same within a segment, and grows from one to the next.
    DEVICE u32 number(u32 slot) const {
        const Word& word = words[slot / WORD_SLOTS];
        return word.heads_before + count_ones(word.heads & up_to(slot));
    }

    DEVICE bool is_head(u32 slot) const {
        return words[slot / WORD_SLOTS].heads >> slot % WORD_SLOTS & 1;
    }

    // The segment that holds a slot.
    DEVICE SlotRange segment_of(u32 slot) const {
        Word word = words[slot / WORD_SLOTS];
        u32 first_slot = slot - slot % WORD_SLOTS;
        u32 before = word.heads & up_to(slot);
        u32 after = word.heads & ~up_to(slot);
        u32 start = before == 0 ? word.previous_head : first_slot + bit_width(before) - 1;
        u32 end = after == 0 ? word.next_head : first_slot + trailing_zeros(after);
        return {start, end - start};
    }

    // Over all threads, the greatest of these is at least the length of the longest segment, in a
    // tile of `len` items.
    DEVICE u32 length_bound(u32 len) const {
        if (thread_index() * WORD_SLOTS >= len) return 0;
        const Word& word = words[thread_index()];
        return word.next_head - word.previous_head;
    }

    // Makes the first `len` slots one segment, which needs no `index`.
    DEVICE void clear(u32 len = 0) {
        if (thread_index() < WORDS) words[thread_index()] = {0, 0, 0, u16(len)};
    }

    DEVICE void flag(u32 slot) {
        atomic_or(&words[slot / WORD_SLOTS].heads, 1u << slot % WORD_SLOTS);
    }

    // Finds what lies beyond each word of flags, in a tile of `len` items. It contains one barrier,
    // and another must follow.
    DEVICE void index(u32 len) {
        // One scan runs both ways: each thread has a word from the front, and one from the back.
        u32 front = min(thread_index(), WORDS - 1);
        u32 back = WORDS - 1 - front;
        u32 front_heads = words[front].heads;
        u32 back_heads = words[back].heads;
        Heads own = {
            u16(count_ones(front_heads)),
            u16(front_heads == 0 ? 0 : front * WORD_SLOTS + bit_width(front_heads) - 1),
            back_heads == 0 ? len : back * WORD_SLOTS + trailing_zeros(back_heads),
        };
        auto combine = [](Heads a, Heads b) {
            return Heads{u16(a.count + b.count), max(a.last, b.last), min(a.first, b.first)};
        };
        Heads beyond = scan.scan(own, combine).before;
        if (thread_index() == 0) beyond = {0, 0, len};
        if (thread_index() >= WORDS) return;
        words[front].heads_before = beyond.count;
        words[front].previous_head = beyond.last;
        words[back].next_head = u16(beyond.first);
    }

    static constexpr u32 WORD_SLOTS = 32;
    static constexpr u32 WORDS = Tile::LEN / WORD_SLOTS;

    struct Word {
        u32 heads;  // Bit i is the flag of the word's slot i.
        u16 heads_before;
        u16 previous_head;
        u16 next_head;  // It is the tile's length if no head follows.
    };
    struct Heads {
        u16 count, last;
        u32 first;
    };
    Word words[WORDS];
    BlockScan<Heads, Tile::THREADS> scan;

    static DEVICE u32 up_to(u32 slot) { return (2u << slot % WORD_SLOTS) - 1; }
};
