// Counts how often each digit occurs in each byte of a short radix key. The histogram of the least
// significant byte comes first. sort_onesweep.cuh and sort_fill.cuh start from these counts.
//
// Preamble: Keys, Order, BLOCKS, and THREADS, ROWS and ACCESS_ITEMS for the grid-stride loop.
#include "block/grid_stride.cuh"
#include "sort/keys/comparator.cuh"

constexpr u32 COUNTS = BYTE_RADIX * Order::BYTES;

struct Args {
    Faults faults;
    Keys keys;
    Order order;
    u64* counts;  // They start at zero.
    u64 len;
};
struct Shared {
    u32 counts[COUNTS];
};

KERNEL(sort_histogram, Args, Shared, THREADS, BLOCKS) {
    KeyComparator<Order, ItemOf<Keys>> comparator = {args.faults, args.order};
    for (u32 i = thread_index(); i < COUNTS; i += THREADS) shared.counts[i] = 0;
    sync_block();

    // Count this block's keys in shared memory.
    grid_stride_loop<THREADS, ROWS, ACCESS_ITEMS>(
        args.faults, args.keys, args.len, [&](u64, const auto& key) {
            u32 radix_key = comparator.radix_key(key);
            UNROLL
            for (u32 byte = 0; byte < Order::BYTES; byte++) {
                u32 digit = (radix_key >> 8 * byte) % BYTE_RADIX;
                atomic_add(&shared.counts[BYTE_RADIX * byte + digit], 1u);
            }
        });
    sync_block();

    // Add them to the totals.
    for (u32 i = thread_index(); i < COUNTS; i += THREADS) {
        if (shared.counts[i] > 0) atomic_add(&args.counts[i], u64(shared.counts[i]));
    }
}
