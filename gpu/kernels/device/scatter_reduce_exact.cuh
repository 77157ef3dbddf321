// Adds floats to the long accumulators of the places that their positions name. Each block takes
// consecutive items, and keeps the common limbs in a cache. scatter_reduce_round.cuh then adds the
// sums to the target.
//
// Preamble: the types of the arguments; Float; SLOT_BITS and TILES_PER_FLUSH for the cache;
// THREADS, ROWS and ACCESS_ITEMS for the grid-stride loop; and BLOCKS (per multiprocessor).
#include "block/grid_stride.cuh"
#include "scatter/cache.cuh"
#include "scatter/long_accumulator.cuh"
#include "warp/shuffle.cuh"

using Entry = ItemOf<Source>;
using Position = Wrapping<Plain<decltype(field<1>(Entry{}))>>;
using Sums = LongAccumulators<Float>;
using Parts = Sums::Parts;

struct Args {
    Faults faults;
    Source source;
    Len len;
    Sums sums;
};
// A key has the first limb above the place.
using Shared = CacheSlots<u32, Parts, SLOT_BITS>;
constexpr u32 PLACE_MASK = (1 << EXACT_PLACE_BITS) - 1;
constexpr u32 NO_KEY = Sums::LIMBS << EXACT_PLACE_BITS;
static_assert(NO_KEY >> EXACT_PLACE_BITS == Sums::LIMBS);

// Where the greatest item of a sample starts in its limb. Items from 2^-24 to 2^6 times its size
// share that limb.
constexpr u32 SAMPLED_SHIFT = 24;
constexpr u32 SAMPLES = 64;

// The exponent of the greatest finite item in a sample, or that of 1.0 if all are zero. Every warp
// takes the same sample. A bad one costs only time.
DEVICE u32 greatest_sampled_exponent(const Args& args, u64 len) {
    u32 exponent = 0;
    NO_UNROLL
    for (u32 i = lane_index(); i < SAMPLES; i += WARP) {
        u64 position = (i * len + scramble(i) % len) / SAMPLES;
        Entry entry = args.source.at(args.faults, position);
        Sums::Fields item = {to_bits(field<0>(entry))};
        if (field<2>(entry) && item.is_finite()) exponent = max(exponent, item.exponent());
    }
    exponent = warp_max(exponent);
    return exponent != 0 ? exponent : Sums::Fields::BIAS;
}

KERNEL(scatter_reduce_exact, Args, Shared, THREADS, BLOCKS) {
    const Faults& faults = args.faults;
    const Sums& sums = args.sums;
    u64 len = args.len.get(faults);
    if (u64(block_index()) * THREADS >= len) return;

    // Place the point.
    u32 sampled_exponent = greatest_sampled_exponent(args, len);
    auto point = FixedPoint<Float>::placing(sampled_exponent, SAMPLED_SHIFT);
    u32 common_limb = point.first_limb(sampled_exponent);
    if (block_index() == 0 && thread_index() == 0) *sums.point = point;

    // Add the items. Only the greatest position is checked, afterwards.
    auto flush = [&](u32 key, const Parts& total) {
        sums.add(key & PLACE_MASK, key >> EXACT_PLACE_BITS, total);
    };
    auto cache = empty_cache<THREADS, TILES_PER_FLUSH>(shared, Parts{}, flush);
    Position greatest_position = 0;
    auto add_entry = [&](u64, const Entry& entry) {
        Position position = field<1>(entry);
        bool is_kept = field<2>(entry);
        if (is_kept) greatest_position = max(greatest_position, position);

        // +0.0 suits any limb, and so takes the common one. Adding -0.0 changes nothing.
        Sums::Fields item = {to_bits(field<0>(entry))};
        u32 limb = item.bits == 0 ? common_limb : point.first_limb(item.exponent());
        bool has_place = is_kept & (position < u32(sums.places));
        bool is_added = has_place & item.is_finite() & (item.bits != item.SIGN);

        auto hit = [&](Parts& total) {
            Parts parts = point.parts(item, limb);
            i32 carries[Sums::PARTS];
            UNROLL
            for (u32 i = 0; i < Sums::PARTS; i++) {
                carries[i] = add_to_shared_limb(total.at[i], parts.at[i]);
            }
            UNROLL
            for (u32 i = 0; i < Sums::PARTS; i++) {
                if (carries[i] != 0) sums.add_to_limb(position, limb + i + 2, carries[i]);
            }
        };
        auto miss = [&] { sums.add(position, limb, point.parts(item, limb)); };
        cache.add(is_added ? limb << EXACT_PLACE_BITS | u32(position) : NO_KEY, is_added, hit,
                  miss);
        if (has_place & !item.is_finite()) sums.add_non_finite(position, item);
    };
    grid_stride_loop<THREADS, ROWS, ACCESS_ITEMS>(
        faults, args.source, len, add_entry, GridShare::consecutive(), [&] { cache.end_tile(); });
    faults.in_range(greatest_position, sums.places);
    cache.finish();
}
