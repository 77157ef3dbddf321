// The port header for CUDA, sm_75 and later. Kernels include it as "port.cuh".
//
// Everything that touches the hardware is here, and another device's port offers the same names
// with the same meanings. All lanes of a warp reach each warp operation together, and all threads
// of a block reach each barrier.
#pragma once

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using f32 = float;
using f64 = double;

// Only a program whose preamble names these needs them to be complete. They are aligned to 16
// bytes.
#if defined(__CUDACC_RTC__) && !defined(__CUDACC_RTC_INT128__)
struct u128;
struct i128;
#else
using u128 = unsigned __int128;
using i128 = __int128;
#endif

// ---- Declarations

#define DEVICE __device__ __forceinline__
// This takes the place of DEVICE on a function that is long and seldom called.
#define OUTLINED __device__ __noinline__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

// This goes before a constant that the driver reads from the compiled program.
#define EXPORTED extern "C" __device__
// The offset of a field, or of a field within a field, as a constant.
#define OFFSET_OF(Struct, field) u32(__INTADDR__(&static_cast<Struct*>(nullptr)->field))

// A kernel's blocks may start before the kernel ahead of it has ended. This waits for that one, and
// then lets the next start, so no more than two kernels run at once. In a launch that overlaps
// nothing, or if it is called again, it does nothing.
DEVICE void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Starts the program's one kernel, whose body follows and sees `args` and `shared`. The size of a
// block is a multiple of WARP, and `blocks` of them should fit on a multiprocessor together. Shared
// memory starts uninitialised. The driver reads the kernel's needs from `kernel_shape`.
#define KERNEL(name, Args, Shared, threads, blocks) \
    DEFINE_KERNEL(name, Args, Shared, threads, blocks, follow_previous_kernel())

// The same, but each thread of the body calls `follow_previous_kernel` itself, before it touches
// any global memory that the kernel ahead of it may use.
#define EAGER_KERNEL(name, Args, Shared, threads, blocks) \
    DEFINE_KERNEL(name, Args, Shared, threads, blocks, void())

#define DEFINE_KERNEL(name, Args, Shared, threads, blocks, prologue)              \
    EXPORTED const u32 kernel_shape[3] = {threads, sizeof(Shared), sizeof(Args)}; \
    DEVICE void name##_body(const Args& args, Shared& shared);                    \
    extern "C" __global__ void __launch_bounds__(threads, blocks)                 \
        name(const __grid_constant__ Args args) {                                 \
        extern __shared__ __align__(128) u8 shared_bytes[];                       \
        prologue;                                                                 \
        name##_body(args, *reinterpret_cast<Shared*>(shared_bytes));              \
    }                                                                             \
    DEVICE void name##_body(const Args& args, Shared& shared)

// ---- Indices

constexpr u32 WARP = 32;
using LaneMask = u32;

DEVICE u32 block_index() { return blockIdx.x; }
DEVICE u32 block_count() { return gridDim.x; }

// Returns the same value, hidden from the optimiser. Nothing that is worked out from it is hoisted
// out of a loop or kept from an earlier use, either of which would hold registers.
DEVICE u32 opaque(u32 value) {
    asm volatile("" : "+r"(value));
    return value;
}

// Nearly every address comes from this. A kernel with a long loop would otherwise compute them all
// beforehand, and spill them.
DEVICE u32 thread_index() {
    u32 index = opaque(threadIdx.x);
    __builtin_assume(index < 1024);
    return index;
}

// ---- Barriers, which also order memory among the threads that meet at them

DEVICE void sync_block() { __syncthreads(); }
DEVICE bool sync_block_any(bool flag) { return __syncthreads_or(flag); }
DEVICE void sync_warp() { __syncwarp(); }

// Every loop that waits for another block calls this, to leave the memory system to others.
DEVICE void backoff() { __nanosleep(40); }

// ---- Warp operations, which order no memory

DEVICE u32 shuffle(u32 value, u32 lane) { return __shfl_sync(~0u, value, lane); }
// The lowest `distance` lanes get their own value back.
DEVICE u32 shuffle_up(u32 value, u32 distance) { return __shfl_up_sync(~0u, value, distance); }
DEVICE LaneMask ballot(bool flag) { return __ballot_sync(~0u, flag); }

