// An enumeration sort of a short input, which counts for each pair how many go before it (Knuth,
// "The Art of Computer Programming", volume 3: comparison counting). That spreads even a few
// thousand pairs over the whole device.
//
// Each block ranks a few rows, its own. It sorts their keys, and then looks every other key up
// among those. It writes its pairs to their places in the alternate buffer, and the last block to
// finish copies them all back.
//
// Preamble: Pairs, a Zip of the table of keys and the table of values; Order; THREADS; MAX_ROWS,
// the most that a block owns; MAX_LEN, the longest input; and COUNTER_BYTES, the room at
// `args.counters`.
#include "block/scan.cuh"
#include "sort/block/table.cuh"
#include "sort/wide/pair_comparator.cuh"

using Comparator = PairComparator<Order, Pairs>;
using Comparand = Comparator::Comparand;
static_assert(MAX_ROWS <= THREADS);

// They are zero between launches.
struct Counters {
    u32 finished_blocks;
    u32 collisions;
    u32 taken_places[MAX_LEN / 32 + 1];  // A flag mask.
};
static_assert(sizeof(Counters) <= COUNTER_BYTES);

struct Args {
    Faults faults;
    Pairs pairs;
    Order order;
    Pairs alternate;
    Counters* counters;
    u32 len;
    u32 rows_per_block;  // A power of two.
};

// The padding spreads long keys over all banks.
struct PaddedKey : Aligned<Comparand> {
    u8 padding[WIDEST_ACCESS_BYTES];
};
using StoredKey = Choose<sizeof(Comparand) % 32 == 0, PaddedKey, Aligned<Comparand>>;

struct Shared {
    StoredKey keys[MAX_ROWS];
    StoredKey sorted_keys[MAX_ROWS];
    u32 own_ranks[MAX_ROWS];  // The rank of each row among the block's own.
    u32 sorted_rows[MAX_ROWS];
    // Entry i counts the other keys that go between sorted keys i - 1 and i.
    u32 counts[MAX_ROWS + 1];
    BlockScan<u32, THREADS> scan;
};

// Sorts the block's `rows` keys by comparing each with each. It ends with a barrier.
DEVICE void sort_own_keys(const Args& args, Shared& shared, u32 rows) {
    Comparator comparator = {args.faults, args.order};
    u32 row = thread_index() & (args.rows_per_block - 1);
    u32 row_bits = trailing_zeros(args.rows_per_block);
    if (row < rows) {
        Comparand key = shared.keys[row].value;
        u32 rank = 0;
        NO_UNROLL
        for (u32 other = thread_index() >> row_bits; other < rows; other += THREADS >> row_bits) {
            rank += other != row && comparator.precedes(shared.keys[other].value, key, other < row);
        }
        atomic_add(&shared.own_ranks[row], rank);
    }
    sync_block();

    // An invalid comparator can give two rows one rank, so the store is an atomic.
    if (thread_index() < rows) atomic_max(&shared.sorted_rows[shared.own_ranks[row]], row);
    sync_block();
    if (thread_index() < rows) {
        shared.sorted_keys[row].value = shared.keys[shared.sorted_rows[row]].value;
    }
    sync_block();
}

// Counts every other key where a binary search puts it among the block's own.
DEVICE void count_other_keys(const Args& args, Shared& shared, u32 first_row, u32 rows) {
    Comparator comparator = {args.faults, args.order};
    // A batch of searches goes together, to hide the waits for memory.
    constexpr u32 BATCH = sizeof(Comparand) <= 8 ? 4 : 1;
    u32 others = args.len - rows;
    NO_UNROLL
    for (u32 first = thread_index(); first < others; first += BATCH * THREADS) {
        Comparand keys[BATCH];
        bool is_later[BATCH];
        u32 places[BATCH] = {};
        UNROLL
        for (u32 k = 0; k < BATCH; k++) {
            u32 other = min(first + k * THREADS, others - 1);
            is_later[k] = other >= first_row;
            keys[k] = comparator.comparand(args.pairs, is_later[k] ? other + rows : other);
        }
        NO_UNROLL
        for (u32 step = args.rows_per_block; step > 0; step /= 2) {
            UNROLL
            for (u32 k = 0; k < BATCH; k++) {
                u32 probe = min(places[k] + step, rows);
                Comparand own = shared.sorted_keys[probe - 1].value;
                if (comparator.precedes(own, keys[k], is_later[k])) places[k] = probe;
            }
        }
        UNROLL
        for (u32 k = 0; k < BATCH; k++) {
            if (first + k * THREADS < others) atomic_add(&shared.counts[places[k]], 1u);
        }
    }
}

// Whether a pair may go to this place. Only a comparator that is no strict weak order can send two
// pairs to one, and the input is then left as it is.
DEVICE bool take_place(Counters& counters, u32 place) {
    if constexpr (Order::BYTES == 0) {
        u32 flag = 1u << place % 32;
        if (atomic_or(&counters.taken_places[place / 32], flag) & flag) {
            atomic_add(&counters.collisions, 1u);
            return false;
        }
    }
    return true;
}

KERNEL(sort_enumeration, Args, Shared, THREADS, 1) {
    Counters& counters = *args.counters;
    u32 first_row = block_index() * args.rows_per_block;
    u32 rows = min(args.rows_per_block, args.len - first_row);
    u32 row = thread_index();

    // Load and sort the block's own keys.
    auto values = field<1>(args.pairs.parts);
    ItemOf<decltype(values)> value;
    if (row < rows) {
        value = values.get(first_row + row);
        Comparator comparator = {args.faults, args.order};
        shared.keys[row].value = comparator.comparand(args.pairs, first_row + row);
        shared.own_ranks[row] = shared.sorted_rows[row] = shared.counts[row] = 0;
    }
    if (row == 0) shared.counts[rows] = 0;
    sync_block();
    sort_own_keys(args, shared, rows);

    // Find how many other keys precede each.
    count_other_keys(args, shared, first_row, rows);
    sync_block();
    u32 count = row < rows ? shared.counts[row] : 0;
    u32 others_before = shared.scan.sum(count).before + count;
    if (row < rows) shared.counts[row] = others_before;
    sync_block();

    // Store.
    if (row < rows) {
        u32 place = shared.own_ranks[row] + shared.counts[shared.own_ranks[row]];
        auto key = field<0>(args.pairs.parts).get(first_row + row);
        if (take_place(counters, place)) args.alternate.set(place, record(key, value));
    }
    sync_block();

    // The last block copies the pairs back, and zeroes the counters.
    bool is_last =
        row == 0 && (block_count() == 1 ||
                     atomic_add_acq_rel(&counters.finished_blocks, 1u) + 1 == block_count());
    if (!sync_block_any(is_last)) return;
    if (row == 0) counters.finished_blocks = 0;
    if constexpr (Order::BYTES == 0) {
        NO_UNROLL
        for (u32 i = row; 32 * i < args.len; i += THREADS) counters.taken_places[i] = 0;
        if (sync_block_any(row == 0 && atomic_exchange(&counters.collisions, 0u) > 0)) return;
    }

    // Half of the threads take the keys and half the values, so that both are in flight at once.
    constexpr u32 HALF = THREADS / 2;
    if (row < HALF) {
        copy_table<HALF>(row, field<0>(args.pairs.parts), field<0>(args.alternate.parts), args.len);
    } else {
        copy_table<HALF>(row - HALF, values, field<1>(args.alternate.parts), args.len);
    }
}
