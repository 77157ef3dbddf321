// How the parts of the sort look at a key: by its radix key, or by comparing it with another.
#pragma once
#include "argument.cuh"

// An order of order.cuh, applied to keys of one type.
template <class Order, class Key>
struct KeyComparator {
    // A radix key is an unsigned number made of the first 8 bytes of the normalized key, or of all
    // of them if there are fewer. A lower radix key means a lower key. If the radix key is exact,
    // equal radix keys also mean equal keys.
    static constexpr bool HAS_RADIX_KEY = Order::BYTES > 0;
    static constexpr bool IS_EXACT = HAS_RADIX_KEY && Order::BYTES <= 8;
    using RadixKey = Choose<Order::BYTES <= 4, u32, u64>;
    static constexpr RadixKey MAX_RADIX_KEY = ~RadixKey(0) >>
                                              (IS_EXACT ? 8 * (sizeof(RadixKey) - Order::BYTES)
                                                        : 0);

    // The cheapest form of a key that is enough to compare it.
    using Comparand = Choose<IS_EXACT, RadixKey, Key>;

    const Faults& faults;
    const Order& order;

    DEVICE RadixKey radix_key(const Key& key) const {
        return order.normalized(faults, key, 0) >> (IS_EXACT ? 64 - 8 * Order::BYTES : 0);
    }

    DEVICE Comparand comparand(const Key& key) const {
        if constexpr (IS_EXACT) {
            return radix_key(key);
        } else {
            return key;
        }
    }

    DEVICE bool less(const Comparand& a, const Comparand& b) const {
        if constexpr (IS_EXACT) {
            return a < b;
        } else {
            return order.less(faults, a, b);
        }
    }
};
