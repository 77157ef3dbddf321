// Copies a piece of a large value, such as a captured table, from the arguments to device memory.
//
// Preamble: PIECE, the bytes that the arguments have room for.
#include "fault.cuh"

struct Args {
    Faults faults;
    u8* to;
    u64 len;
    u8 bytes[PIECE];
};
struct Shared {};

KERNEL(stage, Args, Shared, WARP, 1) {
    for (u32 i = thread_index(); i < args.len; i += WARP) args.to[i] = args.bytes[i];
}
