// A hash that turns a counter into bits that look random.
#pragma once
#include "item.cuh"

DEVICE u32 scramble(u64 bits) {
    bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15;
    return (bits ^ bits >> 32) * 0xd6e8feb86659fd93 >> 32;
}
