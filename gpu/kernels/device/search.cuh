// Binary search. For each key, it writes how many sorted items go before it: the lower bound. If
// UPPER is set, it also counts the items that tie with the key: the upper bound. Every search takes
// the same number of steps and has no branch, so a thread can keep ITEMS of them in flight.
//
// Preamble: the types of the arguments, Count (what the sink takes), Offset (which holds any
// position among the sorted items), UPPER, THREADS and ITEMS.
#include "thread/vector_access.cuh"

using Key = ItemOf<Keys>;

struct Args {
    Faults faults;
    Sorted sorted;
    Keys keys;
    Less less;
    Sink sink;
    SortedLen sorted_len;
    Len len;
};
struct Shared {};

// This thread's keys, as something to index. A single key may be wide, so it stays where it lies.
template <class Source>
DEVICE auto thread_keys(const Args& args, const Source& source, u64 first, u64 len) {
    auto key = [&](u32 i) -> decltype(auto) {
        return source.at(args.faults, min(first + i * THREADS, len - 1));
    };
    if constexpr (ITEMS == 1 && SAME<decltype(key(0)), const Key&>) {
        return &key(0);
    } else {
        return make_items<ITEMS>(key);
    }
}

// Searches for this thread's keys of a tile, which start at `first`.
DEVICE void search_tile(const Args& args, u64 sorted_len, u64 first, u64 len) {
    const Faults& faults = args.faults;

    // Load.
    auto keys = thread_keys(args, args.keys, first, len);

    // Search. Each result is one of the `choices` numbers from its `low` on, so every probe is in
    // range whatever `less` says.
    Offset low[ITEMS] = {};
    NO_UNROLL
    for (Offset choices = Offset(sorted_len + 1); choices > 1; choices -= choices / 2) {
        UNROLL
        for (u32 i = 0; i < ITEMS; i++) {
            const Key& item = args.sorted.at(faults, Offset(low[i] + choices / 2 - 1));
            if (UPPER ? !args.less(faults, keys[i], item) : args.less(faults, item, keys[i])) {
                low[i] += choices / 2;
            }
        }
    }

    // Store.
    UNROLL
    for (u32 i = 0; i < ITEMS; i++) {
        if (first + i * THREADS < len) {
            args.sink.put(faults, first + i * THREADS, Count(low[i]));
        }
    }
}

KERNEL(search, Args, Shared, THREADS, 1) {
    u64 sorted_len = args.sorted_len.get(args.faults);
    u64 len = args.len.get(args.faults);
    for_each_tile<Len, THREADS * ITEMS>(
        len, [&](u64 first) { search_tile(args, sorted_len, first + thread_index(), len); });
}
