// One pass of a bottom-up merge sort, which stands in for sort_levels.cuh while that is being
// compiled. It is slow, but so small that it compiles in a fraction of the time.
//
// A pass is two launches. The first merges each pair of sorted runs into the alternate buffer, and
// the second copies the result back. A comparator that is no strict weak order can make the first
// lose items, and from then on nothing is copied back.
//
// Preamble: Pairs, a Zip of the table of keys and the table of values; Order; and THREADS.
#include "sort/block/table.cuh"
#include "sort/wide/pair_comparator.cuh"
#include "thread/merge_path.cuh"

struct Args {
    Faults faults;
    Pairs pairs;
    Order order;
    Pairs alternate;
    u32* has_failed;  // It is zero before the first pass.
    u64 len;
    u64 run_len;  // A power of two.
    u32 share;    // The items that a thread writes. It divides twice `run_len`.
    u32 copies_back;
};
struct Shared {};

// Writes places `first..last` of the alternate buffer. Neighbouring threads find the same point of
// the merge path between their shares, so if all return true, the buffer has each item once.
DEVICE bool merge_share(const Args& args, u64 first, u64 last) {
    PairComparator<Order, Pairs> comparator = {args.faults, args.order};
    auto overtakes = [&](u64 b, u64 a) {
        return comparator.precedes(comparator.comparand(args.pairs, b),
                                   comparator.comparand(args.pairs, a), false);
    };
    u64 start = first & ~(2 * args.run_len - 1);
    u64 middle = min(start + args.run_len, args.len);
    u64 end = min(middle + args.run_len, args.len);

    // Find where the share starts and ends in the first run. Both searches are the same code, since
    // two copies of an approximate function might round differently.
    u64 a = 0, a_end = 0;
    NO_UNROLL
    for (u32 side = 0; side < 2; side++) {
        a = a_end;
        a_end = start + merge_path(middle - start, end - middle, (side == 0 ? first : last) - start,
                                   [&](u64 b, u64 a) { return overtakes(middle + b, start + a); });
    }
    u64 b = middle + (first - a);
    u64 b_end = middle + (last - a_end);
    if (a > a_end || b > b_end) return false;

    NO_UNROLL
    for (u64 i = first; i < last; i++) {
        bool takes_b = a == a_end || (b < b_end && overtakes(b, a));
        args.alternate.set(i, args.pairs.get(takes_b ? b++ : a++));
    }
    return true;
}

KERNEL(sort_merge, Args, Shared, THREADS, 1) {
    u64 first = (u64(block_index()) * THREADS + thread_index()) * args.share;
    if (first >= args.len) return;
    u64 last = min(first + args.share, args.len);
    if (!args.copies_back) {
        if (!merge_share(args, first, last)) atomic_or(args.has_failed, 1u);
    } else if (*args.has_failed == 0) {
        NO_UNROLL
        for (u64 i = first; i < last; i++) args.pairs.set(i, args.alternate.get(i));
    }
}
