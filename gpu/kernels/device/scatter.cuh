// Writes item i of a source to the place that position i names, in a sink that takes an item whole
// even when threads collide.
// Preamble: Source, Positions, Sink, THREADS, ITEMS (a thread).
#include "thread/vector_access.cuh"

struct Args {
    Faults faults;
    Source source;
    Positions positions;
    Sink sink;
    u64 len;
    u64 places;
};
struct Shared {};

template <u32 BITS>
DEVICE void land(const Faults& faults, const Packed<BITS>& packed, u64 place, u32 symbol) {
    packed.put(faults, place, symbol);
}

template <class T, u32 ALIGN>
DEVICE void land(const Faults&, const Column<T, ALIGN>& column, u64 place, const T& item) {
    Unsigned<sizeof(T)> word;
    move_bytes<sizeof(T)>(&word, &item);
    store_relaxed(reinterpret_cast<decltype(word)*>(column.items + place), word);
}

KERNEL(scatter, Args, Shared, THREADS, 1) {
    const Faults& faults = args.faults;
    u64 first = u64(block_index()) * (THREADS * ITEMS);
    StripedAccesses<THREADS, ITEMS, 1> deal(u32(min<u64>(THREADS * ITEMS, args.len - first)));
    if (!deal.has(0)) return;

    auto items = load(faults, args.source, deal.strips(first));
    auto positions = load(faults, args.positions, deal.strips(first));
    UNROLL
    for (u32 i = 0; i < ITEMS; i++) {
        if (deal.has(i) && faults.in_range(positions[i], args.places)) {
            land(faults, args.sink, positions[i], items[i]);
        }
    }
}
