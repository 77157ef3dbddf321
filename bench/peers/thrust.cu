// The calls that return a value to the host, as Thrust's users write them: Thrust allocates.
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>

#include "streaming.cuh"

namespace {

auto policy() { return thrust::cuda::par.on(stream); }

cudaError_t reduce(Call& call) {
    if (!call.scratch) return cudaSuccess;
    const u32* items = call.in<u32>(0);
    call.host_result[0] = thrust::reduce(policy(), items, items + call.len, u32(0));
    return cudaSuccess;
}

cudaError_t select(Call& call) {
    if (!call.scratch) return cudaSuccess;
    const u32* items = call.in<u32>(0);
    u32* kept = call.out<u32>(0);
    call.host_result[0] =
        thrust::copy_if(policy(), items, items + call.len, kept, KeepHalf<u32>{}) - kept;
    return cudaSuccess;
}

cudaError_t reduce_by_key(Call& call) {
    if (!call.scratch) return cudaSuccess;
    const u32 *keys = call.in<u32>(0), *values = call.in<u32>(1);
    u32 *runs = call.out<u32>(0), *sums = call.out<u32>(1);
    auto ends = thrust::reduce_by_key(policy(), keys, keys + call.len, values, runs, sums);
    call.host_result[0] = ends.first - runs;
    return cudaSuccess;
}

__attribute__((constructor)) void enrol_all() {
    enrol("reduce/u32:thrust", "thrust", reduce);
    enrol("select/u32:thrust", "thrust", select);
    enrol("reduce_by_key/u32+u32:thrust", "thrust", reduce_by_key);
}

}  // namespace
