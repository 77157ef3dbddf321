// Merges two sorted inputs, with one block to a tile of the output (Odeh et al., "Merge Path -
// Parallel Merging Made Simple"). merge_cuts.cuh has found each tile's share of the two inputs. The
// block loads those shares into shared memory, one behind the other. Each thread then searches for
// its start on the merge path, and merges ITEMS items from there.
//
// If the inputs are not sorted, the pieces of the path may not join up. The inputs are then
// concatenated instead, within the tile or as a whole, so every pair is still written exactly once.
//
// Preamble: the types of the arguments, THREADS, ITEMS (per thread) and BLOCKS (per
// multiprocessor).
#include "thread/merge_path.cuh"

using Key = ItemOf<FirstKeys>;
using Value = ItemOf<FirstValues>;
constexpr u32 TILE = THREADS * ITEMS;
constexpr bool HAS_VALUES = !SAME<ValueSink, Discard>;

struct Args {
    Faults faults;
    FirstKeys first_keys;
    SecondKeys second_keys;
    Less less;
    u64 first_len, second_len;
    const u64* cuts;
    const u32* disordered;
    FirstValues first_values;
    SecondValues second_values;
    KeySink key_sink;
    ValueSink value_sink;
};
struct Shared {
    Key keys[TILE];
    Value values[HAS_VALUES ? TILE : 1];
    u16 starts[THREADS];  // Where each thread's path starts among the first input's items.
};

// A tile's `count` items: `middle` from the first input, and the rest from the second.
struct TileShare {
    u64 start;        // Where the tile starts in the output.
    u64 first_start;  // Where its share starts in the first input.
    u32 middle, count;

    template <class First, class Second>
    DEVICE auto at(const Faults& faults, const First& first, const Second& second, u32 i) const {
        using T = ItemOf<First>;
        return i < middle ? T(first.at(faults, first_start + i))
                          : T(second.at(faults, start - first_start - middle + i));
    }

    // This thread's items, striped. A load past the end repeats the last item.
    template <class First, class Second>
    DEVICE auto load(const Faults& faults, const First& first, const Second& second) const {
        Array<ItemOf<First>, ITEMS> items;
        UNROLL
        for (u32 row = 0; row < ITEMS; row++) {
            u32 i = min(row * THREADS + thread_index(), count - 1);
            items.at[row] = at(faults, first, second, i);
        }
        return items;
    }

    // Writes the items as they come, without merging them.
    template <class First, class Second, class Sink>
    DEVICE void copy(const Faults& faults, const First& first, const Second& second,
                     const Sink& sink) const {
        NO_UNROLL
        for (u32 i = thread_index(); i < count; i += THREADS) {
            sink.put(faults, start + i, at(faults, first, second, i));
        }
    }

    template <class Sink, class T>
    DEVICE void store(const Faults& faults, const Sink& sink, const T* tile) const {
        UNROLL
        for (u32 row = 0; row < ITEMS; row++) {
            u32 i = row * THREADS + thread_index();
            if (i < count) sink.put(faults, start + i, tile[i]);
        }
    }
};

KERNEL(merge, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;

    // Load.
    u64 start = u64(block_index()) * TILE;
    u32 count = u32(min<u64>(TILE, args.first_len + args.second_len - start));
    u64 cut = args.cuts[block_index()];
    u64 next_cut = args.cuts[block_index() + 1];
    if (*args.disordered != 0) {
        cut = min(start, args.first_len);
        next_cut = min(start + count, args.first_len);
    }
    u32 middle = u32(next_cut - cut);
    TileShare share{start, cut, middle, count};
    auto keys = share.load(faults, args.first_keys, args.second_keys);
    Array<Value, ITEMS> values;
    if constexpr (HAS_VALUES) values = share.load(faults, args.first_values, args.second_values);
    UNROLL
    for (u32 row = 0; row < ITEMS; row++) {
        shared.keys[row * THREADS + thread_index()] = keys.at[row];
        if constexpr (HAS_VALUES) shared.values[row * THREADS + thread_index()] = values.at[row];
    }
    sync_block();

    // Merge, with `a` in the first input's share and `b` in the second's. Past the end of the tile,
    // a thread takes the last item over and over.
    u32 done = min(thread_index() * ITEMS, count);
    u32 a = merge_path(middle, count - middle, done, [&](u32 b, u32 a) {
        return args.less(faults, shared.keys[middle + b], shared.keys[a]);
    });
    u32 b = middle + done - a;
    shared.starts[thread_index()] = u16(a);
    Key a_key = shared.keys[min(a, count - 1)];
    Key b_key = shared.keys[min(b, count - 1)];
    UNROLL
    for (u32 i = 0; i < ITEMS; i++) {
        bool second = b < count && (a >= middle || args.less(faults, b_key, a_key));
        keys.at[i] = second ? b_key : a_key;
        if constexpr (HAS_VALUES) values.at[i] = shared.values[min(second ? b : a, count - 1)];
        Key next = shared.keys[min(second ? ++b : ++a, count - 1)];
        if (second) {
            b_key = next;
        } else {
            a_key = next;
        }
    }
    sync_block();

    // Store through shared memory, if every thread has ended where the next one started.
    UNROLL
    for (u32 i = 0; i < ITEMS; i++) {
        shared.keys[thread_index() * ITEMS + i] = keys.at[i];
        if constexpr (HAS_VALUES) shared.values[thread_index() * ITEMS + i] = values.at[i];
    }
    bool misses_next = done + ITEMS < count && a != shared.starts[thread_index() + 1];
    if (sync_block_any(misses_next)) {
        share.copy(faults, args.first_keys, args.second_keys, args.key_sink);
        if constexpr (HAS_VALUES) {
            share.copy(faults, args.first_values, args.second_values, args.value_sink);
        }
        return;
    }
    share.store(faults, args.key_sink, shared.keys);
    if constexpr (HAS_VALUES) share.store(faults, args.value_sink, shared.values);
}
