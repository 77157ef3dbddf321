// Compares the pairs of a table by their whole keys. Where key prefixes tie, that reads the rows.
#pragma once
#include "sort/wide/key_prefix.cuh"

template <class Order, class Pairs, bool = IS_BY_KEY_PREFIX<Order>>
struct PairComparator {
    using Keys = KeyComparator<Order, ItemOf<Plain<decltype(field<0>(Pairs{}.parts))>>>;
    using Comparand = typename Keys::Comparand;
    const Faults& faults;
    const Order& order;

    DEVICE Comparand comparand(const Pairs& pairs, u64 i) const {
        return Keys{faults, order}.comparand(field<0>(pairs.parts).get(i));
    }

    // Whether `a` goes before `b` in a stable sort, where `is_earlier` says that it came first.
    DEVICE bool precedes(const Comparand& a, const Comparand& b, bool is_earlier) const {
        return Keys{faults, order}.precedes(a, b, is_earlier);
    }
};

template <class Order, class Pairs>
struct PairComparator<Order, Pairs, true> {
    struct Comparand {
        u64 key_prefix;
        u64 row;
    };
    const Faults& faults;
    const Order& order;

    DEVICE Comparand comparand(const Pairs& pairs, u64 i) const {
        return {key_prefixes_of(pairs).get(i), row_indices_of(pairs).get(i)};
    }

    DEVICE bool precedes(const Comparand& a, const Comparand& b, bool is_earlier) const {
        if (a.key_prefix != b.key_prefix) return a.key_prefix < b.key_prefix;
        if (kind_of(a.key_prefix) == COMPLETE) return is_earlier;
        u64 first = is_earlier ? b.row : a.row;
        u64 second = is_earlier ? a.row : b.row;
        return order.rows.less(faults, first, second) != is_earlier;
    }
};
