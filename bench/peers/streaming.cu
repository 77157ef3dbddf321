// CUB's transform, reduce, scan and select.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cub/device/device_transform.cuh>
#include <new>

#include "streaming.cuh"

namespace {

template <class T>
cudaError_t transform(Call& call) {
    // CUB's bulk copies lose the end of each tile if items are aligned to 16 bytes but their start
    // is not aligned to 128. Such a start needs a type with less alignment.
    if constexpr (std::is_same_v<T, Pair>) {
        if (u64(call.in<T>(0)) % 128 != 0) return transform<LoosePair>(call);
    }
    if (!call.scratch) return cudaSuccess;
    // Only a function marked so may be fed by CUB's bulk copies.
    auto function = cuda::proclaim_copyable_arguments(AddFive<T>{});
    return cub::DeviceTransform::Transform(call.in<const T>(0), call.out<T>(0), call.len, function,
                                           cuda::stream_ref{stream});
}

template <class T>
cudaError_t reduce(Call& call) {
    return cub::DeviceReduce::Reduce(call.scratch, call.scratch_bytes, call.in<const T>(0),
                                     static_cast<T*>(call.device_result), call.len, Combine<T>{},
                                     T{}, stream);
}

template <class T>
cudaError_t scan(Call& call) {
    return cub::DeviceScan::InclusiveScan(call.scratch, call.scratch_bytes, call.in<const T>(0),
                                          call.out<T>(0), Combine<T>{}, call.len, stream);
}

// A memory resource that lends a call's scratch, for the forms of CUB that take no other.
struct Lender {
    const Call* call;

    void* allocate_sync(size_t bytes, size_t = 0) {
        if (bytes > call->scratch_bytes) throw std::bad_alloc();
        return call->scratch;
    }
    void deallocate_sync(void*, size_t, size_t = 0) noexcept {}
    void* allocate(cuda::stream_ref, size_t bytes, size_t = 0) { return allocate_sync(bytes); }
    void deallocate(cuda::stream_ref, void*, size_t, size_t = 0) noexcept {}
    bool operator==(const Lender& other) const { return call == other.call; }
    bool operator!=(const Lender& other) const { return call != other.call; }
};

// Asking for repeatable floats selects another algorithm, which is the faster on long inputs.
template <class T>
cudaError_t deterministic_scan(Call& call) {
    if (!call.scratch) {
        call.scratch_bytes = (1 << 20) + size_t(call.len) * sizeof(T) / 64;
        return cudaSuccess;
    }
    cuda::std::execution::env env{
        cuda::stream_ref{stream},
        cuda::std::execution::prop{cuda::mr::get_memory_resource, Lender{&call}},
        cuda::execution::require(cuda::execution::determinism::run_to_run)};
    return cub::DeviceScan::InclusiveScan(call.in<const T>(0), call.out<T>(0), Combine<T>{},
                                          call.len, env);
}

template <class T>
cudaError_t select(Call& call) {
    return cub::DeviceSelect::If(call.scratch, call.scratch_bytes, call.in<const T>(0),
                                 call.out<T>(0), call.count(), call.len, KeepHalf<T>{},
                                 cuda::stream_ref{stream});
}

// How many short calls there are. `src/measure/short_calls.rs` has the same number.
constexpr int CALLS = 100;

template <cudaError_t (*once)(Call&)>
cudaError_t queued(Call& call) {
    cudaError_t status = once(call);
    for (int i = 1; i < CALLS && call.scratch && status == cudaSuccess; i++) status = once(call);
    return status;
}

// The same calls as a graph. It is built in the first run after the one that sizes the scratch, and
// that run is not timed.
template <cudaError_t (*once)(Call&)>
cudaError_t recorded(Call& call) {
    static cudaGraphExec_t built = nullptr;
    if (!call.scratch) {
        if (built) cudaGraphExecDestroy(built);
        built = nullptr;
        return once(call);
    }
    if (!built) {
        cudaGraph_t graph = nullptr;
        cudaError_t begun = cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
        if (begun != cudaSuccess) return begun;
        cudaError_t status = queued<once>(call), ended = cudaStreamEndCapture(stream, &graph);
        if (status == cudaSuccess) status = ended;
        if (status == cudaSuccess) status = cudaGraphInstantiate(&built, graph, 0);
        if (graph) cudaGraphDestroy(graph);
        if (status != cudaSuccess) return status;
    }
    return cudaGraphLaunch(built, stream);
}

#define ENROL_SHORT_CALLS(primitive)                                \
    enrol(#primitive "/u32:queued", "cub", queued<primitive<u32>>); \
    enrol(#primitive "/u32:recorded", "cub graph", recorded<primitive<u32>>)

#define ENROL_ITEM(T, name)                        \
    enrol("transform/" name, "cub", transform<T>); \
    enrol("reduce/" name, "cub", reduce<T>);       \
    enrol("scan/" name, "cub", scan<T>);           \
    enrol("select/" name, "cub", select<T>)

__attribute__((constructor)) void enrol_all() {
    ENROL_ITEM(u8, "u8");
    ENROL_ITEM(u16, "u16");
    ENROL_ITEM(u32, "u32");
    ENROL_ITEM(u64, "u64");
    ENROL_ITEM(f32, "f32");
    ENROL_ITEM(f64, "f64");
    ENROL_ITEM(Pair, "u64x2");
    ENROL_SHORT_CALLS(scan);
    ENROL_SHORT_CALLS(select);
    ENROL_SHORT_CALLS(reduce);
    enrol("scan/f32", "cub deterministic", deterministic_scan<f32>);
    enrol("scan/f64", "cub deterministic", deterministic_scan<f64>);
}

}  // namespace
