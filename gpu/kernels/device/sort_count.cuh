// The first half of a sort of single bytes: counts how often each occurs.
// Preamble: Source, BLOCKS and those of sweep.cuh.
#include "block/sweep.cuh"

struct Args {
    Faults faults;
    Source bytes;
    u64* counts;  // 256, zeroed.
    u64 len;
};
struct Shared {
    u32 counts[256];
};

KERNEL(sort_count, Args, Shared, THREADS, BLOCKS) {
    for (u32 byte = thread_index(); byte < 256; byte += THREADS) shared.counts[byte] = 0;
    sync_block();
    sweep(args.faults, args.bytes, args.len, [&](u64, u8 byte) { atomic_add(&shared.counts[byte], 1u); });
    sync_block();
    for (u32 byte = thread_index(); byte < 256; byte += THREADS)
        if (shared.counts[byte] > 0) atomic_add(&args.counts[byte], u64(shared.counts[byte]));
}
