// The PageRank of `examples/graph`, on cuSPARSE. That is loaded when this first runs, so no other
// peer needs it, and the build needs none of its headers.
#include <dlfcn.h>

#include <string>

#include "programs.cuh"

namespace {

constexpr f32 DAMPING = 0.85f;
constexpr u32 ITERATIONS = 20;

// cuSPARSE's values for these options.
constexpr int INDEX_32I = 2, BASE_ZERO = 0, NON_TRANSPOSE = 0, DEFAULT_ALGORITHM = 0;

// Calls the function of this name. The arguments must have exactly the types that it declares.
template <class... Arguments>
void cusparse(const char* name, Arguments... arguments) {
    static void* library = dlopen("libcusparse.so.12", RTLD_NOW);
    if (!library)
        throw std::runtime_error("cannot load libcusparse.so.12; put it on the library path");
    auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
    if (!function || function(arguments...) != 0) {
        throw std::runtime_error(std::string(name) + " failed");
    }
}

// Each edge's weight is one over the degree of its source.
struct PageRank {
    Span<u32> offsets, sources;
    Span<f32> weights, ranks;
};

__global__ void fill(f32* items, u32 len, f32 value) {
    if (thread_index() < len) items[thread_index()] = value;
}

void page_rank(Call& call, Arena& arena) {
    const auto& p = vectors_of<PageRank>(call);
    const i64 len = p.ranks.len;
    static void* handle = nullptr;
    if (!handle) cusparse("cusparseCreate", &handle);
    cusparse("cusparseSetStream", handle, stream);

    // The vectors take turns, so that the last product goes to the output.
    f32* ranks[2] = {p.ranks.items, arena.take<f32>(len)};
    void *matrix, *vectors[2];
    cusparse("cusparseCreateCsr", &matrix, len, len, i64(p.sources.len), p.offsets.items,
             p.sources.items, p.weights.items, INDEX_32I, INDEX_32I, BASE_ZERO, CUDA_R_32F);
    for (int i : {0, 1}) cusparse("cusparseCreateDnVec", &vectors[i], len, ranks[i], CUDA_R_32F);
    auto multiply = [&](const char* name, u32 from, void* buffer) {
        const f32 alpha = DAMPING, beta = 1;
        cusparse(name, handle, NON_TRANSPOSE, &alpha, matrix, vectors[from], &beta,
                 vectors[1 - from], CUDA_R_32F, DEFAULT_ALGORITHM, buffer);
    };
    size_t bytes = 0;
    multiply("cusparseSpMV_bufferSize", 0, &bytes);
    void* buffer = arena.allocate(bytes);
    multiply("cusparseSpMV_preprocess", 0, buffer);

    launch(fill, len, ranks[ITERATIONS % 2], u32(len), 1.0f / len);
    for (u32 left = ITERATIONS; left > 0; left--) {
        launch(fill, len, ranks[1 - left % 2], u32(len), (1 - DAMPING) / len);
        multiply("cusparseSpMV", left % 2, buffer);
    }
    for (void* vector : vectors) cusparse("cusparseDestroyDnVec", vector);
    cusparse("cusparseDestroySpMat", matrix);
}

__attribute__((constructor)) void enrol_all() {
    enrol("programs/page_rank", "cusparse", with_arena<page_rank>);
}

}  // namespace
