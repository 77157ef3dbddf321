// Reduces each run of equal keys, in one pass. It writes the first key and the combined values of
// each of the first `capacity` runs, and returns how many runs there are.
//
// The head of a run is its first item. The number of heads before a head is the index of its run,
// and the values between two heads make the total of the earlier one's run. One scan finds both,
// over a `RunSummary` of each thread's items, and a decoupled look-back carries that scan from tile
// to tile. Each head then has two results: its own key, and the total of the run that it ends.
//
//                 tile 0       tile 1
//     keys        a a b b  |   b c d d
//     values      1 2 3 4  |   5 6 7 8
//     head flags  1 0 1 0  |   0 1 1 0
//
// Tile 1 gets the prefix {2 heads, open total 3 + 4}. So its keys c and d go to places 2 and 3, and
// the totals that they end go to places 1 and 2. Two totals are special, and thread 0 writes them:
//
// - The tile's first head ends a run that began in an earlier tile. Its total in the tile, 5, must
//   be combined with the open total of the prefix.
// - No head ends the last run of all. Its total, 7 + 8, is the open total of the whole input.
//
// Preamble: the types of the arguments, each named after its field of `Args`; and Budget, from
// which block/fit.cuh makes the shape of a tile.
#include "block/compaction.cuh"
#include "block/fit.cuh"
#include "block/heads.cuh"
#include "block/scan.cuh"
#include "block/tile_loop.cuh"

using Value = ItemOf<Values>;
constexpr bool WRITES_KEYS = !SAME<KeySink, Discard>;

// The state of the scan, for a range of consecutive items. Count is `u32` within a tile, and `u64`
// across tiles.
template <class Count>
struct RunSummary {
    Count heads;
    // The values from the last head on, combined. If there is no head, all of the values.
    Value open_total;
};
using Aggregate = RunSummary<u64>;

struct Args {
    Faults faults;
    TileStatus status;
    Len len;
    Keys keys;
    Values values;
    Equality equality;
    Op op;
    KeySink key_sink;
    ValueSink value_sink;
    u64 capacity;   // How many places each sink has.
    Result result;  // It takes the number of runs.
};

// The operator of the scan: it joins the summaries of two neighbouring ranges.
struct JoinSummaries {
    const Args& args;

    template <class Summary>
    DEVICE Summary operator()(const Summary& left, const Summary& right) const {
        return {left.heads + right.heads,
                right.heads > 0 ? right.open_total
                                : Value(args.op(args.faults, left.open_total, right.open_total))};
    }
};

// The tile's keys and values. Results that are too many to defer overwrite them: the keys of the
// runs go in `keys`, and their totals in `values`.
template <class Shape, class Source = Values>
struct KeysAndValues {
    static constexpr bool SHARE_MEMORY = false;
    TileCompaction<Keys, Shape> keys;
    Tile<Value, Shape> values;

    DEVICE void start_values(const Args& args, const TileSpan<Shape>& span) {
        values.start_load(args.faults, args.values, span);
    }
    DEVICE auto blocked_values(const Args&, const TileSpan<Shape>& span) const {
        return values.blocked(span);
    }
};

// Constant values, as in a run-length encoding, are never loaded. `values` is then only for the
// totals, which can share the memory of the keys, and so the tile can be twice as long.
template <class Shape, class Argument>
struct KeysAndValues<Shape, Constant<Argument>> {
    static constexpr bool SHARE_MEMORY = true;
    union {
        TileCompaction<Keys, Shape> keys;
        Tile<Value, Shape> values;
    };

    DEVICE void start_values(const Args&, const TileSpan<Shape>&) {}
    DEVICE auto blocked_values(const Args& args, const TileSpan<Shape>&) const {
        return make_items<Shape::ITEMS>([&](u32) { return args.values.at(args.faults, 0); });
    }
};

template <class Shape>
struct SharedMemory {
    KeysAndValues<Shape> tile;
    DeferredOutput<Value, Shape> deferred_totals;
    BlockScan<RunSummary<u32>, Shape::THREADS> scan;
    PersistentTileLoop<Aggregate, Shape> loop;
};
using Shape = FittedShape<SharedMemory, Budget>;
using Shared = SharedMemory<Shape>;
constexpr u32 BLOCKS = blocks_per_multiprocessor<Shape, Shared, Aggregate>();

// The phases of a tile, as block/tile_loop.cuh calls them.
struct RunReduction {
    using Span = TileSpan<Shape>;

    const Args& args;
    Shared& shared;
    const TileStatus status;
    const u64 len;
    // For the latest tile: this thread's head flags, and the summaries of the lower threads and of
    // all. `store` may use them only for an output that was not deferred.
    Flags<Shape> heads;
    Scanned<RunSummary<u32>> summaries;

    DEVICE void start_load(const Span& span) {
        shared.tile.start_values(args, span);
        shared.tile.keys.start_load(args.faults, args.keys, span);
        shared.tile.keys.load_predecessor(args.faults, args.keys, span);
    }

