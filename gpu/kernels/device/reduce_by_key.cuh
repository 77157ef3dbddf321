// Writes the first key and the combined values of each of the first `capacity` runs, and answers
// how many runs there are. A head is the first item of a run. The thread that has a head writes its
// key, and the total of the run before it.
// Preamble: Keys, Values, Equality, Operator, KeySink, ValueSink, BLOCKS and those of sieve.cuh.
#include "block/heads.cuh"
#include "block/scan.cuh"
#include "block/turns.cuh"

using Value = ItemOf<Values>;
constexpr bool WRITES_KEYS = !SAME<KeySink, Discard>;

// Some neighbouring items: how many are heads, and the values from the last head on, combined.
template <class Count>
struct Stretch {
    Count heads;
    Value tail;
};

// Keys and values each have a tile, but constant values need theirs only after the keys are out.
template <class>
struct Tiles {
    Sieve<Keys> keys;
    Tile<Value> values;
    DEVICE void fetch_values(const Faults& faults, const Values& source, const Span& span) {
        values.fetch(faults, source, span);
    }
    DEVICE auto my_values(const Faults&, const Values&, const Span& span) const {
        return values.mine(span);
    }
    static constexpr bool SHARE = false;
};
template <class Holder>
struct Tiles<Constant<Holder>> {
    union {
        Sieve<Keys> keys;
        Tile<Value> values;
    };
    DEVICE void fetch_values(const Faults&, const Values&, const Span&) {}
    DEVICE auto my_values(const Faults& faults, const Values& source, const Span&) const {
        return make_items<ITEMS>([&](u32) { return source.at(faults, 0); });
    }
    static constexpr bool SHARE = WRITES_KEYS;
};

struct Args {
    Faults faults;
    TileStatus status;
    u64 len;
    Keys keys;
    Values values;
    Equality same;
    Operator op;
    KeySink key_sink;
    ValueSink value_sink;
    u64 capacity;
    Result result;
};
struct Shared {
    Tiles<Values> tiles;
    Stash<Value> totals;
    BlockScan<Stretch<u32>, THREADS> block;
    Turns<Stretch<u64>> turns;
};

KERNEL(reduce_by_key, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    auto& tiles = shared.tiles;
    auto join = [&](const auto& left, const auto& right) -> Plain<decltype(left)> {
        return {left.heads + right.heads,
                right.heads > 0 ? right.tail : Value(args.op(faults, left.tail, right.tail))};
    };
    auto fetch = [&](const Span& span) {
        tiles.fetch_values(faults, args.values, span);
        tiles.keys.fetch(faults, args.keys, span);
        tiles.keys.fetch_before(faults, args.keys, span);
    };

    // What a thread knows of the latest tile.
    Flags heads;
    Scanned<Stretch<u32>> threads;
    auto slot = [&] { return thread_index() > 0 ? threads.before.heads : 0; };

    // Each head gets the total of the run before it, as far as that lies in the tile.
    auto line_up_totals = [&](const Span& span, const Line& line) {
        auto values = tiles.my_values(faults, args.values, span);
        if (line.count > STASH) sync_block();
        if (heads == 0) return;
        Value tail = thread_index() > 0 ? threads.before.tail : values[0];
        Value* next = shared.totals.place_of(line, tiles.values.items.at) + slot();
        span.each([&](u32 i) {
            if (heads >> i & 1) *next++ = tail;
            tail = heads >> i & 1 || (i == 0 && thread_index() == 0)
                       ? values[i]
                       : Value(args.op(faults, tail, values[i]));
        });
    };
    auto totals_wait = [](const Line& line) { return Tiles<Values>::SHARE && line.count > STASH; };

    auto examine = [&](const Span& span, u32 side) {
        auto keys = tiles.keys.mine(faults, args.keys, span);
        heads = find_heads(faults, tiles.keys, args.keys, span, keys, args.same);
        auto values = tiles.my_values(faults, args.values, span);
        Value tail = values[0];
        span.each([&](u32 i) {
            if (i > 0) tail = heads >> i & 1 ? values[i] : Value(args.op(faults, tail, values[i]));
        });
        threads = shared.block.scan(Stretch<u32>{count_ones(heads), tail}, join, span.holders());
        shared.turns.look_back.publish(args.status, span.tile,
                                       Stretch<u64>{threads.total.heads, threads.total.tail}, join);

        Line runs = {span.tile, threads.total.heads, side, bool(heads & 1)};
        if (WRITES_KEYS && heads != 0) tiles.keys.keep(span, keys, heads, runs, slot());
        if (!totals_wait(runs)) line_up_totals(span, runs);
        return runs;
    };

    shared.turns.take(
        args.status, args.len, join, fetch, examine,
        [&](const Line& runs, const Stretch<u64>& prefix) {
            if (WRITES_KEYS) {
                tiles.keys.flush(faults, args.keys, runs, args.key_sink, prefix.heads,
                                 args.capacity);
            }
            if (totals_wait(runs)) line_up_totals(Span(runs.tile, args.len), runs), sync_block();
            const Value* totals = shared.totals.place_of(runs, tiles.values.items.at);
            store_line(faults, args.value_sink, prefix.heads - 1, totals, 1,
                       fitting(prefix.heads, runs.count, args.capacity + 1));
            if (thread_index() > 0) return;

            // The first head ends a run from an earlier tile, and no head ends the last run of all.
            auto put = [&](u64 run, const Value& total) {
                if (run < args.capacity) args.value_sink.put(faults, run, total);
            };
            if (runs.tile > 0 && runs.count > 0) {
                put(prefix.heads - 1,
                    runs.has_first ? prefix.tail : Value(args.op(faults, prefix.tail, totals[0])));
            }
            if (runs.tile + 1 < args.status.tiles) return;
            Stretch<u64> total = {runs.count, threads.total.tail};
            if (runs.tile > 0) total = join(prefix, total);
            args.result.write(total.heads);
            put(total.heads - 1, total.tail);
        });
}
