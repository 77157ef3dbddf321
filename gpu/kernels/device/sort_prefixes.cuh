// The first step of a sort of wide elements. It copies the rows of every vector to scratch
// (sort/wide/rows.cuh), and writes each row's index. With HAS_STAND_INS it also writes what is to
// be sorted in place of each key: its radix key if that is exact, and otherwise its first key
// prefix.
//
// Preamble: Vectors, a VectorList; Keys; Order; IndexSink; StandInSink; HAS_STAND_INS; and
// THREADS.
#include "sort/wide/compressed_prefix.cuh"

constexpr bool HAS_KEY_PREFIXES = HAS_STAND_INS && Order::BYTES > sizeof(u64);

struct Args {
    Faults faults;
    Vectors vectors;
    Cycles cycles;
    u64 tile_rows;
    Keys keys;
    Order order;
    IndexSink index_sink;
    StandInSink stand_in_sink;
};
struct Shared {
    Choose<HAS_KEY_PREFIXES, CompressedPrefix<Order::BYTES, THREADS>, Absent> format;
};

// Every block takes the same sample, and so chooses the same format.
template <class Args, class Format>
DEVICE void fit_format(const Args& args, Format& format) {
    auto sampled_row = [&](u32 i) {
        u64 seed = args.cycles.seed + 2 * i;
        return (u64(scramble(seed)) << 32 | scramble(seed + 1)) % args.cycles.len;
    };
    const auto& key = load_key(args.faults, args.keys, sampled_row(thread_index()));
    const auto& reference = load_key(args.faults, args.keys, sampled_row(0));
    format.fit(args.order.normalized(args.faults, key),
               args.order.normalized(args.faults, reference));
}

template <class Args, class Format>
DEVICE void write_stand_in(const Args& args, const Format& format, u64 row) {
    const auto& key = load_key(args.faults, args.keys, row);
    u64 stand_in;
    if constexpr (HAS_KEY_PREFIXES) {
        stand_in = format.key_prefix(args.order.normalized(args.faults, key));
    } else {
        stand_in =
            KeyComparator<Order, Plain<decltype(key)>>{args.faults, args.order}.radix_key(key);
    }
    args.stand_in_sink.put(args.faults, row, stand_in);
}

template <class Args, class Shared>
DEVICE void write_rows(const Args& args, Shared& shared) {
    if constexpr (HAS_KEY_PREFIXES) fit_format(args, shared.format);
    for_each_row_tile(args.cycles.len, args.tile_rows, [&](u64 first, u32 count) {
        args.vectors.for_each([&](const auto& rows) {
            rows.template save<THREADS>(args.faults, first, count, args.cycles);
        });
        for (u64 row = first + thread_index(); row < first + count; row += THREADS) {
            args.index_sink.put(args.faults, row, row);
            if constexpr (HAS_STAND_INS) write_stand_in(args, shared.format, row);
        }
    });
}

// The functions above are templates so that `if constexpr` discards what does not apply.
KERNEL(sort_prefixes, Args, Shared, THREADS, 1) { write_rows(args, shared); }
