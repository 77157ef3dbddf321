// Moving rows with a whole warp. A row is an element that takes several stores. If each lane stored
// its own, every store would touch part of many sectors. So each lane only says where its row is,
// and the lanes then take neighbouring pieces of all the rows.
#pragma once
#include "thread/vector_access.cuh"
#include "warp/shuffle.cuh"

// Whether elements of this type are rows. One of three words takes several stores too, but one lane
// stores it well enough, so it is left out.
template <class T>
constexpr bool IS_ROW = IS_WIDE<T> || sizeof(T) > WIDEST_ACCESS_BYTES;

// Whether a sink puts rows straight into a vector.
template <class Sink>
constexpr bool TAKES_ROWS = false;
template <class T, u32 ALIGN>
constexpr bool TAKES_ROWS<Column<T, ALIGN>> = IS_ROW<T>;
template <class Numbers, class... Parts>
constexpr bool TAKES_ROWS<ZipOf<Numbers, Parts...>> = (false || ... || TAKES_ROWS<Parts>);

// How many items of this type a warp should move at a time. Very long ones need more warps.
template <class T>
constexpr u32 ROWS_PER_WARP = min<u32>(max<u32>(4096 / sizeof(T), 1), WARP);

// One row of ROW_BYTES bytes for each lane, as if they lay one after another.
template <u32 ROW_BYTES>
struct LaneRows {
    u64 origin;  // Adding the offset of a byte of this lane's row gives its address.

    DEVICE explicit LaneRows(u64 address) : origin(address - lane_index() * ROW_BYTES) {}

    // The address of the byte at `offset`, which is in the row of lane `owner`. Every lane calls
    // it.
    DEVICE u8* at(u32 offset, u32 owner) const {
        return reinterpret_cast<u8*>(shuffle_item(origin, owner) + offset);
    }
};

// Calls `store(i, load(i))` for each i below `count`, which is usually about USUAL_COUNT. The lanes
// take those in a striped arrangement, with up to MOST_IN_FLIGHT loads at once. Every lane makes
// every call: past the end, `load` gets the last i again, and `store` must do nothing.
template <u32 USUAL_COUNT, u32 MOST_IN_FLIGHT, class Load, class Store>
DEVICE void move_striped(u32 count, Load load_one, Store store_one) {
    constexpr u32 STEPS = (USUAL_COUNT + WARP - 1) / WARP;
    constexpr u32 BATCHES = (STEPS + MOST_IN_FLIGHT - 1) / MOST_IN_FLIGHT;
    constexpr u32 BATCH = (STEPS + BATCHES - 1) / BATCHES;
    NO_UNROLL
    for (u32 first = 0; first < count; first += BATCH * WARP) {
        auto index = [&](u32 step) { return first + step * WARP + lane_index(); };
        auto loaded =
            make_items<BATCH>([&](u32 step) { return load_one(min(index(step), count - 1)); });
        UNROLL
        for (u32 step = 0; step < BATCH; step++) store_one(index(step), loaded[step]);
    }
}

// Copies a row from `from` to `to` for each lane of `lanes`, in pieces to which all of those
// addresses are aligned. If IN_ORDER, the lanes' places follow one another.
template <class Row, u32 PIECE_BYTES, bool IN_ORDER>
DEVICE void move_row_pieces(u64 to, u64 from, LaneMask lanes) {
    constexpr u32 PIECES = sizeof(Row) / PIECE_BYTES;
    struct alignas(PIECE_BYTES) Piece {
        u8 bytes[PIECE_BYTES];
    };
    // A lane that has no row reads the last one, so that no load waits behind a branch.
    u32 rows = WARP - leading_zeros(lanes);
    u64 last_row = shuffle_item(from, rows - 1);
    LaneRows<sizeof(Row)> source(lanes >> lane_index() & 1 ? from : last_row), target(to);
    auto load_piece = [&](u32 i) {
        Piece piece;
        move_aligned<PIECE_BYTES>(&piece, source.at(i * PIECE_BYTES, i / PIECES));
        return piece;
    };
    auto store_piece = [&](u32 i, const Piece& piece) {
        u32 owner = i / PIECES;
        u8* place = IN_ORDER ? reinterpret_cast<u8*>(target.origin + i * PIECE_BYTES)
                             : target.at(i * PIECE_BYTES, owner % WARP);
        if (owner < rows && (lanes >> owner & 1)) move_aligned<PIECE_BYTES>(place, &piece);
    };
    constexpr u32 MOST_IN_FLIGHT = PIECE_BYTES > 8 ? 4 : 9;
    move_striped<ROWS_PER_WARP<Row> * PIECES, MOST_IN_FLIGHT>(rows * PIECES, load_piece,
                                                              store_piece);
}

