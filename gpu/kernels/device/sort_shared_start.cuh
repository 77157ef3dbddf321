// Finds how many bytes of the wide keys' strings follow the start that they all share. It reads
// no further into a key than the earliest difference found so far.
// Preamble: Order, a ByLabel whose `varying` is zeroed; THREADS.
#include "warp/shuffle.cuh"

struct Args {
    Faults faults;
    Order labels;
    u64 len;
};
struct Shared {};

KERNEL(sort_shared_start, Args, Shared, THREADS, 1) {
    const auto& [order, keys, result] = args.labels;
    u32* varying = const_cast<u32*>(result);
    for (u64 first = u64(block_index()) * THREADS + warp_index() * WARP; first < args.len; first += u64(block_count()) * THREADS) {
        u32 known = shuffle(load_relaxed(varying), 0), found = known;
        u32 windows = (Order::BYTES - known + 7) / 8, rows = lesser<u64>(WARP, args.len - first);
        if (windows == 0) return;
        for (u32 i = lane_index(); i < rows * windows; i += WARP) {
            u32 from = i % windows * 8;
            u64 differences = order.window(args.faults, keys.at(args.faults, first + i / windows), from)
                ^ order.window(args.faults, keys.at(args.faults, 0), from);
            if (differences != 0) found = greater(found, Order::BYTES - from - leading_zeros(differences) / 8);
        }
        found = warp_max(found);
        if (lane_index() == 0 && found > known) atomic_max(varying, found);
    }
}
