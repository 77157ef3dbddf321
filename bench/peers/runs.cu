// CUB's reductions of runs.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cuda/iterator>

#include "streaming.cuh"

void launch_unpack(const u8* packed, u32* symbols, u32 len, u32 bits);

namespace {

template <class Key, class Value>
cudaError_t reduce_runs(Call& call, void* scratch, size_t& bytes, const Key* keys) {
    return cub::DeviceReduce::ReduceByKey(scratch, bytes, keys, call.out<Key>(0),
                                          call.in<const Value>(1), call.out<Value>(1), call.count(),
                                          Combine<Value>{}, call.len, stream);
}

template <class Key, class Value>
cudaError_t reduce_by_key(Call& call) {
    return reduce_runs<Key, Value>(call, call.scratch, call.scratch_bytes, call.in<Key>(0));
}

cudaError_t unpack_then_reduce_by_key(Call& call) {
    Scratch scratch(call);
    u32* keys = scratch.take<u32>(call.len);
    return scratch.give_rest([&](void* rest, size_t& bytes) {
        if (rest) launch_unpack(call.in<u8>(0), keys, call.len, call.bits);
        return reduce_runs<u32, u32>(call, rest, bytes, keys);
    });
}

template <class Key>
cudaError_t sum_ones(Call& call) {
    return cub::DeviceReduce::ReduceByKey(call.scratch, call.scratch_bytes, call.in<const Key>(0),
                                          cuda::make_discard_iterator(),
                                          cuda::make_constant_iterator(u32(1)), call.out<u32>(0),
                                          call.count(), Combine<u32>{}, call.len, stream);
}

template <class Key>
cudaError_t encode(Call& call) {
    return cub::DeviceRunLengthEncode::Encode(call.scratch, call.scratch_bytes,
                                              call.in<const Key>(0), cuda::make_discard_iterator(),
                                              call.out<u32>(0), call.count(), call.len, stream);
}

template <class Key>
void enrol_run_lengths(const char* job) {
    enrol(job, "cub by key", sum_ones<Key>);
    enrol(job, "cub encode", encode<Key>);
}

__attribute__((constructor)) void enrol_all() {
    enrol("reduce_by_key/u8+u8", "cub", reduce_by_key<u8, u8>);
    enrol("reduce_by_key/u16+u32", "cub", reduce_by_key<u16, u32>);
    enrol("reduce_by_key/u32+u32", "cub", reduce_by_key<u32, u32>);
    enrol("reduce_by_key/u32+f32", "cub", reduce_by_key<u32, f32>);
    enrol("reduce_by_key/u64+f64", "cub", reduce_by_key<u64, f64>);
    enrol("reduce_by_key/u32+u64x2", "cub", reduce_by_key<u32, Pair>);
    enrol("reduce_by_key/packed+u32", "unpack, cub", unpack_then_reduce_by_key);
    enrol_run_lengths<u8>("run_lengths/u8");
    enrol_run_lengths<u32>("run_lengths/u32");
    enrol_run_lengths<u64>("run_lengths/u64");
}

}  // namespace
