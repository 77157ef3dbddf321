// The segments of `src/rows/sort_real.rs`. The inputs are the keys, the offsets and the values.
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "peer.cuh"

namespace {

// Only the radix sort can be told the range of bits. The result stays in whichever half of the
// double buffer it ends in.
template <bool RADIX>
cudaError_t segmented_sort_pairs(Call& call) {
    Scratch scratch(call);
    cub::DoubleBuffer<u32> keys(call.in<u32>(0), scratch.take<u32>(call.len));
    cub::DoubleBuffer<u32> values(call.in<u32>(2), scratch.take<u32>(call.len));
    const u32* offsets = call.in<u32>(1);
    const u32 segments = call.input_lens[1] - 1;
    cudaError_t status = scratch.give_rest([&](void* rest, size_t& bytes) {
        if constexpr (RADIX) {
            return cub::DeviceSegmentedRadixSort::SortPairs(rest, bytes, keys, values, call.len,
                                                            segments, offsets, offsets + 1, 0,
                                                            call.bits, stream);
        } else {
            return cub::DeviceSegmentedSort::StableSortPairs(
                rest, bytes, keys, values, call.len, segments, offsets, offsets + 1, stream);
        }
    });
    call.outputs[0] = keys.Current();
    call.outputs[1] = call.inputs[1];
    call.outputs[2] = values.Current();
    return status;
}

__attribute__((constructor)) void enrol_all() {
    enrol("real/segmented_sort/u32+u32", "cub", segmented_sort_pairs<false>);
    enrol("real/segmented_sort/u32+u32", "cub radix", segmented_sort_pairs<true>);
}

}  // namespace
