// Stands between a kernel and Rust. It is built once, optimised and uninstrumented, and linked into
// every kernel in place of the sanitizers' runtime and the C library's memory functions.
#include "hooks.h"

// The frame record of a hook, from which Rust finds the kernel's line and its callers.
using Frame = const void*;
#define FRAME __builtin_frame_address(0)
// Goes after a call that is given FRAME, so that the call does not become a jump.
#define KEEP_FRAME asm volatile("")

struct Range {
    u64 start, bytes;
    // Only the start of a number is tested, which saves time on every local.
    bool has(const void* place, u64 len) const {
        u64 offset = u64(place) - start;
        return offset < bytes && (len <= 16 || len <= bytes - offset);
    }
};

// `Link` in Rust has the same layout. A device loads its own copy of a kernel and runs one launch
// at a time, so one of these is enough.
struct Link {
    Range stack, arguments;
    const u64* lanes;
    u32 thread, block, blocks;
    bool changed;
    const void* launch;
    void (*access)(const void* launch, const void* place, u64 bytes, u32 how, Frame);
    void (*move)(const void* launch, void* to, const void* from, u64 bytes, u64 alignment, Frame);
    void (*start_copy)(const void* launch, void* to, const void* from, u64 bytes, Frame);
    void (*finish_copies)(const void* launch, Frame);
    void (*atomic)(const void* launch, const void* place, u64 bytes, u32 how, Frame);
    u64 (*pause)(const void* launch, u32 why, u64 value, Frame);
    void (*undefined)(const void* launch, u32 what, Frame);
    void (*memmove)(void* to, const void* from, u64 bytes);
    void (*memset)(void* to, u8 byte, u64 bytes);
};
static Link link;

// The linker's names for the two ends of the loaded kernel.
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[], _end[];

// One for every four bytes of the image, where coverage is on. No call is shorter than that.
SIM_EXPORT u8* sim_counts;
u8* sim_counts;

SIM_EXPORT Link* sim_link(Range* image) {
    *image = {u64(__ehdr_start), u64(_end) - u64(__ehdr_start)};
    return &link;
}

// The same bits as in Rust's `access` hook.
enum : u32 { READ = 0, WRITE = 1, WHOLE = 2, PREFETCH = 4 };

#define INLINE static inline __attribute__((always_inline))

// Most accesses are to locals and arguments, and never reach Rust.
INLINE bool is_private(const void* place, u64 bytes, bool write) {
    return link.stack.has(place, bytes) || (!write && link.arguments.has(place, bytes));
}

// The hooks reach this by a jump, so they need no frame, and the kernel is still its caller.
static __attribute__((noinline)) void check(const void* place, u64 bytes, u32 how) {
    link.access(link.launch, place, bytes, how, FRAME);
    KEEP_FRAME;
}

INLINE void access(const void* place, u64 bytes, u32 how) {
    if (__builtin_expect(!is_private(place, bytes, how & WRITE), 0)) check(place, bytes, how);
}

template <u32 BYTES>
INLINE void move_piece(void* to, const void* from, u64 at) {
    __builtin_memcpy((u8*)to + at, (const u8*)from + at, BYTES);
}

INLINE void* move(void* to, const void* from, u64 bytes, u64 alignment, Frame frame) {
    bool aligned = ((u64(to) | u64(from)) & (alignment - 1)) == 0;
    bool to_private = is_private(to, bytes, true), from_private = is_private(from, bytes, false);
    if (!aligned || !(to_private || from_private)) {
        link.move(link.launch, to, from, bytes, alignment, frame);
    } else if (!to_private) {
        link.access(link.launch, to, bytes, WRITE | WHOLE, frame);
    } else if (!from_private) {
        link.access(link.launch, from, bytes, READ | WHOLE, frame);
    }

    if (bytes == 4) {
        move_piece<4>(to, from, 0);
    } else if (bytes == 8) {
        move_piece<8>(to, from, 0);
    } else if (bytes == 16) {
        move_piece<16>(to, from, 0);
    } else {
        link.memmove(to, from, bytes);
    }
    KEEP_FRAME;
    return to;
}

