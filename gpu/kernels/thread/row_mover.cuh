// Moving wide items, or rows, in aligned pieces with several threads, so that accesses coalesce.
#pragma once
#include "thread/bytes.cuh"

// How many loads a thread has in flight before it stores, if it has that many pieces to move.
constexpr u32 PIECES_IN_FLIGHT = 4;

// Moves `pieces` pieces of PIECE_BYTES bytes each, from the address `from(i)` to the address
// `to(i)`. The pieces may be those of one row or of many. MEMBERS threads make the same call, each
// with its own `member` number, and take the pieces in a striped arrangement.
template <u32 PIECE_BYTES, u32 MEMBERS, u32 BATCH = PIECES_IN_FLIGHT, class To, class From>
DEVICE void move_pieces(u32 member, u32 pieces, To to, From from) {
    struct alignas(PIECE_BYTES) Piece {
        u8 bytes[PIECE_BYTES];
    };
    NO_UNROLL
    for (u32 first = member; first < pieces; first += BATCH * MEMBERS) {
        // A load past the end repeats the last piece, so that no load waits behind a branch.
        Piece batch[BATCH];
        UNROLL
        for (u32 k = 0; k < BATCH; k++) {
            move_aligned<PIECE_BYTES>(&batch[k], from(min(first + k * MEMBERS, pieces - 1)));
        }
        UNROLL
        for (u32 k = 0; k < BATCH; k++) {
            u32 i = first + k * MEMBERS;
            if (i < pieces) move_aligned<PIECE_BYTES>(to(i), &batch[k]);
        }
    }
}
