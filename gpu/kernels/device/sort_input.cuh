// Lists the start of a target as the one input of sort_levels.cuh, for a sort whose length is on
// the device. Fewer than two items are no input.
//
// Preamble: Len and Offset.
#include "length.cuh"
#include "sort/levels/extent.cuh"

using Extent = ExtentOf<Offset>;

struct Args {
    Faults faults;
    Len len;
    Extent* input;
    u32* input_count;
};
struct Shared {};

KERNEL(sort_input, Args, Shared, WARP, 1) {
    if (thread_index() > 0) return;
    u64 len = args.len.get(args.faults);
    *args.input = {0, Offset(len), 0};
    *args.input_count = len > 1;
}
