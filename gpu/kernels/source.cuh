// Sources: what kernels read. `at(faults, i)` returns item i. It returns a reference if the item
// lies in memory, so that a wide item is never copied just to be looked at. Those that are sinks
// too have `put(faults, i, item)`. The host builds each from a plan, in bind.rs.
#pragma once
#include "argument.cuh"
#include "length.cuh"
#include "thread/bytes.cuh"

// Whether an item is too large for a thread to hold many of in registers.
template <class T>
constexpr bool IS_WIDE =
    sizeof(T) >= WIDE_BYTES || (sizeof(T) >= WIDE_UNALIGNED_BYTES && sizeof(T) % sizeof(u32) != 0);

// What stands in for an item that a bad index names.
template <class T>
DEVICE const T& zero_item() {
    static const T ZERO = {};
    return ZERO;
}

// This gives `decltype` a value to look at, and is never called.
template <class T>
DEVICE const T& declared() {
    return *static_cast<const T*>(nullptr);
}
template <class Source>
using ItemOf = Plain<decltype(declared<Source>().at(declared<Faults>(), 0))>;

// One vector, in global or shared memory. Its first item is aligned to ALIGN.
template <class T, u32 ALIGN = alignof(T)>
struct Column {
    T* items;
    DEVICE const T& at(const Faults&, u64 i) const { return items[i]; }
    DEVICE void put(const Faults&, u64 i, const T& item) const { items[i] = item; }

    // The alignment that every item has.
    static constexpr u32 ITEM_ALIGN = access_bytes(sizeof(T), ALIGN);

    // `get` and `set` move an item with accesses of ITEM_ALIGN bytes, however its fields are
    // aligned. They take any type of index, since a narrow one saves registers.
    template <class Index>
    DEVICE T get(Index i) const {
        alignas(ITEM_ALIGN) T item;
        move_vectorized<sizeof(T), ALIGN>(&item, items + i);
        return item;
    }
    template <class Index>
    DEVICE void set(Index i, const T& item) const {
        alignas(ITEM_ALIGN) T aligned = item;
        move_vectorized<sizeof(T), ALIGN>(items + i, &aligned);
    }

    // The column that starts at item `start` of this one.
    DEVICE Column<T, ITEM_ALIGN> from(i64 start) const { return {items + start}; }
};

template <class Value>
struct Constant {
    Value value;
    DEVICE decltype(auto) at(const Faults&, u64) const { return value.get(); }
};

// The flags of a scatter that skips no item.
struct alignas(8) Always {
    DEVICE bool at(const Faults&, u64) const { return true; }
};

template <class Value>
struct Counting {
    Value start;
    DEVICE auto at(const Faults&, u64 i) const { return sum(start.get(), typename Value::Item(i)); }
};

// Symbols of BITS bits each, most significant bit first. A symbol lies within two neighbouring
// big-endian words. Padding follows the last symbol, so the second word can always be read.
template <u32 BITS>
struct Packed {
    u32* words;
    u64 alphabet;

    DEVICE u32 at(const Faults&, u64 i) const {
        u64 word = i * BITS / 32;
        u64 pair = u64(swap_bytes(words[word])) << 32;
        if constexpr (32 % BITS != 0) pair |= swap_bytes(words[word + 1]);
        return u32(pair << (i * BITS % 32) >> (64 - BITS));
    }

    // Returns whether the symbol is in the alphabet, and raises a fault if it is not.
    DEVICE bool admits(const Faults& faults, u32 symbol) const {
        if (symbol >= alphabet) faults.raise(FAULT_SYMBOL, symbol, alphabet);
        return symbol < alphabet;
    }

    DEVICE void put(const Faults& faults, u64 i, u32 symbol) const {
        if (!admits(faults, symbol)) return;
        u32 shift = 64 - BITS - i * BITS % 32;
        u64 mask = ((1ull << BITS) - 1) << shift;
        u64 bits = u64(symbol) << shift;
        overwrite(words + i * BITS / 32, u32(mask >> 32), u32(bits >> 32));
        if (u32(mask) != 0) overwrite(words + i * BITS / 32 + 1, u32(mask), u32(bits));
    }

    // It uses atomics because other threads may be writing other symbols of the same word.
    static DEVICE void overwrite(u32* word, u32 mask, u32 bits) {
        atomic_and(word, ~swap_bytes(mask));
        atomic_or(word, swap_bytes(bits));
    }
};

template <class Source, class Function>
struct Map {
    Source source;
    Function function;
    DEVICE auto at(const Faults& faults, u64 i) const {
        return function(faults, source.at(faults, i));
    }
};

