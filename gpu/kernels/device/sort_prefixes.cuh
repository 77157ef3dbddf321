// The first step of a sort of wide elements. It copies the rows of every vector to scratch
// (sort/rows.cuh), and writes each row's index. If the keys are wide, it also writes each row's key
// prefix (sort/key_prefix.cuh).
//
// Preamble: Vectors, a record of Rows; Order, a ByKeyPrefix; RowIndex; WIDE_KEYS; KeyPrefix, an
// unsigned type that holds the leading bytes of a key prefix; and THREADS.
#include "warp/shuffle.cuh"

constexpr u32 WARPS = THREADS / WARP;

struct Args {
    Faults faults;
    Vectors vectors;
    Cycles cycles;
    RowIndex* indices;
    u64 tile_rows;
    Order order;
    KeyPrefix* key_prefixes;
};
struct Shared {
    u32 first_differences[WARPS];
};

// How many leading bytes of its normalized form key 0 shares with a sample of evenly spaced keys.
// Every block finds the same number. Each lane has one key of the sample, and the warps take its
// words in turn.
DEVICE u32 common_leading_bytes(const Args& args, Shared& shared) {
    const auto& order = args.order.order;
    const auto& keys = args.order.keys;
    const auto& key = keys.at(args.faults, (args.cycles.len - 1) * (lane_index() + 1) / WARP);
    u32 first_difference = Order::BYTES;
    NO_UNROLL
    for (u32 from = 8 * warp_index(); from < first_difference; from += 8 * WARPS) {
        u64 differences = order.normalized(args.faults, key, from) ^
                          order.normalized(args.faults, keys.at(args.faults, 0), from);
        u32 own = differences == 0 ? first_difference : from + leading_zeros(differences) / 8;
        first_difference = warp_min(own);
    }
    if (lane_index() == 0) shared.first_differences[warp_index()] = first_difference;
    sync_block();
    UNROLL
    for (u32 warp = 0; warp < WARPS; warp++) {
        first_difference = min(first_difference, shared.first_differences[warp]);
    }
    return first_difference;
}

KERNEL(sort_prefixes, Args, Shared, THREADS, 1) {
    // Choose the bytes that key prefixes skip. A whole word must be left after them.
    u32 skip = 0;
    if constexpr (WIDE_KEYS && Order::BYTES > 8) {
        skip = min(common_leading_bytes(args, shared), Order::BYTES - 8);
    }
    if (block_index() == 0 && thread_index() == 0) *args.order.skipped_bytes = skip;

    for_each_row_tile(args.cycles.len, args.tile_rows, [&](u64 first, u32 count) {
        // Copy the rows.
        for_each_vector(args.vectors, [&](const auto& rows) {
            rows.template save<THREADS>(first, count, args.cycles);
        });

        // Write what the narrow sort will sort.
        for (u64 row = first + thread_index(); row < first + count; row += THREADS) {
            args.indices[row] = row;
            if constexpr (WIDE_KEYS) {
                args.key_prefixes[row] =
                    args.order.key_prefix(args.faults, row, skip) >> (64 - 8 * sizeof(KeyPrefix));
            }
        }
    });
}
