// Asking the cache for a source's items before the block that needs them starts.
#pragma once
#include "source.cuh"

// `prefetch_items<COUNT>(source, first)` is for COUNT items that all exist. The whole block calls
// it.
template <u32 COUNT, class Source>
DEVICE void prefetch_items(const Source&, u64) {}

template <u32 COUNT, class T, u32 ALIGN>
DEVICE void prefetch_items(const Column<T, ALIGN>& column, u64 first) {
    if constexpr (!IS_WIDE<T> && COUNT * sizeof(T) >= 32) {
        prefetch(column.items + first, COUNT * sizeof(T));
    }
}

template <u32 COUNT, u32 BITS>
DEVICE void prefetch_items(const Packed<BITS>& packed, u64 first) {
    if constexpr (COUNT * BITS / 8 >= 32) {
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
