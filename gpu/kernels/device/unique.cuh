// Writes the first item of each of the first `capacity` runs, and answers how many runs there are.
// Preamble: Source, Equality, Sink, BLOCKS and those of sieve.cuh.
#include "block/heads.cuh"
#include "block/look_back.cuh"
#include "block/scan.cuh"

struct Args {
    Faults faults;
    Board board;
    u64 len;
    Source source;
    Equality same;
    Sink sink;
    u64 capacity;
    u64* answer;
};
struct Shared {
    Sieve<Source> sieve;
    BlockScan<u32, THREADS> block;
    LookBack<u64, THREADS> look_back;
};

KERNEL(unique, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    auto add = [](u64 left, u64 right) { return left + right; };

    prefetch_ahead(args.source);
    Span span(shared.look_back.take_tile(args.board), args.len);
    auto before_tile = shared.sieve.before_tile(faults, args.source, span);
    shared.sieve.fetch(faults, args.source, span);
    wait_for_tiles();

    auto items = shared.sieve.mine(faults, args.source, span);
    Flags heads = find_heads(faults, shared.sieve, args.source, span, before_tile, items, args.same);
    auto counts = shared.block.sum(count_ones(heads));
    shared.look_back.post(args.board, span.tile, counts.total, add);
    if (counts.total == 0 && !span.is_last()) return;
    if (heads != 0) shared.sieve.keep(span, items, heads, counts.before);

    u64 first = shared.look_back.prefix(args.board, span.tile, add);
    shared.sieve.flush(faults, args.source, span, args.sink, first, fitting(first, counts.total, args.capacity));
    if (span.is_last() && thread_index() == 0) *args.answer = first + counts.total;
}
