// The port header for AMD GPUs under hipRTC. It offers the names of the CUDA port with the same
// meanings, and that header documents them. What AMD calls a wave, a workgroup and the LDS are a
// warp, a block and shared memory here.
#pragma once

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using u128 = unsigned __int128;
using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using i128 = __int128;
using f32 = float;
using f64 = double;

// ---- Declarations

// clang takes the initialiser of a constant for host code, which must be able to call these too.
#define DEVICE __host__ __device__ __forceinline__
#define OUTLINED __host__ __device__ __attribute__((noinline))
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

#define EXPORTED extern "C" __device__ __attribute__((used))
#define OFFSET_OF(Struct, field) u32(__builtin_offsetof(Struct, field))

// The compiler is told how many warps, and not blocks, should share registers. A multiprocessor
// deals its warps out to four SIMD units, each with registers of its own.
#define BOUNDS(threads, blocks)                                   \
    __attribute__((amdgpu_flat_work_group_size(threads, threads), \
                   amdgpu_waves_per_eu(((threads) / WARP * (blocks) + 3) / 4)))

// Shared memory is static, so the code object states all that a block needs.
#define KERNEL(name, Args, Shared, threads, blocks)                               \
    EXPORTED const u32 kernel_shape[3] = {threads, sizeof(Shared), sizeof(Args)}; \
    DEVICE void name##_body(const Args& args, Shared& shared);                    \
    extern "C" __global__ BOUNDS(threads, blocks) void name(const Args args) {    \
        __shared__ __attribute__((aligned(128))) u8 shared_bytes[sizeof(Shared)]; \
        name##_body(args, *reinterpret_cast<Shared*>(shared_bytes));              \
    }                                                                             \
    DEVICE void name##_body(const Args& args, Shared& shared)

// Kernels of one stream never overlap.
#define EAGER_KERNEL KERNEL
DEVICE void follow_previous_kernel() {}

// ---- Indices

// GCN and CDNA have 64 lanes. HIP runs RDNA with 32, and the driver checks that the device agrees.
#ifdef __GFX9__
constexpr u32 WARP = 64;
using LaneMask = u64;
#else
constexpr u32 WARP = 32;
using LaneMask = u32;
#endif

DEVICE u32 block_index() { return blockIdx.x; }
DEVICE u32 block_count() { return gridDim.x; }

DEVICE u32 opaque(u32 value) {
    asm volatile("" : "+v"(value));
    return value;
}

DEVICE u32 thread_index() {
    u32 index = opaque(threadIdx.x);
    __builtin_assume(index < 1024);
    return index;
}

// ---- Warp operations

// The instruction takes the lane as a byte offset.
DEVICE u32 shuffle(u32 value, u32 lane) {
    return __builtin_amdgcn_ds_bpermute(lane % WARP * sizeof(u32), value);
}

DEVICE u32 shuffle_up(u32 value, u32 distance) {
    u32 lane = thread_index() % WARP;
    return shuffle(value, lane < distance ? lane : lane - distance);
}

DEVICE LaneMask ballot(bool flag) {
#ifdef __GFX9__
    return __builtin_amdgcn_ballot_w64(flag);
#else
    return __builtin_amdgcn_ballot_w32(flag);
#endif
}

// There is no such instruction, so this takes a round for each value that differs.
DEVICE LaneMask match_any(u32 value) {
    LaneMask peers = 0;
    for (LaneMask left = ~LaneMask(0); left != 0;) {
        bool matches = value == u32(__builtin_amdgcn_readlane(value, __builtin_ctzll(left)));
        LaneMask matching = ballot(matches);
        if (matches) peers = matching;
        left &= ~matching;
    }
    return peers;
}

DEVICE u32 warp_max(u32 value) {
    u32 lane = thread_index();
    UNROLL
    for (u32 distance = 1; distance < WARP; distance *= 2) {
        u32 other = shuffle(value, lane ^ distance);
        if (other > value) value = other;
    }
    return value;
}

DEVICE u32 warp_sum(u32 value) {
    u32 lane = thread_index();
    UNROLL
    for (u32 distance = 1; distance < WARP; distance *= 2) value += shuffle(value, lane ^ distance);
    return value;
}

// ---- Barriers

DEVICE void sync_block() { __syncthreads(); }

// The barrier carries no flag, so the warps vote in shared memory. The driver keeps room for that
// out of the limit that it reports.
DEVICE bool sync_block_any(bool flag) {
    __shared__ u32 votes[1024 / WARP];
    u32 thread = thread_index(), lane = thread % WARP;
    bool vote = ballot(flag) != 0;
    if (lane == 0) votes[thread / WARP] = vote;
    sync_block();
    bool any = ballot(lane < blockDim.x / WARP && votes[lane]) != 0;
    // No warp may vote again until all have read these votes.
    sync_block();
    return any;
}

// The lanes run in lockstep, so this only keeps the compiler from moving accesses across it.
DEVICE void sync_warp() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

DEVICE void backoff() { __builtin_amdgcn_s_sleep(1); }

