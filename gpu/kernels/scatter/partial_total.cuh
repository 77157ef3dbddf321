// The items that have come to one place, combined. Operators have no identity, so it also says
// whether there were any.
#pragma once
#include "item.cuh"

template <class T>
struct PartialTotal {
    T total;
    bool any;

    // This total, and then a later one.
    template <class Combine>
    DEVICE PartialTotal then(const PartialTotal& later, Combine combine) const {
        if (any && later.any) return {combine(total, later.total), true};
        return any ? *this : later;
    }
};
