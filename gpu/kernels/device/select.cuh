// Stream compaction in one pass: writes the items that pass a test, in order, and returns how many
// pass. A scan of the flags ranks each kept item within its tile, and a decoupled look-back counts
// those of the earlier tiles. No sink is written past its capacity, but the count goes on.
//
// Preamble: the types of the arguments, Budget, and these switches:
//
//   KEEPS_HEADS       The test is an equality, and the head of each run passes. This is `unique`.
//   WRITES_REST       The items that fail go to `rest_sink`. This is `partition`, for narrow items.
//   WRITES_POSITIONS  The test takes an item and its position, and the sink gets the positions.
//   DEFERS            Blocks are persistent, and defer their output. That gains nothing where all
//                     items are written, or hardly any, so it excludes the two switches above.
#include "block/compaction.cuh"
#include "block/fit.cuh"
#include "block/heads.cuh"
#include "block/scan.cuh"
#include "block/tile_loop.cuh"

// A number of kept items.
using Aggregate = u64;
static_assert(DEFERS == !(WRITES_REST || WRITES_POSITIONS));
static_assert(DEFERS || !IS_ON_DEVICE<Len>, "only persistent blocks take several tiles");

struct Args {
    Faults faults;
    TileStatus status;
    Len len;
    Source source;
    Test test;
    Sink sink;
    u64 capacity;
    Result result;
    RestSink rest_sink;
    u64 rest_capacity;
};

template <class Shape>
struct SharedMemory {
    Choose<DEFERS, TileCompaction<Source, Shape>, TileInput<Source, Shape>> input;
    BlockScan<u32, Shape::THREADS> scan;
    Choose<DEFERS, PersistentTileLoop<Aggregate, Shape>, SingleTile<Aggregate, Shape>> loop;
};
using Shape = FittedShape<SharedMemory, Budget>;
using Shared = SharedMemory<Shape>;
constexpr u32 BLOCKS = blocks_per_multiprocessor<Shape, Shared, Aggregate>();

struct AddCounts {
    DEVICE u64 operator()(u64 left, u64 right) const { return left + right; }
};

// The phases of a tile, as block/tile_loop.cuh calls them. It is a template so that each
// `if constexpr` leaves its other branches uncompiled.
template <class Shape>
struct Selection {
    using Span = TileSpan<Shape>;

    const Args& args;
    SharedMemory<Shape>& shared;
    const TileStatus status;
    const u64 len;
    // For the latest tile: this thread's flags, and how many are set in lower threads and in all.
    Flags<Shape> kept;
    Scanned<u32> counts;

    DEVICE void start_load(const Span& span) {
        shared.input.start_load(args.faults, args.source, span);
        if constexpr (KEEPS_HEADS) shared.input.load_predecessor(args.faults, args.source, span);
    }

    DEVICE TileOutput process(const Span& span, u32 buffer) {
        // Flag the items, count the flags, and publish the count.
        auto items = shared.input.blocked(args.faults, args.source, span);
        flag(span, items);
        counts = shared.scan.sum(count_ones(kept));
        shared.loop.look_back.publish(status, span.tile, counts.total, AddCounts{});

        // Move the results side by side in shared memory.
        TileOutput output = {span.tile, WRITES_REST ? span.count : counts.total, buffer};
        if constexpr (WRITES_REST) {
            partition(span, items);
        } else if constexpr (!WRITES_POSITIONS) {
            if (kept != 0) shared.input.compact(span, items, kept, output, counts.before);
        }
        return output;
    }

    // `first` is how many items the earlier tiles have kept.
    DEVICE void store(const TileOutput& output, u64 first) {
        if (output.tile + 1 == status.tiles && thread_index() == 0) {
            args.result.write(args.faults, first + (WRITES_REST ? counts.total : output.count));
        }
        if constexpr (WRITES_REST) {
            store_both_parts(Span(output.tile, len), first);
        } else if constexpr (WRITES_POSITIONS) {
            store_positions(Span(output.tile, len), first);
        } else {
            shared.input.store_to(args.faults, args.source, output, args.sink, first,
                                  args.capacity);
        }
    }

    template <class Blocked>
    DEVICE void flag(const Span& span, const Blocked& items) {
        if constexpr (KEEPS_HEADS) {
            kept = flag_heads(args.faults, shared.input, args.source, span, items, args.test);
        } else {
            kept = 0;
            u64 position = span.first + span.thread_offset();
            span.for_each_item([&](u32 i) {
                if (passes(items[i], position + i)) kept |= Flags<Shape>(1) << i;
            });
        }
    }

    template <class T>
    DEVICE bool passes(const T& item, u64 position) const {
        if constexpr (WRITES_POSITIONS) {
            return args.test(args.faults, item, position);
        } else {
            return args.test(args.faults, item);
        }
    }

    // Rewrites the tile with the kept items first and the rest behind them.
    template <class Blocked>
    DEVICE void partition(const Span& span, const Blocked& items) {
        auto* tile = shared.input.tile.items.at;
        u32 next_kept = counts.before;
        u32 next_rest = counts.total + span.thread_offset() - counts.before;
        span.for_each_item(
            [&](u32 i) { tile[kept >> i & 1 ? next_kept++ : next_rest++] = items[i]; });
    }

    DEVICE void store_both_parts(const Span& span, u64 first) {
        const auto* tile = shared.input.tile.items.at;
        u32 kept_count = count_that_fits(first, counts.total, args.capacity);
        store_striped<Shape::THREADS>(args.faults, args.sink, first, tile, 0, kept_count);

        u64 first_rest = span.first - first;
        u32 rest_count = count_that_fits(first_rest, span.count - counts.total, args.rest_capacity);
        store_striped<Shape::THREADS>(args.faults, args.rest_sink, first_rest, tile + counts.total,
                                      0, rest_count);
    }

    // The positions are expected to be few, so each thread writes its own.
    DEVICE void store_positions(const Span& span, u64 first) {
        u64 position = span.first + span.thread_offset();
        u64 place = first + counts.before;
        for (; kept != 0 && place < args.capacity; kept &= kept - 1) {
            args.sink.put(args.faults, place++, position + trailing_zeros(kept));
        }
    }
};

EAGER_KERNEL(select, Args, Shared, Shape::THREADS, BLOCKS) {
    u64 len = first_length(args.faults, args.len);
    TileStatus status = args.status.fitted_to<Len, Shape::TILE>(len);
    if (IS_ON_DEVICE<Len> && block_index() >= status.tiles) {
        if (block_index() == 0 && thread_index() == 0) args.result.write(args.faults, 0);
        return;
    }
    Selection<Shape> work = {args, shared, status, len};
    shared.loop.run(status, len, AddCounts{}, work);
}
