// Copies items that are wide or that have rows, with a warp to a few of them.
//
// Preamble: the types of the arguments, THREADS, and STAGED_BYTES (see warp/rows.cuh).
#include "warp/rows.cuh"

constexpr u32 ROWS = ROWS_PER_WARP<ItemOf<Source>>;
constexpr u32 TILE = THREADS / WARP * ROWS;

struct Args {
    Faults faults;
    Source source;
    Sink sink;
    Len len;
};
struct Shared {
    Items<u8, max(WARP* STAGED_BYTES, 1u)> stages[THREADS / WARP];
};

KERNEL(copy_rows, Args, Shared, THREADS, 1) {
    u64 len = args.len.get(args.faults);
    for_each_tile<Len, TILE>(len, [&](u64 first) {
        u64 i = first + warp_index() * ROWS + lane_index();
        WarpMove<true, STAGED_BYTES> mover = {args.faults, i, lane_index() < ROWS && i < len,
                                              shared.stages[warp_index()].at};
        mover.move(args.source, i, args.sink);
    });
}
