// Returns the position of the first flag that is set, or all ones if none is. Blocks take the tiles
// in turn, and each stops once a flag is known to be set before its next tile.
//
// Preamble: the types of the arguments; THREADS, ROWS and ACCESS_ITEMS for a tile; and BLOCKS, the
// blocks on a multiprocessor.
#include "block/scan.cuh"
#include "thread/vector_access.cuh"

constexpr u32 TILE = THREADS * ROWS * ACCESS_ITEMS;
constexpr u64 NOWHERE = ~0ull;

// What the blocks tell one another. It is zero between launches.
struct Progress {
    u64 found;  // The least position so far, with its bits inverted so that zero means none.
    u32 finished_blocks;
};

struct Args {
    Faults faults;
    Len len;
    Source source;
    Result result;
    Progress* progress;
};
struct Shared {
    BlockScan<u64, THREADS> scan;
};

// The first flag that is set among this thread's share of the tile that starts at `first`.
DEVICE u64 find_in_tile(const Args& args, u64 first, u64 len) {
    if (len - first < TILE) {
        NO_UNROLL
        for (u64 i = first + thread_index(); i < len; i += THREADS) {
            if (args.source.at(args.faults, i)) return i;
        }
        return NOWHERE;
    }
    auto accesses = StripedAccesses<THREADS, ROWS, ACCESS_ITEMS>(TILE).accesses(first);
    auto flags = load(args.faults, args.source, accesses);
    u32 offset = TILE;
    UNROLL
    for (u32 i = ROWS * ACCESS_ITEMS; i-- > 0;) {
        if (flags[i]) offset = i / ACCESS_ITEMS * THREADS * ACCESS_ITEMS + i % ACCESS_ITEMS;
    }
    return offset < TILE ? accesses.start[0] + offset : NOWHERE;
}

KERNEL(find, Args, Shared, THREADS, BLOCKS) {
    Progress& progress = *args.progress;
    u64 len = args.len.get(args.faults);

    // Search. Only one thread looks at the progress, since all blocks read the same word.
    u64 found = NOWHERE;
    u64 stride = u64(block_count()) * TILE;
    NO_UNROLL
    for (u64 first = u64(block_index()) * TILE; first < len; first += stride) {
        u64 found_by_others = thread_index() == 0 ? ~load_relaxed(&progress.found) : NOWHERE;
        found = find_in_tile(args, first, len);
        if (sync_block_any(min(found, found_by_others) < first + stride)) break;
    }
    found = shared.scan.scan(found, [](u64 left, u64 right) { return min(left, right); }).total;
    if (thread_index() > 0) return;

    // The last block to finish reports for all, and resets the progress.
    if (found != NOWHERE) atomic_max(&progress.found, ~found);
    if (atomic_add_acq_rel(&progress.finished_blocks, 1u) + 1 < block_count()) return;
    found = ~progress.found;
    progress.found = 0;
    progress.finished_blocks = 0;
    args.result.write(args.faults, found);
}