// The lanes that have the same value as this one. It is quick where few values differ.
DEVICE LaneMask match_any(u32 value) { return __match_any_sync(~0u, value); }

DEVICE u32 warp_max(u32 value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(~0u, value);
#else
    UNROLL
    for (u32 distance = 1; distance < WARP; distance *= 2) {
        value = max(value, __shfl_xor_sync(~0u, value, distance));
    }
    return value;
#endif
}

DEVICE u32 warp_sum(u32 value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(~0u, value);
#else
    UNROLL
    for (u32 distance = 1; distance < WARP; distance *= 2) {
        value += __shfl_xor_sync(~0u, value, distance);
    }
    return value;
#endif
}

// ---- Bits. Counting the zeros of zero gives the width.

DEVICE u32 count_ones(u32 bits) { return __popc(bits); }
DEVICE u32 count_ones(u64 bits) { return __popcll(bits); }
DEVICE u32 leading_zeros(u32 bits) { return __clz(bits); }
DEVICE u32 leading_zeros(u64 bits) { return __clzll(bits); }
DEVICE u32 trailing_zeros(u32 bits) { return __clz(__brev(bits)); }
DEVICE u32 trailing_zeros(u64 bits) { return __clzll(__brevll(bits)); }
DEVICE u32 swap_bytes(u32 bits) { return __byte_perm(bits, 0, 0x0123); }

DEVICE u32 to_bits(f32 value) { return __float_as_uint(value); }
DEVICE u64 to_bits(f64 value) { return __double_as_longlong(value); }
DEVICE f32 from_bits(u32 bits) { return __uint_as_float(bits); }
DEVICE f64 from_bits(u64 bits) { return __longlong_as_double(bits); }

// Between f32 and the bits of an IEEE half. Narrowing rounds to the nearest, and a tie to even.
DEVICE f32 widen_half(u16 bits) {
    f32 value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}
DEVICE u16 narrow_half(f32 value) {
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

// ---- C's maths functions, for f32 and f64. Those up to `trunc` are exact or correctly rounded.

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

// Moves BYTES bytes, a power of two up to 16, in one access on each side. Both places are aligned
// to BYTES, and may hold any type.
template <u32 BYTES>
DEVICE void move_aligned(void* to, const void* from) {
    if constexpr (BYTES == 16) {
        *static_cast<uint4*>(to) = *static_cast<const uint4*>(from);
    } else if constexpr (BYTES == 8) {
        *static_cast<uint2*>(to) = *static_cast<const uint2*>(from);
    } else if constexpr (BYTES == 4) {
        *static_cast<u32*>(to) = *static_cast<const u32*>(from);
    } else if constexpr (BYTES == 2) {
        *static_cast<u16*>(to) = *static_cast<const u16*>(from);
    } else {
        *static_cast<u8*>(to) = *static_cast<const u8*>(from);
    }
}

// Copies bytes at any alignment. Kernels use it to see a local value as another type.
template <u32 BYTES>
DEVICE void move_bytes(void* to, const void* from) {
    memcpy(to, from, BYTES);
}

// Starts a move of 4, 8 or 16 aligned bytes from global to shared memory. Nothing may touch the
// target until this thread has called `wait_for_copies`.
template <u32 BYTES>
DEVICE void copy_async(void* to, const void* from) {
#if __CUDA_ARCH__ >= 800
    u32 place = u32(__cvta_generic_to_shared(to));
    if constexpr (BYTES == 16) {
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place), "l"(from)
                     : "memory");
    } else {
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(place), "l"(from), "n"(BYTES)
                     : "memory");
    }
#else
    move_aligned<BYTES>(to, from);
#endif
}

DEVICE void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// A hint, given by a whole block, that a range of at least 32 bytes of global memory will be read
// soon.
DEVICE void prefetch(const void* start, u32 bytes) {
#if __CUDA_ARCH__ >= 900
    u64 aligned = (u64(start) + 15) / 16 * 16;
    if (threadIdx.x == 0) {
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(aligned),
                     "r"((bytes - 15) / 16 * 16));
    }
