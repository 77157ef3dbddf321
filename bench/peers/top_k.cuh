// CUB's top-k of each row, which leaves the results of a row in no order.
#pragma once

#include <cub/device/device_batched_topk.cuh>
#include <cuda/iterator>

#include "arena.cuh"

// The width of a row of logits.
constexpr u32 VOCABULARY = 151936;

namespace execution = cuda::execution;

inline cuda::stream_ref on_stream() { return cuda::stream_ref{stream}; }
inline auto positions(u32 first = 0) { return cuda::make_counting_iterator(first); }

// Some keys and their positions.
template <class Key>
struct Pairs {
    Key* keys;
    u32* positions;

    Pairs(Arena& arena, size_t len) : keys(arena.take<Key>(len)), positions(arena.take<u32>(len)) {}
    explicit Pairs(Call& call) : keys(call.out<Key>(0)), positions(call.in<u32>(1)) {}
};

template <class Iterator>
struct RowStart {
    Iterator items;
    u32 width;
    __host__ __device__ Iterator operator()(u32 row) const { return items + row * width; }
};

// Where each row of some items starts. Those of a number are the rows' offsets.
template <class Iterator>
auto rows_of(Iterator items, u32 width) {
    return cuda::make_transform_iterator(positions(), RowStart<Iterator>{items, width});
}

template <u32 WIDTH, u32 K, class Key, class Positions>
Pairs<Key> batched_top_k(Arena& arena, const Key* keys, Positions from, u32 rows) {
    cuda::std::execution::env env{on_stream(),
                                  execution::require(execution::determinism::not_guaranteed,
                                                     execution::tie_break::unspecified,
                                                     execution::output_ordering::unsorted)};
    Pairs<Key> top(arena, rows * K);
    arena.run([&](void* scratch, size_t& bytes) {
        return cub::DeviceBatchedTopK::MaxPairs(
            scratch, bytes, rows_of(keys, WIDTH), rows_of(top.keys, K), rows_of(from, WIDTH),
            rows_of(top.positions, K), cuda::args::constant<i32(WIDTH)>{},
            cuda::args::constant<i32(K)>{}, cuda::args::immediate{i64(rows)}, env);
    });
    return top;
}

// `DeviceBatchedTopK` takes only rows that fit a block. A longer row is cut into `PIECES`, and a
// second call takes the results of those.
template <u32 WIDTH, u32 K, u32 PIECES, class Key>
Pairs<Key> top_k_in_pieces(Arena& arena, const Key* keys, u32 rows) {
    static_assert(WIDTH % PIECES == 0);
    auto top = batched_top_k<WIDTH / PIECES, K, Key>(arena, keys, positions(), rows * PIECES);
    if constexpr (PIECES > 1) {
        top = batched_top_k<PIECES * K, K, Key>(arena, top.keys, top.positions, rows);
    }
    return top;
}
