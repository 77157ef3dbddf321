// The numbers that the host must know before it can choose or compile a kernel. The build script
// copies each into Rust's `constants` module, so keep each on a line of its own, in this form.
#pragma once
#include "port.cuh"

// An item of this many bytes or more is wide. A thread cannot hold many wide items in registers,
// so kernels read them where they lie and move them with a team of threads.
constexpr u32 WIDE_BYTES = 64;

// The bytes of the widest load or store that a thread can make.
constexpr u32 WIDEST_ACCESS_BYTES = 16;

// The kinds of fault that a kernel can report. Zero means that there was none.
constexpr u32 FAULT_DIVISION_BY_ZERO = 1;
constexpr u32 FAULT_INDEX = 2;
constexpr u32 FAULT_SYMBOL = 3;
