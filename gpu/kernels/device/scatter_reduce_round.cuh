// Adds the sums of scatter_reduce_exact.cuh to what the places held, with a thread for each. A
// place that got no item is not written.
//
// Preamble: the types of the arguments, Float and THREADS.
#include "scatter/long_accumulator.cuh"

struct Args {
    Faults faults;
    LongAccumulators<Float> sums;
    // The target, as a source and as a sink.
    Held held;
    Target target;
};
struct Shared {};

KERNEL(scatter_reduce_round, Args, Shared, THREADS, 1) {
    u32 place = block_index() * THREADS + thread_index();
    f64 sum;
    if (place >= args.sums.places || !args.sums.total(place, sum)) return;
    args.target.put(args.faults, place, Float(args.held.at(args.faults, place) + sum));
}