    DEVICE TileOutput process(const Span& span, u32 buffer) {
        // Flag the heads, and summarise this thread's items.
        auto keys = shared.tile.keys.blocked(args.faults, args.keys, span);
        heads = flag_heads(args.faults, shared.tile.keys, args.keys, span, keys, args.equality);
        auto values = shared.tile.blocked_values(args, span);
        Value open_total = values[0];
        span.for_each_item([&](u32 i) {
            if (i > 0) open_total = is_head(i) ? values[i] : combine(open_total, values[i]);
        });

        // Scan the summaries across the block, and publish the tile's.
        JoinSummaries join = {args};
        RunSummary<u32> summary = {count_ones(heads), open_total};
        summaries = shared.scan.scan(summary, join, span.active_threads());
        Aggregate aggregate = {summaries.total.heads, summaries.total.open_total};
        shared.loop.look_back.publish(status, span.tile, aggregate, join);

        // Compact a key and a total for each head, in shared memory.
        TileOutput output = {span.tile, summaries.total.heads, buffer, is_head(0)};
        if (WRITES_KEYS && heads != 0) {
            shared.tile.keys.compact(span, keys, heads, output, lower_heads());
        }
        if (!totals_wait_for_keys(output)) compact_totals(span, output);
        return output;
    }

    // `prefix` summarises the earlier tiles, so the tile's first head starts run `prefix.heads`.
    DEVICE void store(const TileOutput& output, const Aggregate& prefix) {
        // Store the keys.
        if (WRITES_KEYS) {
            shared.tile.keys.store_to(args.faults, args.keys, output, args.key_sink, prefix.heads,
                                      args.capacity);
        }
        if (totals_wait_for_keys(output)) {
            compact_totals(Span(output.tile, len), output);
            sync_block();
        }

        // Store all totals but the first. A head has the total of the run before its own, so each
        // goes one place before the head's key, and one more of them fits. In tile 0,
        // `prefix.heads - 1` wraps, but adding an index of at least 1 undoes that.
        const Value* totals = place_for_totals(output);
        u32 end = count_that_fits(prefix.heads, output.count, args.capacity + 1);
        store_striped<Shape::THREADS>(args.faults, args.value_sink, prefix.heads - 1, totals, 1,
                                      end);
        if (thread_index() > 0) return;

        // Store the total of the run that the first head ends. If that head is the tile's first
        // item, the run has no values in this tile.
        if (output.tile > 0 && output.count > 0) {
            put_total(prefix.heads - 1, output.first_item_has_result
                                            ? prefix.open_total
                                            : combine(prefix.open_total, totals[0]));
        }

        // The last tile returns the number of runs, and stores the total of the last run. Its
        // output is never deferred, so `summaries` is still its own.
        if (output.tile + 1 < status.tiles) return;
        Aggregate whole = {output.count, summaries.total.open_total};
        if (output.tile > 0) whole = JoinSummaries{args}(prefix, whole);
        args.result.write(args.faults, whole.heads);
        put_total(whole.heads - 1, whole.open_total);
    }

    // For each of this thread's heads, writes the total of the run that it ends to shared memory.
    // Only values of this tile are counted. The whole block calls it.
    DEVICE void compact_totals(const Span& span, const TileOutput& output) {
        // The values are read again, so that they hold no registers during the scan. If the totals
        // are to overwrite the tile, all threads must first be done with what it holds.
        auto values = shared.tile.blocked_values(args, span);
        if (!output.can_be_deferred<Shape>()) sync_block();
        if (heads == 0) return;

        Value total = thread_index() > 0 ? summaries.before.open_total : values[0];
        Value* next = place_for_totals(output) + lower_heads();
        span.for_each_item([&](u32 i) {
            if (is_head(i)) *next++ = total;
            bool starts_afresh = is_head(i) || (i == 0 && thread_index() == 0);
            total = starts_afresh ? values[i] : combine(total, values[i]);
        });
    }

    // Whether the totals would overwrite the compacted keys, and so must wait until those are
    // stored.
    static DEVICE bool totals_wait_for_keys(const TileOutput& output) {
        return WRITES_KEYS && KeysAndValues<Shape>::SHARE_MEMORY &&
               !output.can_be_deferred<Shape>();
    }

    DEVICE Value* place_for_totals(const TileOutput& output) const {
        return shared.deferred_totals.place_for(output, shared.tile.values.items.at);
    }

    DEVICE void put_total(u64 run, const Value& total) const {
        if (run < args.capacity) args.value_sink.put(args.faults, run, total);
    }

    DEVICE Value combine(const Value& left, const Value& right) const {
        return args.op(args.faults, left, right);
    }

    DEVICE bool is_head(u32 i) const { return heads >> i & 1; }

    // How many heads the lower threads have in the latest tile.
    DEVICE u32 lower_heads() const { return thread_index() > 0 ? summaries.before.heads : 0; }
};

EAGER_KERNEL(reduce_by_key, Args, Shared, Shape::THREADS, BLOCKS) {
    u64 len = first_length(args.faults, args.len);
    TileStatus status = args.status.fitted_to<Len, Shape::TILE>(len);
    if (IS_ON_DEVICE<Len> && block_index() >= status.tiles) {
        if (block_index() == 0 && thread_index() == 0) args.result.write(args.faults, 0);
        return;
    }
    RunReduction work = {args, shared, status, len};
    shared.loop.run(status, len, JoinSummaries{args}, work);
}
