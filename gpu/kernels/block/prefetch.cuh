// Prefetching: bringing a source's items into the cache before the block that needs them starts.
#pragma once
#include "source.cuh"

// The least that the port's `prefetch` takes.
constexpr u32 FEWEST_PREFETCH_BYTES = 32;

// Prefetches COUNT items from `first` on, all of which must exist. The whole block calls it. It
// does nothing for a source that has no overload below.
template <u32 COUNT, class Source>
DEVICE void prefetch_items(const Source&, u64) {}

template <u32 COUNT, class T, u32 ALIGN>
DEVICE void prefetch_items(const Column<T, ALIGN>& column, u64 first) {
    if constexpr (!IS_WIDE<T> && COUNT * sizeof(T) >= FEWEST_PREFETCH_BYTES) {
        prefetch(column.items + first, COUNT * sizeof(T));
    }
}

template <u32 COUNT, u32 BITS>
DEVICE void prefetch_items(const Packed<BITS>& packed, u64 first) {
    if constexpr (COUNT * BITS / 8 >= FEWEST_PREFETCH_BYTES) {
        prefetch(packed.words + first * BITS / 32, COUNT * BITS / 8);
    }
}

template <u32 COUNT, class Source, class Function>
DEVICE void prefetch_items(const Map<Source, Function>& map, u64 first) {
    prefetch_items<COUNT>(map.source, first);
}

template <u32 COUNT, u32... I, class... Parts>
DEVICE void prefetch_items(const ZipOf<Indices<I...>, Parts...>& zip, u64 first) {
    (prefetch_items<COUNT>(field<I>(zip.parts), first), ...);
}

template <u32 COUNT, class Source>
DEVICE void prefetch_items(const Window<Source>& window, u64 first) {
    prefetch_items<COUNT>(window.source, window.start + first);
}

template <u32 COUNT, class Source>
DEVICE void prefetch_items(const Rev<Source>& rev, u64 first) {
    prefetch_items<COUNT>(rev.source, rev.len - COUNT - first);
}
