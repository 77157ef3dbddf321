// The second launch of a scatter-reduce into a few places. Each block combines one place's totals
// from scatter_reduce_ordered.cuh, and puts them after what the place held. A place that got no
// item is not written.
//
// Preamble: the types of the arguments, and THREADS.
#include "block/scan.cuh"
#include "scatter/partial_total.cuh"

using T = ItemOf<Held>;
using Partial = PartialTotal<T>;

struct Args {
    Faults faults;
    const Partial* totals;
    u64 per_place;
    Op op;
    // The target, as a source and as a sink.
    Held held;
    Target target;
};
struct Shared {
    BlockScan<Partial, THREADS> scan;
};

KERNEL(scatter_reduce_totals, Args, Shared, THREADS, 1) {
    const Faults& faults = args.faults;
    auto combine = [&](const T& left, const T& right) -> T { return args.op(faults, left, right); };
    auto join = [&](const Partial& left, const Partial& right) {
        return left.then(right, combine);
    };
    u32 place = block_index();

    // Each thread takes a few consecutive totals.
    u32 count = args.per_place;
    u32 per_thread = (count + THREADS - 1) / THREADS;
    Partial partial = {};
    NO_UNROLL
    for (u32 i = thread_index() * per_thread; i < min((thread_index() + 1) * per_thread, count);
         i++) {
        partial = join(partial, args.totals[u64(place) * count + i]);
    }

    partial = shared.scan.scan(partial, join).total;
    if (thread_index() == 0 && partial.any) {
        args.target.put(faults, place, combine(args.held.at(faults, place), partial.total));
    }
}
