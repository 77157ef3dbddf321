// Atomic forms of the built-in operators, on integers of 32 and 64 bits and on tuples of them.
#pragma once
#include "operator.cuh"
#include "source.cuh"

template <class T>
DEVICE Unsigned<sizeof(T)>* as_word(T& place) {
    return reinterpret_cast<Unsigned<sizeof(T)>*>(&place);
}

// `combine_atomically(op, place, item)` leaves `op(place, item)` in the place.
template <class T>
DEVICE void combine_atomically(Add, T& place, T item) {
    atomic_add(as_word(place), Unsigned<sizeof(T)>(item));
}
template <class T>
DEVICE void combine_atomically(BitAnd, T& place, T item) {
    atomic_and(as_word(place), Unsigned<sizeof(T)>(item));
}
template <class T>
DEVICE void combine_atomically(BitOr, T& place, T item) {
    atomic_or(as_word(place), Unsigned<sizeof(T)>(item));
}
template <class T>
DEVICE void combine_atomically(Min, T& place, T item) {
    atomic_min(&place, item);
}
template <class T>
DEVICE void combine_atomically(Max, T& place, T item) {
    atomic_max(&place, item);
}

// The same for a place in shared memory. There, an atomic on 64 bits is a loop of
// compare-and-swaps, which is very slow if lanes collide.
template <class T>
DEVICE void combine_in_shared(Add, T& place, T item) {
    if constexpr (sizeof(T) == sizeof(u32)) {
        combine_atomically(Add{}, place, item);
    } else {
        // The halves are added apart. Each carry is seen by the one addition that causes it.
        u32* halves = reinterpret_cast<u32*>(&place);
        u32 low = item;
        u32 high = u32(u64(item) >> 32) + (atomic_add(halves, low) > ~low);
        if (high != 0) atomic_add(halves + 1, high);
    }
}
// Under the other operators, an item that does not change the place now never will.
template <class Operator, class T>
DEVICE void combine_in_shared(const Operator& op, T& place, T item) {
    T held = load_shared_relaxed(as_word(place));
    if (op(Faults{}, held, item) != held) combine_atomically(op, place, item);
}
template <class... Operators, u32... I, class... T>
DEVICE void combine_in_shared(const FieldByField<Operators...>& op,
                              Fields<Indices<I...>, T...>& place,
                              Fields<Indices<I...>, T...> item) {
    // With `field<I>(place)`, the compiler would test the place's address for null at each item.
    u8* start = reinterpret_cast<u8*>(&place);
    (combine_in_shared(field<I>(op.operators), *reinterpret_cast<T*>(start + field_offset<I>(item)),
                       field<I>(item)),
     ...);
}

// The same for place `i` of a vector, or of a tuple of vectors.
template <class Operator, class T, u32 ALIGN>
DEVICE void combine_at(const Operator& op, const Column<T, ALIGN>& column, u64 i, const T& item) {
    combine_atomically(op, column.items[i], item);
}
template <class Operator, u32... I, class... Parts, class T>
DEVICE void combine_at(const Operator& op, const ZipOf<Indices<I...>, Parts...>& zip, u64 i,
                       const T& item) {
    (combine_at(field<I>(op.operators), field<I>(zip.parts), i, field<I>(item)), ...);
}

// `set_identity(op, item)` makes the item the identity of the operator.
template <class T>
DEVICE void set_identity(Add, T& item) {
    item = 0;
}
template <class T>
DEVICE void set_identity(BitAnd, T& item) {
    item = ~T(0);
}
template <class T>
DEVICE void set_identity(BitOr, T& item) {
    item = 0;
}
template <class T>
DEVICE void set_identity(Min, T& item) {
    item = op::MAX<T>;
}
template <class T>
DEVICE void set_identity(Max, T& item) {
    item = op::MIN<T>;
}
template <class... Operators, u32... I, class... T>
DEVICE void set_identity(const FieldByField<Operators...>& op, Fields<Indices<I...>, T...>& item) {
    (set_identity(field<I>(op.operators), field<I>(item)), ...);
}
