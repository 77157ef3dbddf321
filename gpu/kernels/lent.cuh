// A vector that is lent to the function of a `for_each`. The methods are those of `effect!`, and
// each is one relaxed atomic operation. Out of range, each raises a fault, changes nothing and
// gives zero. The host builds this from a plan, in bind.rs.
#pragma once
#include "fault.cuh"
#include "item.cuh"

template <class T>
struct Lent {
    // The port's atomics take unsigned words, except that a minimum and a maximum need the sign.
    using Word = Unsigned<sizeof(T)>;

    Word* words;
    u64 len;

    DEVICE u64 length(const Faults&) const { return len; }

    DEVICE T load(const Faults& faults, u64 i) const {
        Word word = faults.in_range(i, len) ? load_relaxed(words + i) : Word(0);
        T value;
        move_bytes<sizeof(T)>(&value, &word);
        return value;
    }
    DEVICE auto store(const Faults& faults, u64 i, T value) const {
        Word word;
        move_bytes<sizeof(T)>(&word, &value);
        if (faults.in_range(i, len)) store_relaxed(words + i, word);
        return record();
    }

    DEVICE T swap(const Faults& faults, u64 i, T value) const {
        return faults.in_range(i, len) ? atomic_exchange(words + i, Word(value)) : 0;
    }
    DEVICE T compare_and_swap(const Faults& faults, u64 i, T expected, T value) const {
        if (!faults.in_range(i, len)) return 0;
        return atomic_compare_and_swap(words + i, Word(expected), Word(value));
    }
    DEVICE T fetch_add(const Faults& faults, u64 i, T value) const {
        return faults.in_range(i, len) ? atomic_add(words + i, Word(value)) : 0;
    }
    DEVICE T fetch_sub(const Faults& faults, u64 i, T value) const {
        return fetch_add(faults, i, T(0 - Word(value)));
    }
    DEVICE T fetch_min(const Faults& faults, u64 i, T value) const {
        return faults.in_range(i, len) ? atomic_min(reinterpret_cast<T*>(words + i), value) : 0;
    }
    DEVICE T fetch_max(const Faults& faults, u64 i, T value) const {
        return faults.in_range(i, len) ? atomic_max(reinterpret_cast<T*>(words + i), value) : 0;
    }
    DEVICE T fetch_and(const Faults& faults, u64 i, T value) const {
        return faults.in_range(i, len) ? atomic_and(words + i, Word(value)) : 0;
    }
    DEVICE T fetch_or(const Faults& faults, u64 i, T value) const {
        return faults.in_range(i, len) ? atomic_or(words + i, Word(value)) : 0;
    }
    DEVICE T fetch_xor(const Faults& faults, u64 i, T value) const {
        return faults.in_range(i, len) ? atomic_xor(words + i, Word(value)) : 0;
    }
};
