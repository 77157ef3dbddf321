// Head flags. A run is a series of neighbouring items with equal keys, and its head is its first
// item. So an item is a head if it starts the input, or if its key differs from the one before.
#pragma once
#include "block/tile_input.cuh"
#include "thread/bits.cuh"

// The head flags of this thread's items. `keys` are from `input.blocked`, and the input must have
// had `load_predecessor`.
template <class Source, class Shape, class Keys, class Equality>
DEVICE Flags<Shape> flag_heads(const Faults& faults, const TileInput<Source, Shape>& input,
                               const Source& source, const TileSpan<Shape>& span, const Keys& keys,
                               const Equality& equal) {
    Flags<Shape> heads = 0;
    span.for_each_item([&](u32 i) {
        bool continues_run =
            i > 0 ? equal(faults, keys[i - 1], keys[i])
                  : span.has_predecessor() &&
                        equal(faults, input.predecessor(faults, source, span), keys[0]);
        if (!continues_run) heads |= Flags<Shape>(1) << i;
    });
    return heads;
}

// Flags heads for a kernel that has no other use for the keys. Each thread makes one, which starts
// to load the keys, and calls `flags` after `wait_for_tiles`.
template <class Source, class Shape>
struct HeadFinder {
    using SharedMemory = TileInput<Source, Shape>;

    const SharedMemory& input;

    DEVICE HeadFinder(const Faults& faults, const Source& source, const TileSpan<Shape>& span,
                      SharedMemory& shared)
        : input(shared) {
        shared.start_load(faults, source, span);
        shared.load_predecessor(faults, source, span);
    }

    template <class Equality>
    DEVICE Flags<Shape> flags(const Faults& faults, const Source& source,
                              const TileSpan<Shape>& span, const Equality& equal) const {
        return flag_heads(faults, input, source, span, input.blocked(faults, source, span), equal);
    }
};

// Keys of one bit need no shared memory. The segmented scans give their segments in this form.
template <class Shape>
struct HeadFinder<Packed<1>, Shape> {
    static_assert(Shape::ITEMS <= MOST_BIT_KEYS_PER_THREAD);
    struct SharedMemory {};

    // The top bit is the key before this thread's, and the thread's own keys follow it.
    u32 bits = 0;

    DEVICE HeadFinder(const Faults&, const Packed<1>& source, const TileSpan<Shape>& span,
                      SharedMemory&) {
        if (span.thread_items() == 0) return;
        bits = span.has_predecessor() ? bits_from(source, span.first + span.thread_offset() - 1)
                                      : bits_from(source, 0) >> 1;
    }

    template <class Equality>
    DEVICE Flags<Shape> flags(const Faults& faults, const Packed<1>&, const TileSpan<Shape>& span,
                              const Equality& equal) const {
        Flags<Shape> heads = 0;
        span.for_each_item([&](u32 i) {
            bool continues_run = (i > 0 || span.has_predecessor()) &&
                                 equal(faults, bits >> (31 - i) & 1, bits >> (30 - i) & 1);
            if (!continues_run) heads |= Flags<Shape>(1) << i;
        });
        return heads;
    }
};