// The same for places that follow one another, where the pieces are less than words. It joins them
// into words, which may span two rows. A place among them that gets no row is copied onto itself.
template <class Row, u32 PIECE_BYTES>
DEVICE void move_row_words(u64 to, u64 from, LaneMask lanes) {
    constexpr u32 ROW_BYTES = sizeof(Row), WORD_BYTES = sizeof(u32);
    using Piece = Unsigned<PIECE_BYTES>;
    LaneRows<ROW_BYTES> source(lanes >> lane_index() & 1 ? from : to);
    u8* target = reinterpret_cast<u8*>(LaneRows<ROW_BYTES>(to).origin);
    u32 bytes = (WARP - leading_zeros(lanes)) * ROW_BYTES;
    u32 head = u32(0 - u64(target)) % WORD_BYTES;
    u32 words = (bytes - head) / WORD_BYTES;

    // The few bytes before the first whole word and after the last have a lane each.
    u32 edge = lane_index() + (lane_index() < head ? 0 : words * WORD_BYTES);
    u32 loaded_edge = min(edge, bytes - 1);
    const u8* edge_source = source.at(loaded_edge, loaded_edge / ROW_BYTES);
    u8 edge_byte = edge < bytes ? *edge_source : 0;

    auto load_word = [&](u32 i) {
        u32 offset = head + i * WORD_BYTES;
        u32 last_owner = (offset + WORD_BYTES - 1) / ROW_BYTES;
        i32 split = last_owner * ROW_BYTES - offset;
        const u8* in_first = source.at(offset, last_owner - (split > 0));
        const u8* in_last = source.at(offset, last_owner);
        return make_items<WORD_BYTES / PIECE_BYTES>([&](u32 piece) {
            i32 at = piece * PIECE_BYTES;
            return *reinterpret_cast<const Piece*>((at < split ? in_first : in_last) + at);
        });
    };
    auto store_word = [&](u32 i, const auto& pieces) {
        if (i < words) move_aligned<WORD_BYTES>(target + head + i * WORD_BYTES, &pieces);
    };
    move_striped<ROWS_PER_WARP<Row> * ROW_BYTES / WORD_BYTES, 5>(words, load_word, store_word);
    if (edge < bytes) target[edge] = edge_byte;
}

template <class Row, u32 PIECE_BYTES, bool IN_ORDER>
DEVICE void move_rows(u64 to, u64 from, LaneMask lanes) {
    if (lanes == 0) return;
    if constexpr (IN_ORDER && PIECE_BYTES < sizeof(u32)) {
        move_row_words<Row, PIECE_BYTES>(to, from, lanes);
    } else {
        move_row_pieces<Row, PIECE_BYTES, IN_ORDER>(to, from, lanes);
    }
}

// One move of up to an item a lane. Every lane of the warp makes one, and then the same call.
//
// IN_ORDER promises that each lane's `place` is one more than that of the lane below, whether or
// not it has an item. A row that a function computes is in one lane's registers. If it has up to
// STAGED_BYTES, it passes through `stage`, the warp's room for one a lane in shared memory.
template <bool IN_ORDER, u32 STAGED_BYTES = 0>
struct WarpMove {
    const Faults& faults;
    u64 place;
    bool has_item;
    u8* stage = nullptr;

