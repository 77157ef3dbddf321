// CUB's and Thrust's side of `src/rows/queries.rs`, but for the rows of top_k.cu. All items are
// u32.
#include <thrust/execution_policy.h>
#include <thrust/iterator/shuffle_iterator.h>
#include <thrust/random.h>
#include <thrust/set_operations.h>
#include <thrust/shuffle.h>
#include <thrust/sort.h>

#include <cub/device/device_copy.cuh>
#include <cub/device/device_find.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_transform.cuh>
#include <cuda/iterator>

#include "arena.cuh"

namespace {

using Less = cuda::std::less<>;

const u32* in(const Call& call, int column) { return call.in<u32>(column); }
u32* out(const Call& call, int column) { return call.out<u32>(column); }
cuda::stream_ref on_stream() { return cuda::stream_ref{stream}; }
auto positions() { return cuda::make_counting_iterator(u32(0)); }
auto policy(Arena& arena) { return thrust::cuda::par(arena).on(stream); }

// ---- Searches that stop early

struct IsOver {
    u32 limit;
    __device__ bool operator()(u32 item) const { return item > limit; }
};

template <u32 LIMIT>
cudaError_t find(Call& call) {
    return cub::DeviceFind::FindIf(call.scratch, call.scratch_bytes, in(call, 0), call.count(),
                                   IsOver{LIMIT}, call.len, on_stream());
}

struct Descends {
    const u32* keys;
    __device__ bool operator()(u32 i) const { return keys[i] < keys[i - (i > 0)]; }
};

cudaError_t find_descent(Call& call) {
    return cub::DeviceFind::FindIf(call.scratch, call.scratch_bytes, positions(), call.count(),
                                   Descends{in(call, 0)}, call.len, on_stream());
}

void is_sorted(Call& call, Arena& arena) {
    bool sorted = thrust::is_sorted(policy(arena), in(call, 0), in(call, 0) + call.len);
    call.host_result[0] = sorted ? call.len : 0;
}

// ---- Random numbers

// upsweep's `Random` with a seed of zero, so that the results can be compared.
struct SplitMix {
    __device__ u32 operator()(u32 i) const {
        u64 bits = (u64(i) + 1) * 0x9e3779b97f4a7c15;
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
        return u32((bits ^ bits >> 31) >> 32);
    }
};

void random_words(Call& call, Arena&) {
    cub::DeviceTransform::Transform(positions(), out(call, 0), call.len, SplitMix{}, on_stream());
}

void shuffle_copy(Call& call, Arena& arena) {
    thrust::shuffle_copy(policy(arena), in(call, 0), in(call, 0) + call.len, call.in<u32>(1),
                         thrust::default_random_engine());
}

void gather_shuffled(Call& call, Arena&) {
    auto order = thrust::make_shuffle_iterator(call.len, thrust::default_random_engine());
    cub::DeviceTransform::Transform(thrust::make_permutation_iterator(in(call, 0), order),
                                    call.in<u32>(1), call.len, cuda::std::identity{}, on_stream());
}

// ---- Expansions and joins

// Each segment has the numbers from its `firsts`, or from zero if there are none.
struct Expansion {
    u32 segments, total;
    const u32 *offsets, *firsts;
    u32 *segment_output, *number_output;

