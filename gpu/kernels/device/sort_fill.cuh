// The second half of a counting sort of single bytes (Knuth, "The Art of Computer Programming",
// volume 3: distribution counting). It writes each byte as often as sort_histogram.cuh has counted
// it.
//
// Preamble: THREADS.
#include "thread/vector_access.cuh"
#include "warp/scan.cuh"

struct Args {
    Faults faults;
    u8* bytes;
    const u64* counts;
    u64 len;
    u64 flipped_bits;  // The bits in which a byte differs from its radix key.
};
struct Shared {
    u64 ends[BYTE_RADIX];  // Where the run of each radix key ends in the output.
};

KERNEL(sort_fill, Args, Shared, THREADS, 1) {
    // Scan the counts, with one warp.
    if (warp_index() == 0) {
        constexpr u32 PER_LANE = BYTE_RADIX / WARP;
        auto counts =
            make_items<PER_LANE>([&](u32 i) { return args.counts[lane_index() * PER_LANE + i]; });
        UNROLL
        for (u32 i = 1; i < PER_LANE; i++) counts[i] += counts[i - 1];
        u64 lane_total = counts[PER_LANE - 1];
        u64 before =
            warp_scan(lane_total, [](u64 left, u64 right) { return left + right; }) - lane_total;
        UNROLL
        for (u32 i = 0; i < PER_LANE; i++) {
            shared.ends[lane_index() * PER_LANE + i] = before + counts[i];
        }
    }
    sync_block();

    // Fill, in a grid-stride loop of vector accesses. They are aligned in memory, so the first may
    // start before the bytes do.
    constexpr u32 ACCESS = WIDEST_ACCESS_BYTES;
    i64 stride = i64(block_count()) * THREADS * ACCESS;
    i64 len = args.len;
    i64 first = (i64(block_index()) * THREADS + thread_index()) * ACCESS - u64(args.bytes) % ACCESS;
    for (; first < len; first += stride) {
        u64 at = max<i64>(first, 0);
        u64 end = min(first + ACCESS, len);

        // A binary search finds the run that holds the first byte.
        u32 radix_key = 0;
        UNROLL
        for (u32 step = BYTE_RADIX / 2; step > 0; step /= 2) {
            radix_key += shared.ends[radix_key + step - 1] <= at ? step : 0;
        }

        // Nearly every access lies within one run. The others go byte by byte.
        if (end - at == ACCESS && end <= shared.ends[radix_key]) {
            constexpr u32 ONE_IN_EACH_BYTE = 0x01010101;
            auto words = make_items<ACCESS / sizeof(u32)>(
                [&](u32) { return u32(radix_key ^ args.flipped_bits) * ONE_IN_EACH_BYTE; });
            move_aligned<ACCESS>(args.bytes + at, &words);
            continue;
        }
        for (; at < end; at++) {
            while (shared.ends[radix_key] <= at) radix_key++;
            args.bytes[at] = u8(radix_key ^ args.flipped_bits);
        }
    }
}
