// CUB's side of `src/rows/top_k.rs`. The greatest keys go to the output, in order. Their positions
// go to the second input, which has as many items as the result.
#include <cuda_fp16.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_topk.cuh>
#include <cub/device/device_transform.cuh>

#include "top_k.cuh"

namespace {

template <class Key>
void sort_rows(Arena& arena, Pairs<Key> from, Pairs<Key> to, u32 rows, u32 width) {
    arena.run([&](void* scratch, size_t& bytes) {
        if (rows == 1) {
            return cub::DeviceRadixSort::SortPairsDescending(scratch, bytes, from.keys, to.keys,
                                                             from.positions, to.positions, width, 0,
                                                             8 * sizeof(Key), stream);
        }
        auto offsets = rows_of(u32(0), width);
        return cub::DeviceSegmentedSort::SortPairsDescending(
            scratch, bytes, from.keys, to.keys, from.positions, to.positions, rows * width, rows,
            offsets, offsets + 1, stream);
    });
}

// One `DeviceTopK` for each row of `WIDTH` keys, or for all the keys if that is zero.
template <class Key, u32 WIDTH>
void top_k_by_row(Call& call, Arena& arena) {
    cuda::std::execution::env env{on_stream(),
                                  execution::require(execution::determinism::not_guaranteed,
                                                     execution::output_ordering::unsorted)};
    u32 width = WIDTH ? WIDTH : call.len, rows = call.len / width, k = call.input_lens[1] / rows;
    Pairs<Key> top(arena, rows * k);
    for (u32 row = 0; row < rows; row++) {
        arena.run([&](void* scratch, size_t& bytes) {
            return cub::DeviceTopK::MaxPairs(scratch, bytes, call.in<const Key>(0) + row * width,
                                             top.keys + row * k, positions(row * width),
                                             top.positions + row * k, width, k, env);
        });
    }
    sort_rows(arena, top, Pairs<Key>(call), rows, k);
    call.host_result[0] = rows * k;
}

template <class Key, u32 WIDTH, u32 K, u32 PIECES>
void top_k_in_batches(Call& call, Arena& arena) {
    u32 rows = call.len / WIDTH;
    auto top = top_k_in_pieces<WIDTH, K, PIECES>(arena, call.in<Key>(0), rows);
    sort_rows(arena, top, Pairs<Key>(call), rows, K);
    call.host_result[0] = rows * K;
}

struct PickFirst {
    Pairs<u32> sorted;
    u32 width, k;
    __host__ __device__ auto operator()(u32 i) const {
        u32 at = i / k * width + i % k;
        return cuda::std::make_tuple(sorted.keys[at], sorted.positions[at]);
    }
};

// Sorts each row of `WIDTH` keys, or all the keys if that is zero, and copies its start.
template <u32 WIDTH>
void top_k_by_sorting(Call& call, Arena& arena) {
    u32 width = WIDTH ? WIDTH : call.len, rows = call.len / width, len = call.input_lens[1];
    Pairs<u32> all(call), sorted(arena, call.len), top(call);
    all.keys = call.in<u32>(0);
    all.positions = arena.take<u32>(call.len);
    cub::DeviceTransform::Transform(positions(), all.positions, call.len, cuda::std::identity{},
                                    on_stream());
    sort_rows(arena, all, sorted, rows, width);
    cub::DeviceTransform::Transform(positions(), cuda::make_zip_iterator(top.keys, top.positions),
                                    len, PickFirst{sorted, width, len / rows}, on_stream());
    call.host_result[0] = len;
}

void top_one(Call& call, Arena& arena) {
    i64* position = arena.take<i64>(1);
    arena.run([&](void* scratch, size_t& bytes) {
        return cub::DeviceReduce::ArgMax(scratch, bytes, call.in<const u32>(0), call.out<u32>(0),
                                         position, call.len, on_stream());
    });
    call.host_result[0] = 1;
}

// CUB counts a position from the start of its segment.
struct WritePosition {
    const u32* offsets;
    u32* output;
    __device__ void operator()(i64 segment, cub::KeyValuePair<int, f32> best) const {
        output[segment] = offsets[segment] + best.key;
    }
};

cudaError_t segmented_max_index(Call& call) {
    const u32 *offsets = call.in<u32>(1), segments = call.input_lens[1] - 1;
    call.host_result[0] = segments;
    return cub::DeviceSegmentedReduce::ArgMax(
        call.scratch, call.scratch_bytes, call.in<const f32>(0),
        cuda::make_tabulate_output_iterator(WritePosition{offsets, call.out<u32>(0)}), segments,
        offsets, offsets + 1, stream);
}

__attribute__((constructor)) void enrol_all() {
    for (const char* job : {"top_k/u32", "top_k/u32:1"}) {
        enrol(job, "cub", with_arena<top_k_by_row<u32, 0>, 16>);
        enrol(job, "cub sort", with_arena<top_k_by_sorting<0>, 24>);
    }
    enrol("top_k/u32:1", "cub argmax", with_arena<top_one>);

    const char* logits = "segmented_top_k/f16:50of151936";
    enrol(logits, "cub", with_arena<top_k_by_row<__half, VOCABULARY>>);
    enrol(logits, "cub batched", with_arena<top_k_in_batches<__half, VOCABULARY, 50, 32>>);
    enrol("segmented_top_k/u32:4of32", "cub batched",
          with_arena<top_k_in_batches<u32, 32, 4, 1>, 8>);
    enrol("segmented_top_k/u32:4of32", "cub sort", with_arena<top_k_by_sorting<32>, 24>);
    enrol("segmented_top_k/u32:8of256", "cub batched",
          with_arena<top_k_in_batches<u32, 256, 8, 1>, 8>);
    enrol("segmented_top_k/u32:50of2048", "cub batched",
          with_arena<top_k_in_batches<u32, 2048, 50, 1>, 8>);
    enrol("segmented_max_index/f32", "cub", segmented_max_index);
}

}  // namespace
