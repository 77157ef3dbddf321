// The union, intersection, difference or symmetric difference of two sorted inputs, with one block
// to a tile. set_cuts.cuh has found each tile's share of the two inputs. Each thread searches for
// its start on the balanced path, and takes ITEMS steps from there. A step takes a key that is
// alone in its input, or a pair of keys that tie. A decoupled look-back counts the earlier tiles'
// results.
//
// If the inputs are not sorted, the pieces of the path may not join up. Every result is then still
// a key of the inputs, and their count is held to `most`.
//
// Preamble: the types of the arguments, THREADS, ITEMS (per thread), STRIDE (the distance between
// the edges of tiles), BLOCKS (per multiprocessor), and RECENT_GROUPS for the look-back.
#include "block/look_back.cuh"
#include "block/scan.cuh"
#include "block/tile.cuh"
#include "block/tile_output.cuh"
#include "thread/balanced_path.cuh"

using Key = ItemOf<FirstKeys>;
// A number of results.
using Aggregate = u64;
constexpr u32 TILE = THREADS * ITEMS;
static_assert(ITEMS <= 32 && TILE < 65536, "a step has a bit of a u32, and a cut is two u16s");
static_assert(STRIDE < TILE, "a tile may get one more key than the stride, to keep a pair whole");

struct Args {
    Faults faults;
    TileStatus status;
    FirstKeys first_keys;
    SecondKeys second_keys;
    Less less;
    u64 first_len, second_len;
    const Cut<u64>* cuts;
    // Whether the operation keeps the keys that are alone in each input, and those that are paired.
    u32 keeps_first, keeps_second;
    u64 keeps_paired;
    Sink sink;
    u64 capacity, most;
    Result result;
};
struct Shared {
    alignas(WIDEST_ACCESS_BYTES) Key keys[TILE];
    Cut<u16> cuts[THREADS];
    BlockScan<u32, THREADS> scan;
    LookBack<Aggregate, THREADS, RECENT_GROUPS> look_back;
};

// Starts to load `count` keys into shared memory. They are there after `wait_for_tiles`.
template <class Source>
DEVICE void start_load(const Faults& faults, const Source& source, u64 first, u32 count, Key* to) {
    for (u32 i = thread_index(); i < count; i += THREADS) to[i] = source.at(faults, first + i);
}

template <u32 ALIGN>
DEVICE void start_load(const Faults& faults, const Column<Key, ALIGN>& column, u64 first, u32 count,
                       Key* to) {
    // An asynchronous copy moves at least a word.
    constexpr u32 STEP = Column<Key, ALIGN>::ITEM_ALIGN;
    if constexpr (STEP >= sizeof(u32)) {
        const u8* from = reinterpret_cast<const u8*>(column.items + first);
        for (u32 at = thread_index() * STEP; at < count * u32(sizeof(Key)); at += THREADS * STEP) {
            copy_async<STEP>(reinterpret_cast<u8*>(to) + at, from + at);
        }
    } else {
        start_load<Column<Key, ALIGN>>(faults, column, first, count, to);
    }
}

// Loads the tile's share of each input into shared memory, one behind the other, and returns their
// lengths. If unsorted inputs have made its cuts cross or lie too far apart, it takes one key
// instead.
DEVICE Cut<u32> load_tile(const Args& args, Shared& shared, u32 tile) {
    Cut<u64> from = args.cuts[tile], to = args.cuts[tile + 1];
    u64 middle = to.first - from.first;
    u64 count = middle + (to.second - from.second);
    if (middle > count || count == 0 || count > TILE) {
        from = {0, 0};
        middle = args.first_len > 0;
        count = 1;
    }
    start_load(args.faults, args.first_keys, from.first, u32(middle), shared.keys);
    start_load(args.faults, args.second_keys, from.second, u32(count - middle),
               shared.keys + middle);
    wait_for_tiles();
    return {u32(middle), u32(count - middle)};
}

KERNEL(set_operation, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    auto less = [&](const Key& a, const Key& b) { return args.less(faults, a, b); };
    auto add = [](u64 left, u64 right) { return left + right; };

    // Load.
    u32 tile = shared.look_back.take_tile(args.status);
    Cut<u32> lens = load_tile(args, shared, tile);

    // Find where this thread's piece of the path starts. It ends where the next thread's starts.
    const Key *first = shared.keys, *second = shared.keys + lens.first;
    Cut<u32> from = balanced_path(
        lens.first, lens.second, min(thread_index() * ITEMS, lens.first + lens.second),
        [&](u32 i) { return first[i]; }, [&](u32 i) { return second[i]; }, less);
    shared.cuts[thread_index()] = {u16(from.first), u16(from.second)};
    sync_block();
    Cut<u32> to = lens;
    if (thread_index() + 1 < THREADS) {
        to = {shared.cuts[thread_index() + 1].first, shared.cuts[thread_index() + 1].second};
    }

    // Follow the path, and flag the steps that take a key from each input. A pair takes both. Where
    // an input has run out, some other key stands in for its next.
    Items<Key, ITEMS> keys;
    Key a_key = shared.keys[0], b_key = a_key;
    u32 a = from.first, b = from.second, from_first = 0, from_second = 0;
    bool takes_a = true, takes_b = true;
    UNROLL
    for (u32 i = 0; i < ITEMS; i++) {
        bool has_a = a < to.first, has_b = b < to.second;
        if (takes_a && has_a) a_key = first[a];
        if (takes_b && has_b) b_key = second[b];
        takes_a = has_a & !(has_b & less(b_key, a_key));
        takes_b = has_b & !(has_a & less(a_key, b_key));
        keys[i] = takes_a ? a_key : b_key;
        a += takes_a;
        b += takes_b;
        if (takes_a) from_first |= 1u << i;
        if (takes_b) from_second |= 1u << i;
    }
    u32 kept = (args.keeps_first ? from_first & ~from_second : 0) |
               (args.keeps_second ? from_second & ~from_first : 0) |
               (args.keeps_paired ? from_first & from_second : 0);

    // Publish how many results there are, and move them side by side in shared memory.
    Scanned<u32> counts = shared.scan.sum(count_ones(kept));
    shared.look_back.publish(args.status, tile, counts.total, add);
    u32 rank = counts.before;
    UNROLL
    for (u32 i = 0; i < ITEMS; i++) {
        if (kept >> i & 1) shared.keys[rank++] = keys[i];
    }

    // Look back, and store.
    u64 earlier = shared.look_back.prefix(args.status, tile, add);
    if (tile + 1 == args.status.tiles && thread_index() == 0) {
        args.result.write(faults, min(earlier + counts.total, args.most));
    }
    store_striped<THREADS>(faults, args.sink, earlier, shared.keys, 0,
                           count_that_fits(earlier, counts.total, args.capacity));
}
