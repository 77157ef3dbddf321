// A range of the items that are being sorted.
#pragma once
#include "item.cuh"

template <class Offset>
struct ExtentOf {
    Offset start, len;
    // How much earlier the range starts in the alternate buffer than in the primary one. The
    // alternate buffer has no room for items that need no level.
    i64 shift;
};
