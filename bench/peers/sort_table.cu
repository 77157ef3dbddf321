// The sort table's rows of 32- and 64-bit keys.
#include <thrust/iterator/zip_iterator.h>

#include "sort.cuh"

namespace {

struct TensDescending {
    __device__ bool operator()(u32 a, u32 b) const { return a / 10 > b / 10; }
};

// Thrust's way to sort two columns as one key.
cudaError_t zipped_merge_sort(Call& call) {
    call.outputs[0] = call.inputs[0];
    call.outputs[1] = call.inputs[1];
    auto keys = thrust::make_zip_iterator(call.in<u32>(0), call.in<u32>(1));
    return cub::DeviceMergeSort::StableSortKeys(call.scratch, call.scratch_bytes, keys, call.len,
                                                Ascending{}, stream);
}

__global__ void join(const u32* high, const u32* low, u64* joined, u32 len) {
    u64 i = thread_index();
    if (i < len) joined[i] = u64(high[i]) << 32 | low[i];
}

__global__ void split(const u64* joined, u32* high, u32* low, u32 len) {
    u64 i = thread_index();
    if (i < len) high[i] = u32(joined[i] >> 32), low[i] = u32(joined[i]);
}

// Two columns as one 64-bit key, which is faster for all but short inputs.
cudaError_t joined_radix_sort(Call& call) {
    u32 *high = call.in<u32>(0), *low = call.in<u32>(1);
    call.outputs[0] = high;
    call.outputs[1] = low;
    Scratch scratch(call);
    u64* joined = scratch.take<u64>(call.len);
    cub::DoubleBuffer<u64> keys(joined, scratch.take<u64>(call.len));
    return scratch.give_rest([&](void* rest, size_t& bytes) {
        unsigned blocks = blocks_for(call.len);
        if (rest) join<<<blocks, BLOCK, 0, stream>>>(high, low, joined, call.len);
        auto status = cub::DeviceRadixSort::SortKeys(rest, bytes, keys, call.len, 0, 64, stream);
        if (rest) split<<<blocks, BLOCK, 0, stream>>>(keys.Current(), high, low, call.len);
        return status;
    });
}

__attribute__((constructor)) void enrol_all() {
    enrol_both_sorts<u32>("sort/u32");
    enrol_both_sorts<u32, u32>("sort/u32+u32");
    enrol_both_sorts<u64>("sort/u64");
    enrol_both_sorts<u64, u32>("sort/u64+u32");
    enrol_merge_sort<u32, u32, TensDescending>("sort/u32+u32:tens");
    enrol("sort/(u32,u32)", "cub merge", zipped_merge_sort);
    enrol("sort/(u32,u32)", "cub radix", joined_radix_sort);
}

}  // namespace
