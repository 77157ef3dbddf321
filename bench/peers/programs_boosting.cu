// The level of `examples/boosting`, with its histograms in shared memory. Symbols of 8 bits are
// bytes, so it reads them as those.
#include <cub/block/block_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cuda/iterator>

#include "programs.cuh"

namespace {

constexpr u32 FEATURES = 64, NODES = 32, BINS = 256, PLACES = NODES * BINS;
constexpr u32 THREADS = 1024, ROWS = 4;

template <class T>
struct Level {
    Span<u8> bins, nodes;
    Span<T> gradients, hessians;
    Span<u8> children;
};

// One sum for each place, in shared memory. An atomic on 64 bits is a loop there, so an integer is
// added as two halves, as XGBoost does it.
template <class T>
struct Sums {
    u32 low[PLACES], high[PLACES];

    __device__ void add(u32 place, T value) {
        const u32 old = atomicAdd(low + place, u32(value));
        atomicAdd(high + place, u32(value >> 32) + (old > ~u32(value)));
    }
    __device__ void flush(u32 place, T* to) const {
        atomicAdd(reinterpret_cast<unsigned long long*>(to), u64(high[place]) << 32 | low[place]);
    }
};
template <>
struct Sums<f32> {
    f32 sums[PLACES];

    __device__ void add(u32 place, f32 value) { atomicAdd(sums + place, value); }
    __device__ void flush(u32 place, f32* to) const { atomicAdd(to, sums[place]); }
};

// A block has one feature, all nodes, and a share of the rows.
template <class T>
__global__ void __launch_bounds__(THREADS)
    add_histograms(Level<T> level, T* gradients, T* hessians) {
    extern __shared__ u32 words[];
    auto* sums = reinterpret_cast<Sums<T>*>(words);
    for (u32 i = threadIdx.x; i < 2 * sizeof(Sums<T>) / sizeof(u32); i += THREADS) words[i] = 0;
    __syncthreads();
    const u32 feature = blockIdx.x, len = level.nodes.len, stride = gridDim.y * THREADS * ROWS;
    for (u32 first = blockIdx.y * THREADS * ROWS + threadIdx.x; first < len; first += stride) {
        u32 places[ROWS];
        T pairs[ROWS][2];
        for (u32 i = 0; i < ROWS; i++) {
            const u32 row = min(first + i * THREADS, len - 1);
            places[i] = level.nodes[row] * BINS + level.bins[feature * len + row];
            pairs[i][0] = level.gradients[row];
            pairs[i][1] = level.hessians[row];
        }
        for (u32 i = 0; i < ROWS; i++) {
            if (first + i * THREADS >= len) break;
            sums[0].add(places[i], pairs[i][0]);
            sums[1].add(places[i], pairs[i][1]);
        }
    }
    __syncthreads();
    for (u32 place = threadIdx.x; place < PLACES; place += THREADS) {
        const u32 to = (place / BINS * FEATURES + feature) * BINS + place % BINS;
        sums[0].flush(place, gradients + to);
        sums[1].flush(place, hessians + to);
    }
}

__device__ f64 score(f64 gradient, f64 hessian) {
    return hessian > 0 ? gradient * gradient / hessian : 0;
}

// A block has one feature of one node.
template <class T>
__global__ void score_splits(const T* gradients, const T* hessians, f64* scores) {
    using Scan = cub::BlockScan<T, BINS>;
    __shared__ typename Scan::TempStorage storage[2];
    const u32 i = blockIdx.x * BINS + threadIdx.x;
    T gradient, hessian, all_gradient, all_hessian;
    Scan(storage[0]).InclusiveSum(gradients[i], gradient, all_gradient);
    Scan(storage[1]).InclusiveSum(hessians[i], hessian, all_hessian);
    scores[i] = score(gradient, hessian) + score(all_gradient - gradient, all_hessian - hessian);
}

using Best = cub::KeyValuePair<int, f64>;

template <class T>
__global__ void split_rows(Level<T> level, const Best* best) {
    const u64 row = thread_index();
    if (row >= level.nodes.len) return;
    const u32 node = level.nodes[row], split = best[node].key;
    level.children[row] =
        2 * node + (level.bins[split / BINS * level.nodes.len + row] > split % BINS);
}

struct NodeStart {
    __host__ __device__ int operator()(int node) const { return node * FEATURES * BINS; }
};

template <class T>
void grow_level(Call& call, Arena& arena) {
    const auto& level = vectors_of<Level<T>>(call);
    T* gradients = take_zeros<T>(arena, 2 * FEATURES * PLACES);
    T* hessians = gradients + FEATURES * PLACES;
    const int shared = 2 * sizeof(Sums<T>);
    int resident = 0;
    cudaFuncSetAttribute(add_histograms<T>, cudaFuncAttributeMaxDynamicSharedMemorySize, shared);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, add_histograms<T>, THREADS, shared);
    const dim3 grid(FEATURES, max(resident * multiprocessors() / FEATURES, 1u));
    add_histograms<<<grid, THREADS, shared, stream>>>(level, gradients, hessians);

    f64* scores = arena.take<f64>(FEATURES * PLACES);
    Best* best = arena.take<Best>(NODES);
    score_splits<<<FEATURES * NODES, BINS, 0, stream>>>(gradients, hessians, scores);
    auto starts = cuda::make_transform_iterator(cuda::make_counting_iterator(0), NodeStart{});
    arena.run([&](void* scratch, size_t& bytes) {
        return cub::DeviceSegmentedReduce::ArgMax(scratch, bytes, scores, best, NODES, starts,
                                                  starts + 1, stream);
    });
    launch(split_rows<T>, level.nodes.len, level, best);
}

__attribute__((constructor)) void enrol_all() {
    enrol("programs/boosting:i64", "shared-memory histograms", with_arena<grow_level<i64>>);
    enrol("programs/boosting:f32", "shared-memory histograms", with_arena<grow_level<f32>>);
}

}  // namespace
