// Running totals within each run: exclusive from `init`, or inclusive if Init is Absent. A head is
// the first item of a run.
// Preamble: Keys, Values, Equality, Operator, Init, Sink, BLOCKS and those of sieve.cuh.
#include "block/heads.cuh"
#include "block/look_back.cuh"
#include "block/scan.cuh"
#include "thread/bits.cuh"

using Value = ItemOf<Values>;

// Some neighbouring items: whether any is a head, and the values from the last head on, combined.
struct Stretch {
    u32 has_head;
    Value tail;
};

// Finds the heads among this thread's items. `fetch` gives what `find` needs from an early load.
template <class Source>
struct Heads {
    Sieve<Source> sieve;

    DEVICE u32 fetch(const Faults& faults, const Source& source, const Span& span) {
        sieve.fetch(faults, source, span);
        sieve.fetch_before(faults, source, span);
        return 0;
    }

    DEVICE Flags find(const Faults& faults, const Source& source, const Span& span,
                      const Equality& same, u32) const {
        return find_heads(faults, sieve, source, span, sieve.mine(faults, source, span), same);
    }
};

// Keys of one bit, which is how segments come, need no tile: a word holds a thread's and the one
// before.
template <>
struct Heads<Packed<1>> {
    DEVICE u32 fetch(const Faults&, const Packed<1>& source, const Span& span) {
        if (span.mine() == 0) return 0;
        return span.follows_any() ? bits_from(source, span.first + span.offset() - 1)
                                  : bits_from(source, 0) >> 1;
    }

    template <class Same>
    DEVICE Flags find(const Faults& faults, const Packed<1>&, const Span& span, const Same& same,
                      u32 bits) const {
        static_assert(ITEMS < 32 || !SAME<Keys, Packed<1>>);
        Flags heads = 0;
        span.each([&](u32 i) {
            bool goes_on = (i > 0 || span.follows_any()) &&
                           same(faults, bits >> (31 - i) & 1, bits >> (30 - i) & 1);
            if (!goes_on) heads |= Flags(1) << i;
        });
        return heads;
    }
};

struct Args {
    Faults faults;
    TileStatus status;
    u64 len;
    Keys keys;
    Values values;
    Equality same;
    Operator op;
    Init init;
    Sink sink;
};
struct Shared {
    Tile<Value> values;
    Heads<Keys> heads;
    BlockScan<Stretch, THREADS> block;
    LookBack<Stretch, THREADS> look_back;
};

// Each turns a thread's values into their totals. `before` is the total of the run so far.
template <class Combine>
DEVICE void run_totals(const Span& span, Items<Value, ITEMS>& values, Flags heads, const Absent&,
                       Value before, Combine combine) {
    span.each([&](u32 i) {
        values[i] = before = heads >> i & 1 ? values[i] : combine(before, values[i]);
    });
}

template <class Start, class Combine>
DEVICE void run_totals(const Span& span, Items<Value, ITEMS>& values, Flags heads,
                       const Start& init, Value before, Combine combine) {
    if (!(heads & 1)) before = combine(init.get(), before);
    span.each([&](u32 i) {
        Value value = values[i];
        values[i] = heads >> i & 1 ? init.get() : before;
        before = combine(values[i], value);
    });
}

KERNEL(scan_by_key, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    auto combine = [&](const Value& left, const Value& right) -> Value {
        return args.op(faults, left, right);
    };
    auto join = [&](const Stretch& left, const Stretch& right) {
        return right.has_head ? right : Stretch{left.has_head, combine(left.tail, right.tail)};
    };

    // Load.
    Span span(shared.look_back.take_tile(args.status), args.len);
    shared.values.fetch(faults, args.values, span);
    u32 early = shared.heads.fetch(faults, args.keys, span);
    wait_for_tiles();

    // Sum up the tile.
    Flags heads = shared.heads.find(faults, args.keys, span, args.same, early);
    auto values = shared.values.mine(span);
    Value tail = values[0];
    span.each([&](u32 i) {
        if (i > 0) tail = heads >> i & 1 ? values[i] : combine(tail, values[i]);
    });
    auto threads = shared.block.scan(Stretch{heads != 0, tail}, join, span.holders());
    shared.look_back.publish(args.status, span.tile, threads.total, join);
    Stretch prefix = shared.look_back.prefix(args.status, span.tile, join);

    // Store.
    if (span.mine() > 0) {
        values = shared.values.mine(span);
        run_totals(span, values, heads, args.init,
                   span.before_mine(prefix, threads.before, join).tail, combine);
        shared.values.set_mine(span, values);
    }
    sync_block();
    shared.values.flush(faults, args.sink, span);
}
