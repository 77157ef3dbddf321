// Finding the first items of runs.
// Preamble: those of sieve.cuh.
#pragma once
#include "block/sieve.cuh"

// Flags this thread's heads. The sieve has had `fetch_before`, and `keys` are from its `mine`.
template <class Source, class Keys, class Same>
DEVICE Flags find_heads(const Faults& faults, const Sieve<Source>& sieve, const Source& source,
                        const Span& span, const Keys& keys, const Same& same) {
    Flags heads = 0;
    span.each([&](u32 i) {
        bool goes_on = i > 0 ? same(faults, keys[i - 1], keys[i])
                             : span.follows_any() &&
                                   same(faults, sieve.before_mine(faults, source, span), keys[0]);
        if (!goes_on) heads |= Flags(1) << i;
    });
    return heads;
}
