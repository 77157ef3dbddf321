// The conversion and the searches of `examples/graph`.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "programs.cuh"

namespace {

struct Conversion {
    Span<u32> from, to, offsets, targets;
};

__global__ void pack_edges(Conversion c, int bits, u64* edges) {
    const u64 i = thread_index();
    if (i < c.from.len) edges[i] = u64(c.from[i]) << bits | c.to[i];
}

// How many of the rising items in `low..high` are below `key`, plus `low`.
template <class T>
__device__ u32 lower_bound(const T* items, u32 low, u32 high, T key) {
    while (low < high) {
        const u32 middle = (low + high) / 2;
        if (__ldg(items + middle) < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

__global__ void unpack_edges(Conversion c, int bits, const u64* edges) {
    const u64 i = thread_index();
    if (i < c.targets.len) c.targets[i] = edges[i] & ((1u << bits) - 1);
    if (i < c.offsets.len) c.offsets[i] = lower_bound(edges, 0, c.targets.len, i << bits);
}

// The radix sort is told how few bits a vertex has.
void coo_to_csr(Call& call, Arena& arena) {
    const auto& c = vectors_of<Conversion>(call);
    const int bits = bits_below(c.offsets.len - 1);
    cub::DoubleBuffer<u64> edges(arena.take<u64>(call.len), arena.take<u64>(call.len));
    launch(pack_edges, call.len, c, bits, edges.Current());
    arena.run([&](void* scratch, size_t& bytes) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, edges, call.len, 0, 2 * bits, stream);
    });
    launch(unpack_edges, max(c.targets.len, c.offsets.len), c, bits, edges.Current());
}

constexpr u32 UNREACHED = ~0u;

struct Search {
    Span<u32> offsets, targets, depths;

    // Only vertex 0 is reached.
    void start() const {
        cudaMemsetAsync(depths.items, 0xff, depths.len * sizeof(u32), stream);
        cudaMemsetAsync(depths.items, 0, sizeof(u32), stream);
    }
    __device__ bool claim(u32 vertex, u32 depth) const {
        return atomicCAS(&depths[vertex], UNREACHED, depth) == UNREACHED;
    }
};

__global__ void take_degrees(Search s, const u32* frontier, u32 len, u32* degrees) {
    const u64 i = thread_index();
    if (i < len) degrees[i] = s.offsets[frontier[i] + 1] - s.offsets[frontier[i]];
}

constexpr int EDGES_PER_THREAD = 8;

// Each block takes an equal share of the frontier's edges. It finds the vertices that own those, so
// that each edge then needs only a short search.
__global__ void visit_edges(Search s, const u32* frontier, const u32* ends, u32 len, u32 depth,
                            u32* next, u32* next_len) {
    __shared__ u32 owners[2];
    const u32 first = blockIdx.x * BLOCK * EDGES_PER_THREAD;
    const u32 end = min(first + BLOCK * EDGES_PER_THREAD, ends[len - 1]);
    if (threadIdx.x < 2)
        owners[threadIdx.x] = lower_bound(ends, 0, len, threadIdx.x ? end : first + 1);
    __syncthreads();
    for (u32 edge = first + threadIdx.x; edge < end; edge += BLOCK) {
        const u32 owner = lower_bound(ends, owners[0], owners[1], edge + 1);
        const u32 vertex = s.targets[s.offsets[frontier[owner] + 1] - (ends[owner] - edge)];
        if (s.depths[vertex] == UNREACHED && s.claim(vertex, depth)) {
            next[atomicAdd(next_len, 1)] = vertex;
        }
    }
}

void search_by_edges(Call& call, Arena& arena) {
    const auto& s = vectors_of<Search>(call);
    s.start();
    u32 *frontier = arena.take<u32>(s.depths.len), *next = arena.take<u32>(s.depths.len);
    u32* ends = arena.take<u32>(s.depths.len);
    cudaMemsetAsync(frontier, 0, sizeof(u32), stream);
    for (u32 depth = 1, len = 1; len > 0; depth++) {
        launch(take_degrees, len, s, frontier, len, ends);
        arena.run([&](void* scratch, size_t& bytes) {
            return cub::DeviceScan::InclusiveSum(scratch, bytes, ends, ends, len, stream);
        });
        u32* next_len = take_zeros<u32>(arena, 1);
        const u32 threads = (read_back(ends + len - 1) + EDGES_PER_THREAD - 1) / EDGES_PER_THREAD;
        launch(visit_edges, threads, s, frontier, ends, len, depth, next, next_len);
        len = read_back(next_len);
        std::swap(frontier, next);
    }
}

// Three counts take turns: a level reads one, appends to the next and clears the third.
__global__ void visit_vertices(Search s, const u32* frontier, u32* next, u32* lens, u32 level) {
    if (thread_index() == 0) lens[(level + 2) % 3] = 0;
    for (u32 i = thread_index(); i < lens[level % 3]; i += gridDim.x * BLOCK) {
        const u32 vertex = frontier[i], depth = s.depths[vertex] + 1, end = s.offsets[vertex + 1];
        for (u32 edge = s.offsets[vertex]; edge < end; edge++) {
            const u32 target = s.targets[edge];
            if (s.claim(target, depth)) next[atomicAdd(lens + (level + 1) % 3, 1)] = target;
        }
    }
}

// One kernel for each level, in a CUDA graph of many, so that the host seldom waits.
void search_by_vertices(Call& call, Arena& arena) {
    constexpr u32 LEVELS = 30, REPLAYS = 4;
    const auto& s = vectors_of<Search>(call);
    s.start();
    u32* queues[2] = {arena.take<u32>(s.depths.len), arena.take<u32>(s.depths.len)};
    u32* lens = take_zeros<u32>(arena, 3);
    cudaMemsetAsync(queues[0], 0, sizeof(u32), stream);
    cudaMemsetAsync(lens, 1, 1, stream);

    const u32 threads = multiprocessors() * BLOCK;
    cudaGraph_t graph;
    cudaGraphExec_t levels;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
    for (u32 level = 0; level < LEVELS; level++) {
        launch(visit_vertices, threads, s, queues[level % 2], queues[1 - level % 2], lens, level);
    }
    cudaStreamEndCapture(stream, &graph);
    if (cudaGraphInstantiate(&levels, graph) != cudaSuccess) throw std::runtime_error("no graph");
    do {
        for (u32 replay = 0; replay < REPLAYS; replay++) cudaGraphLaunch(levels, stream);
    } while (read_back(lens) > 0);
    cudaGraphExecDestroy(levels);
    cudaGraphDestroy(graph);
}

__attribute__((constructor)) void enrol_all() {
    enrol("programs/coo_to_csr", "pack, cub radix", with_arena<coo_to_csr, 20>);
    enrol("programs/bfs:rmat", "cub scan, a balanced kernel", with_arena<search_by_edges>);
    enrol("programs/bfs:grid", "a kernel a level, in a graph", with_arena<search_by_vertices>);
}

}  // namespace
