// The port header for the simulator. It offers the names of the CUDA port with the same meanings,
// and that header documents them.
//
// A new name needs no Rust: write it from the calls in hooks.h, and mark it PORT.
#pragma once
#include "hooks.h"

// ---- Declarations

#define DEVICE inline
#define OUTLINED inline
#define UNROLL
#define NO_UNROLL
// Inlined even when nothing else is, so that a hook's caller is a line of the kernel.
#ifdef __clang__
// With no lines of its own, its code takes the place of the call, and counts in its coverage.
#define PORT inline __attribute__((always_inline, nodebug))
#else
#define PORT inline __attribute__((always_inline))
#endif

#define EXPORTED SIM_EXPORT
#define OFFSET_OF(Struct, field) u32(__builtin_offsetof(Struct, field))

#define KERNEL(name, Args, Shared, threads, blocks)                                  \
    EXPORTED const u32 kernel_shape[3] = {threads, sizeof(Shared), sizeof(Args)};    \
    DEVICE void name##_body(const Args& args, Shared& shared);                       \
    SIM_EXPORT void sim_kernel_##name(const void* args, void* shared) {              \
        name##_body(*static_cast<const Args*>(args), *static_cast<Shared*>(shared)); \
    }                                                                                \
    DEVICE void name##_body(const Args& args, Shared& shared)

// Simulated kernels never overlap.
#define EAGER_KERNEL KERNEL
DEVICE void follow_previous_kernel() {}

// ---- Indices

constexpr u32 WARP = SIM_WARP;
#if SIM_WARP == 64
using LaneMask = u64;
#else
using LaneMask = u32;
#endif

PORT u32 thread_index() { return sim_thread(); }
DEVICE u32 opaque(u32 value) { return value; }
PORT u32 block_index() { return sim_block(); }
PORT u32 block_count() { return sim_blocks(); }

// ---- Barriers

PORT void sync_block() { sim_pause(SIM_SYNC_BLOCK, 0); }
PORT bool sync_block_any(bool flag) { return sim_pause(SIM_SYNC_BLOCK, flag); }
PORT void sync_warp() { sim_pause(SIM_SYNC_WARP, 0); }
PORT void backoff() { sim_pause(SIM_BACKOFF, 0); }

// ---- Warp operations

PORT u32 shuffle(u32 value, u32 lane) {
    sim_pause(SIM_EXCHANGE, value);
    return sim_lane(lane % WARP);
}
PORT u32 shuffle_up(u32 value, u32 distance) {
    sim_pause(SIM_EXCHANGE, value);
    u32 lane = sim_thread() % WARP;
    return lane < distance ? value : sim_lane(lane - distance);
}
PORT LaneMask ballot(bool flag) { return sim_pause(SIM_EXCHANGE, flag); }
PORT LaneMask match_any(u32 value) {
    sim_pause(SIM_EXCHANGE, value);
    LaneMask alike = 0;
    for (u32 lane = 0; lane < WARP; lane++) alike |= LaneMask(sim_lane(lane) == value) << lane;
    return alike;
}
PORT u32 warp_sum(u32 value) {
    sim_pause(SIM_EXCHANGE, value);
    u32 total = 0;
    for (u32 lane = 0; lane < WARP; lane++) total += sim_lane(lane);
    return total;
}
PORT u32 warp_max(u32 value) {
    sim_pause(SIM_EXCHANGE, value);
    for (u32 lane = 0; lane < WARP; lane++) {
        u32 other = sim_lane(lane);
        if (other > value) value = other;
    }
    return value;
}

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

