// The numbers that the host must know before it can choose or compile a kernel. The build script
// copies each into Rust's `constants` module, so keep each on a line of its own, in this form.
#pragma once
#include "port.cuh"

// An item of this many bytes or more is wide. A thread cannot hold many wide items in registers,
// so kernels read them where they lie.
constexpr u32 WIDE_BYTES = 64;

// So is one of this many or more that is no whole number of words, since it takes a register for
// every byte or two.
constexpr u32 WIDE_UNALIGNED_BYTES = 9;

// The bytes of the widest load or store that a thread can make.
constexpr u32 WIDEST_ACCESS_BYTES = 16;

// The kinds of fault that a kernel can report. Zero means that there was none.
constexpr u32 FAULT_DIVISION_BY_ZERO = 1;
constexpr u32 FAULT_INDEX = 2;
constexpr u32 FAULT_SYMBOL = 3;
constexpr u32 FAULT_COUNT = 4;
constexpr u32 FAULT_LENGTH_MISMATCH = 5;
constexpr u32 FAULT_SINK_TOO_SMALL = 6;
constexpr u32 FAULT_CHECK = 7;
constexpr u32 FAULT_NEGATIVE_INDEX = 8;

// The most items per thread of a tile, since a thread has a flag for each in one 64-bit mask.
constexpr u32 MOST_ITEMS_PER_THREAD = 64;

// The same for keys of one bit, where a thread's keys and the one before them share a 32-bit word.
constexpr u32 MOST_BIT_KEYS_PER_THREAD = 31;

// The symbols that a thread packs together. They make whole bytes, whatever their width.
constexpr u32 PACKED_GROUP = 8;

// The limbs of a long accumulator. See scatter/long_accumulator.cuh.
constexpr u32 F32_LIMBS = 11;
constexpr u32 F64_LIMBS = 68;

// The bits of a place that has such an accumulator, and of the number of items that it can take.
constexpr u32 EXACT_PLACE_BITS = 24;
constexpr u32 EXACT_LEN_BITS = 30;

// ---- The sort

// A key of up to this many bytes is loaded into registers. A longer one is read where it lies.
constexpr u32 MAX_KEY_BYTES_IN_REGISTERS = 64;

// What stands for the length of a normalized key that has a string in it.
constexpr u32 VARIABLE_KEY_BYTES = 1073741824;

// How many values a digit of one byte can have.
constexpr u32 BYTE_RADIX = 256;

// The bits of a count in a tile status of device/sort_onesweep.cuh.
constexpr u32 ONESWEEP_COUNT_BITS = 29;

// A segment may always be split into this many bins. Beyond that, it gets at most
// SORT_MAX_BINS_PER_BUCKET bins for each bucket that it should end up as.
constexpr u32 SORT_MIN_BINS = 8;
constexpr u32 SORT_MAX_BINS_PER_BUCKET = 4;

// How many tiles have their bin offsets stored together. See sort/levels/fragments.cuh.
constexpr u32 INTERLEAVED_TILES = 4;

// One row in each group of this many is saved to scratch. See sort/wide/cycle_leader.cuh.
constexpr u32 CYCLE_GROUP_ROWS = 16;
