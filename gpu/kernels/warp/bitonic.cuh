// Bitonic networks in the registers of a warp (Batcher, "Sorting networks and their applications").
//
// Item i of a list is in row i / WARP of lane i % WARP, and the number of rows is a power of two.
// `precedes(a, b)` must hold in exactly one direction for any two items that differ.
#pragma once
#include "draft.cuh"
#include "warp/shuffle.cuh"

template <class T, class Precedes>
DEVICE void put_in_order(T& first, T& second, Precedes precedes) {
    bool swaps = precedes(second, first);
    T later = swaps ? first : second;
    first = swaps ? second : first;
    second = later;
}

// Sorts each part of WIDTH items, which must be bitonic. The parts rise and fall in turn.
template <u32 WIDTH, class T, u32 ROWS, class Precedes>
OUTLINED_IN_DRAFT void bitonic_merge(T (&rows)[ROWS], u32 lane, Precedes precedes) {
    // The steps between rows stay within each lane.
    UNROLL
    for (u32 distance = WIDTH / WARP / 2; distance > 0; distance /= 2) {
        UNROLL
        for (u32 row = 0; row < ROWS; row++) {
            u32 first = (row * WARP & WIDTH) == 0 ? row & ~distance : row | distance;
            if (row == first) put_in_order(rows[row], rows[row ^ distance], precedes);
        }
    }
    UNROLL
    for (u32 distance = min(WIDTH, WARP) / 2; distance > 0; distance /= 2) {
        UNROLL
        for (u32 row = 0; row < ROWS; row++) {
            bool rises = ((WIDTH < WARP ? lane : row * WARP) & WIDTH) == 0;
            bool keeps_first = ((lane & distance) == 0) == rises;
            T other = shuffle_item(rows[row], lane ^ distance);
            rows[row] = precedes(other, rows[row]) == keeps_first ? other : rows[row];
        }
    }
}

// Sorts the list, whose parts of WIDTH items are bitonic already.
template <u32 WIDTH = 2, class T, u32 ROWS, class Precedes>
DEVICE void bitonic_sort(T (&rows)[ROWS], u32 lane, Precedes precedes) {
    bitonic_merge<WIDTH>(rows, lane, precedes);
    if constexpr (WIDTH < ROWS * WARP) bitonic_sort<2 * WIDTH>(rows, lane, precedes);
}

// Item i of a list, in every lane.
template <class T, u32 ROWS>
DEVICE T item_of_list(const T (&rows)[ROWS], u32 i) {
    T item = rows[0];
    UNROLL
    for (u32 row = 1; row < ROWS; row++) item = i >= row * WARP ? rows[row] : item;
    return shuffle_item(item, i % WARP);
}
