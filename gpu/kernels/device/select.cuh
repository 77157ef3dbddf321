// Writes the first `capacity` items that pass a test, and answers how many pass. If HEADS, the test
// is an equality, and an item passes if it starts a run.
// Preamble: Source, Test, Sink, HEADS, BLOCKS and those of sieve.cuh.
#include "block/heads.cuh"
#include "block/scan.cuh"
#include "block/turns.cuh"

struct Args {
    Faults faults;
    TileStatus status;
    u64 len;
    Source source;
    Test test;
    Sink sink;
    u64 capacity;
    Result result;
};
struct Shared {
    Sieve<Source> sieve;
    BlockScan<u32, THREADS> block;
    Turns<u64> turns;
};

template <class Mine, class Judge>
DEVICE Flags passing(const Args& args, const Shared& shared, const Span& span, const Mine& items,
                     const Judge& test) {
    Flags kept = 0;
    if constexpr (HEADS) {
        kept = find_heads(args.faults, shared.sieve, args.source, span, items, test);
    } else {
        span.each([&](u32 i) {
            if (test(args.faults, items[i])) kept |= Flags(1) << i;
        });
    }
    return kept;
}

KERNEL(select, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    auto add = [](u64 left, u64 right) { return left + right; };
    auto fetch = [&](const Span& span) {
        shared.sieve.fetch(faults, args.source, span);
        if (HEADS) shared.sieve.fetch_before(faults, args.source, span);
    };

    auto examine = [&](const Span& span, u32 side) {
        auto items = shared.sieve.mine(faults, args.source, span);
        Flags kept = passing(args, shared, span, items, args.test);
        auto counts = shared.block.sum(count_ones(kept));
        shared.turns.look_back.publish(args.status, span.tile, counts.total, add);
        Line line = {span.tile, counts.total, side};
        if (kept != 0) shared.sieve.keep(span, items, kept, line, counts.before);
        return line;
    };

    shared.turns.take(args.status, args.len, add, fetch, examine, [&](const Line& line, u64 first) {
        if (line.tile + 1 == args.status.tiles && thread_index() == 0) {
            args.result.write(first + line.count);
        }
        shared.sieve.flush(faults, args.source, line, args.sink, first, args.capacity);
    });
}