    // Moves item `position` of the source to this lane's place of the sink.
    template <class Source, class Sink>
    DEVICE void move(const Source& source, u64 position, const Sink& sink) const {
        using T = ItemOf<Source>;
        if constexpr (SAME<decltype(source.at(faults, position)), const T&>) {
            put(sink, has_item ? &source.at(faults, position) : nullptr);
        } else if constexpr (TAKES_ROWS<Sink> && sizeof(T) <= STAGED_BYTES) {
            Column<T, WIDEST_ACCESS_BYTES> staged = {reinterpret_cast<T*>(stage)};
            if (has_item) staged.set(lane_index(), source.at(faults, position));
            sync_warp();
            put(sink, staged.items + lane_index());
            sync_warp();
        } else if (has_item) {
            put_alone(sink, source.at(faults, position));
        }
    }

    // These overloads look through a source for its columns, since putting a tuple together would
    // copy it.
    template <u32... I, class... Sources, class... Sinks>
    DEVICE void move(const ZipOf<Indices<I...>, Sources...>& source, u64 position,
                     const ZipOf<Indices<I...>, Sinks...>& sink) const {
        (move(field<I>(source.parts), position, field<I>(sink.parts)), ...);
    }
    template <class Source, class Sink>
    DEVICE void move(const Rev<Source>& rev, u64 position, const Sink& sink) const {
        move(rev.source, rev.len - 1 - position, sink);
    }
    template <class Source, class Sink>
    DEVICE void move(const Window<Source>& window, u64 position, const Sink& sink) const {
        move(window.source, window.start + position, sink);
    }
    template <class Source, class Positions, class Sink>
    DEVICE void move(const Gather<Source, Positions>& gather, u64 position,
                     const Sink& sink) const {
        u64 index = has_item ? gather.positions.at(faults, position) : 0;
        bool is_in_range = has_item && faults.in_range(index, gather.source.length(faults));
        WarpMove{faults, place, is_in_range, stage}.move(gather.source.source, index, sink);
        // The place of a bad index must still be initialised.
        sync_warp();
        if (has_item && !is_in_range) put_alone(sink, zero_item<ItemOf<Source>>());
    }

    // Stores an item that lies in global or shared memory.
    template <class Sink, class T>
    DEVICE void put(const Sink& sink, const T* item) const {
        if (has_item) put_alone(sink, *item);
    }
    template <u32... I, class... Sinks, class T>
    DEVICE void put(const ZipOf<Indices<I...>, Sinks...>& sink, const T* item) const {
        (put(field<I>(sink.parts), has_item ? &field<I>(*item) : nullptr), ...);
    }
    template <class T, u32 ALIGN>
    DEVICE void put(const Column<T, ALIGN>& column, const T* item) const {
        constexpr u32 WIDEST = Column<T, ALIGN>::ITEM_ALIGN;
        u64 to = u64(column.items) + place * sizeof(T);
        if constexpr (!IS_ROW<T>) {
            if (has_item) put_alone(column, *item);
        } else if (WIDEST == alignof(T) || ballot(has_item && u64(item) % WIDEST != 0) == 0) {
            move_rows<T, WIDEST, IN_ORDER>(to, u64(item), ballot(has_item));
        } else {
            move_rows<T, alignof(T), IN_ORDER>(to, u64(item), ballot(has_item));
        }
    }

private:
    // Stores an item with this lane alone.
    template <class Sink, class T>
    DEVICE void put_alone(const Sink& sink, const T& item) const {
        sink.put(faults, place, item);
    }
    template <u32... I, class... Sinks, class T>
    DEVICE void put_alone(const ZipOf<Indices<I...>, Sinks...>& sink, const T& item) const {
        (put_alone(field<I>(sink.parts), field<I>(item)), ...);
    }
    template <class T, u32 ALIGN>
    DEVICE void put_alone(const Column<T, ALIGN>& column, const T& item) const {
        constexpr u32 MOST_BYTES_HELD = 256;
        if constexpr (sizeof(T) <= MOST_BYTES_HELD) {
            column.set(place, item);
        } else {
            u8* to = reinterpret_cast<u8*>(column.items + place);
            const u8* from = reinterpret_cast<const u8*>(&item);
            NO_UNROLL
            for (u32 at = 0; at < sizeof(T); at += alignof(T))
                move_aligned<alignof(T)>(to + at, from + at);
        }
    }
};
