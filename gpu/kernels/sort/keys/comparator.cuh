// How the parts of the sort look at a key: by its radix key, or by comparing it with another.
#pragma once
#include "argument.cuh"
#include "thread/bytes.cuh"

// Whether an order's keys stand for longer ones, so that some ties between them are yet to be
// broken. Only the order of wide/key_prefix.cuh is such.
template <class Order>
constexpr bool IS_BY_KEY_PREFIX = false;

// An order of order.cuh, applied to keys of one type. The normalized keys must fit in registers.
template <class Order, class Key>
struct KeyComparator {
    // A radix key is an unsigned number made of the first 8 bytes of the normalized key, or of all
    // of them if there are fewer. A lower radix key means a lower key. If the radix key is exact,
    // equal radix keys also mean equal keys.
    static constexpr u32 WORDS = (Order::BYTES + 7) / 8;
    static constexpr bool HAS_RADIX_KEY = WORDS > 0;
    static constexpr bool IS_EXACT = WORDS == 1;
    static constexpr bool HAS_KEY_PREFIXES = IS_BY_KEY_PREFIX<Order>;
    using RadixKey = Choose<Order::BYTES <= 4, u32, u64>;
    static constexpr RadixKey MAX_RADIX_KEY = ~RadixKey(0) >>
                                              (IS_EXACT ? 8 * (sizeof(RadixKey) - Order::BYTES)
                                                        : 0);

    // The cheapest form of a key that is enough to compare it.
    using Comparand = Choose<HAS_RADIX_KEY, Array<RadixKey, max(WORDS, 1u)>, Key>;

    const Faults& faults;
    const Order& order;

    // For a key that has a radix key, that is the first word of the result.
    DEVICE Comparand comparand(const Key& key) const {
        if constexpr (HAS_RADIX_KEY) {
            auto normalized = order.normalized(faults, key);
            Comparand words;
            UNROLL
            for (u32 i = 0; i < WORDS; i++) {
                words.at[i] = normalized.word(8 * i) >> (IS_EXACT ? 64 - 8 * Order::BYTES : 0);
            }
            return words;
        } else {
            return key;
        }
    }

    DEVICE RadixKey radix_key(const Key& key) const { return comparand(key).at[0]; }

    DEVICE bool less(const Comparand& a, const Comparand& b) const { return precedes(a, b, false); }

    // Whether `a` goes before `b` in a stable sort, where `is_earlier` says that it came first.
    DEVICE bool precedes(const Comparand& a, const Comparand& b, bool is_earlier) const {
        if constexpr (HAS_RADIX_KEY) {
            // Starting at the last word lets each earlier one overrule the result with no branch.
            bool precedes = is_earlier;
            UNROLL
            for (u32 i = WORDS; i > 0; i--) {
                precedes = (a.at[i - 1] < b.at[i - 1]) | ((a.at[i - 1] == b.at[i - 1]) & precedes);
            }
            return precedes;
        } else {
            return is_earlier ? !order.less(faults, b, a) : order.less(faults, a, b);
        }
    }
};

// A value that is aligned as widely as its size allows, so that it loads in few accesses.
template <class T>
struct alignas(access_bytes(sizeof(T), WIDEST_ACCESS_BYTES)) Aligned {
    T value;
};
