// The second half of a sort of single bytes: writes each as often as it was counted.
// Preamble: THREADS.
#include "thread/vector_access.cuh"
#include "warp/scan.cuh"

struct Args {
    Faults faults;
    u8* bytes;
    const u64* counts;
    u64 len;
    u64 flip;  // The bits in which a byte differs from its rank.
};
struct Shared {
    u64 ends[256];  // By rank.
};

KERNEL(sort_fill, Args, Shared, THREADS, 1) {
    constexpr u32 EACH = 256 / WARP, ACCESS_ITEMS = 16;
    if (warp_index() == 0) {
        auto counts = make_items<EACH>([&](u32 i) { return args.counts[lane_index() * EACH + i]; });
        UNROLL
        for (u32 i = 1; i < EACH; i++) counts[i] += counts[i - 1];
        u64 before = warp_scan(counts[EACH - 1], [](u64 left, u64 right) { return left + right; }) -
                     counts[EACH - 1];
        UNROLL
        for (u32 i = 0; i < EACH; i++) shared.ends[lane_index() * EACH + i] = before + counts[i];
    }
    sync_block();

    // Strips are aligned in memory, so the first may start before the bytes do.
    i64 step = i64(block_count()) * THREADS * ACCESS_ITEMS, len = args.len;
    for (i64 first = (i64(block_index()) * THREADS + thread_index()) * ACCESS_ITEMS -
                     u64(args.bytes) % ACCESS_ITEMS;
         first < len; first += step) {
        u64 at = max<i64>(first, 0), end = min(first + ACCESS_ITEMS, len);
        u32 rank = 0;
        UNROLL
        for (u32 bit = 128; bit > 0; bit /= 2) rank += shared.ends[rank + bit - 1] <= at ? bit : 0;
        if (end - at == ACCESS_ITEMS && end <= shared.ends[rank]) {
            auto words = make_items<ACCESS_ITEMS / 4>(
                [&](u32) { return u32(rank ^ args.flip) * 0x01010101u; });
            move_aligned<ACCESS_ITEMS>(args.bytes + at, &words);
            continue;
        }
        for (; at < end; at++) {
            while (shared.ends[rank] <= at) rank++;
            args.bytes[at] = u8(rank ^ args.flip);
        }
    }
}
