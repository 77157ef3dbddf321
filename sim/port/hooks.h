// What the simulator offers to its port header. shim.cpp defines it.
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
using u128 = unsigned __int128;
using i128 = __int128;

#define SIM_EXPORT extern "C" __attribute__((visibility("default")))

// Why a thread stops. `Pause` in Rust has the same numbers.
enum : u32 { SIM_EXCHANGE, SIM_SYNC_WARP, SIM_SYNC_BLOCK, SIM_BACKOFF };

// What an atomic does. `Atomic` in Rust has the same bits.
enum : u32 {
    SIM_LOAD = 1,
    SIM_USE = 2 | SIM_LOAD,  // Loads a value that must have been initialised.
    SIM_STORE = 4,
    SIM_ACQUIRE = 8,
    SIM_RELEASE = 16,
    SIM_GLOBAL = 32,  // The place may not be in shared memory.
};

extern "C" {
u32 sim_thread();
u32 sim_block();
u32 sim_blocks();

// Waits for the warp or the block. An exchange returns the mask of the lanes whose `value` is not
// zero, and a block's barrier whether any thread's is.
u64 sim_pause(u32 why, u64 value);
// The value that a lane gave to the warp's last exchange.
u64 sim_lane(u32 lane);

// Checks an atomic and returns the value at `place`. No other thread runs before `sim_commit`.
u64 sim_atomic(const void* place, u64 bytes, u32 how);
void sim_commit(void* place, u64 bytes, u64 value);

void sim_move(void* to, const void* from, u64 bytes, u64 alignment);
void sim_start_copy(void* to, const void* from, u64 bytes);
void sim_finish_copies();
void sim_prefetch(const void* start, u64 bytes);
}