template <class, class... Parts>
struct ZipOf;
template <u32... I, class... Parts>
struct alignas(8) ZipOf<Indices<I...>, Parts...> {
    Record<Parts...> parts;
    DEVICE auto at(const Faults& faults, u64 i) const {
        return record(field<I>(parts).at(faults, i)...);
    }
    template <class T>
    DEVICE void put(const Faults& faults, u64 i, const T& item) const {
        (field<I>(parts).put(faults, i, field<I>(item)), ...);
    }

    // A zip of columns is a table, and has their `get`, `set` and `from`.
    template <class Index>
    DEVICE auto get(Index i) const {
        return record(field<I>(parts).get(i)...);
    }
    template <class Index, class T>
    DEVICE void set(Index i, const T& item) const {
        (field<I>(parts).set(i, field<I>(item)), ...);
    }
    DEVICE auto from(i64 start) const {
        using Shifted = ZipOf<Indices<I...>, decltype(field<I>(parts).from(start))...>;
        return Shifted{record(field<I>(parts).from(start)...)};
    }
};
template <class... Parts>
using Zip = ZipOf<IndicesOf<Parts...>, Parts...>;

template <class Source>
struct Rev {
    Source source;
    u64 len;
    DEVICE decltype(auto) at(const Faults& faults, u64 i) const {
        return source.at(faults, len - 1 - i);
    }
};

template <class Source>
struct Window {
    Source source;
    u64 start;
    DEVICE decltype(auto) at(const Faults& faults, u64 i) const {
        return source.at(faults, start + i);
    }
};

// A source that may be asked for any index. An index that is out of range raises a fault, and gives
// an item of zeros.
template <class Source>
struct Checked {
    Source source;
    u64 len;
    DEVICE u64 length(const Faults&) const { return len; }
    DEVICE decltype(auto) at(const Faults& faults, u64 i) const {
        return at_below(faults, source, i, len);
    }
    // For an index that is known to be in range.
    DEVICE decltype(auto) unchecked_at(const Faults& faults, u64 i) const {
        return at_in_range(faults, source, i);
    }

    static DEVICE decltype(auto) at_in_range(const Faults& faults, const Source& source, u64 i) {
        if constexpr (IS_WIDE<ItemOf<Source>>) {
            return source.at(faults, i);
        } else {
            return load_item(faults, source, i);
        }
    }

    static DEVICE decltype(auto) at_below(const Faults& faults, const Source& source, u64 i,
                                          u64 len) {
        using T = ItemOf<Source>;
        if constexpr (IS_WIDE<T> && SAME<decltype(source.at(faults, i)), const T&>) {
            return faults.in_range(i, len) ? source.at(faults, i) : zero_item<T>();
        } else {
            return faults.in_range(i, len) ? load_item(faults, source, i) : T{};
        }
    }

    // An item of a vector is loaded with accesses as wide as its address allows.
    template <class Other>
    static DEVICE ItemOf<Other> load_item(const Faults& faults, const Other& source, u64 i) {
        return source.at(faults, i);
    }
    template <class T, u32 ALIGN>
    static DEVICE T load_item(const Faults&, const Column<T, ALIGN>& column, u64 i) {
        if constexpr (Column<T, ALIGN>::ITEM_ALIGN > alignof(T)) return column.get(i);
        return column.items[i];
    }
};

// The same for a source whose length is on the device.
template <class Source, class Length>
struct Bounded {
    Source source;
    Length len;
    DEVICE u64 length(const Faults& faults) const { return len.get(faults); }
    DEVICE decltype(auto) at(const Faults& faults, u64 i) const {
        return Checked<Source>::at_below(faults, source, i, length(faults));
    }
    DEVICE decltype(auto) unchecked_at(const Faults& faults, u64 i) const {
        return Checked<Source>::at_in_range(faults, source, i);
    }
};

// Whether a `Checked` or a `Bounded` has an item at every index from `start` up to `end`.
template <class Source, class Index>
DEVICE bool covers(const Faults& faults, const Source& source, Index start, Index end) {
    return (!IS_SIGNED<Index> || i64(start) >= 0) && u64(end) <= source.length(faults);
}

// Field I of each item of a source.
template <u32 I, class Source>
struct FieldOf {
    Source source;
    DEVICE auto at(const Faults& faults, u64 i) const { return field<I>(source.at(faults, i)); }
};

template <class Source, class Positions>
struct Gather {
    Source source;
    Positions positions;
    DEVICE decltype(auto) at(const Faults& faults, u64 i) const {
        return source.at(faults, positions.at(faults, i));
    }
};
