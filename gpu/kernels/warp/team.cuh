// Moving a wide item from a source to a sink with a team of neighbouring threads, so that accesses
// coalesce and no thread holds a copy. Every member makes the same call.
#pragma once
#include "thread/row_mover.cuh"
#include "thread/vector_access.cuh"

// A thread moves an item of up to this many bytes through its registers, if it has no team.
constexpr u32 MOST_BYTES_HELD = 256;

template <u32 SIZE>
struct Team {
    // This thread's number in its team, and its team's number in the block.
    DEVICE u32 member() const { return thread_index() % SIZE; }
    DEVICE u32 number() const { return thread_index() / SIZE; }

    // Moves item `from` of the source to place `to` of the sink.
    template <class Source, class Sink>
    DEVICE void move(const Faults& faults, const Source& source, u64 from, const Sink& sink,
                     u64 to) const {
        put(faults, sink, to, source.at(faults, from));
    }

    // These overloads look through a source for its columns, since putting a tuple together would
    // copy it.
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
        if constexpr (sizeof(T) <= WIDEST_ACCESS_BYTES ||
                      (SIZE == 1 && sizeof(T) <= MOST_BYTES_HELD)) {
            if (member() == 0) store(faults, column, to, Items<T, 1>{{item}});
        } else if (u64(&item) % WIDEST == 0) {
            move_together<sizeof(T), WIDEST>(column.items + to, &item);
        } else {
            move_together<sizeof(T), alignof(T)>(column.items + to, &item);
        }
    }

    template <u32 BYTES, u32 PIECE_BYTES>
    DEVICE void move_together(void* to, const void* from) const {
        constexpr u32 PIECES = BYTES / PIECE_BYTES;
        constexpr u32 BATCH = min(PIECES_IN_FLIGHT, (PIECES + SIZE - 1) / SIZE);
        move_pieces<PIECE_BYTES, SIZE, BATCH>(
            member(), PIECES, [&](u32 i) { return static_cast<u8*>(to) + i * PIECE_BYTES; },
            [&](u32 i) { return static_cast<const u8*>(from) + i * PIECE_BYTES; });
    }
};
