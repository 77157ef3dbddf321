// Binary logarithms.
#pragma once
#include "item.cuh"

// The fewest bits that can hold a number.
DEVICE u32 bit_width(u32 number) { return 32 - leading_zeros(number); }
DEVICE u32 bit_width(u64 number) { return 64 - leading_zeros(number); }

DEVICE constexpr u32 floor_log2(u32 number) { return number == 1 ? 0 : 1 + floor_log2(number / 2); }