// ---- Bits

DEVICE u32 count_ones(u32 bits) { return __builtin_popcount(bits); }
DEVICE u32 count_ones(u64 bits) { return __builtin_popcountll(bits); }
DEVICE u32 leading_zeros(u32 bits) { return bits ? __builtin_clz(bits) : 32; }
DEVICE u32 leading_zeros(u64 bits) { return bits ? __builtin_clzll(bits) : 64; }
DEVICE u32 trailing_zeros(u32 bits) { return bits ? __builtin_ctz(bits) : 32; }
DEVICE u32 trailing_zeros(u64 bits) { return bits ? __builtin_ctzll(bits) : 64; }
DEVICE u32 swap_bytes(u32 bits) { return __builtin_bswap32(bits); }

DEVICE u32 to_bits(f32 value) { return __builtin_bit_cast(u32, value); }
DEVICE u64 to_bits(f64 value) { return __builtin_bit_cast(u64, value); }
DEVICE f32 from_bits(u32 bits) { return __builtin_bit_cast(f32, bits); }
DEVICE f64 from_bits(u64 bits) { return __builtin_bit_cast(f64, bits); }

DEVICE f32 widen_half(u16 bits) { return __builtin_bit_cast(_Float16, bits); }
// The value is hidden so that the arithmetic which made it is not merged into the conversion.
DEVICE u16 narrow_half(f32 value) {
    return __builtin_bit_cast(u16, _Float16(from_bits(opaque(to_bits(value)))));
}

// ---- C's maths functions

#define LIBM(name)                         \
    template <class... More>               \
    DEVICE f32 name(f32 a, More... more) { \
        return ::name##f(a, more...);      \
    }                                      \
    template <class... More>               \
    DEVICE f64 name(f64 a, More... more) { \
        return ::name(a, more...);         \
    }
namespace libm {
LIBM(sqrt)
LIBM(fma)
LIBM(fmod)
LIBM(fabs)
LIBM(floor)
LIBM(ceil)
LIBM(round)
LIBM(rint)
LIBM(trunc)
LIBM(exp)
LIBM(exp2)
LIBM(expm1)
LIBM(log)
LIBM(log2)
LIBM(log10)
LIBM(log1p)
LIBM(pow)
LIBM(cbrt)
LIBM(hypot)
LIBM(sin)
LIBM(cos)
LIBM(tan)
LIBM(asin)
LIBM(acos)
LIBM(atan)
LIBM(atan2)
LIBM(sinh)
LIBM(cosh)
LIBM(tanh)
}  // namespace libm
#undef LIBM

// ---- Wide accesses

template <u32 BYTES>
DEVICE void move_aligned(void* to, const void* from) {
    __builtin_memcpy(__builtin_assume_aligned(to, BYTES), __builtin_assume_aligned(from, BYTES),
                     BYTES);
}

template <u32 BYTES>
DEVICE void move_bytes(void* to, const void* from) {
    __builtin_memcpy(to, from, BYTES);
}

// The copy goes through registers, and there is no prefetching.
template <u32 BYTES>
DEVICE void copy_async(void* to, const void* from) {
    move_aligned<BYTES>(to, from);
}
DEVICE void wait_for_copies() {}
DEVICE void prefetch(const void*, u32) {}

// ---- Atomics

// The scope of an agent is one GPU.
#define ATOMIC(name, built_in)                                                     \
    template <class T>                                                             \
    DEVICE T name(T* place, T value) {                                             \
        return built_in(place, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); \
    }
ATOMIC(atomic_add, __hip_atomic_fetch_add)
ATOMIC(atomic_and, __hip_atomic_fetch_and)
ATOMIC(atomic_or, __hip_atomic_fetch_or)
ATOMIC(atomic_xor, __hip_atomic_fetch_xor)
ATOMIC(atomic_min, __hip_atomic_fetch_min)
ATOMIC(atomic_max, __hip_atomic_fetch_max)
ATOMIC(atomic_exchange, __hip_atomic_exchange)
#undef ATOMIC

template <class T>
DEVICE T atomic_compare_and_swap(T* place, T expected, T value) {
    __hip_atomic_compare_exchange_strong(place, &expected, value, __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    return expected;
}

template <class T>
DEVICE T load_shared_relaxed(const T* place) {
    return __hip_atomic_load(place, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}

// ---- Global memory that other blocks use at the same time

template <class T>
DEVICE T load_relaxed(const T* place) {
    return __hip_atomic_load(place, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
template <class T>
DEVICE void store_relaxed(T* place, T value) {
    __hip_atomic_store(place, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
DEVICE void store_for_host(u64* place, u64 value) {
    __hip_atomic_store(place, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
}

DEVICE u32 load_acquire(const u32* place) {
    return __hip_atomic_load(place, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
}
DEVICE u32 atomic_add_acq_rel(u32* place, u32 value) {
    return __hip_atomic_fetch_add(place, value, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_AGENT);
}

// ---- Names that HIP has taken, as CUDA has

#define min upsweep_min
#define max upsweep_max
