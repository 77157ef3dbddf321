// Copies wide elements, a block to a run of rows and a thread to a piece of one.
#pragma once
#include "item.cuh"

// A vector with elements of BYTES bytes and its copy. If PERMUTED, row i comes from `origin(i)`.
template <u32 BYTES, u32 ALIGN, bool PERMUTED> struct Rows {
    const u8* from;
    u8* to;

    template <u32 THREADS, class Origin> DEVICE void copy(u64 first, u32 rows, Origin origin) const {
        constexpr u32 PIECES = BYTES / ALIGN, BATCH = 4;
        struct alignas(ALIGN) Piece { u8 bytes[ALIGN]; };
        NO_UNROLL for (u32 start = thread_index(); start < rows * PIECES; start += BATCH * THREADS) {
            Piece pieces[BATCH];
            UNROLL for (u32 k = 0; k < BATCH; k++) {
                u32 i = lesser(start + k * THREADS, rows * PIECES - 1);
                u64 row = PERMUTED ? u64(origin(first + i / PIECES)) : first + i / PIECES;
                move_aligned<ALIGN>(&pieces[k], from + row * BYTES + i % PIECES * ALIGN);
            }
            UNROLL for (u32 k = 0; k < BATCH; k++) {
                u32 i = start + k * THREADS;
                if (i < rows * PIECES) move_aligned<ALIGN>(to + first * BYTES + i * ALIGN, &pieces[k]);
            }
        }
    }
};

template <u32 THREADS, class Origin, u32... I, class... Each>
DEVICE void copy_rows(const Fields<Indices<I...>, Each...>& vectors, u64 first, u32 rows, Origin origin) {
    (field<I>(vectors).template copy<THREADS>(first, rows, origin), ...);
}
