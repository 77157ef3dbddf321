// Writes the first key and the combined values of each of the first `capacity` runs, and answers
// how many runs there are. A head is the first item of a run. The thread that has a head writes its
// key, and the total of the run before it.
// Preamble: Keys, Values, Equality, Operator, KeySink, ValueSink, BLOCKS and those of sieve.cuh.
#include "block/look_back.cuh"
#include "block/scan.cuh"
#include "block/sieve.cuh"

using Value = ItemOf<Values>;

// Some neighbouring items: how many are heads, and the values from the last head on, combined.
template <class Count> struct Stretch {
    Count heads;
    Value tail;
};

// Keys and values each have a tile, but constant values need theirs only after the keys are out.
template <class> struct Tiles {
    Sieve<Keys> keys;
    Tile<Value> values;
    DEVICE void fetch_values(const Faults& faults, const Values& source, const Span& span) { values.fetch(faults, source, span); }
    DEVICE auto my_values(const Faults&, const Values&, const Span& span) const { return values.mine(span); }
    DEVICE void finish_keys() const {}
};
template <class Holder> struct Tiles<Constant<Holder>> {
    union {
        Sieve<Keys> keys;
        Tile<Value> values;
    };
    DEVICE void fetch_values(const Faults&, const Values&, const Span&) {}
    DEVICE auto my_values(const Faults& faults, const Values& source, const Span&) const {
        return make_items<ITEMS>([&](u32) { return source.at(faults, 0); });
    }
    DEVICE void finish_keys() const { sync_block(); }
};

struct Args {
    Faults faults;
    Board board;
    u64 len;
    Keys keys;
    Values values;
    Equality same;
    Operator op;
    KeySink key_sink;
    ValueSink value_sink;
    u64 capacity;
    u64* answer;
};
struct Shared {
    Tiles<Values> tiles;
    BlockScan<Stretch<u32>, THREADS> block;
    LookBack<Stretch<u64>, THREADS> look_back;
};

KERNEL(reduce_by_key, Args, Shared, THREADS, BLOCKS) {
    constexpr bool WRITES_KEYS = !SAME<KeySink, Discard>;
    const Faults& faults = args.faults;
    auto& tiles = shared.tiles;
    auto join = [&](const auto& left, const auto& right) -> Plain<decltype(left)> {
        return {left.heads + right.heads, right.heads > 0 ? right.tail : Value(args.op(faults, left.tail, right.tail))};
    };

    // Load.
    prefetch_ahead(args.keys);
    prefetch_ahead(args.values);
    Span span(shared.look_back.take_tile(args.board), args.len);
    auto key_before_tile = tiles.keys.before_tile(faults, args.keys, span);
    tiles.keys.fetch(faults, args.keys, span);
    tiles.fetch_values(faults, args.values, span);
    wait_for_tiles();

    // Find the heads, and sum up the tile.
    auto keys = tiles.keys.mine(faults, args.keys, span);
    Flags heads = 0;
    span.each([&](u32 i) {
        bool goes_on = i > 0 ? args.same(faults, keys[i - 1], keys[i])
                             : span.follows_any() && args.same(faults, tiles.keys.before_mine(faults, args.keys, span, key_before_tile), keys[0]);
        if (!goes_on) heads |= Flags(1) << i;
    });
    auto values = tiles.my_values(faults, args.values, span);
    Value tail = values[0];
    span.each([&](u32 i) { if (i > 0) tail = heads >> i & 1 ? values[i] : Value(args.op(faults, tail, values[i])); });
    auto threads = shared.block.scan(Stretch<u32>{count_ones(heads), tail}, join, span.holders());
    Stretch<u64> total = {threads.total.heads, threads.total.tail};
    shared.look_back.post(args.board, span.tile, total, join);

    // Write the keys.
    u32 slot = thread_index() > 0 ? threads.before.heads : 0;
    if (WRITES_KEYS && heads != 0) tiles.keys.keep(span, keys, heads, slot);
    values = tiles.my_values(faults, args.values, span);
    Stretch<u64> prefix = shared.look_back.prefix(args.board, span.tile, join);
    if (WRITES_KEYS) {
        tiles.keys.flush(faults, args.keys, span, args.key_sink, prefix.heads, fitting(prefix.heads, threads.total.heads, args.capacity));
        tiles.finish_keys();
    }

    // Write the totals. The very first head ends no run, and no head ends the last.
    if (heads != 0) {
        tail = span.before_mine(prefix, Stretch<u64>{slot, threads.before.tail}, join).tail;
        Value* next = tiles.values.items.at + slot;
        span.each([&](u32 i) {
            if (heads >> i & 1) *next++ = tail;
            tail = heads >> i & 1 ? values[i] : Value(args.op(faults, tail, values[i]));
        });
    }
    sync_block();
    tiles.values.flush(faults, args.value_sink, prefix.heads - 1, span.tile == 0, fitting(prefix.heads, threads.total.heads, args.capacity + 1));
    if (span.is_last() && thread_index() == 0) {
        if (span.tile > 0) total = join(prefix, total);
        if (total.heads <= args.capacity) args.value_sink.put(faults, total.heads - 1, total.tail);
        *args.answer = total.heads;
    }
}
