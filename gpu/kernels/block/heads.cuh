// Finding the first items of runs.
// Preamble: those of sieve.cuh.
#pragma once
#include "block/sieve.cuh"

// Flags this thread's heads. `before_tile` is what the sieve gave for it, and `keys` are from `mine`.
template <class Source, class Early, class Keys, class Same>
DEVICE Flags find_heads(const Faults& faults, const Sieve<Source>& sieve, const Source& source, const Span& span, const Early& before_tile,
                        const Keys& keys, const Same& same) {
    Flags heads = 0;
    span.each([&](u32 i) {
        bool goes_on = i > 0 ? same(faults, keys[i - 1], keys[i])
                             : span.follows_any() && same(faults, sieve.before_mine(faults, source, span, before_tile), keys[0]);
        if (!goes_on) heads |= Flags(1) << i;
    });
    return heads;
}
