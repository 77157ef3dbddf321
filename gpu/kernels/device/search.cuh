// Binary search. For each key, it writes how many sorted items go before it: the lower bound. If
// UPPER is set, it also counts the items that tie with the key: the upper bound. If RANGES is set,
// it writes both. Every search takes the same number of steps and has no branch, so a thread can
// keep ITEMS of them in flight.
//
// Lanes that probe different places of global memory take turns. So a block first copies evenly
// spaced items to shared memory, as a tree in breadth-first order (Khuong and
// Morin, "Array Layouts for Comparison-Based Searching"), and then takes many tiles.
//
// Preamble: the types of the arguments, Count (what the sink takes), Offset (which holds any
// position among the sorted items), UPPER, RANGES, THREADS, ITEMS, and TREE_LEVELS, which may be
// zero.
#include "thread/bit_width.cuh"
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
struct Shared {
    // The root is node 1, and the children of node i are 2i and 2i + 1.
    Choose<(TREE_LEVELS > 0), Key, u8> nodes[1 << TREE_LEVELS];
};

// A node costs a probe to fill, and each level saves one for each key.
constexpr u32 KEYS_PER_NODE = 4;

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

// The tree has every `stride`th item, and the last item in the place of any past the end.
struct Tree {
    u32 levels;
    Offset stride;

    DEVICE Tree(u64 sorted_len, u64 len) {
        u64 nodes = min(sorted_len + 1, len / block_count() / KEYS_PER_NODE + 1);
        levels = min(bit_width(nodes) - 1, TREE_LEVELS);
        stride = (sorted_len >> levels) + 1;
    }
};

// It ends with a barrier.
template <class Nodes>
DEVICE void fill_tree(const Args& args, Nodes& nodes, const Tree& tree, u64 sorted_len) {
    if constexpr (TREE_LEVELS > 0) {
        NO_UNROLL
        for (u32 node = thread_index() + 1; node < 1u << tree.levels; node += THREADS) {
            u64 in_order =
                ((2 * node + 1) << (tree.levels - bit_width(node))) - (1u << tree.levels);
            nodes[node] = args.sorted.at(args.faults, min(in_order * tree.stride, sorted_len) - 1);
        }
        sync_block();
    }
}

// Finds the bound of each key.
template <class Nodes, class ThreadKeys>
DEVICE void find_bounds(const Args& args, const Nodes& nodes, const Tree& tree, u64 sorted_len,
                        const ThreadKeys& keys, Offset (&low)[ITEMS]) {
    const Faults& faults = args.faults;
    auto is_past = [&](u32 i, const Key& item) {
        return UPPER ? !args.less(faults, keys[i], item) : args.less(faults, item, keys[i]);
    };

    // Descend the tree.
    auto node = make_items<ITEMS>([](u32) { return 1u; });
    if constexpr (TREE_LEVELS > 0) {
        NO_UNROLL
        for (u32 level = 0; level < tree.levels; level++) {
            UNROLL
            for (u32 i = 0; i < ITEMS; i++) node[i] = 2 * node[i] + is_past(i, nodes[node[i]]);
        }
    }
    UNROLL
    for (u32 i = 0; i < ITEMS; i++) {
        Offset leaf = node[i] - (1u << tree.levels);
        low[i] = min<Offset>(leaf * tree.stride, sorted_len + 1 - tree.stride);
    }

    // Each bound is one of the `choices` numbers from its `low` on, so every probe is in range
    // whatever `less` says.
    NO_UNROLL
    for (Offset choices = tree.stride; choices > 1; choices -= choices / 2) {
        UNROLL
        for (u32 i = 0; i < ITEMS; i++) {
            if (is_past(i, args.sorted.at(faults, Offset(low[i] + choices / 2 - 1)))) {
                low[i] += choices / 2;
            }
        }
    }
}

// Finds where the ties of each key end, by an exponential search from where they start. Each end is
// from `end` to `high`. The probes get further apart until one passes it, and from then on each
// halves what is left.
template <class ThreadKeys>
DEVICE void find_ends(const Args& args, u64 sorted_len, const ThreadKeys& keys,
                      const Offset (&start)[ITEMS], Offset (&end)[ITEMS]) {
    auto high = make_items<ITEMS>([&](u32) { return Offset(sorted_len); });
    UNROLL
    for (u32 i = 0; i < ITEMS; i++) end[i] = start[i];
    NO_UNROLL
    for (bool goes_on = sorted_len > 0; goes_on;) {
        goes_on = false;
        UNROLL
        for (u32 i = 0; i < ITEMS; i++) {
            // A search that has ended probes too, so that no branch comes between the loads.
            Offset probe = end[i] + min(end[i] - start[i], high[i] - end[i]) / 2;
            const Key& item = args.sorted.at(args.faults, min<Offset>(probe, sorted_len - 1));
            if (args.less(args.faults, keys[i], item) | (probe == high[i])) {
                high[i] = probe;
            } else {
                end[i] = probe + 1;
            }
            goes_on |= end[i] < high[i];
        }
    }
}

// Searches for this thread's keys of a tile, which start at `first`.
// It is a template so that each `if constexpr` leaves its other branch uncompiled.
template <class Nodes, class AnySink>
DEVICE void search_tile(const Args& args, const Nodes& nodes, const AnySink& sink, const Tree& tree,
                        u64 sorted_len, u64 first, u64 len) {
    auto keys = thread_keys(args, args.keys, first, len);

    Offset bound[ITEMS], end[ITEMS];
    find_bounds(args, nodes, tree, sorted_len, keys, bound);
    if constexpr (RANGES) find_ends(args, sorted_len, keys, bound, end);

    UNROLL
    for (u32 i = 0; i < ITEMS; i++) {
        if (first + i * THREADS >= len) break;
        if constexpr (RANGES) {
            sink.put(args.faults, first + i * THREADS, record(Count(bound[i]), Count(end[i])));
        } else {
            sink.put(args.faults, first + i * THREADS, Count(bound[i]));
        }
    }
}

KERNEL(search, Args, Shared, THREADS, 1) {
    constexpr u64 TILE = THREADS * ITEMS;
    u64 sorted_len = args.sorted_len.get(args.faults);
    u64 len = args.len.get(args.faults);
    if (block_index() * TILE >= len) return;

    Tree tree(sorted_len, len);
    fill_tree(args, shared.nodes, tree, sorted_len);
    NO_UNROLL
    for (u64 first = block_index() * TILE; first < len; first += block_count() * TILE) {
        search_tile(args, shared.nodes, args.sink, tree, sorted_len, first + thread_index(), len);
    }
}
