// CUB's side of `src/rows/toolbox.rs`. All items are u32 unless a template says otherwise.
#include <cub/device/device_find.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge.cuh>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_scan.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_select.cuh>
#include <cub/device/device_transform.cuh>
#include <cuda/iterator>

#include "streaming.cuh"

namespace {

using Less = cuda::std::less<>;

const u32* in(const Call& call, int column) { return call.in<u32>(column); }
u32* out(const Call& call, int column) { return call.out<u32>(column); }
cuda::stream_ref on_stream() { return cuda::stream_ref{stream}; }

template <class Iterator>
cudaError_t copy(Iterator from, u32* to, u32 len) {
    return cub::DeviceTransform::Transform(from, to, len, cuda::std::identity{}, on_stream());
}

// Has `sort(scratch, bytes, sorted_keys, positions)` sort the keys' positions into the output.
template <class Sort>
cudaError_t sort_positions(Call& call, Sort sort) {
    Scratch scratch(call);
    u32 *keys = scratch.take<u32>(call.len), *positions = scratch.take<u32>(call.len);
    return scratch.give_rest([&](void* rest, size_t& bytes) {
        if (rest) copy(cuda::make_counting_iterator(u32(0)), positions, call.len);
        return sort(rest, bytes, keys, positions);
    });
}

cudaError_t argsort(Call& call) {
    return sort_positions(call, [&](void* rest, size_t& bytes, u32* keys, const u32* positions) {
        return cub::DeviceRadixSort::SortPairs(rest, bytes, in(call, 0), keys, positions,
                                               out(call, 0), call.len, 0, 32, stream);
    });
}

cudaError_t partition(Call& call) {
    return cub::DevicePartition::If(call.scratch, call.scratch_bytes, in(call, 0), out(call, 0),
                                    call.count(), call.len, KeepHalf<u32>{}, on_stream());
}

cudaError_t gather(Call& call) {
    if (!call.scratch) return cudaSuccess;
    return copy(cuda::make_permutation_iterator(in(call, 1), in(call, 0)), out(call, 0), call.len);
}

cudaError_t unique(Call& call) {
    return cub::DeviceSelect::Unique(call.scratch, call.scratch_bytes, in(call, 0), out(call, 0),
                                     call.count(), call.len, on_stream());
}

cudaError_t unique_by_key(Call& call) {
    return cub::DeviceSelect::UniqueByKey(call.scratch, call.scratch_bytes, in(call, 0),
                                          in(call, 1), out(call, 0), out(call, 1), call.count(),
                                          call.len, cuda::std::equal_to<>{}, stream);
}

cudaError_t run_lengths(Call& call) {
    return cub::DeviceRunLengthEncode::Encode(call.scratch, call.scratch_bytes, in(call, 0),
                                              out(call, 0), out(call, 1), call.count(), call.len,
                                              stream);
}

cudaError_t inclusive_scan_by_key(Call& call) {
    return cub::DeviceScan::InclusiveSumByKey(call.scratch, call.scratch_bytes, in(call, 0),
                                              in(call, 1), out(call, 0), call.len,
                                              cuda::std::equal_to<>{}, stream);
}

cudaError_t exclusive_scan_by_key(Call& call) {
    return cub::DeviceScan::ExclusiveSumByKey(call.scratch, call.scratch_bytes, in(call, 0),
                                              in(call, 1), out(call, 0), call.len,
                                              cuda::std::equal_to<>{}, stream);
}

template <class T, bool LEAST>
cudaError_t extreme(Call& call) {
    Scratch scratch(call);
    T* found = scratch.take<T>(1);
    const T* keys = call.in<T>(0);
    i64* position = static_cast<i64*>(call.device_result);
    return scratch.give_rest([&](void* rest, size_t& bytes) {
        using Reduce = cub::DeviceReduce;
        if constexpr (LEAST) {
            return Reduce::ArgMin(rest, bytes, keys, found, position, call.len, on_stream());
        } else {
            return Reduce::ArgMax(rest, bytes, keys, found, position, call.len, on_stream());
        }
    });
}

template <u32 TABLE>
cudaError_t lower_bound(Call& call) {
    return cub::DeviceFind::LowerBound(call.scratch, call.scratch_bytes, in(call, 0), TABLE,
                                       in(call, 1), call.len, out(call, 0), Less{}, on_stream());
}

template <u32 TABLE>
cudaError_t upper_bound(Call& call) {
    return cub::DeviceFind::UpperBound(call.scratch, call.scratch_bytes, in(call, 0), TABLE,
                                       in(call, 1), call.len, out(call, 0), Less{}, on_stream());
}

cudaError_t merge(Call& call) {
    return cub::DeviceMerge::MergeKeys(call.scratch, call.scratch_bytes, in(call, 0), call.len / 2,
                                       in(call, 1), call.len / 2, out(call, 0), Less{}, stream);
}

cudaError_t merge_pairs(Call& call) {
    return cub::DeviceMerge::MergePairs(call.scratch, call.scratch_bytes, in(call, 0), in(call, 2),
                                        call.len / 2, in(call, 1), in(call, 3), call.len / 2,
                                        out(call, 0), out(call, 1), Less{}, stream);
}

// Without values, this adds one for each index.
__global__ void add_at(u32* sums, const u32* indices, const u32* values, u32 len) {
    u64 i = thread_index();
    if (i < len) atomicAdd(sums + indices[i], values ? values[i] : 1);
}

template <bool VALUES>
cudaError_t atomics(Call& call) {
    if (!call.scratch) return cudaSuccess;
    call.host_result[0] = 1 << call.bits;
    cudaError_t status = cudaMemsetAsync(out(call, 0), 0, sizeof(u32) << call.bits, stream);
    add_at<<<blocks_for(call.len), BLOCK, 0, stream>>>(out(call, 0), in(call, 0),
                                                       VALUES ? in(call, 1) : nullptr, call.len);
    return status;
}

template <class T>
cudaError_t histogram(Call& call) {
    int bins = 1 << call.bits;
    call.host_result[0] = bins;
    return cub::DeviceHistogram::HistogramEven(call.scratch, call.scratch_bytes,
                                               call.in<const T>(0), out(call, 0), bins + 1, 0, bins,
                                               int(call.len), on_stream());
}

template <u32 MEAN>
cudaError_t segmented_reduce(Call& call) {
    call.host_result[0] = call.len / MEAN;
    return cub::DeviceSegmentedReduce::Sum(call.scratch, call.scratch_bytes, in(call, 0),
                                           out(call, 0), call.len / MEAN, in(call, 1),
                                           in(call, 1) + 1, stream);
}

template <u32 MEAN>
cudaError_t segmented_scan(Call& call) {
    return cub::DeviceSegmentedScan::InclusiveSegmentedSum(
        call.scratch, call.scratch_bytes, in(call, 0), out(call, 0), in(call, 1), in(call, 1) + 1,
        call.len / MEAN, stream);
}

// The result stays in whichever half of the double buffer it ends in.
template <u32 MEAN, bool RADIX>
cudaError_t segmented_sort(Call& call) {
    Scratch scratch(call);
    cub::DoubleBuffer<u32> keys(call.in<u32>(0), scratch.take<u32>(call.len));
    const u32* offsets = in(call, 1);
    cudaError_t status = scratch.give_rest([&](void* rest, size_t& bytes) {
        if constexpr (RADIX) {
            return cub::DeviceSegmentedRadixSort::SortKeys(
                rest, bytes, keys, call.len, call.len / MEAN, offsets, offsets + 1, 0, 32, stream);
        } else {
            return cub::DeviceSegmentedSort::StableSortKeys(
                rest, bytes, keys, call.len, call.len / MEAN, offsets, offsets + 1, stream);
        }
    });
    call.outputs[0] = keys.Current();
    call.outputs[1] = call.inputs[1];
    return status;
}

template <u32 MEAN>
cudaError_t segmented_argsort(Call& call) {
    return sort_positions(call, [&](void* rest, size_t& bytes, u32* keys, const u32* positions) {
        return cub::DeviceSegmentedSort::StableSortPairs(rest, bytes, in(call, 0), keys, positions,
                                                         out(call, 0), call.len, call.len / MEAN,
                                                         in(call, 1), in(call, 1) + 1, stream);
    });
}

#define ENROL_SEGMENTED(mean)                                               \
    enrol("segmented_reduce/u32:" #mean, "cub", segmented_reduce<mean>);    \
    enrol("segmented_scan/u32:" #mean, "cub", segmented_scan<mean>);        \
    enrol("segmented_sort/u32:" #mean, "cub", segmented_sort<mean, false>); \
    enrol("segmented_argsort/u32:" #mean, "cub", segmented_argsort<mean>)

__attribute__((constructor)) void enrol_all() {
    enrol("argsort/u32", "cub radix", argsort);
    enrol("partition/u32", "cub", partition);
    enrol("gather/u32", "cub", gather);
    enrol("unique/u32", "cub", unique);
    enrol("unique_by_key/u32+u32", "cub", unique_by_key);
    enrol("run_lengths/u32+u32", "cub", run_lengths);
    enrol("inclusive_scan_by_key/u32+u32", "cub", inclusive_scan_by_key);
    enrol("exclusive_scan_by_key/u32+u32", "cub", exclusive_scan_by_key);
    enrol("min_index/u32", "cub", extreme<u32, true>);
    enrol("max_index/f32", "cub", extreme<f32, false>);
    enrol("lower_bound/u32:in2^10", "cub", lower_bound<1 << 10>);
    enrol("lower_bound/u32:in2^24", "cub", lower_bound<1 << 24>);
    enrol("upper_bound/u32:in2^10", "cub", upper_bound<1 << 10>);
    enrol("upper_bound/u32:in2^24", "cub", upper_bound<1 << 24>);
    enrol("merge/u32", "cub", merge);
    enrol("merge/u32+u32", "cub", merge_pairs);
    enrol("scatter_reduce/u32", "atomics", atomics<true>);
    enrol("histogram/u8", "cub", histogram<u8>);
    enrol("histogram/u32", "cub", histogram<u32>);
    enrol("histogram/u32", "atomics", atomics<false>);
    ENROL_SEGMENTED(16);
    ENROL_SEGMENTED(256);
    ENROL_SEGMENTED(2048);
    ENROL_SEGMENTED(131072);
    enrol("segmented_sort/u32:2048", "cub radix", segmented_sort<2048, true>);
    enrol("segmented_sort/u32:131072", "cub radix", segmented_sort<131072, true>);
}

}  // namespace
