// Counts how often each digit occurs in each byte of a short key's string, the last byte first.
// Preamble: Source, Order, BLOCKS and those of grid_stride.cuh.
#include "block/grid_stride.cuh"

constexpr u32 COUNTS = 256 * Order::BYTES;

struct Args {
    Faults faults;
    Source keys;
    Order order;
    u64* counts;  // Zeroed.
    u64 len;
};
struct Shared {
    u32 counts[COUNTS];
};

KERNEL(sort_count, Args, Shared, THREADS, BLOCKS) {
    for (u32 i = thread_index(); i < COUNTS; i += THREADS) shared.counts[i] = 0;
    sync_block();
    grid_stride_loop(args.faults, args.keys, args.len, [&](u64, const auto& key) {
        u32 rank = args.order.window(args.faults, key, 0) >> (64 - 8 * Order::BYTES);
        UNROLL
        for (u32 byte = 0; byte < Order::BYTES; byte++) {
            atomic_add(&shared.counts[256 * byte + (rank >> 8 * byte & 255)], 1u);
        }
    });
    sync_block();
    for (u32 i = thread_index(); i < COUNTS; i += THREADS) {
        if (shared.counts[i] > 0) atomic_add(&args.counts[i], u64(shared.counts[i]));
    }
}
