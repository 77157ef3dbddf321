// One pass of an LSD radix sort of two-byte keys (Adinets and Merrill, "Onesweep: A Faster Least
// Significant Digit Radix Sort for GPUs"). Each block ranks one tile by a digit of one byte, learns
// from the tiles before it where its pairs of each digit go, and scatters them there.
//
// Pass 0 moves the pairs to the alternate buffer by their low byte, and pass 1 moves them back by
// their high one.
//
// Preamble: Pairs, a Zip of the table of keys and the table of values; Order; THREADS; ITEMS per
// thread; BLOCKS, which should fit on a multiprocessor together; and SHARED_BUDGET, the shared
// memory that the host has allowed for each.
#include "sort/block/partition.cuh"

using Tile = SortTile<Pairs, Order, THREADS, ITEMS>;
using Partition = BlockPartition<Tile, BYTE_RADIX>;
constexpr u32 PASSES = Order::BYTES;

struct Args {
    Faults faults;
    Pairs pairs;
    Order order;
    Pairs alternate;
    const u64* histograms;  // One for each pass, from sort_histogram.cuh.
    // A tile counter for each pass, and then a status for each digit of each tile. All are zero
    // before pass 0. They share one pointer because a second would make the kernel spill registers.
    u32* counters;
    u64 len;
    u64 pass;
};
struct Shared {
    Tile tile;
    // For each digit, what to add to a rank to get a place in the output.
    u32 displacements[BYTE_RADIX];
    u32 tile_index;
};
static_assert(sizeof(Shared) <= SHARED_BUDGET);

// The tile statuses of one digit, for a decoupled look-back (Merrill and Garland, "Single-pass
// Parallel Prefix Scan with Decoupled Look-back"). A tile first publishes its aggregate, which is
// its own count of the digit. It then publishes its inclusive prefix, which is where its pairs of
// that digit end in the output.
//
// This is not the look-back of block/look_back.cuh. There, a whole block looks back for one value,
// through a tree that fixes how floats are grouped, and reads over a hundred statuses to do so.
// Here each of 256 threads looks back for a count of its own. Counts can be added in any grouping,
// so a thread stops at the first inclusive prefix that it meets, which is usually a few tiles back.
struct DigitStatuses {
    // A status is a state above a count of this many bits. The states of pass 1 are greater than
    // those of pass 0, so what pass 0 has left reads as not yet published, and needs no clearing.
    static constexpr u32 COUNT_BITS = ONESWEEP_COUNT_BITS;
    u32* words;
    u32 aggregate_state;  // The state of an inclusive prefix is one more.

    DEVICE DigitStatuses(u32* statuses, u32 digit, u32 pass)
        : words(statuses + digit), aggregate_state(2 * pass + 1) {}

    DEVICE void publish_aggregate(u32 tile, u32 count) const {
        store_relaxed(words + tile * BYTE_RADIX, aggregate_state << COUNT_BITS | count);
    }

    DEVICE void publish_inclusive_prefix(u32 tile, u32 end) const {
        store_relaxed(words + tile * BYTE_RADIX, (aggregate_state + 1) << COUNT_BITS | end);
    }

    // The exclusive prefix of any tile but the first.
    DEVICE u32 look_back(u32 tile) const {
        constexpr u32 BATCH = 4;
        for (u32 prefix = 0;; backoff()) {
            u32 statuses[BATCH];
            UNROLL
            for (u32 k = 0; k < BATCH; k++) {
                statuses[k] = load_relaxed(words + (tile - min(tile, k + 1)) * BYTE_RADIX);
            }
            UNROLL
            for (u32 k = 0; k < BATCH; k++) {
                u32 state = statuses[k] >> COUNT_BITS;
                if (state < aggregate_state) break;
                prefix += statuses[k] % (1 << COUNT_BITS);
                tile--;
                if (state > aggregate_state) return prefix;
            }
        }
    }
};

KERNEL(sort_onesweep, Args, Shared, THREADS, BLOCKS) {
    Tile& tile = shared.tile;
    u32 pass = args.pass;
    Pairs from = pass == 0 ? Pairs(args.pairs) : Pairs(args.alternate);
    Pairs to = pass == 0 ? Pairs(args.alternate) : Pairs(args.pairs);
    // Each of the first BYTE_RADIX threads keeps the counts of one digit.
    u32 digit = thread_index();
    DigitStatuses statuses(args.counters + PASSES, digit, pass);

    // Load. Tiles go out in the order that blocks ask for them, so a block waits only for running
    // ones.
    if (thread_index() == 0) shared.tile_index = atomic_add(args.counters + pass, 1u);
    Partition::prepare(tile, BYTE_RADIX);
    sync_block();
    u32 tile_index = shared.tile_index;
    u32 prefix = 0;
    Tile::Slots slots(min(Tile::LEN, u32(args.len) - tile_index * Tile::LEN));
    start_load(tile.pairs(), from.from(tile_index * Tile::LEN), slots);
    if (tile_index == 0) {
        // The first tile's prefix is the count of all lower digits. The barrier that must pass
        // before the next scan is the first one in `Partition::run`.
        prefix = tile.scan.sum(digit < BYTE_RADIX ? args.histograms[pass * BYTE_RADIX + digit] : 0)
                     .before;
    }
    wait_for_copies();
    sync_warp();

    auto classify = [&](Tile::PerSlot& digits) {
        Tile::Comparator comparator = {args.faults, args.order};
        UNROLL
        for (u32 i = 0; i < ITEMS; i++) {
            digits[i] = (comparator.radix_key(tile.key(slots[i])) >> 8 * pass) % BYTE_RADIX;
        }
    };

    // Each digit's thread publishes its count at once, and looks back only after the ranking.
    u32 first_rank = 0;
    u32 count = 0;
    auto publish = [&](u32 digits_first_rank, u32 digits_count) {
        first_rank = digits_first_rank;
        count = digits_count;
        if (tile_index > 0) statuses.publish_aggregate(tile_index, count);
    };
    auto look_back = [&] {
        if (tile_index > 0) prefix = statuses.look_back(tile_index);
        if (tile_index + 1 < block_count()) {
            statuses.publish_inclusive_prefix(tile_index, prefix + count);
        }
        shared.displacements[digit] = prefix - first_rank;
    };

    auto scatter = [&](auto slot_of, bool is_first) {
        if (is_first && digit < BYTE_RADIX) look_back();
        sync_block();
        UNROLL
        for (u32 first = 0; first < Tile::LEN; first += THREADS) {
            i32 rank = first + thread_index();
            if (rank < i32(slots.len)) {
                to.set(shared.displacements[Partition::bin_of(tile, rank)] + rank,
                       tile.pairs().get(slot_of(rank)));
            }
        }
    };
    Partition::run(tile, slots, BYTE_RADIX, classify, publish, scatter);
}
