// Combines items into the places that their positions name, with atomics, for a target of any size.
// Each block takes consecutive items, and keeps the common places in a cache.
//
// Preamble: the types of the arguments; Place, which holds any place and one more; SLOT_BITS and
// TILES_PER_FLUSH for the cache; COUNTS (see scatter/privatised.cuh); THREADS, ROWS and
// ACCESS_ITEMS for the grid-stride loop; and BLOCKS (per multiprocessor).
#include "block/grid_stride.cuh"
#include "scatter/cache.cuh"
#include "scatter/privatised.cuh"

using Slots = Privatised<Source, COUNTS>;

struct Args {
    Faults faults;
    Source source;
    Op op;
    Target target;
    Len len;
    u64 places;
};
using Shared = CacheSlots<Place, Slots::Slot, SLOT_BITS>;

KERNEL(scatter_reduce_cached, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    u64 len = args.len.get(faults);
    if (IS_ON_DEVICE<Len> && u64(block_index()) * THREADS >= len) return;
    auto flush = [&](Place place, const Slots::Slot& total) { Slots::flush(args, place, total); };
    auto cache = empty_cache<THREADS, TILES_PER_FLUSH>(shared, Slots::identity(args.op), flush);

    // Only the greatest position is checked, afterwards. One that is out of range may spoil a
    // total, but it fails the call.
    Slots::Position greatest_position = 0;
    auto add_entry = [&](u64, const Slots::Entry& entry) {
        Slots::Position position = field<1>(entry);
        if (!field<2>(entry)) return;
        greatest_position = max(greatest_position, position);
        auto hit = [&](Slots::Slot& total) { Slots::add(args.op, total, field<0>(entry)); };
        auto miss = [&] { combine_at(args.op, args.target, Place(position), field<0>(entry)); };
        cache.add(position, position < args.places, hit, miss);
    };
    grid_stride_loop<THREADS, ROWS, ACCESS_ITEMS>(
        faults, args.source, len, add_entry, GridShare::consecutive(), [&] { cache.end_tile(); });
    faults.in_range(greatest_position, args.places);
    cache.finish();
}
