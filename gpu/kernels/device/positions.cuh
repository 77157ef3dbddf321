// Writes the first `capacity` positions that `keep` accepts, and answers how many it accepts. They
// are expected to be few, so each thread writes its own, and a tile with none does not look back.
// Preamble: Source, Keep, Sink, BLOCKS and those of sieve.cuh.
#include "block/look_back.cuh"
#include "block/scan.cuh"
#include "block/sieve.cuh"

struct Args {
    Faults faults;
    TileStatus status;
    u64 len;
    Source source;
    Keep keep;
    Sink sink;
    u64 capacity;
    Result result;
};
struct Shared {
    Sieve<Source> sieve;
    BlockScan<u32, THREADS> block;
    LookBack<u64, THREADS> look_back;
};

KERNEL(positions, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    auto add = [](u64 left, u64 right) { return left + right; };

    Span span(shared.look_back.take_tile(args.status), args.len);
    shared.sieve.fetch(faults, args.source, span);
    wait_for_tiles();

    auto items = shared.sieve.mine(faults, args.source, span);
    u64 mine = span.first + span.offset();
    Flags kept = 0;
    span.each([&](u32 i) {
        if (args.keep(faults, items[i], mine + i)) kept |= Flags(1) << i;
    });
    auto counts = shared.block.sum(count_ones(kept));
    shared.look_back.publish(args.status, span.tile, counts.total, add);
    if (counts.total == 0 && !span.is_last()) return;

    u64 first = shared.look_back.prefix(args.status, span.tile, add);
    for (u64 place = first + counts.before; kept != 0 && place < args.capacity; kept &= kept - 1) {
        args.sink.put(faults, place++, mine + trailing_zeros(kept));
    }
    if (span.is_last() && thread_index() == 0) args.result.write(first + counts.total);
}