INLINE u64 load(const void* place, u64 bytes) {
    return bytes == 8   ? *(u64*)place
           : bytes == 4 ? *(u32*)place
           : bytes == 2 ? *(u16*)place
                        : *(u8*)place;
}

extern "C" {

// ---- The port's hooks

u32 sim_thread() { return link.thread; }
u32 sim_block() { return link.block; }
u32 sim_blocks() { return link.blocks; }
u64 sim_lane(u32 lane) { return link.lanes[lane]; }

u64 sim_pause(u32 why, u64 value) {
    u64 answer = link.pause(link.launch, why, value, FRAME);
    KEEP_FRAME;
    return answer;
}

u64 sim_atomic(const void* place, u64 bytes, u32 how) {
    link.atomic(link.launch, place, bytes, how, FRAME);
    return load(place, bytes);
}

void sim_commit(void* place, u64 bytes, u64 value) {
    link.changed |= load(place, bytes) != value;
    if (bytes == 8) {
        *(u64*)place = value;
    } else if (bytes == 4) {
        *(u32*)place = value;
    } else if (bytes == 2) {
        *(u16*)place = value;
    } else {
        *(u8*)place = value;
    }
}

void sim_move(void* to, const void* from, u64 bytes, u64 alignment) {
    move(to, from, bytes, alignment, FRAME);
}
void sim_start_copy(void* to, const void* from, u64 bytes) {
    link.start_copy(link.launch, to, from, bytes, FRAME);
    KEEP_FRAME;
}
void sim_finish_copies() {
    link.finish_copies(link.launch, FRAME);
    KEEP_FRAME;
}

void sim_prefetch(const void* start, u64 bytes) {
    link.access(link.launch, start, bytes, PREFETCH, FRAME);
    KEEP_FRAME;
}

// ---- What compilers call to copy and clear structs

void* memcpy(void* to, const void* from, __SIZE_TYPE__ bytes) {
    return move(to, from, bytes, 1, FRAME);
}

void* memset(void* to, int byte, __SIZE_TYPE__ bytes) {
    if (!is_private(to, bytes, true)) link.access(link.launch, to, bytes, WRITE | WHOLE, FRAME);
    link.memset(to, byte, bytes);
    KEEP_FRAME;
    return to;
}

void* __tsan_memcpy(void*, const void*, __SIZE_TYPE__) __attribute__((alias("memcpy")));
void* __tsan_memset(void*, int, __SIZE_TYPE__) __attribute__((alias("memset")));

// ---- What the sanitizers' instrumentation calls

#define HOOKS(N, how)                                                              \
    void __tsan_read##N(void* place) { access(place, N, READ | how); }             \
    void __tsan_write##N(void* place) { access(place, N, WRITE | how); }           \
    void __tsan_unaligned_read##N(void* place) { access(place, N, READ | WHOLE); } \
    void __tsan_unaligned_write##N(void* place) { access(place, N, WRITE | WHOLE); }
HOOKS(1, 0)
HOOKS(2, 0)
HOOKS(4, 0)
HOOKS(8, 0)
HOOKS(16, WHOLE)

void __tsan_read_range(void* place, u64 bytes) { access(place, bytes, READ | WHOLE); }
void __tsan_write_range(void* place, u64 bytes) { access(place, bytes, WRITE | WHOLE); }
void __tsan_init() {}

void __sanitizer_cov_trace_pc() {
    if (!sim_counts) return;  // A constructor of the sanitizer's runs before Rust can set it.
    u8& count = sim_counts[(u64(__builtin_return_address(0)) - u64(__ehdr_start)) / 4];
    count += count != 255;
}

void __ubsan_handle_out_of_bounds_abort() {
    link.undefined(link.launch, 0, FRAME);
    KEEP_FRAME;
}
void __ubsan_handle_shift_out_of_bounds_abort() {
    link.undefined(link.launch, 1, FRAME);
    KEEP_FRAME;
}
void __ubsan_handle_divrem_overflow_abort() {
    link.undefined(link.launch, 2, FRAME);
    KEEP_FRAME;
}
}