// A half's exponent is biased by 112 less than an f32's, and its fraction is 13 bits shorter.
DEVICE f32 widen_half(u16 bits) {
    u32 moved = u32(bits & 0x8000) << 16 | u32(bits & 0x7fff) << 13;
    return (bits & 0x7c00) == 0x7c00 ? from_bits(moved | 0x7f800000) : from_bits(moved) * 0x1p112f;
}
DEVICE u16 narrow_half(f32 value) {
    u32 sign = to_bits(value) >> 16 & 0x8000, magnitude = to_bits(value) & 0x7fffffff;
    if (value != value) return 0x7fff;
    if (from_bits(magnitude) >= 0x1p16f) return sign | 0x7c00;
    if (from_bits(magnitude) < 0x1p-14f) {
        return sign | u32(__builtin_rintf(from_bits(magnitude) * 0x1p24f));
    }
    return sign | (magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
}

// ---- C's maths functions

#define LIBM(name)                              \
    template <class... More>                    \
    DEVICE f32 name(f32 a, More... more) {      \
        return __builtin_##name##f(a, more...); \
    }                                           \
    template <class... More>                    \
    DEVICE f64 name(f64 a, More... more) {      \
        return __builtin_##name(a, more...);    \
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
PORT void move_aligned(void* to, const void* from) {
    static_assert(BYTES <= 16 && (BYTES & (BYTES - 1)) == 0, "a power of two up to 16");
    sim_move(to, from, BYTES, BYTES);
}

template <u32 BYTES>
PORT void move_bytes(void* to, const void* from) {
    sim_move(to, from, BYTES, 1);
}

template <u32 BYTES>
PORT void copy_async(void* to, const void* from) {
    static_assert(BYTES == 4 || BYTES == 8 || BYTES == 16, "4, 8 or 16 bytes");
    sim_start_copy(to, from, BYTES);
}

PORT void wait_for_copies() { sim_finish_copies(); }
PORT void prefetch(const void* start, u32 bytes) { sim_prefetch(start, bytes); }

// ---- Atomics

// An atomic that replaces `old` with `next`.
#define SIM_UPDATE(T, place, how, next)                                \
    static_assert(sizeof(T) == 4 || sizeof(T) == 8, "a u32 or a u64"); \
    T old = sim_atomic(place, sizeof(T), SIM_STORE | how);             \
    sim_commit(place, sizeof(T), next);                                \
    return old

template <class T>
PORT T atomic_add(T* place, T value) {
    SIM_UPDATE(T, place, SIM_USE, old + value);
}
// Clearing bits is how part of a fresh word gets its first value, so it is no use of the old one.
template <class T>
PORT T atomic_and(T* place, T value) {
    SIM_UPDATE(T, place, SIM_LOAD, old & value);
}
template <class T>
PORT T atomic_or(T* place, T value) {
    SIM_UPDATE(T, place, SIM_USE, old | value);
}
template <class T>
PORT T atomic_xor(T* place, T value) {
    SIM_UPDATE(T, place, SIM_USE, old ^ value);
}
template <class T>
PORT T atomic_min(T* place, T value) {
    SIM_UPDATE(T, place, SIM_USE, value < old ? value : old);
}
template <class T>
PORT T atomic_max(T* place, T value) {
    SIM_UPDATE(T, place, SIM_USE, old < value ? value : old);
}
template <class T>
PORT T atomic_exchange(T* place, T value) {
    SIM_UPDATE(T, place, SIM_LOAD, value);
}
template <class T>
PORT T atomic_compare_and_swap(T* place, T expected, T value) {
    SIM_UPDATE(T, place, SIM_USE, old == expected ? value : old);
}
template <class T>
PORT T load_shared_relaxed(const T* place) {
    return sim_atomic(place, sizeof(T), SIM_USE);
}

// ---- Global memory that other blocks use at the same time

PORT u8 load_relaxed(const u8* place) { return sim_atomic(place, 1, SIM_GLOBAL | SIM_USE); }
PORT u16 load_relaxed(const u16* place) { return sim_atomic(place, 2, SIM_GLOBAL | SIM_USE); }
PORT u32 load_relaxed(const u32* place) { return sim_atomic(place, 4, SIM_GLOBAL | SIM_USE); }
PORT u64 load_relaxed(const u64* place) { return sim_atomic(place, 8, SIM_GLOBAL | SIM_USE); }
template <class T>
PORT void store_relaxed(T* place, T value) {
    sim_atomic(place, sizeof(T), SIM_GLOBAL | SIM_STORE);
    sim_commit(place, sizeof(T), value);
}
PORT void store_for_host(u64* place, u64 value) { store_relaxed(place, value); }

PORT u32 load_acquire(const u32* place) {
    return sim_atomic(place, 4, SIM_GLOBAL | SIM_USE | SIM_ACQUIRE);
}
PORT u32 atomic_add_acq_rel(u32* place, u32 value) {
    SIM_UPDATE(u32, place, SIM_GLOBAL | SIM_USE | SIM_ACQUIRE | SIM_RELEASE, old + value);
}

// ---- A name that only the simulator's own tests use, and that a port does not need

PORT void store_release(u32* place, u32 value) {
    sim_atomic(place, 4, SIM_GLOBAL | SIM_STORE | SIM_RELEASE);
    sim_commit(place, 4, value);
}
