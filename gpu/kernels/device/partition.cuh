// Writes the items that `keep` accepts to one sink and the rest to another, as many as each has
// room for, and answers how many it accepts.
// Preamble: Source, Keep, KeptSink, RestSink, BLOCKS and those of sieve.cuh.
#include "block/look_back.cuh"
#include "block/scan.cuh"
#include "block/sieve.cuh"

using T = ItemOf<Source>;

struct Args {
    Faults faults;
    TileStatus status;
    u64 len;
    Source source;
    Keep keep;
    KeptSink kept_sink;
    RestSink rest_sink;
    u64 kept_capacity, rest_capacity;
    Result result;
};
struct Shared {
    Tile<T> tile;
    BlockScan<u32, THREADS> block;
    LookBack<u64, THREADS> look_back;
};

KERNEL(partition, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    auto add = [](u64 left, u64 right) { return left + right; };

    Span span(shared.look_back.take_tile(args.status), args.len);
    shared.tile.fetch(faults, args.source, span);
    wait_for_tiles();

    auto items = shared.tile.mine(span);
    Flags kept = 0;
    span.each([&](u32 i) {
        if (args.keep(faults, items[i])) kept |= Flags(1) << i;
    });
    auto counts = shared.block.sum(count_ones(kept));
    shared.look_back.publish(args.status, span.tile, counts.total, add);

    // In the tile, the kept items line up before the rest.
    T* tile = shared.tile.items.at;
    u32 next_kept = counts.before, next_rest = counts.total + span.offset() - counts.before;
    span.each([&](u32 i) { tile[kept >> i & 1 ? next_kept++ : next_rest++] = items[i]; });

    u64 first_kept = shared.look_back.prefix(args.status, span.tile, add),
        first_rest = span.first - first_kept;
    store_line(faults, args.kept_sink, first_kept, tile, 0,
               fitting(first_kept, counts.total, args.kept_capacity));
    store_line(faults, args.rest_sink, first_rest, tile + counts.total, 0,
               fitting(first_rest, span.count - counts.total, args.rest_capacity));
    if (span.is_last() && thread_index() == 0) args.result.write(first_kept + counts.total);
}
