// For each key, writes how many sorted items go before it, and if UPPER those that tie with it too.
// Every search takes the same steps, so a thread has ITEMS of them in flight, with no branch.
// Preamble: Sorted, Keys, Less, Sink, Count (what the sink takes), Offset, UPPER, THREADS and
// ITEMS.
#include "thread/vector_access.cuh"

using Key = ItemOf<Keys>;

struct Args {
    Faults faults;
    Sorted sorted;
    Keys keys;
    Less less;
    Sink sink;
    u64 sorted_len, len;
};
struct Shared {};

// A lone key, which may be wide, stays where it lies.
template <class Source>
DEVICE auto my_keys(const Args& args, const Source& source, u64 first) {
    auto key = [&](u32 i) -> decltype(auto) {
        return source.at(args.faults, min(first + i * THREADS, args.len - 1));
    };
    if constexpr (ITEMS == 1 && SAME<decltype(key(0)), const Key&>) {
        return &key(0);
    } else {
        return make_items<ITEMS>(key);
    }
}

KERNEL(search, Args, Shared, THREADS, 1) {
    const Faults& faults = args.faults;
    u64 first = u64(block_index()) * (THREADS * ITEMS) + thread_index();
    auto keys = my_keys(args, args.keys, first);

    // Each answer is one of `choices` from its `low` on, whatever `less` says.
    Offset low[ITEMS] = {};
    NO_UNROLL
    for (Offset choices = Offset(args.sorted_len + 1); choices > 1; choices -= choices / 2) {
        UNROLL
        for (u32 i = 0; i < ITEMS; i++) {
            const Key& item = args.sorted.at(faults, Offset(low[i] + choices / 2 - 1));
            if (UPPER ? !args.less(faults, keys[i], item) : args.less(faults, item, keys[i])) {
                low[i] += choices / 2;
            }
        }
    }
    UNROLL
    for (u32 i = 0; i < ITEMS; i++) {
        if (first + i * THREADS < args.len) {
            args.sink.put(faults, first + i * THREADS, Count(low[i]));
        }
    }
}