#else
    for (u32 at = threadIdx.x * 128; at < bytes; at += blockDim.x * 128) {
        asm volatile("prefetch.global.L2 [%0];" ::"l"(u64(start) + at));
    }
#endif
}

// ---- Atomics on a u32 or a u64, shared or global. Each returns the old value and orders nothing.
// Lanes that collide are served in no promised order. Min and max take an i32 or an i64 too.

template <class T>
DEVICE T atomic_add(T* place, T value) {
    return atomicAdd(place, value);
}
template <class T>
DEVICE T atomic_and(T* place, T value) {
    return atomicAnd(place, value);
}
template <class T>
DEVICE T atomic_or(T* place, T value) {
    return atomicOr(place, value);
}
template <class T>
DEVICE T atomic_xor(T* place, T value) {
    return atomicXor(place, value);
}
template <class T>
DEVICE T atomic_min(T* place, T value) {
    return atomicMin(place, value);
}
template <class T>
DEVICE T atomic_max(T* place, T value) {
    return atomicMax(place, value);
}
template <class T>
DEVICE T atomic_exchange(T* place, T value) {
    return atomicExch(place, value);
}
// Stores the value only if the old one is `expected`.
template <class T>
DEVICE T atomic_compare_and_swap(T* place, T expected, T value) {
    return atomicCAS(place, expected, value);
}

// A whole, untorn read of shared memory that other threads change with atomics.
template <class T>
DEVICE T load_shared_relaxed(const T* place) {
    return *static_cast<const volatile T*>(place);
}

// ---- Global memory that other blocks use at the same time

// Whole, untorn accesses that order nothing, to any unsigned integer.
DEVICE u8 load_relaxed(const u8* place) {
    u32 value;
    asm volatile("ld.relaxed.gpu.global.u8 %0, [%1];" : "=r"(value) : "l"(place) : "memory");
    return u8(value);
}
DEVICE u16 load_relaxed(const u16* place) {
    u16 value;
    asm volatile("ld.relaxed.gpu.global.u16 %0, [%1];" : "=h"(value) : "l"(place) : "memory");
    return value;
}
DEVICE u32 load_relaxed(const u32* place) {
    u32 value;
    asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(place) : "memory");
    return value;
}
DEVICE u64 load_relaxed(const u64* place) {
    u64 value;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(place) : "memory");
    return value;
}
template <class T>
DEVICE void store_relaxed(T* place, T value) {
    if constexpr (sizeof(T) == 8) {
        asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(place), "l"(value) : "memory");
    } else if constexpr (sizeof(T) == 4) {
        asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(place), "r"(value) : "memory");
    } else if constexpr (sizeof(T) == 2) {
        asm volatile("st.relaxed.gpu.global.u16 [%0], %1;" ::"l"(place), "h"(value) : "memory");
    } else {
        asm volatile("st.relaxed.gpu.global.u8 [%0], %1;" ::"l"(place), "r"(u32(value)) : "memory");
    }
}

// The same for mapped memory, which the host may be reading.
DEVICE void store_for_host(u64* place, u64 value) {
    asm volatile("st.relaxed.sys.global.u64 [%0], %1;" ::"l"(place), "l"(value) : "memory");
}

// What a thread did or saw before a release is visible after the acquire that reads its value.
DEVICE u32 load_acquire(const u32* place) {
    u32 value;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(place) : "memory");
    return value;
}
DEVICE u32 atomic_add_acq_rel(u32* place, u32 value) {
    u32 old;
    asm volatile("atom.acq_rel.gpu.global.add.u32 %0, [%1], %2;"
                 : "=r"(old)
                 : "l"(place), "r"(value)
                 : "memory");
    return old;
}

// ---- Names that CUDA has taken

// CUDA has global overloads of `min` and `max`, which are not constexpr and convert their operands
// silently. Overload resolution would prefer them to the kernels' own templates in item.cuh.
#define min upsweep_min
#define max upsweep_max
