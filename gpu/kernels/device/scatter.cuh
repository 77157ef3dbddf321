// Writes item i of a source to the place that position i names, if flag i of `keep` is set. The
// sink must be one that takes an item in a single store, so that one item lands whole where several
// name the same place.
//
// Preamble: the types of the arguments, THREADS and ITEMS (per thread).
#include "thread/vector_access.cuh"

struct Args {
    Faults faults;
    Source source;
    Positions positions;
    Keep keep;
    Sink sink;
    Len len;
    u64 places;
};
struct Shared {};

template <u32 BITS>
DEVICE void put_whole(const Faults& faults, const Packed<BITS>& packed, u64 place, u32 symbol) {
    packed.put(faults, place, symbol);
}

// The store is relaxed because plain stores that collide would be a data race.
template <class T, u32 ALIGN>
DEVICE void put_whole(const Faults&, const Column<T, ALIGN>& column, u64 place, const T& item) {
    Unsigned<sizeof(T)> word;
    move_bytes<sizeof(T)>(&word, &item);
    store_relaxed(reinterpret_cast<decltype(word)*>(column.items + place), word);
}

constexpr u32 TILE = THREADS * ITEMS;

DEVICE void scatter_tile(const Args& args, u64 first, u32 count) {
    const Faults& faults = args.faults;
    StripedAccesses<THREADS, ITEMS, 1> striped(count);
    if (!striped.has(0)) return;

    // Load.
    auto items = load(faults, args.source, striped.accesses(first));
    auto positions = load(faults, args.positions, striped.accesses(first));
    auto keep = load(faults, args.keep, striped.accesses(first));

    // Store.
    UNROLL
    for (u32 i = 0; i < ITEMS; i++) {
        if (striped.has(i) && keep[i] && faults.in_range(positions[i], args.places)) {
            put_whole(faults, args.sink, positions[i], items[i]);
        }
    }
}

KERNEL(scatter, Args, Shared, THREADS, 1) {
    u64 len = args.len.get(args.faults);
    for_each_tile<Len, TILE>(
        len, [&](u64 first) { scatter_tile(args, first, u32(min<u64>(TILE, len - first))); });
}
