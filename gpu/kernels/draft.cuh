// What a kernel does differently in a draft, which is a build that runs once while the optimised
// one is compiled. A draft's cost is the time to compile it, so it leaves out code that only makes
// a kernel faster. It must give the same bits.
#pragma once
#include "port.cuh"

#ifdef DRAFT
constexpr bool IS_DRAFT = true;
// This takes the place of DEVICE on a function that is slow to compile where it is inlined.
#define OUTLINED_IN_DRAFT OUTLINED
#else
constexpr bool IS_DRAFT = false;
#define OUTLINED_IN_DRAFT DEVICE
#endif
