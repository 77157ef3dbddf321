// Fits a kernel's tile to the device. The host chooses the threads and the items per thread, but
// only the compiler knows the size of the kernel's shared memory, so the rest is settled here.
//
// `Budget` is the struct that gpu/src/primitives/tiled.rs puts in the preamble. It has the
// constants of a `Shape` (see tile.cuh) that do not depend on the size of the tile, and the limits
// of the device.
#pragma once
#include "item.cuh"

// The shape of a tile in which ACTIVE_THREADS threads have items.
template <class Budget, u32 ACTIVE_THREADS>
struct ShapeWith : Budget {
    static constexpr u32 TILE = ACTIVE_THREADS * Budget::ITEMS;
    static constexpr u32 PREFETCH_TILES = Budget::PREFETCH_ITEMS / TILE;
    static constexpr u32 DEFERRED_ITEMS = TILE / Budget::DEFERRED_RATIO;
};

// The most threads that can have items while `SharedMemory<Shape>` fits in a block. That is all of
// them unless items are very large. The number stays a multiple of STEP, so that every tile starts
// on a whole vector access.
template <template <class> class SharedMemory, class Budget, u32 THREADS = Budget::THREADS>
constexpr DEVICE u32 most_active_threads() {
    constexpr u32 STEP = WIDEST_ACCESS_BYTES;
    constexpr u32 BYTES = sizeof(SharedMemory<ShapeWith<Budget, THREADS>>);
    if constexpr (BYTES <= Budget::SHARED_PER_BLOCK || THREADS == STEP) {
        return THREADS;
    } else {
        return most_active_threads<SharedMemory, Budget, THREADS - STEP>();
    }
}

template <template <class> class SharedMemory, class Budget>
using FittedShape = ShapeWith<Budget, most_active_threads<SharedMemory, Budget>()>;

// How many blocks should share a multiprocessor, going by their registers and their shared memory.
template <class Shape, class Shared, class Aggregate>
constexpr DEVICE u32 blocks_per_multiprocessor() {
    // Beside its items, a thread holds its own aggregate, its prefix, and one more operand.
    u32 held_bytes = Shape::ITEMS * Shape::ITEM_REGISTER_BYTES + 3 * sizeof(Aggregate);
    u32 wanted = held_bytes / sizeof(u32) + Shape::SPARE_REGISTERS;
    u32 step = Shape::REGISTER_STEP;
    u32 registers = Shape::THREADS * ((wanted + step - 1) / step * step);
    u32 shared_bytes = sizeof(Shared) + Shape::RESERVED_SHARED_PER_BLOCK;

    u32 by_registers = Shape::REGISTERS_PER_MULTIPROCESSOR / registers;
    u32 by_shared = Shape::SHARED_PER_MULTIPROCESSOR / shared_bytes;
    return max(min(by_registers, by_shared), 1u);
}
