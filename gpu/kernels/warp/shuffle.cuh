// Lanes, and moving items of any type among them.
#pragma once
#include "item.cuh"

DEVICE u32 lane_index() { return thread_index() % WARP; }
DEVICE u32 warp_index() { return thread_index() / WARP; }
DEVICE LaneMask lanes_below() { return (LaneMask(1) << lane_index()) - 1; }

// Applies `move` to each 32-bit word of an item.
template <class T, class Move>
DEVICE T by_words(const T& item, Move move) {
    Payload<T> payload(item);
    UNROLL
    for (u32 i = 0; i < payload.WORDS; i++) payload.words[i] = move(payload.words[i]);
    return payload.item();
}

// The item of the given lane.
template <class T>
DEVICE T shuffle_item(const T& item, u32 lane) {
    return by_words(item, [&](u32 word) { return shuffle(word, lane); });
}

// The item of the lane `distance` below. The lowest lanes get their own.
template <class T>
DEVICE T shuffle_item_up(const T& item, u32 distance) {
    return by_words(item, [&](u32 word) { return shuffle_up(word, distance); });
}

// The greatest and least value in the warp, for a u32 or a u64. The port has `warp_max(u32)`.
DEVICE u64 warp_max(u64 value) {
    u32 high = warp_max(u32(value >> 32));
    return u64(high) << 32 | warp_max(value >> 32 == high ? u32(value) : 0u);
}

template <class T>
DEVICE T warp_min(T value) {
    return ~warp_max(~value);
}
