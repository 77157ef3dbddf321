// The peers of `src/rows/shapes.rs`, and those of the sums into a few places in
// `src/rows/histograms.rs`.
#include <cub/device/device_for.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <cub/device/device_transform.cuh>
#include <cuda/iterator>

#include "peer.cuh"

namespace {

template <class T, int N>
struct Fields {
    T at[N];

    __device__ Fields operator+(Fields other) const {
        for (int i = 0; i < N; i++) other.at[i] += at[i];
        return other;
    }
};

// Calls `function(i)` for each position of the input.
template <class Function>
cudaError_t for_each_position(const Call& call, Function function) {
    return call.scratch ? cub::DeviceFor::Bulk(call.len, function, stream) : cudaSuccess;
}

template <class Iterator, class T, class Function>
cudaError_t transform(const Call& call, Iterator from, T* to, Function function) {
    if (!call.scratch) return cudaSuccess;
    return cub::DeviceTransform::Transform(from, to, call.len, function, cuda::stream_ref{stream});
}

template <class T>
cudaError_t gather(Call& call) {
    auto gathered = cuda::make_permutation_iterator(call.in<const T>(1), call.in<const u32>(0));
    return transform(call, gathered, call.out<T>(0), cuda::std::identity{});
}

template <class T>
struct Scatter {
    const u32* places;
    const T* from;
    T* to;
    __device__ void operator()(u32 i) const { to[places[i]] = from[i]; }
};

struct ScatterEven : Scatter<u32> {
    __device__ void operator()(u32 i) const {
        if (from[i] % 2 == 0) to[places[i]] = from[i];
    }
};

struct AddEven : Scatter<u32> {
    __device__ void operator()(u32 i) const {
        if (from[i] % 2 == 0) atomicAdd(to + places[i], from[i]);
    }
};

template <class T>
Scatter<T> scatter_of(const Call& call) {
    return {call.in<u32>(0), call.in<T>(1), call.out<T>(0)};
}

// Zeroes a sum for each place, which are the outputs that get compared.
template <class T>
void clear_sums(Call& call) {
    call.host_result[0] = 1 << call.bits;
    if (call.scratch) cudaMemsetAsync(call.outputs[0], 0, sizeof(T) << call.bits, stream);
}

cudaError_t add_even(Call& call) {
    clear_sums<u32>(call);
    return for_each_position(call, AddEven{scatter_of<u32>(call)});
}

// Each warp adds to sums of its own in shared memory. Float sums therefore differ from run to run.
template <class T>
__global__ void add_in_shared(Scatter<T> scatter, u32 len, u32 places) {
    extern __shared__ u64 words[];
    T* sums = reinterpret_cast<T*>(words);
    u32 slots = BLOCK / warpSize * places;
    for (u32 i = threadIdx.x; i < slots; i += BLOCK) sums[i] = 0;
    __syncthreads();
    T* own = sums + threadIdx.x / warpSize * places;
    for (u64 i = thread_index(); i < len; i += gridDim.x * BLOCK) {
        atomicAdd(own + scatter.places[i], scatter.from[i]);
    }
    __syncthreads();
    for (u32 i = threadIdx.x; i < slots; i += BLOCK) atomicAdd(scatter.to + i % places, sums[i]);
}

template <class T>
cudaError_t few_places(Call& call) {
    constexpr u32 BLOCKS = 2048, WARPS = BLOCK / 32;
    clear_sums<T>(call);
    if (!call.scratch) return cudaSuccess;
    u32 places = 1 << call.bits;
    add_in_shared<<<BLOCKS, BLOCK, WARPS * places * sizeof(T), stream>>>(scatter_of<T>(call),
                                                                         call.len, places);
    return cudaGetLastError();
}

struct StartsEven {
    template <class Row>
    __device__ bool operator()(const Row& row) const {
        return row.at[0] % 2 == 0;
    }
};

template <class T>
cudaError_t select_rows(Call& call) {
    return cub::DeviceSelect::If(call.scratch, call.scratch_bytes, call.in<const T>(0),
                                 call.out<T>(0), call.count(), call.len, StartsEven{}, stream);
}

template <class T>
cudaError_t scan_rows(Call& call) {
    return cub::DeviceScan::InclusiveScan(call.scratch, call.scratch_bytes, call.in<const T>(0),
                                          call.out<T>(0), cuda::std::plus<>{}, call.len, stream);
}

struct Stir {
    __device__ u32 operator()(u32 x) const {
        for (int round = 0; round < 20'000; round++) x = (x ^ x >> 7) * 0x9e3779b1 + 1;
        return x;
    }
};

cudaError_t reduce_stirred(Call& call) {
    return cub::DeviceReduce::TransformReduce(
        call.scratch, call.scratch_bytes, call.in<const u32>(0),
        static_cast<u32*>(call.device_result), call.len, cuda::std::plus<>{}, Stir{}, 0u, stream);
}

cudaError_t sparse_product(Call& call) {
    auto terms = cuda::make_permutation_iterator(call.in<const f32>(1), call.in<const u32>(0));
    const u32* offsets = call.in<u32>(2);
    u32 rows = call.input_lens[2] - 1;
    call.host_result[0] = rows;
    return cub::DeviceSegmentedReduce::Sum(call.scratch, call.scratch_bytes, terms,
                                           call.out<f32>(0), rows, offsets, offsets + 1, stream);
}

template <class T>
cudaError_t scatter(Call& call) {
    return for_each_position(call, scatter_of<T>(call));
}

#define ENROL_ROWS(name, ...)                            \
    enrol("gather/" name, "cub", gather<__VA_ARGS__>);   \
    enrol("scatter/" name, "cub", scatter<__VA_ARGS__>); \
    enrol("select/" name, "cub", select_rows<__VA_ARGS__>)

__attribute__((constructor)) void enrol_all() {
    ENROL_ROWS("u8x33", Fields<u8, 33>);
    ENROL_ROWS("u32x25", Fields<u32, 25>);
    enrol("scan/u32x9", "cub", scan_rows<Fields<u32, 9>>);
    enrol("transform/u32:costly", "cub", [](Call& call) {
        return transform(call, call.in<const u32>(0), call.out<u32>(0), Stir{});
    });
    enrol("reduce/u32:costly", "cub", reduce_stirred);
    enrol("segmented_reduce/f32:gathered", "cub", sparse_product);
    enrol("scatter_if/u32", "cub",
          [](Call& call) { return for_each_position(call, ScatterEven{scatter_of<u32>(call)}); });
    enrol("scatter_reduce_if/u32", "atomics", add_even);
    enrol("for_each/u32", "cub", add_even);
    enrol("scatter_reduce/i64", "shared atomics", few_places<unsigned long long>);
    enrol("scatter_reduce/f64", "shared atomics", few_places<f64>);
}

}  // namespace
