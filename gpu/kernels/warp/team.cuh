// Moving a wide item from a source to a sink with a team of neighbouring threads, so that accesses
// coalesce and no thread holds a copy. Every member makes the same call.
#pragma once
#include "thread/vector_access.cuh"

template <u32 SIZE>
struct Team {
    DEVICE u32 member() const { return thread_index() % SIZE; }
    DEVICE u32 number() const { return thread_index() / SIZE; }

    template <class Source, class Sink>
    DEVICE void move(const Faults& faults, const Source& source, u64 from, const Sink& sink,
                     u64 to) const {
        put(faults, sink, to, source.at(faults, from));
    }

    // These go down to the columns of a tuple, since putting a tuple together would copy it.
    template <u32... I, class... Sources, class... Sinks>
    DEVICE void move(const Faults& faults, const ZipOf<Indices<I...>, Sources...>& source, u64 from,
                     const ZipOf<Indices<I...>, Sinks...>& sink, u64 to) const {
        (move(faults, field<I>(source.parts), from, field<I>(sink.parts), to), ...);
    }
    template <class Source, class Sink>
    DEVICE void move(const Faults& faults, const Rev<Source>& rev, u64 from, const Sink& sink,
                     u64 to) const {
        move(faults, rev.source, rev.len - 1 - from, sink, to);
    }
    template <class Source, class Sink>
    DEVICE void move(const Faults& faults, const Window<Source>& window, u64 from, const Sink& sink,
                     u64 to) const {
        move(faults, window.source, window.start + from, sink, to);
    }
    template <class Source, class Positions, class Sink>
    DEVICE void move(const Faults& faults, const Gather<Checked<Source>, Positions>& gather,
                     u64 from, const Sink& sink, u64 to) const {
        u64 position = gather.positions.at(faults, from);
        if (faults.in_range(position, gather.source.len)) {
            move(faults, gather.source.source, position, sink, to);
        }
    }

private:
    template <class Sink, class T>
    DEVICE void put(const Faults& faults, const Sink& sink, u64 to, const T& item) const {
        if (member() == 0) sink.put(faults, to, item);
    }

    template <u32... I, class... Sinks, class T>
    DEVICE void put(const Faults& faults, const ZipOf<Indices<I...>, Sinks...>& sink, u64 to,
                    const T& item) const {
        (put(faults, field<I>(sink.parts), to, field<I>(item)), ...);
    }

    template <class T, u32 ALIGN>
    DEVICE void put(const Faults& faults, const Column<T, ALIGN>& column, u64 to,
                    const T& item) const {
        constexpr u32 WIDEST = access_bytes(sizeof(T), ALIGN);
        if constexpr (sizeof(T) <= 16 || (SIZE == 1 && sizeof(T) <= 256)) {
            if (member() == 0) store(faults, column, to, Items<T, 1>{{item}});
        } else if (u64(&item) % WIDEST == 0) {
            share<sizeof(T), WIDEST>(column.items + to, &item);
        } else {
            share<sizeof(T), alignof(T)>(column.items + to, &item);
        }
    }

    // Each member has BATCH loads in flight before it stores.
    template <u32 BYTES, u32 STEP>
    DEVICE void share(void* to, const void* from) const {
        constexpr u32 ROW = SIZE * STEP, BATCH = min(4u, (BYTES + ROW - 1) / ROW);
        NO_UNROLL
        for (u32 first = member() * STEP; first < BYTES; first += BATCH * ROW) {
            Items<u8, BATCH * STEP> pieces;
            UNROLL
            for (u32 i = 0; i < BATCH; i++) {
                move_aligned<STEP>(&pieces[i * STEP], static_cast<const u8*>(from) +
                                                          min(first + i * ROW, BYTES - STEP));
            }
            UNROLL
            for (u32 i = 0; i < BATCH; i++) {
                if (first + i * ROW < BYTES) {
                    move_aligned<STEP>(static_cast<u8*>(to) + first + i * ROW, &pieces[i * STEP]);
                }
            }
        }
    }
};
