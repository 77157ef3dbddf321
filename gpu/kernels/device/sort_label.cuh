// Before a sort of wide elements: puts every vector aside, and gives each row a narrow label.
// Preamble: Vectors, a record of Rows; Order, a ByLabel; WIDE_KEYS, whether labels need a window of
// their key; Prefix, the type that holds the start of one; and those of sort/rows.cuh.
#include "warp/shuffle.cuh"

struct Args {
    Faults faults;
    Vectors vectors;
    Cycles cycles;
    Position* positions;
    u64 rows;
    Order order;
    Prefix* prefixes;
};
struct Shared {
    u32 firsts[THREADS / WARP];
};

// How many bytes start both the first key and a few others. Every block finds the same. Each lane
// has one key, and the warps take its windows in turn.
DEVICE u32 shared_start(const Args& args, Shared& shared) {
    const auto& [order, keys, _] = args.order;
    const auto& key = keys.at(args.faults, (args.cycles.len - 1) * (lane_index() + 1) / WARP);
    u32 first = Order::BYTES;
    NO_UNROLL
    for (u32 from = 8 * warp_index(); from < first; from += 8 * (THREADS / WARP)) {
        u64 differences = order.window(args.faults, key, from) ^
                          order.window(args.faults, keys.at(args.faults, 0), from);
        first = ~warp_max(~(differences == 0 ? first : from + leading_zeros(differences) / 8));
    }
    if (lane_index() == 0) shared.firsts[warp_index()] = first;
    sync_block();
    UNROLL
    for (u32 warp = 0; warp < THREADS / WARP; warp++) first = min(first, shared.firsts[warp]);
    return first;
}

KERNEL(sort_label, Args, Shared, THREADS, 1) {
    u32 skip = 0;
    if constexpr (WIDE_KEYS && Order::BYTES > 8) {
        skip = min(shared_start(args, shared), Order::BYTES - 8);
    }
    if (block_index() == 0 && thread_index() == 0) *args.order.skipped = skip;

    each_run(args.cycles.len, args.rows, [&](u64 first, u32 rows) {
        each_vector(args.vectors,
                    [&](const auto& vector) { vector.put_aside(first, rows, args.cycles); });
        for (u64 row = first + thread_index(); row < first + rows; row += THREADS) {
            args.positions[row] = row;
            if constexpr (WIDE_KEYS) {
                args.prefixes[row] =
                    args.order.window_of(args.faults, row, skip) >> (64 - 8 * sizeof(Prefix));
            }
        }
    });
}
