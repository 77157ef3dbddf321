// Asking the cache for a source's items before the block that needs them starts.
#pragma once
#include "source.cuh"

template <u32 THREADS, u32 BYTES> DEVICE void prefetch_bytes(const void* start) {
    constexpr u32 LINE = 128;
    UNROLL for (u32 row = 0; row < BYTES; row += THREADS * LINE) {
        u32 offset = row + thread_index() * LINE;
        if (offset < BYTES) prefetch(static_cast<const u8*>(start) + offset);
    }
}

// `prefetch_items<THREADS, COUNT>(source, first)` is for COUNT items that all exist.
template <u32 THREADS, u32 COUNT, class Source> DEVICE void prefetch_items(const Source&, u64) {}

template <u32 THREADS, u32 COUNT, class T, u32 ALIGN> DEVICE void prefetch_items(const Column<T, ALIGN>& column, u64 first) {
    if constexpr (!IS_WIDE<T>) prefetch_bytes<THREADS, COUNT * sizeof(T)>(column.items + first);
}

template <u32 THREADS, u32 COUNT, u32 BITS> DEVICE void prefetch_items(const Packed<BITS>& packed, u64 first) {
    prefetch_bytes<THREADS, COUNT * BITS / 8>(packed.words + first * BITS / 32);
}

template <u32 THREADS, u32 COUNT, class Source, class Function>
DEVICE void prefetch_items(const Map<Source, Function>& map, u64 first) {
    prefetch_items<THREADS, COUNT>(map.source, first);
}

template <u32 THREADS, u32 COUNT, u32... I, class... Parts>
DEVICE void prefetch_items(const ZipOf<Indices<I...>, Parts...>& zip, u64 first) {
    (prefetch_items<THREADS, COUNT>(field<I>(zip.parts), first), ...);
}

template <u32 THREADS, u32 COUNT, class Source> DEVICE void prefetch_items(const Window<Source>& window, u64 first) {
    prefetch_items<THREADS, COUNT>(window.source, window.start + first);
}

template <u32 THREADS, u32 COUNT, class Source> DEVICE void prefetch_items(const Rev<Source>& rev, u64 first) {
    prefetch_items<THREADS, COUNT>(rev.source, rev.len - COUNT - first);
}
