// The first key prefix of each wide key: the first 62 bits of its normalized form that can decide
// the order. Narrow ranges, constant columns and shared prefixes thus take no room in it.
//
// A sample says which bits those are. A key that breaks the sample's pattern sorts before or after
// all keys that agree with it up to that bit, so the rest of its key prefix is all zeros or all
// ones.
#pragma once
#include "sort/keys/varying_bits.cuh"
#include "sort/wide/key_prefix.cuh"

// The shared memory that holds the format, for normalized keys of BYTES bytes.
template <u32 BYTES, u32 THREADS>
struct CompressedPrefix {
    static constexpr u32 MAX_BITS = 64 - PREFIX_KIND_BITS;
    // Keys that share more words than this are told apart by their later key prefixes.
    static constexpr u32 MAX_WORDS = min((BYTES + 7) / 8, 32u);
    static_assert(MAX_WORDS <= THREADS);

    struct Word {
        u64 reference;
        VaryingBits<u64> varying;
        u64 used_bits;  // The leading bits that the key prefix has room to account for.
    };
    Word words[MAX_WORDS];
    u32 used_bytes;

    // Chooses the format. Each thread gives one normalized key of the sample, and all give the same
    // `reference`. It ends with a barrier.
    template <class View>
    DEVICE void fit(const View& key, const View& reference) {
        if (thread_index() < MAX_WORDS) words[thread_index()] = {};
        sync_block();

        // A warp stops once its own keys fill a key prefix, since those of the block then do too.
        u32 bits = 0;
        for_each_word<BYTES>(0, 8 * MAX_WORDS, [&](i64 from) {
            Word& word = words[from / 8];
            u64 reference_word = reference.word(from);
            VaryingBits<u64> varying = {};
            varying.add(key.word(from) ^ reference_word);
            varying.merge_into(word.varying);
            if (thread_index() == 0) word.reference = reference_word;
            bits += count_ones(varying.deciding());
            return bits <= MAX_BITS;
        });
        sync_block();

        if (thread_index() == 0) find_used_bits();
        sync_block();
    }

    template <class View>
    DEVICE u64 key_prefix(const View& key) const {
        u64 prefix = 0;
        bool is_exception = false;
        u64 filling = 0;
        for_each_word<BYTES>(0, used_bytes + 1, [&](i64 from) {
            if (from == 8 * MAX_WORDS) return false;
            const Word& word = words[from / 8];
            u64 bits = is_exception ? filling : key.word(from);
            u64 exceptions = word.varying.exceptions(bits ^ word.reference) & word.used_bits;
            if (!is_exception && exceptions != 0) {
                is_exception = true;
                u32 skip = leading_zeros(exceptions);
                filling = bits << skip >> 63 ? ~0ull : 0;
                bits ^= (bits ^ filling) & ~0ull >> skip;
            }
            append_bits(prefix, bits, word.varying.deciding() & word.used_bits);
            return true;
        });
        PrefixKind kind = key.len() <= used_bytes ? COMPLETE : COMPRESSED;
        if (is_exception) kind = filling == 0 ? COMPRESSED_BELOW : COMPRESSED;
        return prefix << PREFIX_KIND_BITS | kind;
    }

private:
    // The used bits end just before the first deciding bit that there is no room for.
    DEVICE void find_used_bits() {
        u32 room = MAX_BITS;
        used_bytes = 0;
        NO_UNROLL
        for (u32 i = 0; i < MAX_WORDS; i++) {
            u64 deciding = words[i].varying.deciding();
            u32 count = prefix_holding(deciding, room);
            words[i].used_bits = leading_ones<u64>(count);
            used_bytes += count / 8;
            if (count < 64) break;
            room -= count_ones(deciding);
        }
    }

    // Appends the bits that `mask` picks, one run of neighbours at a time.
    static DEVICE void append_bits(u64& prefix, u64 bits, u64 mask) {
        NO_UNROLL
        while (mask != 0) {
            u32 skip = leading_zeros(mask);
            u32 width = leading_zeros(~(mask << skip));
            prefix = prefix << width | bits << skip >> (64 - width);
            mask &= ~0ull >> skip >> width;
        }
    }
};