    __host__ __device__ u32 first(u32 segment) const { return firsts ? firsts[segment] : 0; }
};

// Scans the counts, and brings their total to the host.
template <class Counts>
Expansion scan_counts(Call& call, Arena& arena, Counts counts, u32 segments, const u32* firsts) {
    u32 *offsets = arena.take<u32>(segments + 1), total = 0;
    cudaMemsetAsync(offsets, 0, sizeof(u32), stream);
    arena.run([&](void* scratch, size_t& bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, counts, offsets + 1, segments, stream);
    });
    cudaMemcpyAsync(&total, offsets + segments, sizeof(u32), cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    call.host_result[0] = total;
    return {segments, total, offsets, firsts, out(call, 0), out(call, 1)};
}

struct WriteSegment : Expansion {
    __device__ void operator()(i64 i, u32 segment) const {
        segment_output[i] = segment;
        number_output[i] = first(segment) + u32(i) - offsets[segment];
    }
};

// A merge of the positions with the ends of the segments.
void expand_by_search(Arena& arena, const Expansion& expansion) {
    arena.run([&](void* scratch, size_t& bytes) {
        return cub::DeviceFind::UpperBoundSortedValues(
            scratch, bytes, expansion.offsets + 1, expansion.segments, positions(), expansion.total,
            cuda::make_tabulate_output_iterator(WriteSegment{expansion}), Less{}, stream);
    });
}

struct SegmentItems : Expansion {
    __host__ __device__ auto operator()(u32 segment) const {
        return cuda::make_zip_iterator(cuda::make_constant_iterator(segment),
                                       cuda::make_counting_iterator(first(segment)));
    }
};
struct SegmentPlaces : Expansion {
    __host__ __device__ auto operator()(u32 segment) const {
        return cuda::make_zip_iterator(segment_output + offsets[segment],
                                       number_output + offsets[segment]);
    }
};
struct SegmentLength : Expansion {
    __device__ u32 operator()(u32 segment) const { return offsets[segment + 1] - offsets[segment]; }
};

// One copy for each segment.
void expand_by_copies(Arena& arena, const Expansion& expansion) {
    auto each = [](auto function) { return cuda::make_transform_iterator(positions(), function); };
    arena.run([&](void* scratch, size_t& bytes) {
        return cub::DeviceCopy::Batched(
            scratch, bytes, each(SegmentItems{expansion}), each(SegmentPlaces{expansion}),
            each(SegmentLength{expansion}), expansion.segments, on_stream());
    });
}

using Expand = void (*)(Arena&, const Expansion&);

template <Expand EXPAND>
void expand(Call& call, Arena& arena) {
    EXPAND(arena, scan_counts(call, arena, in(call, 0), call.input_lens[0], nullptr));
}

// The sorted items are the first input, and the keys the second.
void find_ranges(Call& call, Arena& arena, u32* starts, u32* ends) {
    u32 sorted_len = call.input_lens[0], len = call.input_lens[1];
    arena.run([&](void* scratch, size_t& bytes) {
        return cub::DeviceFind::LowerBound(scratch, bytes, in(call, 0), sorted_len, in(call, 1),
                                           len, starts, Less{}, on_stream());
    });
    arena.run([&](void* scratch, size_t& bytes) {
        return cub::DeviceFind::UpperBound(scratch, bytes, in(call, 0), sorted_len, in(call, 1),
                                           len, ends, Less{}, on_stream());
    });
}

void equal_range(Call& call, Arena& arena) { find_ranges(call, arena, out(call, 0), out(call, 1)); }

struct RangeLength {
    const u32 *starts, *ends;
    __device__ u32 operator()(u32 i) const { return ends[i] - starts[i]; }
};

template <Expand EXPAND>
void inner_join(Call& call, Arena& arena) {
    u32 len = call.input_lens[1], *starts = arena.take<u32>(len), *ends = arena.take<u32>(len);
    find_ranges(call, arena, starts, ends);
    auto counts = cuda::make_transform_iterator(positions(), RangeLength{starts, ends});
    EXPAND(arena, scan_counts(call, arena, counts, len, starts));
}

// ---- Sets

#define SET_OPERATION(name)                                                               \
    void name(Call& call, Arena& arena) {                                                 \
        const u32 *first = in(call, 0), *second = in(call, 1);                            \
        u32* end = thrust::name(policy(arena), first, first + call.input_lens[0], second, \
                                second + call.input_lens[1], out(call, 0));               \
        call.host_result[0] = end - out(call, 0);                                         \
    }
SET_OPERATION(set_union)
SET_OPERATION(set_intersection)
SET_OPERATION(set_difference)
SET_OPERATION(set_symmetric_difference)

__attribute__((constructor)) void enrol_all() {
    enrol("find/u32:early", "cub", find<(1 << 20)>);
    enrol("find/u32:middle", "cub", find<(1u << 31)>);
    enrol("find/u32:none", "cub", find<~0u - 1>);
    enrol("is_sorted/u32", "cub", find_descent);
    enrol("is_sorted/u32", "thrust", with_arena<is_sorted>);
    enrol("random/u32", "cub", with_arena<random_words>);
    enrol("shuffle/u32", "thrust", with_arena<shuffle_copy>);
    enrol("shuffle/u32", "thrust iterator", with_arena<gather_shuffled>);
    enrol("expand/u32", "cub search", with_arena<expand<expand_by_search>, 8>);
    enrol("expand/u32", "cub copies", with_arena<expand<expand_by_copies>, 8>);
    enrol("equal_range/u32", "cub", with_arena<equal_range>);
    enrol("inner_join/u32", "cub search", with_arena<inner_join<expand_by_search>, 16>);
    enrol("inner_join/u32", "cub copies", with_arena<inner_join<expand_by_copies>, 16>);
    enrol("set_union/u32", "thrust", with_arena<set_union>);
    enrol("set_intersection/u32", "thrust", with_arena<set_intersection>);
    enrol("set_difference/u32", "thrust", with_arena<set_difference>);
    enrol("set_symmetric_difference/u32", "thrust", with_arena<set_symmetric_difference>);
}

}  // namespace
