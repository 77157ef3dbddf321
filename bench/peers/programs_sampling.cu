// The sampler of `examples/sampling`: CUB's top-k, and then a kernel that draws from its results.
#include <cuda_fp16.h>

#include "programs.cuh"
#include "top_k.cuh"

namespace {

constexpr u32 K = 50, PIECES = 32;
constexpr f32 P = 0.9f;

struct Sampling {
    Span<__half> logits;
    Span<f32> draws;
    Span<u32> tokens;
};

// CUB leaves a row's results in no order, so each thread first finds the rank of one.
__global__ void draw_tokens(Sampling s, Pairs<__half> top) {
    __shared__ f32 logits[K], weights[K];
    __shared__ u32 tokens[K], ranked[K];
    const u32 row = blockIdx.x, i = threadIdx.x;
    logits[i] = top.keys[row * K + i];
    tokens[i] = top.positions[row * K + i] - row * VOCABULARY;
    __syncthreads();
    u32 rank = 0;
    f32 greatest = logits[i];
    for (u32 j = 0; j < K; j++) {
        rank += logits[j] > logits[i] || (logits[j] == logits[i] && tokens[j] < tokens[i]);
        greatest = fmaxf(greatest, logits[j]);
    }
    ranked[rank] = tokens[i];
    weights[rank] = expf(logits[i] - greatest);
    __syncthreads();

    // Each thread adds up the weights as far as its own, and the block counts those that fall
    // short.
    f32 mass = 0, total = 0;
    for (u32 j = 0; j < K; j++) {
        total += weights[j];
        if (j == i) mass = total;
    }
    logits[i] = mass;
    const u32 last = __syncthreads_count(mass < P * total);
    const u32 pick = __syncthreads_count(mass <= s.draws[row] * logits[last]);
    if (i == 0) s.tokens[row] = ranked[pick];
}

void sample(Call& call, Arena& arena) {
    const auto& s = vectors_of<Sampling>(call);
    const u32 rows = s.draws.len;
    auto top = top_k_in_pieces<VOCABULARY, K, PIECES>(arena, s.logits.items, rows);
    draw_tokens<<<rows, K, 0, stream>>>(s, top);
}

__attribute__((constructor)) void enrol_all() {
    enrol("programs/sampling", "cub batched top-k, a kernel", with_arena<sample>);
}

}  // namespace
